"""TIFF files. No one library decodes every depth, byte order and compression."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from numpy.typing import NDArray
from PIL.TiffImagePlugin import TiffImageFile
from tifffile import PHOTOMETRIC, PLANARCONFIG, TIFF, TiffFile, TiffPage

from napari_ceph.cephalogram import Cephalogram, as_grey, check_size
from napari_ceph.errors import FileError
from napari_ceph.io import pictures
from napari_ceph.io.quiet import hushed
from napari_ceph.tracing import ImageInfo

_PAGES_SEEN = 8


def read_header(stream: BinaryIO, path: Path) -> tuple[ImageInfo, None]:
    with _radiograph(stream, path) as page:
        size = page.imagewidth, page.imagelength
        return pictures.oriented_info(path, *size, _orientation(page)), None


def read(stream: BinaryIO, path: Path) -> Cephalogram:
    with _radiograph(stream, path) as page:
        parts = zip(page.dataoffsets, page.databytecounts, strict=False)
        if max(start + count for start, count in parts) > page.parent.filehandle.size:
            raise FileError(path, "the image is cut off: its data end too soon")
        if page.bitspersample in (1, 2, 4, 8) and page.sampleformat == 1:
            return Cephalogram(_shallow_pixels(page, stream), path)
        pixels = as_grey(_deep_pixels(page, stream, path), str(path))
        negative = page.photometric == PHOTOMETRIC.MINISWHITE
        return Cephalogram(pixels.max() - pixels if negative else pixels, path)


@contextmanager
def _radiograph(stream: BinaryIO, path: Path) -> Iterator[TiffPage]:
    """The largest page. Any other must be smaller, as a thumbnail is."""
    with hushed("tifffile"), hushed("PIL"), TiffFile(stream) as file:
        numbered = zip(range(_PAGES_SEEN), file.pages, strict=False)
        pages = [cast(TiffPage, page) for _, page in numbered]
        if not pages:
            raise FileError(path, "the image is cut off: it has no page")
        page = max(pages, key=lambda page: page.imagewidth * page.imagelength)
        check_size(page.imagewidth, page.imagelength, path)
        if (
            sum(other.shape == page.shape for other in pages) > 1
            or page.imagedepth > 1
            or page.samplesperpixel > 4
            or (file.imagej_metadata or {}).get("images", 1) > 1
        ):
            raise FileError(path, "it is a volume or stack rather than one radiograph")
        yield page


def _orientation(page: TiffPage) -> int:
    return page.tags.valueof("Orientation", 1)


def _shallow_pixels(page: TiffPage, stream: BinaryIO) -> NDArray:
    """Pillow knows every colour model at up to 8 bits, and turns the page itself."""
    stream.seek(0)
    picture = TiffImageFile(stream)
    picture.seek(page.index)
    return pictures.pixels_of(picture)


def _deep_pixels(page: TiffPage, stream: BinaryIO, path: Path) -> NDArray:
    planes = page.samplesperpixel > 1 and page.planarconfig == PLANARCONFIG.SEPARATE
    if (
        page.compression in TIFF.DECOMPRESSORS
        and page.predictor in TIFF.UNPREDICTORS
        and page.bitspersample in (8, 16, 32, 64)
    ):
        pixels = page.asarray()
        if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
            pixels = page.colormap.T[pixels]
        pixels = pixels.transpose(1, 2, 0) if planes else pixels
        pixels = pixels[..., [0, 0, 0, 1]] if page.samplesperpixel == 2 else pixels
        return pictures.oriented(pixels, _orientation(page))
    if planes or page.index:  # OpenCV would scramble these, or read a thumbnail.
        cause = "this layout of a compressed TIFF cannot be read; save it uncompressed"
        raise FileError(path, cause)
    return pictures.decode_with_opencv(stream)
