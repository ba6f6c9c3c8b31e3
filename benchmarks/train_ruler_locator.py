"""Train the bundled voting locator on the ProMax images of `aariz/train`."""

import numpy as np
from ruler_labels import promax_rulers

from napari_ceph.ruler.pyramid import Pyramid
from napari_ceph.ruler.voting.edge import Region, describe_corners
from napari_ceph.ruler.voting.locator import BUNDLED, SCALES_USED, Locator
from napari_ceph.ruler.voting.votes import fit_trees

rulers = list(promax_rulers("train"))
whole = [
    describe_corners(Region.around(Pyramid(ruler.image.pixels), ruler.corners))
    for ruler in rulers
    if ruler.corners[0].imag > 25
]
trees = fit_trees([(ruler.image, ruler.corners) for ruler in rulers], SCALES_USED)
Locator(trees, np.median(whole, axis=0)).save(BUNDLED)
print(f"Wrote {BUNDLED} from {len(rulers)} rulers, {len(whole)} of them whole.")
