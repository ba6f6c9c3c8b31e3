"""Finding the picture inside a plain border."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from napari_ceph.landmarks.geometry import Points
from napari_ceph.landmarks.view import shrink

_PLAIN = 0.02  # A line is plain if it varies by less than this share of the range.


@dataclass(frozen=True)
class Box:
    """An upright rectangle between two corners."""

    low: complex
    high: complex

    @classmethod
    def of(cls, pixels: NDArray) -> "Box":
        height, width = pixels.shape
        return cls(-0.5 - 0.5j, complex(width - 0.5, height - 0.5))

    @property
    def centre(self) -> complex:
        return (self.low + self.high) / 2

    @property
    def longer_side(self) -> float:
        diagonal = self.high - self.low
        return max(diagonal.real, diagonal.imag)

    def holds(self, points: Points, margin: float = 0) -> NDArray[np.bool_]:
        past_low, before_high = points - self.low, self.high - points
        gaps = [past_low.real, past_low.imag, before_high.real, before_high.imag]
        return np.min(gaps, axis=0) >= -margin


def without_glare(pixels: NDArray) -> NDArray:
    """Dim a margin or a label that is painted far brighter than a deep image's bone."""
    if pixels.dtype == np.uint8:
        return pixels
    step = max(1, min(pixels.shape) // 512)
    sample = pixels[::step, ::step]
    low, high = sample.min(), sample.max()
    bone = sample.max(initial=low, where=sample < high)
    return np.minimum(pixels, bone) if 0 < bone - low < (high - low) / 3 else pixels


def content_box(pixels: NDArray) -> Box:
    """What is left when plain rows and columns are peeled off, layer by layer."""
    factor = max(1, min(pixels.shape) // 256)
    thumbnail = shrink(pixels, factor).astype(np.float32)
    limit = _PLAIN * np.ptp(thumbnail)
    corner = 0j
    while True:
        rows, columns = (
            np.flatnonzero(np.ptp(thumbnail, axis=axis) > limit) for axis in (1, 0)
        )
        if not (len(rows) and len(columns)):
            break
        inner = thumbnail[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        if inner.shape == thumbnail.shape:
            break
        corner += complex(columns[0], rows[0])
        thumbnail = inner
    height, width = thumbnail.shape
    low = corner * factor - 0.5 - 0.5j
    return Box(low, low + complex(width, height) * factor)
