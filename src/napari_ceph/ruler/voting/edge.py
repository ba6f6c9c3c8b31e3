"""Sections II.A.3 to II.C: the region, the ruler's left edge, and its two corners."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_ceph.ruler.pyramid import Pyramid
from napari_ceph.ruler.voting.votes import Points, describe

# The region is resampled so that the predicted corners are this far apart.
LENGTH = 500
BAR_WIDTH = 45
_MARGIN = 110
_SHAPE = (LENGTH + 2 * _MARGIN, 2 * _MARGIN)
_GAMMA = 1.5
_EDGE_SHARE = 0.6
_CORNER_SEARCH = 80


@dataclass(frozen=True)
class Region:
    """Enhanced pixels around the ruler. Pixel z is at `origin + step * z`."""

    pixels: NDArray[np.uint8]
    origin: complex
    step: complex
    first_row: int

    @classmethod
    def around(cls, pyramid: Pyramid, corners: Points) -> "Region":
        """The region with the upper and lower of `corners` on its middle column."""
        step = (corners[1] - corners[0]) / (1j * LENGTH)
        origin = corners[0] - step * _MARGIN * (1 + 1j)
        grey = pyramid.strip(origin, 1j * step, step, _SHAPE)
        low, high = np.percentile(grey, [1, 99.5])
        grey = np.clip((grey - low) / (high - low + 1e-6), 0, 1) ** _GAMMA
        in_frame = pyramid.holds(origin + step * (_MARGIN + 1j * np.arange(len(grey))))
        return cls((255 * grey).astype(np.uint8), origin, step, int(in_frame.argmax()))

    def to_image(self, points: Points) -> Points:
        return self.origin + self.step * points


def find_edge(region: Region) -> Points | None:
    """The predicted corners, moved onto the leftmost long bright edge, in the image."""
    eroded = cv2.erode(region.pixels[region.first_row :], np.ones((11, 3), np.uint8))
    gradient = cv2.Sobel(eroded, cv2.CV_32F, 1, 0)
    wanted = _EDGE_SHARE * (_MARGIN + LENGTH - max(region.first_row, _MARGIN))
    for threshold in gradient.max() / 2 * 0.85 ** np.arange(12):
        binary = (gradient > threshold).astype(np.uint8)
        boxes = cv2.connectedComponentsWithStats(binary)[2][1:]
        if len(boxes) and boxes[:, cv2.CC_STAT_HEIGHT].max() > wanted:
            break
    else:
        return None
    lines = cv2.HoughLinesWithAccumulator(
        binary, 1, np.pi / 720, max(int(wanted / 2), 1)
    )
    if lines is None:
        return None
    distances, angles, support = lines.reshape(-1, 3).T
    upright = np.abs(np.cos(angles)) > 0.95
    if not upright.any():
        return None
    strong = upright & (support > 0.85 * support[upright].max())
    rows = np.array([_MARGIN, _MARGIN + LENGTH])
    y = rows[:, None] - region.first_row
    x = ((distances - y * np.sin(angles)) / np.cos(angles))[:, strong]
    leftmost = x[1] < x[1].min() + 5  # One edge gives a bundle of lines.
    return region.to_image(np.median(x[:, leftmost], axis=1) + 1j * rows)


def describe_corners(region: Region) -> NDArray:
    """The descriptors of the two corners that `region` was made around."""
    corners = _MARGIN + 1j * np.array([_MARGIN, _MARGIN + LENGTH])
    return describe(region.pixels, corners, BAR_WIDTH)


def find_corners(region: Region, references: NDArray) -> Points:
    """The places on the edge most like the reference corners, in the region.

    A ruler that leaves the frame has its upper corner put where it does.
    """
    corners = []
    for row, reference in zip((_MARGIN, _MARGIN + LENGTH), references, strict=True):
        rows = row + np.arange(-_CORNER_SEARCH, _CORNER_SEARCH + 1, 2)
        places = (_MARGIN + np.array([-4, 0, 4]) + 1j * rows[:, None]).ravel()
        distances = ((describe(region.pixels, places, BAR_WIDTH) - reference) ** 2).sum(
            axis=1
        )
        corners.append(places[distances.argmin()])
    if region.first_row > _MARGIN - BAR_WIDTH / 2:
        corners[0] = complex(_MARGIN, region.first_row)
    return np.array(corners)
