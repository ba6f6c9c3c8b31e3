"""Random changes to a training view, which imitate other faces and devices."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from napari_ceph.landmarks.geometry import Points
from napari_ceph.landmarks.view import Pixels


def bend(
    grey: Pixels,
    inside: NDArray[np.bool_],
    points: Points,
    rng: Generator,
    amount: float = 0.007,
) -> tuple[Pixels, NDArray[np.bool_], Points]:
    """Warp by a few long waves, each `amount` of the side high, into another face."""
    side = len(grey)
    frequencies = rng.normal(0, 4 / side, (4, 2))
    phases = rng.uniform(0, 2 * np.pi, 4)
    amplitudes = rng.normal(0, amount * side, 8).view(np.complex128)

    def shift(at: Points) -> Points:
        xy = np.stack([at.real, at.imag], axis=-1)
        return np.sin(xy @ frequencies.T + phases) @ amplitudes

    # The waves are long, so a coarse grid carries them.
    axis = (np.arange(side // 4) + 0.5) * side / (side // 4) - 0.5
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


def expose(grey: Pixels, rng: Generator) -> Pixels:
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


def add_margins(
    grey: Pixels, inside: NDArray[np.bool_], rng: Generator
) -> NDArray[np.bool_]:
    """Fill what is outside as a scan or a screenshot would, and return the new mask."""
    grey[~inside] = rng.choice([0, 1, rng.random()])
    return np.ones_like(inside)
