"""Square cut-outs of an image, and the way back from them."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_ceph.landmarks.geometry import Pose

Pixels = NDArray[np.float32]


@dataclass(frozen=True)
class View:
    """A square of `side` pixels, which `pose` maps into the image."""

    pose: Pose
    side: int

    @classmethod
    def around(cls, centre: complex, step: complex, side: int) -> "View":
        """The view on `centre` in which one pixel to the right is `step`."""
        return cls(Pose(step, centre - step * (side - 1) / 2 * (1 + 1j)), side)

    def cells(self, stride: int) -> Pose:
        """The pose of a map with one cell for `stride` x `stride` pixels."""
        first = (stride - 1) / 2 * (1 + 1j)
        step = self.pose.factor
        return Pose(step * stride, self.pose.centre + step * first)

    def render(self, pixels: NDArray) -> tuple[Pixels, NDArray[np.bool_]]:
        """The view's grey values, and which of them lie inside the image."""
        height, width = pixels.shape
        inside = _warp(
            np.ones((height, width), np.uint8),
            self.pose,
            self.side,
            cv2.INTER_NEAREST,
            cv2.BORDER_CONSTANT,
        )
        # Sampling twice as densely, then averaging, keeps fine lines from aliasing.
        factor = min(max(1, round(self.pose.size / 2)), height, width)
        step = self.pose.factor / 2
        first = self.pose.centre - step * (0.5 + 0.5j)
        dense = _warp(
            shrink(pixels, factor).astype(np.float32, copy=False),
            Pose(step / factor, (first + 0.5 + 0.5j) / factor - 0.5 - 0.5j),
            2 * self.side,
            cv2.INTER_LINEAR,
            cv2.BORDER_REPLICATE,
        )
        return shrink(dense, 2), inside.astype(bool)


def shrink(pixels: NDArray, factor: int) -> NDArray:
    """Average blocks of `factor` x `factor` pixels, dropping any remainder."""
    if factor == 1:
        return pixels
    height, width = (side // factor for side in pixels.shape)
    whole = pixels[: height * factor, : width * factor]
    return cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA)


def _warp(pixels: NDArray, pose: Pose, side: int, flags: int, border: int) -> NDArray:
    return cv2.warpAffine(
        pixels,
        pose.matrix[:2],
        (side, side),
        flags=flags | cv2.WARP_INVERSE_MAP,
        borderMode=border,
    )
