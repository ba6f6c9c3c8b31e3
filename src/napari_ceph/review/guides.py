"""The thin lines drawn over an image, each kind as (line, end, xy)."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from napari_ceph.tracing import XY, Tracing

_TURNS = np.linspace(0, 2 * np.pi, 33)
_CIRCLE = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
_CROSS = np.array([[[-1, -1], [1, 1]], [[-1, 1], [1, -1]]])
_ARMS = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])


def circle(xy: XY, radius: float, pixel_aspect: float) -> NDArray:
    corners = xy + radius * _CIRCLE / [1, pixel_aspect]
    return np.stack([corners[:-1], corners[1:]], axis=1)


def sight(xy: XY, size: float) -> NDArray:
    """Four strokes that point at a place and leave it free."""
    return xy + size * np.stack([_ARMS, 1.8 * _ARMS], axis=1)


def links(places: Mapping[str, XY], tracing: Tracing, size: float) -> NDArray:
    """A cross on each of `places`, and a line from there to its landmark."""
    lines = [np.zeros((0, 2, 2))]
    for name, xy in places.items():
        lines.append(xy + size * _CROSS)
        if (landmark := tracing.landmarks.get(name)) and landmark.xy:
            lines.append(np.array([[xy, landmark.xy]]))
    return np.concatenate(lines)
