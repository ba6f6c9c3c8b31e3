"""The sixteen ways in which an image can be turned, mirrored and inverted."""

from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Orientation:
    """What makes an image upright: a transposition, then flips, then inversion."""

    transposed: bool = False
    flipped_x: bool = False
    flipped_y: bool = False
    negative: bool = False

    def apply(self, pixels: NDArray) -> NDArray:
        """The upright copy of `pixels`."""
        if self.transposed:
            pixels = cv2.transpose(pixels)
        pixels = self._flip(pixels)
        return pixels.max() - pixels if self.negative else pixels

    def undo(self, pixels: NDArray) -> NDArray:
        """The image that `apply` would turn into the upright `pixels`."""
        pixels = self._flip(pixels)
        pixels = cv2.transpose(pixels) if self.transposed else pixels
        return pixels.max() - pixels if self.negative else pixels

    def matrix(self, shape: tuple[int, ...]) -> NDArray[np.float64]:
        """The 3 x 3 map from (x, y, 1) in an image of `shape` to the upright one."""
        matrix = np.eye(3)[[1, 0, 2]] if self.transposed else np.eye(3)
        sides = shape[:2] if self.transposed else shape[1::-1]
        for axis, flipped in enumerate((self.flipped_x, self.flipped_y)):
            if flipped:
                matrix[axis] *= -1
                matrix[axis, 2] = sides[axis] - 1
        return matrix

    def _flip(self, pixels: NDArray) -> NDArray:
        if self.flipped_x:
            pixels = cv2.flip(pixels, 1)
        return cv2.flip(pixels, 0) if self.flipped_y else pixels


# The network's orientation scores come in this order, upright first.
ORIENTATIONS = tuple(Orientation(*flags) for flags in product((False, True), repeat=4))
UPRIGHT = ORIENTATIONS[0]
