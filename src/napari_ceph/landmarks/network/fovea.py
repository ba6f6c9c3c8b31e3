"""Small views that are sharp in the middle and see far at their edges, as an eye does.

On a head, the 64 pixels of one span 36 mm, and the middle ones 0.2 mm each.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_ceph.landmarks.geometry import Floats
from napari_ceph.landmarks.network import inputs
from napari_ceph.landmarks.view import Pixels, shrink

SIDE = 64
STEPS_IN_SHAPE = 560  # A step is the width of a middle pixel.
_EVEN_PIXELS = 12  # About so far from the middle, pixels begin to widen.


def to_steps(pixels: Floats) -> Floats:
    """How far from the middle a place lies in the image, along either axis."""
    return _EVEN_PIXELS * np.sinh(pixels / _EVEN_PIXELS)


def to_pixels(steps: Floats) -> Floats:
    return _EVEN_PIXELS * np.arcsinh(steps / _EVEN_PIXELS)


def _centred(count: int) -> Floats:
    return np.arange(count) - (count - 1) / 2


def _squeeze() -> Pixels:
    """The weights that average evenly spaced steps into the view's pixels."""
    pixels = _centred(SIDE)[:, None]
    steps = _centred(2 * int(to_steps(pixels + 0.5).max() + 1))
    widths = np.cosh(pixels / _EVEN_PIXELS)
    weights = np.maximum(0, 1 - np.abs(steps - to_steps(pixels)) / widths)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


CELL_PIXELS = _centred(SIDE // inputs.STRIDE) * inputs.STRIDE
CELL_STEPS = to_steps(CELL_PIXELS)
_SQUEEZE = _squeeze()
# One large product would wake BLAS's threads, which then spin on the networks' cores.
_BANDS = _SQUEEZE.reshape(SIDE // 4, 4, -1)


@dataclass(frozen=True)
class Fovea:
    """Looks at an image, which it keeps `shrunk` times smaller."""

    pixels: NDArray
    shrunk: int

    @classmethod
    def on(cls, pixels: NDArray, extent: float) -> "Fovea":
        factor = min(max(1, round(extent / STEPS_IN_SHAPE)), *pixels.shape)
        return cls(shrink(pixels, factor), factor)

    def render(self, centre: complex, right: complex, down: complex) -> Pixels:
        """The view on `centre` whose steps are `right` and `down` in the image."""
        side = _SQUEEZE.shape[1]
        first = centre - (right + down) * (side - 1) / 2 + 0.5 + 0.5j
        columns = np.array([right, down, first]) / self.shrunk - [0, 0, 0.5 + 0.5j]
        even = cv2.warpAffine(
            self.pixels,
            np.array([columns.real, columns.imag]),
            (side, side),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        return (_BANDS @ even.astype(np.float32) @ _SQUEEZE.T).reshape(SIDE, SIDE)


def to_input(grey: Pixels) -> Pixels:
    return inputs.to_input(grey, np.ones(grey.shape, bool))
