"""The one loader behind every interface."""

import warnings
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from napari_ceph.cephalogram import MAX_PIXELS, Cephalogram, check_size
from napari_ceph.errors import FileError, blaming
from napari_ceph.tracing import ImageInfo

DICOM_SUFFIXES = (".dcm", ".dicom")
IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", *DICOM_SUFFIXES)
_FORMATS = ("JPEG", "PNG", "BMP", "TIFF")


def read_image(path: Path | str) -> Cephalogram:
    """Read a JPEG, PNG, BMP, TIFF or DICOM file, known by its content."""
    path = Path(path)
    # Decoders raise every kind of exception on a damaged file.
    with blaming(path, "the image is damaged", Exception), path.open("rb") as stream:
        if not path.stat().st_size:
            raise FileError(path, "the file is empty")
        if not is_dicom(stream):
            try:
                return Cephalogram(_read_picture(stream, path), path)
            except UnidentifiedImageError:
                if not _is_bare_dicom(stream):
                    cause = "it is not a JPEG, PNG, BMP, TIFF or DICOM image"
                    raise FileError(path, cause) from None
        from napari_ceph.io.dicom import read_dicom  # pydicom is slow to import.

        return read_dicom(path)


def read_info(path: Path | str) -> ImageInfo:
    """An image's displayed size and pixel aspect, from its header alone."""
    path = Path(path)
    with blaming(path, "the image is damaged", Exception), path.open("rb") as stream:
        try:
            picture = Image.open(stream, formats=_FORMATS)
        except (UnidentifiedImageError, Image.DecompressionBombError):
            return read_image(path).info.model_copy(update={"fingerprint": None})
        width, height = picture.size
        if picture.format != "TIFF" and Image.Image.getexif(picture).get(274, 1) > 4:
            width, height = height, width
        return ImageInfo(name=path.name, width=width, height=height)


def is_image(path: Path | str) -> bool:
    """Whether the file starts as an image does, whatever its name."""
    try:
        with Path(path).open("rb") as stream:
            return is_dicom(stream)
    except OSError:
        return False


def is_dicom(stream: BinaryIO) -> bool:
    stream.seek(128)
    return stream.read(4) == b"DICM"


def _is_bare_dicom(stream: BinaryIO) -> bool:
    """Older exports have no preamble, and start with a tag of group 2 or 8."""
    stream.seek(0)
    return stream.read(2) in (b"\x02\x00", b"\x08\x00")


def _read_picture(stream: BinaryIO, path: Path) -> NDArray:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            picture: Image.Image = Image.open(stream, formats=_FORMATS)
    except Image.DecompressionBombError:
        cause = f"it is over the limit of {MAX_PIXELS // 10**6} megapixels"
        raise FileError(path, cause) from None
    check_size(*picture.size, path)
    if _is_stack(picture):
        raise FileError(path, "it holds a stack of images rather than one radiograph")
    picture.draft("L", None)  # A colour JPEG then decodes its brightness alone.
    ImageOps.exif_transpose(picture, in_place=True)
    # Converting the deep modes would clip them at 255.
    if not picture.mode.startswith(("I", "F")) and picture.mode != "L":
        picture = picture.convert("L")
    pixels = np.asarray(picture)
    return pixels.astype(pixels.dtype.newbyteorder("="), copy=False)


def _is_stack(picture: Image.Image) -> bool:
    """Whether a second page of the same size follows. A thumbnail does not count."""
    if picture.format != "TIFF" or not getattr(picture, "is_animated", False):
        return False
    size = picture.size
    picture.seek(1)
    same = picture.size == size
    picture.seek(0)
    return same
