"""Poses and mean shapes.

Inside `landmarks`, a point is the complex number x + iy, and NaN where it is
missing. A turn with a change of size is then a single multiplication.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.complex128]
Floats = NDArray[np.floating]
MISSING = complex(np.nan, np.nan)


@dataclass(frozen=True)
class Pose:
    """Where a shape lies: `factor` scales and turns it, `centre` moves it."""

    factor: complex
    centre: complex

    @property
    def size(self) -> float:
        return abs(self.factor)

    @property
    def matrix(self) -> NDArray[np.float64]:
        """The same map as a 3 x 3 matrix that acts on (x, y, 1)."""
        a, b = self.factor, self.centre
        return np.array(
            [[a.real, -a.imag, b.real], [a.imag, a.real, b.imag], [0, 0, 1]]
        )

    def apply(self, points: Points) -> Points:
        return points * self.factor + self.centre

    def undo(self, points: Points) -> Points:
        return (points - self.centre) / self.factor


def fit_pose(shape: Points, points: Points, weights: Floats | None = None) -> Pose:
    """Least-squares pose that lays `shape` on the known `points`."""
    known = np.isfinite(points) & np.isfinite(shape)
    weights = np.ones(known.sum()) if weights is None else weights[known]
    source, target = shape[known], points[known]
    source_centre = np.average(source, weights=weights)
    target_centre = np.average(target, weights=weights)
    source, target = source - source_centre, target - target_centre
    factor = np.vdot(source * weights, target) / np.vdot(source * weights, source)
    return Pose(complex(factor), complex(target_centre - factor * source_centre))


def fit_pose_robustly(
    shape: Points, points: Points, weights: Floats, tolerance: float = 0.08
) -> Pose:
    """Like `fit_pose`, but points that lie far off the shape have no say.

    Every pair of points proposes a pose, and the best supported is refined.
    `tolerance` is in the units of `shape`.
    """
    first, second = np.triu_indices(len(shape), 1)
    with np.errstate(all="ignore"):
        factors = (points[first] - points[second]) / (shape[first] - shape[second])
        centres = points[first] - factors * shape[first]
        misfit = np.abs((points - centres[:, None]) / factors[:, None] - shape)
    support = np.nan_to_num(np.exp(-0.5 * (misfit / tolerance) ** 2)) @ weights
    if not support.any():  # All the points coincide.
        return Pose(1, complex(np.nanmean(points)))
    best = support.argmax()
    pose = Pose(factors[best], centres[best])
    for _ in range(4):
        misfit = np.abs(pose.undo(points) - shape) / (2 * tolerance)
        pose = fit_pose(shape, points, weights / (1 + misfit**4))
    return pose


def extent(points: Points) -> float:
    """The longer side of the box around the known points."""
    known = points[np.isfinite(points)]
    return float(max(np.ptp(known.real), np.ptp(known.imag)))


def mean_shape(shapes: Points) -> Points:
    """Procrustes mean of (image, landmark) points, boxed on 0 with extent 1.

    It keeps the average tilt of the images.
    """
    mean = shapes[np.isfinite(shapes).sum(axis=1).argmax()]
    for _ in range(5):
        poses = [fit_pose(mean, shape) for shape in shapes]
        aligned = [pose.undo(shape) for pose, shape in zip(poses, shapes, strict=True)]
        tilt = sum(pose.factor / pose.size for pose in poses)
        mean = np.nanmean(aligned, axis=0) * tilt
        low = complex(mean.real.min(), mean.imag.min())
        high = complex(mean.real.max(), mean.imag.max())
        mean = (mean - (low + high) / 2) / extent(mean)
    return mean


def transform(matrix: Floats, points: Points) -> Points:
    """Apply a 3 x 3 affine `matrix` that acts on (x, y, 1)."""
    x, y, shift = matrix[0] + 1j * matrix[1]
    return x * points.real + y * points.imag + shift
