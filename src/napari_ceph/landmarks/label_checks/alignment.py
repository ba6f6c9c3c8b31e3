"""Laying many labelled shapes on one another, when some of their labels are wrong.

Shapes are (reading, landmark) arrays of complex points, NaN where one is missing.
"""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from napari_ceph.landmarks.geometry import MISSING, Floats, Points, extent
from napari_ceph.landmarks.model import FEWEST_LANDMARKS

_TOLERANCE = 0.08  # In extents: a point much further from its place has no say.
_FIRST_GUESSES = 5


@dataclass(frozen=True)
class Poses:
    """For each shape, the mirroring, turn, scale and shift to the common frame."""

    mirrored: NDArray[np.bool_]
    factor: Points
    shift: Points

    def apply(self, shapes: Points) -> Points:
        return np.where(self.mirrored, shapes.conj(), shapes) * self.factor + self.shift

    def __getitem__(self, rows: list[int]) -> "Poses":
        return Poses(self.mirrored[rows], self.factor[rows], self.shift[rows])


def poses_onto(usual: Points, shapes: Points) -> Poses:
    """Lay each shape on `usual`. Images may face either way, so mirroring is free."""
    *plain, plain_misfit = _fit(usual, shapes)
    *mirror, mirror_misfit = _fit(usual, shapes.conj())
    mirrored = mirror_misfit < plain_misfit
    return Poses(mirrored, *np.where(mirrored, mirror, plain))


def aligned(usual: Points, shapes: Points) -> Points:
    return poses_onto(usual, shapes).apply(shapes)


def usual_shape(shapes: Points) -> Points:
    """The median shape, with an extent of 1."""
    fullest = np.argsort(-np.isfinite(shapes).sum(axis=1), kind="stable")
    guesses = [shape / extent(shape) for shape in shapes[fullest[:_FIRST_GUESSES]]]
    usual = min(guesses, key=lambda guess: median(_fit(guess, shapes)[2].ravel()))
    for _ in range(2):
        laid = aligned(usual, shapes)
        if not np.isfinite(laid).any():
            break
        usual = middle(laid)
        usual /= extent(usual)
    return usual


def median(values: Floats) -> Floats:
    """The median of the known values down the first axis, or NaN without any."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.nanmedian(values, axis=0)


def middle(points: Points) -> Points:
    return median(points.real) + 1j * median(points.imag)


def _fit(usual: Points, shapes: Points) -> tuple[Points, Points, Floats]:
    """Reweighted least squares for all shapes at once: factor, shift and misfit."""
    known = np.isfinite(shapes) & np.isfinite(usual)
    source, target = np.where(known, usual, 0), np.where(known, shapes, 0)

    def mean(values: NDArray, weights: NDArray) -> NDArray:
        total = weights.sum(axis=1, keepdims=True)
        return (values * weights).sum(axis=1, keepdims=True) / total

    weights = known.astype(float)
    with np.errstate(all="ignore"):
        for tolerance in np.array([4, 2, 1, 1, 1]) * _TOLERANCE:
            ours, theirs = mean(source, weights), mean(target, weights)
            a, b = source - ours, target - theirs
            factor = mean(abs(a) ** 2, weights) / mean(a.conj() * b, weights)
            misses = (abs(b * factor - a) / tolerance) ** 2
            weights = known / (1 + misses**2)
        enough = known.sum(axis=1, keepdims=True) >= FEWEST_LANDMARKS
        factor = np.where(enough & np.isfinite(factor), factor, MISSING)
        misfit = np.where(enough, mean(np.log1p(misses), known), np.nan)
        return factor, ours - theirs * factor, misfit
