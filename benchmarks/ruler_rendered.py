"""The ruler on rendered rulers of exactly known pitch, each flaw in turn."""

import sys
from collections import defaultdict

from common import ROOT, ruler_line, scale_read

import napari_ceph as ceph

sys.path.append(str(ROOT / "tests"))
from rendered_rulers import FLAWS, render

RULERS_FOR_EACH_FLAW = 60
FIRST_SEED = 1000  # Past those that the tests use.

groups = defaultdict(list)
for number, flaw in enumerate(FLAWS * RULERS_FOR_EACH_FLAW):
    ruler = render(FIRST_SEED + number, flaw)
    truth = ceph.Scale(mm_per_pixel=ruler.mm_per_pixel, source="manual")
    pair = scale_read(ruler.pixels, ruler.head_px), truth
    for group in (f"flaw: {flaw}", f"marks: {ruler.tick_mm:2g} mm", "total"):
        groups[group].append(pair)
for name, pairs in sorted(groups.items()):
    print(ruler_line(name, pairs))
