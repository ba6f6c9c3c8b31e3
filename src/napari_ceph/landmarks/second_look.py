"""A closer look at each landmark, and the say that it has in the result."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from napari_ceph.landmarks.geometry import Floats, Points

_REACH = 0.035  # In extents of the shape. Beyond it, the look was at another peak.
_HEAD_START = 0.8  # At equal spreads, the second look is the more accurate.


@dataclass(frozen=True)
class SecondLook:
    """What was found on looking at `aims`. `spreads` are as in `Maps.scatter`."""

    aims: Points
    points: Points
    spreads: Floats

    @classmethod
    def combined(cls, looks: Sequence["SecondLook"]) -> "SecondLook":
        """The mean of looks at the same aims, in which the surer count more."""
        weights = np.array([look.spreads for look in looks]) ** -2
        points = np.average([look.points for look in looks], axis=0, weights=weights)
        return cls(looks[0].aims, points, weights.mean(axis=0) ** -0.5)

    def blended(self, points: Points, spreads: Floats, extent: float) -> Points:
        """The mean with the first look's `points`, in which the surer counts more."""
        share = spreads**2 / (spreads**2 + (_HEAD_START * self.spreads) ** 2)
        relevance = np.exp(-((np.abs(points - self.aims) / (_REACH * extent)) ** 4))
        return points + share * relevance * (self.points - points)
