"""The paper's method on the ProMax images of `aariz/valid`, beside its baseline.

The baseline votes at four scales for the first and tenth long marks, and is
trained here on `aariz/train`.
"""

from collections import defaultdict

import cv2
from common import DATA, aariz_index, ruler_line, scale_read
from ruler_labels import MARKED_MM, promax_rulers

import napari_ceph as ceph
from napari_ceph.calibration import head_size
from napari_ceph.ruler.methods import Method
from napari_ceph.ruler.pyramid import Pyramid
from napari_ceph.ruler.voting.locator import bundled_locator
from napari_ceph.ruler.voting.votes import SCALES, Normalised, fit_trees, vote


def as_scale(mm_per_pixel):
    return mm_per_pixel and ceph.Scale(mm_per_pixel=mm_per_pixel, source="ruler")


examples = [(ruler.image, ruler.end_marks) for ruler in promax_rulers("train")]
baseline = fit_trees(examples, len(SCALES))
groups = defaultdict(list)
for row in aariz_index("valid"):
    if not row["device"].startswith("ProMax"):
        continue
    original = ceph.read_image(DATA / "aariz/valid/images" / f"{row['id']}.jpg").pixels
    for zoom in (1, 1.6):
        pixels = cv2.resize(
            original, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC
        )
        head_px = head_size(ceph.Cephalogram(pixels), None)
        first, tenth = vote(baseline, Normalised.of(pixels, head_px))
        seed = bundled_locator().locate(Pyramid(pixels), head_px)
        readings = {
            "voting": scale_read(pixels, head_px, Method.VOTING),
            "its ratio alone": as_scale(seed and 1 / abs(seed.step)),
            "four-scale baseline": as_scale(MARKED_MM / abs(tenth - first)),
        }
        truth = as_scale(float(row["ruler_mm_per_pixel"]) / zoom)
        for name, scale in readings.items():
            groups[f"{name}, x {zoom}"].append((scale, truth))
for name, pairs in groups.items():
    print(ruler_line(name, pairs))
