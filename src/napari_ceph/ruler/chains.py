"""The comb's locator for marks far apart: corners in an evenly spaced row.

A few thin marks leave too little in a spectrum, but each has sharp corners.
"""

import math

import cv2
import numpy as np
from scipy.spatial import KDTree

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
    xy = found.reshape(-1, 2).astype(float) * size
    tree, corners = KDTree(xy), xy @ [1, 1j]
    first, last = np.triu_indices(len(corners), 1)
    steps = (corners[last] - corners[first]) / _LINKS
    possible = (np.abs(steps) >= finest) & (np.abs(steps) <= coarsest)
    starts, steps = corners[first[possible]], steps[possible]
    expected = starts[:, None] + steps[:, None] * np.arange(1, _LINKS)
    places = np.stack([expected.real, expected.imag], axis=-1)
    gaps = tree.query(places, distance_upper_bound=coarsest * _TOLERANCE)[0]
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
