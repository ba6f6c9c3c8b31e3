"""The first look: patches vote for where the whole shape is, and which way up."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_ceph.landmarks.forest.haar import CELL, HaarMaps, flat_offsets
from napari_ceph.landmarks.forest.voting import tally
from napari_ceph.landmarks.geometry import Floats, Points, Pose
from napari_ceph.landmarks.maps import Maps, softmax
from napari_ceph.landmarks.view import View
from napari_ceph.trees import Forest

SPAN = 64  # Cells across the square that is looked at.
MARGIN = 12
SIDE = SPAN + 2 * MARGIN
SIZES = [4, 8, 16]
_VOTES_KEPT = 1500
_BLUR = 1.0
_POWER = 3.0
_SURENESS = 6.0  # Patches overlap, so they count as this many witnesses.


def view(centre: complex, span: complex) -> View:
    return View.around(centre, span / (SPAN * CELL), SIDE * CELL)


@dataclass(frozen=True)
class Locator:
    """The leaves of `poses` hold the way to the shape's centre, and its factor."""

    features: NDArray[np.integer]
    poses: Forest
    orientations: Forest

    def look(
        self, pixels: NDArray, centre: complex, span: complex, mean: Points
    ) -> tuple[Maps, Floats]:
        seen = view(centre, span)
        haar = HaarMaps.of(*seen.render(pixels), SIZES)
        axis = np.arange(0, SPAN, 2)
        cells = (axis + 1j * axis[:, None]).ravel()
        starts = haar.starts(cells + MARGIN * (1 + 1j))
        poses, orientations = self._forests
        x, y, along, across, variance = (
            poses.value[poses.leaves(haar.values, starts)].reshape(-1, 5).T
        )
        kept = np.argsort(variance)[:_VOTES_KEPT]
        ways = (x + 1j * y)[kept] + (along + 1j * across)[kept] * mean[:, None]
        # A patch knows best what is near it.
        weights = 1 / ((variance[kept] + 1) * (1 + np.abs(ways / 8) ** 2))
        votes = np.tile(cells, len(poses.roots))[kept] + ways
        logs = [
            np.log(cv2.GaussianBlur(tally(*each, SPAN), (0, 0), _BLUR) + 1e-6)
            for each in zip(votes, weights, strict=True)
        ]
        grid = seen.cells(CELL)
        grid = Pose(grid.factor, grid.centre + grid.factor * MARGIN * (1 + 1j))
        shares = orientations.value[orientations.leaves(haar.values, starts[::3])]
        turns = np.log(shares.mean(axis=(0, 1), dtype=float) + 1e-4)
        return (
            Maps(softmax(_POWER * np.array(logs), (1, 2)), grid),
            softmax(_SURENESS * turns, 0),
        )

    @cached_property
    def _forests(self) -> tuple[Forest, Forest]:
        offsets = flat_offsets(self.features, SIDE)
        return self.poses.reading(offsets), self.orientations.reading(offsets)
