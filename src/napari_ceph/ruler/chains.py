"""The comb's locator for marks far apart: corners in an evenly spaced row.

A few thin marks leave too little in a spectrum, but each has sharp corners.
"""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_ceph.ruler.comb import Seed
from napari_ceph.ruler.pyramid import Pyramid

_CORNERS = 300
_LINKS = 4
_TOLERANCE = 0.09  # In pitches.
_SEEDS = 30


def chain_seeds(pyramid: Pyramid, finest: float, coarsest: float) -> list[Seed]:
    """Seeds for pitches between the two given, the most regular first."""
    level = max(0, math.floor(math.log2(finest / 7)))
    size = 2**level
    found = cv2.goodFeaturesToTrack(pyramid[level], _CORNERS, 0.01, 0.6 * finest / size)
    if found is None:
        return []
    nearest = _nearest_corners(found.reshape(-1, 2).astype(int), pyramid[level].shape)
    corners = found.reshape(-1, 2).astype(float) @ [size, size * 1j]
    first, last = np.triu_indices(len(corners), 1)
    steps = (corners[last] - corners[first]) / _LINKS
    possible = (np.abs(steps) >= finest) & (np.abs(steps) <= coarsest)
    starts, steps = corners[first[possible]], steps[possible]
    expected = starts[:, None] + steps[:, None] * np.arange(1, _LINKS)
    rows, columns = (
        np.rint(at / size).astype(int) for at in (expected.imag, expected.real)
    )
    gaps = np.abs(corners[nearest[rows, columns]] - expected)
    misfits = gaps.max(axis=1, initial=0) / np.abs(steps)
    return [
        Seed(
            complex(starts[index] + steps[index] * _LINKS / 2),
            complex(steps[index]),
            on_mark=True,
        )
        for index in np.argsort(misfits)[:_SEEDS]
        if misfits[index] < _TOLERANCE
    ]


def _nearest_corners(xy: NDArray[np.int_], shape: tuple[int, ...]) -> NDArray[np.int32]:
    """For each pixel, the index of the corner that is nearest to it."""
    x, y = xy.T
    elsewhere = np.ones(shape, np.uint8)
    elsewhere[y, x] = 0
    _, labels = cv2.distanceTransformWithLabels(
        elsewhere, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    indices = np.zeros(len(xy) + 1, np.int32)
    indices[labels[y, x]] = range(len(xy))
    return indices[labels]
