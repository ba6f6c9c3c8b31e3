"""The paper's chain from end to end, and the file that holds what it learnt."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from napari_ceph.files import write_atomically
from napari_ceph.landmark_sets import DATA_FOLDER
from napari_ceph.ruler.comb import Seed
from napari_ceph.ruler.pyramid import Pyramid
from napari_ceph.ruler.voting.edge import Region, find_corners, find_edge
from napari_ceph.ruler.voting.major_marks import trace_major_marks
from napari_ceph.ruler.voting.votes import Normalised, vote
from napari_ceph.trees import Forest

BUNDLED = DATA_FOLDER / "ruler-locator.npz"
SCALES_USED = 2
_SHORTEST_BAR = 20  # Pixels.


@dataclass(frozen=True)
class Locator:
    """A tree for each scale, and the descriptors of the two reference corners."""

    trees: list[Forest]
    references: NDArray

    def save(self, path: Path) -> None:
        arrays = {"references": self.references}
        for index, tree in enumerate(self.trees):
            arrays |= tree.arrays(str(index))
        with write_atomically(path) as stream:
            np.savez_compressed(stream, allow_pickle=False, **arrays)

    def locate(self, pyramid: Pyramid, head_px: float | None) -> Seed | None:
        """A seed on the major marks, whose step is the paper's millimetre."""
        predicted = vote(self.trees, Normalised.of(pyramid[0], head_px))
        if not _is_plausible(predicted, pyramid):
            return None
        on_edge = find_edge(Region.around(pyramid, predicted))
        if on_edge is None or not _is_plausible(on_edge, pyramid):
            return None
        region = Region.around(pyramid, on_edge)
        traced = trace_major_marks(region, find_corners(region, self.references))
        if traced is None:
            return None
        marks, mm_per_pixel = traced
        direction = (marks[-1] - marks[0]) / abs(marks[-1] - marks[0])
        return Seed(complex(marks.mean()), complex(direction / mm_per_pixel))


def _is_plausible(corners: NDArray, pyramid: Pyramid) -> bool:
    """Whether the bar is upright, with its lower third in the frame."""
    upper, lower = corners
    in_frame = pyramid.holds(np.array([lower, lower + (upper - lower) / 3]))
    return bool((lower - upper).imag > _SHORTEST_BAR and in_frame.all())


@cache
def bundled_locator() -> Locator:
    with np.load(BUNDLED, allow_pickle=False) as arrays:
        trees = [Forest.from_arrays(arrays, str(index)) for index in range(SCALES_USED)]
        return Locator(trees, arrays["references"])
