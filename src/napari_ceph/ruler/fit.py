"""A robust line through the marks' positions, with its own error."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from napari_ceph.ruler.median import median

_SMALLEST_SCATTER = 0.002  # In pitches.
_SHORTEST_PIECE = 3  # Marks.
_ENOUGH_WITHOUT_ENDS = 6
_MOST_BREAKS = 3


@dataclass(frozen=True)
class MarkFit:
    """The distance between marks, and its standard error as a share of it."""

    pitch: float
    error: float
    inliers: NDArray[np.bool_]
    breaks: int


def fit_marks(
    numbers: NDArray, positions: NDArray, smallest_break: float, *, spare_ends: bool
) -> MarkFit:
    """Fit `positions = pitch * numbers + offset`, ignoring marks that stains displace.

    Where the patient moved during the scan the ruler breaks, and each piece gets
    an offset of its own.
    """
    # The bar's ends, or a tag's, pull on the phase of the marks beside them.
    used = np.isin(numbers - 1, numbers) & np.isin(numbers + 1, numbers)
    if not spare_ends or used.sum() < _ENOUGH_WITHOUT_ENDS:
        used[:] = True
    numbers, positions = numbers[used], positions[used]
    design = np.column_stack([numbers - numbers.mean(), np.ones(len(numbers))])
    pitch, residuals, weights = _robust(design, positions, smallest_break / 10)
    while design.shape[1] - 2 < _MOST_BREAKS:
        step = _break(design, positions, residuals, smallest_break)
        if step is None:
            break
        design = np.column_stack([design, step])
        pitch, residuals, weights = _robust(design, positions, smallest_break / 10)
    freedom = max(weights.sum() - design.shape[1], 0.5)
    scatter = np.sqrt(weights @ residuals**2 / freedom) / pitch
    spread = np.linalg.pinv(design.T * weights @ design)[0, 0]
    # Neighbouring marks share pixels, so their errors are not quite independent.
    error = 1.5 * max(scatter, _SMALLEST_SCATTER) * np.sqrt(spread)
    inliers = ~used
    inliers[used] = weights > 0
    return MarkFit(pitch, float(error), inliers, design.shape[1] - 2)


def _robust(
    design: NDArray, positions: NDArray, least_scale: float
) -> tuple[float, NDArray, NDArray]:
    """Reweighted least squares with Tukey's biweight."""
    weights = np.ones(len(positions))
    for _ in range(5):
        weighted = design.T * weights
        solution = np.linalg.pinv(weighted @ design) @ weighted @ positions
        residuals = positions - design @ solution
        scale = max(1.48 * float(median(np.abs(residuals))), least_scale)
        weights = np.maximum(1 - (residuals / (4.685 * scale)) ** 2, 0) ** 2
    return float(solution[0]), residuals, weights


def _break(
    design: NDArray, positions: NDArray, residuals: NDArray, smallest: float
) -> NDArray | None:
    """The step that explains most of what is left, if it is a clear one."""
    count = len(positions)
    starts = np.arange(_SHORTEST_PIECE, count - _SHORTEST_PIECE + 1)
    if count < 2 * _SHORTEST_PIECE + design.shape[1] - 2:
        return None
    steps = (np.arange(count)[:, None] >= starts).astype(float)
    unexplained = np.eye(count) - design @ np.linalg.pinv(design)
    new, left = unexplained @ steps, unexplained @ positions
    heights = left @ new / np.maximum((new**2).sum(axis=0), 1e-9)
    misfits = np.abs(left[:, None] - new * heights).mean(axis=0)
    best = misfits.argmin()
    # Among few marks, some step always fits, so it must fit far better.
    clear = misfits[best] < (0.7 if count >= 12 else 0.35) * np.abs(residuals).mean()
    return steps[:, best] if clear and abs(heights[best]) > smallest else None
