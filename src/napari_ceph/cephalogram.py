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

MAX_PIXELS = 150_000_000
TOO_LARGE = f"it is over the limit of {MAX_PIXELS // 10**6} megapixels"
_WHITE = 2**16 - 1


@dataclass(frozen=True)
class DetectorSpacing:
    """A pixel's width in millimetres at the detector, where anatomy is enlarged."""

    mm_per_pixel: float
    magnification: float | None = None

    @property
    def in_patient(self) -> float | None:
        return self.mm_per_pixel / self.magnification if self.magnification else None


@dataclass(frozen=True, eq=False)
class Cephalogram:
    """Grey pixels as they are displayed, and what the file says about their size.

    `pixels` is (row, column), of uint8, uint16 or float32. `pixel_aspect` is a
    pixel's height over its width. `scale` is the size in the patient that a DICOM
    header vouches for, which `detector` by itself is not.
    """

    pixels: NDArray
    path: Path | None = None
    pixel_aspect: float = 1.0
    scale: Scale | None = None
    detector: DetectorSpacing | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "pixels", as_grey(self.pixels, self.label))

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


def eight_bits(pixels: NDArray) -> NDArray:
    """For a picture. A label burned in at 65535 must not turn 12-bit data black."""
    low, high = np.percentile(pixels[::4, ::4], (1, 99))
    if slack := (high - low) / 4:
        pixels = np.clip(pixels, low - slack, high + slack, dtype=np.float32)
    return cv2.normalize(pixels, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)


def check_size(width: int, height: int, label: Path | str) -> None:
    if width * height > MAX_PIXELS:
        raise FileError(label, f"at {width} x {height} pixels {TOO_LARGE}")


def mismatch(traced: ImageInfo, image: ImageInfo) -> str | None:
    """Why a tracing of `traced` cannot be one of `image`, if so."""
    if traced.size != image.size:
        return (
            f"it was made for an image of {traced.width} x {traced.height} pixels, "
            f"and this one has {image.width} x {image.height}"
        )
    first, second = traced.fingerprint, image.fingerprint
    if first and second and not alike(first, second):
        return "it was made for a different or turned image of the same size"
    return None


def as_grey(data: ArrayLike, label: str) -> NDArray:
    """Grey, RGB or RGBA pixels of any type as a `Cephalogram` holds them."""
    shape = np.shape(data)  # Known before a lazy array is loaded.
    coloured = len(shape) == 3 and shape[2] in (3, 4)
    if len(shape) > 2 and not coloured:
        raise FileError(
            label, f"it is a volume, not a single 2-D image (shape {shape})"
        )
    if len(shape) < 2 or 0 in shape:
        raise FileError(label, f"it is not a single 2-D image (shape {shape})")
    check_size(shape[1], shape[0], label)
    pixels = np.asarray(data)
    if not coloured:
        return _workable(pixels)
    if pixels.shape[2] == 3:
        return cv2.cvtColor(_workable(pixels), cv2.COLOR_RGB2GRAY)
    grey, alpha = as_grey(pixels[..., :3], label), _workable(pixels[..., 3])
    if alpha.min() == alpha.max():  # Some programs leave an unused channel at 0.
        return grey
    # What is transparent shows black, as it does on napari's canvas.
    shown = grey * np.divide(alpha, alpha.max(), dtype=np.float32)
    return shown if grey.dtype.kind == "f" else shown.round().astype(grey.dtype)


def _workable(pixels: NDArray) -> NDArray:
    """Finite values, in a type and a range that OpenCV's filters can work with."""
    if pixels.dtype.kind == "u" and pixels.itemsize <= 2:
        return np.ascontiguousarray(pixels, pixels.dtype.newbyteorder("="))
    if pixels.dtype.kind == "f" and not (known := np.isfinite(pixels)).all():
        pixels = np.where(known, pixels, pixels[known].min() if known.any() else 0)
    low, high = float(pixels.min()), float(pixels.max())
    if low == high or (high - low > 0.1 and max(-low, high) <= _WHITE):
        return np.ascontiguousarray(pixels, np.float32)
    stretched = np.subtract(pixels, low, dtype=np.float64)
    stretched *= _WHITE / (high - low)
    return np.ascontiguousarray(stretched, np.float32)
