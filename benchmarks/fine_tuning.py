"""`train` with its defaults on the first few isbi/train images, scored on test1."""

import argparse
import time
from pathlib import Path

from common import isbi
from landmarks import score_isbi

import napari_ceph as ceph

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("counts", type=int, nargs="*", default=[1, 5, 10, 25, 50, 150])
parser.add_argument("--skip", type=int, default=0, help="start after so many images")
parser.add_argument("--base", default="bundled", help="or imagenet, or a model file")
parser.add_argument("--out", type=Path, help="keep the last model")
options = parser.parse_args()
for count in options.counts:
    start = time.perf_counter()
    files = isbi("train")[options.skip :][:count]
    model = ceph.train((file.load() for file in files), base=options.base)
    seconds, card = time.perf_counter() - start, model.card
    print(f"{card.steps} steps in {seconds:.0f} s, {card.held_out_images} held out")
    if options.out:
        ceph.save_model(model, options.out)
    score_isbi(model, f"{count} images")
