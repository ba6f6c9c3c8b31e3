"""The one loader behind every interface. A file is known by its content."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import BinaryIO, Protocol, cast

from napari_ceph.cephalogram import Cephalogram
from napari_ceph.errors import FileError, blaming
from napari_ceph.tracing import ImageInfo, Scale

DICOM_SUFFIXES = (".dcm", ".dicom")
IMAGE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".tif", ".tiff"),
    *DICOM_SUFFIXES,
)
_LARGE_PIXELS = 16_000_000
_START = 132
# How files start, by the module that reads them. Each is imported only when needed.
_SIGNATURES = (
    ("dicom", rb".{128}DICM"),
    ("pictures", rb"\xff\xd8\xff|\x89PNG|BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0"),
    ("tiff", rb"II[*+]\0|MM\0[*+]"),
    # Older exports have no preamble, and start with an early tag of group 2 or 8.
    ("dicom", rb"([\x02\x08]\0[\0-\x20]\0|\0\x08\0[\0-\x20])([A-Z]{2}|.\0\0\0)"),
)
_VOLUME_SUFFIXES = (".nii", ".nii.gz", ".nrrd", ".mha", ".mhd")


Header = tuple[ImageInfo, Scale | None]


class _Reader(Protocol):
    def read_header(self, stream: BinaryIO, path: Path) -> Header: ...

    def read(self, stream: BinaryIO, path: Path) -> Cephalogram: ...


def read_image(path: Path | str) -> Cephalogram:
    """Read a JPEG, PNG, BMP, TIFF or DICOM file."""
    path = Path(path)
    with _opened(path) as (reader, stream):
        return reader.read(stream, path)


def read_info(path: Path | str) -> ImageInfo:
    """An image's displayed size and pixel aspect, from its header alone."""
    return read_header(path)[0]


def read_header(path: Path | str) -> Header:
    """What `read_info` gives, and the scale that a DICOM header vouches for."""
    path = Path(path)
    with _opened(path) as (reader, stream):
        return reader.read_header(stream, path)


def stated_spacing(path: Path) -> tuple[float, float] | None:
    """A DICOM pixel's width and height as other programs take them. It is no scale."""
    with _opened(path) as (reader, stream):
        read = getattr(reader, "stated_spacing", None)
        return read(stream, path) if read else None


def is_large(path: Path) -> bool:
    """Whether a few such images at once would strain a laptop's memory."""
    try:
        info = read_info(path)
    except FileError:
        return False
    return info.width * info.height * max(info.pixel_aspect, 1) > _LARGE_PIXELS


def is_image(path: Path | str) -> bool:
    """Whether the file starts as an image does, whatever its name."""
    path = Path(path)
    try:
        if not path.is_file():
            return False
        with path.open("rb") as stream:
            return _reader_name(stream) is not None
    except OSError:
        return False


@contextmanager
def _opened(path: Path) -> Iterator[tuple[_Reader, BinaryIO]]:
    # Decoders raise every kind of exception on a damaged file.
    with blaming(path, "the image is damaged or cut off", Exception):
        if not path.stat().st_size and not path.is_dir():
            raise FileError(path, "the file is empty")
        with path.open("rb") as stream:
            if name := _reader_name(stream):
                yield cast(_Reader, import_module(f"{__package__}.{name}")), stream
            elif path.name.lower().endswith(_VOLUME_SUFFIXES):
                raise FileError(path, "it is a volume rather than one radiograph")
            else:
                raise FileError(path, "it is not a JPEG, PNG, BMP, TIFF or DICOM image")


def _reader_name(stream: BinaryIO) -> str | None:
    stream.seek(0)
    start = stream.read(_START)
    stream.seek(0)
    return next((n for n, sign in _SIGNATURES if re.match(sign, start, re.S)), None)
