"""Random training views that imitate other heads, devices and framings."""

import cmath

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from napari_ceph.landmarks.distortions import add_margins, bend, expose
from napari_ceph.landmarks.geometry import Points, Pose
from napari_ceph.landmarks.network import inputs
from napari_ceph.landmarks.orientation import Orientation
from napari_ceph.landmarks.view import Pixels, View

Subject = tuple[NDArray, Points, Pose]

# Detection adds a margin to this, for the landmarks of an unusual head.
_TRAINING_SIDE = 384


def close_up(
    pixels: NDArray, points: Points, pose: Pose, rng: Generator
) -> tuple[Pixels, Points]:
    """An input like detection's second look, and the points in its pixels."""
    jitter = cmath.exp(complex(rng.normal(0, 0.06), rng.normal(0, 0.07)))
    centre = pose.centre + pose.size * complex(*rng.normal(0, 0.03, 2))
    step = pose.factor * jitter / inputs.CLOSE_UP_SHAPE_PIXELS
    view = View.around(centre, step, _TRAINING_SIDE)
    grey, inside, points = _distorted(view, pixels, points, rng)
    return inputs.to_input(grey, inside), points


def overview(
    pixels: NDArray,
    points: Points,
    pose: Pose,
    orientation: Orientation,
    rng: Generator,
) -> tuple[Pixels, Points]:
    """An input like detection's first look, at an image that needs `orientation`.

    The points are those of the upright view.
    """
    widest = max(3.8, 1.3 * max(pixels.shape) / pose.size)
    span = np.exp(rng.uniform(np.log(1.15), np.log(widest)))
    tilt = np.clip(rng.normal(0, 0.22), -0.7, 0.7)
    slack = max(span - 1.1, 0.3) / 2
    centre = pose.centre + pose.size * complex(*rng.uniform(-slack, slack, 2)) * 0.8
    step = cmath.rect(pose.size * span / inputs.OVERVIEW_SIDE, tilt)
    view = View.around(centre, step, inputs.OVERVIEW_SIDE)
    grey, inside, points = _distorted(view, pixels, points, rng)
    if rng.random() < 0.4:
        inside = add_margins(grey, inside, rng)
    turned = Orientation(
        orientation.transposed, orientation.flipped_x, orientation.flipped_y
    ).undo(inside.view(np.uint8))
    return inputs.to_input(orientation.undo(grey), turned.view(bool)), points


def add_tag(grey: Pixels, largest: int, rng: Generator) -> None:
    """Cover a part, as a name tag, an earring or a lead collar does."""
    x, y = rng.integers(len(grey), size=2)
    width, height = rng.integers(3, largest, size=2)
    grey[y : y + height, x : x + width] = rng.random()


def _distorted(
    view: View, pixels: NDArray, points: Points, rng: Generator
) -> tuple[Pixels, NDArray[np.bool_], Points]:
    grey, inside = view.render(pixels)
    grey, inside, points = bend(grey, inside, view.pose.undo(points), rng)
    grey = expose(grey, rng)
    if rng.random() < 0.15:
        _cut_frame(grey, inside, points, rng)
    if rng.random() < 0.15:
        add_tag(grey, view.side // 8, rng)
    return grey, inside, points


def _cut_frame(
    grey: Pixels, inside: NDArray[np.bool_], points: Points, rng: Generator
) -> None:
    """End the image near the outermost landmarks.

    Those beyond the cut stay in the targets, so the network learns to place a
    hidden landmark outside the frame rather than on its edge.
    """
    columns, from_start = rng.random(2) < 0.5
    along = points.real if columns else points.imag
    low, high = np.nanmin(along), np.nanmax(along)
    depth = rng.uniform(-0.08, 0.2) * (high - low)
    line = max(0, round(low + depth if from_start else high - depth))
    cut = slice(None, line) if from_start else slice(line, None)
    region = (slice(None), cut) if columns else (cut, slice(None))
    if rng.random() < 0.7:
        inside[region] = False
    else:
        grey[region] = rng.integers(2)
