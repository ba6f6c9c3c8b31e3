"""Decoding a JPEG so that damage shows.

A JPEG has no checksum, and Pillow decodes past damage in silence. The blocks that
follow it then shift sideways, and their landmarks with them. What gives it away is
that the data and the picture no longer end together.
"""

import re
from io import BytesIO
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL.JpegImagePlugin import JpegImageFile

from napari_ceph.errors import FileError
from napari_ceph.io.quiet import hushed

_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_END = b"\xff\xd9"
# What may stand between the scans of a picture that has several.
_BEFORE_A_SCAN = (b"\xff\xc4\x00", b"\xff\xda\x00", b"\xff\xdb\x00", b"\xff\xdd\x00")
_SLACK = 32  # Bytes. The decoder reads a little ahead, and encoders pad a little.


def decode_jpeg(data: bytes, path: Path, size: tuple[int, int]) -> NDArray:
    """The brightness of a JPEG of (width, height), in its stored orientation."""
    stream = _Rationed(data)
    with hushed("PIL"):
        picture = JpegImageFile(stream)
    if picture.size != size:
        raise FileError(path, "the image is damaged: it states two different sizes")
    marker = _MARKER.search(data, stream.tell())
    end = marker.start() if marker else len(data)
    if not (picture.info.get("progressive") or data.startswith(_BEFORE_A_SCAN, end)):
        stream.end_at(end, pause=len(data[:end].rstrip(b"\0\xff")) - _SLACK)
    picture.draft("L", None)
    try:
        picture.load()
    except OSError:
        fault = "damaged" if data.find(_END, end) >= 0 else "cut off"
        raise FileError(path, f"the image is {fault}: its data end too soon") from None
    if stream.tell() <= stream.pause or (not marker and data.endswith(bytes(_SLACK))):
        raise FileError(path, "the image is damaged: its data do not fit its size")
    return np.asarray(picture if picture.mode == "L" else picture.convert("L"))


class _Rationed(BytesIO):
    """Stops once at `pause`, which shows whether the decoder needed the rest."""

    pause = 0

    def end_at(self, end: int, pause: int) -> None:
        """Without an end marker, the decoder cannot make up for missing data."""
        self.pause = pause
        self.truncate(end)
        self.seek(end)
        self.write(bytes(_SLACK))

    def read(self, size: int | None = -1, /) -> bytes:
        left = self.pause - self.tell()
        return super().read(min(size, left) if size and left > 0 else size)
