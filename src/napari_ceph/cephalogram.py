"""An image in memory."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from napari_ceph.errors import FileError
from napari_ceph.fingerprint import alike, fingerprint
from napari_ceph.tracing import ImageInfo, Scale

MAX_PIXELS = 80_000_000
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


@dataclass(frozen=True, eq=False)
class Cephalogram:
    """Grey pixels as they are displayed, and what the file says about their size.

    `pixels` is (row, column), of uint8, uint16 or float32. `pixel_aspect` is a
    pixel's height over its width.
    """

    pixels: NDArray
    path: Path | None = None
    pixel_aspect: float = 1.0
    scale: Scale | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "pixels", _grey(self.pixels, self.label))

    @property
    def label(self) -> str:
        """What messages call this image."""
        return str(self.path or "The image")

    @cached_property
    def info(self) -> ImageInfo:
        height, width = self.pixels.shape
        return ImageInfo(
            name=self.path.name if self.path else "",
            width=width,
            height=height,
            pixel_aspect=self.pixel_aspect,
            fingerprint=fingerprint(self.pixels),
        )


def with_square_pixels(image: Cephalogram) -> tuple[NDArray, NDArray]:
    """The pixels at the same width with their aspect undone, and the map to them."""
    height, width = image.pixels.shape
    rows = max(1, round(height * image.pixel_aspect))
    if rows == height:
        return image.pixels, np.eye(3)
    check_size(width, rows, image.label)
    factor = rows / height
    smoothing = cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC
    pixels = cv2.resize(image.pixels, (width, rows), interpolation=smoothing)
    return pixels, np.array([[1, 0, 0], [0, factor, (factor - 1) / 2], [0, 0, 1]])


def check_size(width: int, height: int, label: Path | str) -> None:
    if width * height > MAX_PIXELS:
        limit = f"the limit of {MAX_PIXELS // 10**6} megapixels"
        raise FileError(label, f"at {width} x {height} pixels it is over {limit}")


def mismatch(traced: ImageInfo, image: ImageInfo) -> str | None:
    """Why a tracing of `traced` cannot be one of `image`, if so."""
    if (traced.width, traced.height) != (image.width, image.height):
        return (
            f"it was made for an image of {traced.width} x {traced.height} pixels, "
            f"and this one has {image.width} x {image.height}"
        )
    first, second = traced.fingerprint, image.fingerprint
    if first and second and not alike(first, second):
        return "it was made for a different or turned image of the same size"
    return None


def _grey(data: ArrayLike, label: str) -> NDArray:
    pixels = np.asarray(data)
    if pixels.ndim == 3 and pixels.shape[2] in (3, 4):
        grey = pixels[..., :3] @ _LUMA
        pixels = grey.round().astype(pixels.dtype) if pixels.dtype.kind == "u" else grey
    if pixels.ndim != 2 or not pixels.size:
        raise FileError(label, f"it is not a single 2-D image (shape {pixels.shape})")
    check_size(pixels.shape[1], pixels.shape[0], label)
    if pixels.dtype not in (np.uint8, np.uint16):
        pixels = pixels.astype(np.float32, copy=False)
        known = np.isfinite(pixels)
        if not known.all():
            pixels = np.where(known, pixels, pixels[known].min() if known.any() else 0)
    return np.ascontiguousarray(pixels)
