"""Haar-like features (section 2.1 of Ibragimov et al.), computed once for a view.

They are needed at every second pixel only, which is one cell of the maps. A feature
is then a single look-up: one map's value at some offset from a cell.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_ceph.landmarks.view import Pixels

CELL = 2  # Pixels.
# Weights on the running sum at the five quarter marks of a square's side.
_PROFILES = {
    "flat": (-1, 0, 0, 0, 1),
    "edge": (1, 0, -2, 0, 1),
    "line": (1, -2, 0, 2, -1),
}
# Across and down. The first five are the paper's: two edges, two lines, the checker.
TYPES = (
    ("edge", "flat"),
    ("flat", "edge"),
    ("line", "flat"),
    ("flat", "line"),
    ("edge", "edge"),
    ("flat", "flat"),
)
_CONTRAST_WINDOW = 25  # Cells.
_LEAST_CONTRAST = 0.03


@dataclass(frozen=True)
class HaarMaps:
    """`values` is (size x type, row, column), in one byte each."""

    values: NDArray[np.int8]

    @classmethod
    def of(
        cls, grey: Pixels, inside: NDArray[np.bool_], sizes: list[int]
    ) -> "HaarMaps":
        """Every type at every size, whatever the image's brightness and contrast."""
        mean, deviation = cv2.meanStdDev(grey, mask=inside.view(np.uint8))
        grey = (grey - mean.item()) / (deviation.item() + 1e-6)
        side, border = len(grey) // CELL, max(sizes) // 2
        sums = cv2.integral(np.pad(grey, border, "edge"), sdepth=cv2.CV_64F)
        contrast = _local_contrast(grey)
        values = np.empty((len(sizes), len(TYPES), side, side), np.int8)
        for row, size in enumerate(sizes):
            marks = border + CELL // 2 + np.arange(-2, 3) * size // 4
            down = {name: _weigh(sums, marks, name, side) for name in _PROFILES}
            turned = {name: cv2.transpose(each) for name, each in down.items()}
            for column, (across, along) in enumerate(TYPES):
                response = _weigh(turned[along], marks, across, side)
                response = cv2.transpose(response.astype(np.float32))
                usual = size**2 * (1 if across == along == "flat" else contrast)
                # A soft limit spends the byte where most responses are.
                values[row, column] = 127 * response / (np.abs(response) + usual)
        return cls(values.reshape(-1, side, side))

    def starts(self, cells: NDArray[np.complexfloating]) -> NDArray[np.intp]:
        """Where the cells at column + i row lie in a flattened map."""
        return (cells.imag * self.values.shape[2] + cells.real).astype(np.intp)


def flat_offsets(features: NDArray[np.integer], side: int) -> NDArray[np.intp]:
    """(map, rows down, columns across) as offsets into the flattened maps."""
    return features.astype(np.intp) @ np.array([side * side, side, 1])


def _weigh(sums: NDArray, marks: NDArray, profile: str, side: int) -> NDArray:
    total = np.zeros((side, sums.shape[1]))
    for mark, weight in zip(marks, _PROFILES[profile], strict=True):
        if weight:
            cv2.scaleAdd(sums[mark::CELL][:side], weight, total, total)
    return total


def _local_contrast(grey: Pixels) -> Pixels:
    """A usual response nearby, so that skin counts as much as enamel."""
    cells = cv2.resize(
        grey, None, fx=1 / CELL, fy=1 / CELL, interpolation=cv2.INTER_AREA
    )
    window = (_CONTRAST_WINDOW,) * 2
    detail = np.abs(cells - cv2.blur(cells, (9, 9)))
    return 0.5 * (cv2.blur(cv2.blur(detail, window), window) + _LEAST_CONTRAST)
