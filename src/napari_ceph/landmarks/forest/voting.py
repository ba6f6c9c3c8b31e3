"""From the leaves of one landmark's forests to its map, searched coarse to fine."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_ceph.landmarks.forest.haar import HaarMaps
from napari_ceph.landmarks.forest.plan import Plan
from napari_ceph.landmarks.view import Pixels
from napari_ceph.trees import Forest

_FLOOR = 0.004  # Of the peak: no votes is no proof.
_BEST_CELLS = 4


def search(
    haar: HaarMaps, forests: Sequence[Forest], corner: complex, plan: Plan
) -> tuple[Pixels, float]:
    """The log likelihood in the window whose first cell is `corner`, and the evidence.

    A leaf holds the way to the landmark and a weight. The paper's classifiers
    are the case in which that way is zero, and the weight a probability. Classifiers
    have the last pass, and the evidence is their probability at the best few cells.
    """
    side = 2 * plan.reach + 1
    axis = np.arange(side)
    window = axis + 1j * axis[:, None]
    logs = -(np.abs(window / plan.reach - (1 + 1j)).astype(np.float32) ** 2)
    for step in plan.passes:
        lattice = np.s_[:: step.spacing, :: step.spacing]
        cells = window[lattice].ravel()[np.argsort(-logs[lattice], None)[: step.places]]
        forest = forests[step.stage]
        leaves = forest.leaves(haar.values, haar.starts(cells + corner))
        x, y, weights = np.moveaxis(forest.value.take(leaves, axis=0), -1, 0)
        votes = tally(cells + x + 1j * y, weights, side)
        votes = cv2.GaussianBlur(votes, (0, 0), step.blur)
        shares = votes / (votes.max() + 1e-9) + _FLOOR
        logs = step.carry * logs + step.power * np.log(shares)
    probabilities = np.sort(weights.mean(axis=0, dtype=float))
    return logs, float(probabilities[-_BEST_CELLS:].mean())


def tally(places: NDArray, weights: NDArray, side: int) -> Pixels:
    """The sum of the weights in each cell of a square map."""
    columns, rows = (np.rint(part).astype(int) for part in (places.real, places.imag))
    on_map = (columns >= 0) & (columns < side) & (rows >= 0) & (rows < side)
    sums = np.bincount((rows * side + columns)[on_map], weights[on_map], side * side)
    return sums.reshape(side, side).astype(np.float32)
