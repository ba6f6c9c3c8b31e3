"""JPEG, PNG and BMP files."""

import struct
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image
from PIL.BmpImagePlugin import BmpImageFile
from PIL.ImageFile import ImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile

from napari_ceph.cephalogram import TOO_LARGE, Cephalogram, check_size
from napari_ceph.errors import FileError
from napari_ceph.io.jpeg import decode_jpeg
from napari_ceph.io.quiet import hushed
from napari_ceph.tracing import ImageInfo

# By first byte. Unlike `Image.open`, these say what is wrong with a header.
_PLUGINS: dict[bytes, Callable[[BinaryIO], ImageFile]] = {
    b"\xff": JpegImageFile,
    b"\x89": PngImageFile,
    b"B": BmpImageFile,
}
_DEEP_PNG_MODES = ("LA;16B", "RGB;16B", "RGBA;16B")
_LARGEST_EXIF = 2**20


def read_header(stream: BinaryIO, path: Path) -> tuple[ImageInfo, None]:
    picture, orientation = _open(stream, path)
    return oriented_info(path, *picture.size, orientation), None


def read(stream: BinaryIO, path: Path) -> Cephalogram:
    picture, orientation = _open(stream, path)
    stream.seek(0)
    if picture.format == "JPEG":
        pixels = decode_jpeg(stream.read(), path, picture.size)
    elif picture.format == "PNG":
        PngImageFile(stream).verify()  # Decoding alone skips the checksums.
        # Pillow would keep only the upper byte of these.
        deep = picture.tile[0][3] in _DEEP_PNG_MODES
        pixels = decode_with_opencv(stream) if deep else pixels_of(picture)
    else:
        pixels = pixels_of(picture)
    return Cephalogram(oriented(pixels, orientation), path)


def pixels_of(picture: Image.Image) -> NDArray:
    """Grey, or RGBA where there is an alpha channel."""
    if picture.mode in ("RGBA", "LA", "PA"):
        return np.asarray(picture.convert("RGBA"))
    # Converting the deep modes would clip them at 255.
    if picture.mode.startswith(("I", "F")) or picture.mode == "L":
        return np.asarray(picture)
    picture.info.pop("transparency", None)  # A colour key hides nothing but itself.
    return np.asarray(picture.convert("L"))


def decode_with_opencv(stream: BinaryIO) -> NDArray:
    """Grey, RGB or RGBA at full depth. Of orientations, only a TIFF's is applied."""
    stream.seek(0)
    data = np.frombuffer(stream.read(), np.uint8)
    log = getattr(cv2.utils, "logging", cv2)  # Where it is depends on the release.
    level = log.setLogLevel(0)  # It would remark on every private tag.
    try:
        pixels = cv2.imdecode(data, cv2.IMREAD_UNCHANGED)
    finally:
        log.setLogLevel(level)
    if pixels is None:
        raise ValueError("its pixels cannot be decoded")
    if pixels.ndim == 3 and pixels.shape[2] >= 3:
        pixels[..., [0, 2]] = pixels[..., [2, 0]]
    return pixels


def oriented(pixels: NDArray, orientation: int) -> NDArray:
    """The pixels as an EXIF orientation, from 1 to 8, says to display them."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    down = -1 if orientation in (3, 4, 7, 8) else 1
    across = -1 if orientation in (2, 3, 6, 7) else 1
    return pixels[::down, ::across]


def oriented_info(path: Path, width: int, height: int, orientation: int) -> ImageInfo:
    if orientation in (5, 6, 7, 8):
        width, height = height, width
    return ImageInfo(name=path.name, width=width, height=height)


def _open(stream: BinaryIO, path: Path) -> tuple[ImageFile, int]:
    plugin = _PLUGINS[stream.read(1)]
    stream.seek(0)
    with hushed("PIL"):
        try:
            picture = plugin(stream)
        except Image.DecompressionBombError:  # Pillow's own limit is above ours.
            raise FileError(path, TOO_LARGE) from None
        check_size(*picture.size, path)
        if picture.format == "PNG":
            if (frames := getattr(picture, "n_frames", 1)) > 1:
                cause = f"it holds {frames} frames rather than one radiograph"
                raise FileError(path, cause)
            if exif := _png_exif(stream):
                picture.info["exif"] = exif
        # A PNG's own method would decode the pixels, to see what follows them.
        try:
            exif_tags = Image.Image.getexif(picture)
        except (SyntaxError, ValueError, struct.error):
            return picture, 1  # Viewers pass over tags that they cannot read.
        return picture, exif_tags.get(ExifTags.Base.Orientation, 1)


def _png_exif(stream: BinaryIO) -> bytes | None:
    stream.seek(8)
    while len(head := stream.read(8)) == 8:
        length, kind = struct.unpack(">I4s", head)
        if kind == b"eXIf":
            return stream.read(min(length, _LARGEST_EXIF))
        if kind == b"IEND" or not kind.isalpha():
            break
        stream.seek(length + 4, 1)
    return None
