"""Landmarks that two sources of labels place systematically apart."""

import numpy as np
from scipy import special

from napari_ceph.landmarks.geometry import Points
from napari_ceph.landmarks.label_checks.alignment import middle

FEWEST_IMAGES = 3
_CHANCE = 0.01  # Of naming any landmark when the sources agree.
_NEIGHBOURS = 5
# In extents of the shape, which is about 125 mm on a head. Different images need
# the wider margin, because two groups of people differ in their anatomy as well.
_ON_SAME_IMAGES = 0.016
_ON_OTHER_IMAGES = 0.028


def on_same_images(first: Points, second: Points) -> dict[int, float]:
    """The mean offset of such landmarks, by index, from two readings of each image."""
    found = {}
    for index, column in enumerate((first - second).T):
        if len(gaps := _known(column)) >= FEWEST_IMAGES:
            offset = abs(gaps.mean())
            noise = gaps.var(ddof=1) / len(gaps)
            beyond_chance = _is_real(offset, noise, len(gaps) - 1, first.shape[1])
            if beyond_chance and min(offset, abs(middle(gaps))) > _ON_SAME_IMAGES:
                found[index] = float(offset)
    return found


def on_other_images(first: Points, second: Points, usual: Points) -> dict[int, float]:
    """The same from aligned shapes of different images.

    Each landmark is measured from its neighbours: anatomy moves those along with
    it, and another definition does not.
    """
    counts = (np.isfinite(shapes).sum(axis=0) for shapes in (first, second))
    shared = np.flatnonzero(np.minimum(*counts) >= FEWEST_IMAGES)
    found = {}
    for index in shared if len(shared) > 2 else ():
        near = shared[np.argsort(abs(usual[shared] - usual[index]))[1:][:_NEIGHBOURS]]
        ours, theirs = (
            _known(misses[:, index] - middle(misses[:, near].T))
            for misses in (first - usual, second - usual)
        )
        if min(len(ours), len(theirs)) < FEWEST_IMAGES:
            continue
        offset = abs(ours.mean() - theirs.mean())
        freedom = len(ours) + len(theirs) - 2
        pooled = (len(ours) * ours.var() + len(theirs) * theirs.var()) / freedom
        noise = pooled * (1 / len(ours) + 1 / len(theirs))
        if offset > _ON_OTHER_IMAGES and _is_real(offset, noise, freedom, len(shared)):
            found[int(index)] = float(offset)
    return found


def _is_real(offset: float, noise: float, freedom: int, landmarks: int) -> bool:
    """A t-test. Points scatter along a contour, so all noise counts as on one axis."""
    t = offset / np.sqrt(noise + 1e-12)
    return bool(2 * special.stdtr(freedom, -t) < _CHANCE / landmarks)


def _known(points: Points) -> Points:
    return points[np.isfinite(points)]
