"""Random training views that imitate other heads, devices and framings."""

import cmath

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from napari_ceph.landmarks.geometry import Points, Pose
from napari_ceph.landmarks.network import inputs
from napari_ceph.landmarks.orientation import Orientation
from napari_ceph.landmarks.view import Pixels, View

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
    if rng.random() < 0.4:  # The margins of a scan or a screenshot.
        grey[~inside] = rng.choice([0, 1, rng.random()])
        inside = np.ones_like(inside)
    turned = Orientation(
        orientation.transposed, orientation.flipped_x, orientation.flipped_y
    ).undo(inside.view(np.uint8))
    return inputs.to_input(orientation.undo(grey), turned.view(bool)), points


def _distorted(
    view: View, pixels: NDArray, points: Points, rng: Generator
) -> tuple[Pixels, NDArray[np.bool_], Points]:
    grey, inside = view.render(pixels)
    grey, inside, points = _bend(grey, inside, view.pose.undo(points), rng)
    grey = _expose(grey, rng)
    if rng.random() < 0.15:
        _cut_frame(grey, inside, points, rng)
    if rng.random() < 0.15:  # A tag, an earring or a lead collar.
        x, y = rng.integers(view.side, size=2)
        width, height = rng.integers(3, view.side // 8, size=2)
        grey[y : y + height, x : x + width] = rng.random()
    return grey, inside, points


def _bend(
    grey: Pixels, inside: NDArray[np.bool_], points: Points, rng: Generator
) -> tuple[Pixels, NDArray[np.bool_], Points]:
    """Warp by a few long waves, which makes a different face."""
    side = len(grey)
    frequencies = rng.normal(0, 4 / side, (4, 2))
    phases = rng.uniform(0, 2 * np.pi, 4)
    amplitudes = rng.normal(0, 0.007 * side, 8).view(np.complex128)

    def shift(at: Points) -> Points:
        xy = np.stack([at.real, at.imag], axis=-1)
        return np.sin(xy @ frequencies.T + phases) @ amplitudes

    # The waves are long, so a coarse grid carries them.
    axis = np.arange(side // 4) * 4 + 1.5
    coarse = shift(axis + 1j * axis[:, None])
    x, y = (
        cv2.resize(part.astype(np.float32), (side, side))
        for part in (coarse.real, coarse.imag)
    )
    x += np.arange(side, dtype=np.float32)
    y += np.arange(side, dtype=np.float32)[:, None]
    moved = points
    for _ in range(6):
        moved = points - shift(moved)
    edge = cv2.BORDER_REPLICATE
    grey = cv2.remap(grey, x, y, cv2.INTER_CUBIC, borderMode=edge)
    mask = cv2.remap(inside.view(np.uint8), x, y, cv2.INTER_NEAREST, borderMode=edge)
    return grey, mask.view(bool), moved


def _expose(grey: Pixels, rng: Generator) -> Pixels:
    """Another tone curve, shading, sharpness and grain, in the range 0 to 1."""
    side = len(grey)
    grey = (grey - grey.min()) / (np.ptp(grey) + 1e-6)
    if rng.random() < 0.5:
        shading = rng.normal(0, 0.07, (4, 4)).astype(np.float32)
        grey += cv2.resize(shading, (side, side), interpolation=cv2.INTER_CUBIC)
    if rng.random() < 0.6:  # Negative amounts soften, as film does.
        blurred = cv2.GaussianBlur(grey, (0, 0), np.exp(rng.uniform(-0.3, 1.8)))
        grey += rng.uniform(-0.7, 1.2) * (grey - blurred)
    grey = np.clip(grey, 0, 1) ** float(np.exp(rng.normal(0, 0.3)))
    if rng.random() < 0.4:  # Film's S-curve crushes both the skin and dense bone.
        grey = (np.tanh((grey - rng.uniform(0.3, 0.6)) * rng.uniform(2, 5)) + 1) / 2
    if rng.random() < 0.5:
        grey += rng.uniform(0, 0.025) * rng.standard_normal(grey.shape, np.float32)
    return grey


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
