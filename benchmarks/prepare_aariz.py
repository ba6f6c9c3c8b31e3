"""Lay out the Aariz images with their scales, for `train` and `evaluate`."""

from common import prepare_aariz

for split in ("train", "valid"):
    print(prepare_aariz(split))
