"""An image at every halving of its size, and straight strips cut from it."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.float32]


class Pyramid:
    """Level n has one pixel for every 2**n, and is made when first asked for."""

    def __init__(self, pixels: NDArray) -> None:
        self.height, self.width = pixels.shape
        self._levels = [pixels.astype(np.float32, copy=False)]

    def __getitem__(self, level: int) -> Pixels:
        while len(self._levels) <= level:
            self._levels.append(cv2.pyrDown(self._levels[-1]))
        return self._levels[level]

    def holds(self, points: NDArray) -> NDArray[np.bool_]:
        x, y = points.real, points.imag
        return (x >= 0) & (x <= self.width - 1) & (y >= 0) & (y <= self.height - 1)

    def strip(
        self, origin: complex, down: complex, across: complex, shape: tuple[int, int]
    ) -> Pixels:
        """The grey at `origin + row * down + column * across`, free of aliasing."""
        level = max(0, math.floor(math.log2(abs(down) / 0.75)))
        columns = np.array([across, down, origin]) / 2**level
        return cv2.warpAffine(
            self[level],
            np.array([columns.real, columns.imag]),
            shape[::-1],
            flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
        )
