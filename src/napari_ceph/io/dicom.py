"""DICOM radiographs. Only pixels and their size are read, never who is shown.

In a damaged file any value can run on into the patient's name. So no text from the
file, and no message of pydicom's, goes any further than this module.
"""

import math
import zlib
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, TypeVar

from pydicom import Dataset, dcmread, filereader, uid

from napari_ceph.cephalogram import Cephalogram, DetectorSpacing, check_size
from napari_ceph.errors import CephError, FileError
from napari_ceph.io.dicom_pixels import decode, displayed, numbers
from napari_ceph.io.quiet import hushed
from napari_ceph.tracing import ImageInfo, Scale

Result = TypeVar("Result")

_DAMAGED = "the DICOM header is damaged or cut off"
_LARGEST_HEADER = 2**24
_PIXEL_GROUP = 0x7FE0
_ENLARGED = ("ImagerPixelSpacing", "NominalScannedPixelSpacing")
_MOST_OBLONG = 10


def read_header(stream: BinaryIO, path: Path) -> tuple[ImageInfo, Scale | None]:
    info, scale, _ = _discreetly(lambda: _described(stream, path), path, _DAMAGED)
    return info, scale


def read(stream: BinaryIO, path: Path) -> Cephalogram:
    info, scale, detector = _discreetly(
        lambda: _described(stream, path), path, _DAMAGED
    )
    stream.seek(0)
    dataset = _discreetly(lambda: dcmread(stream, force=True), path, _DAMAGED)
    cause = "its pixels cannot be decoded: the file is damaged or cut off"
    stored = _discreetly(lambda: decode(dataset, path), path, cause)
    cause = "its grey-level tables are damaged"
    pixels = _discreetly(lambda: displayed(stored, dataset), path, cause)
    return Cephalogram(pixels, path, info.pixel_aspect, scale, detector)


def stated_spacing(stream: BinaryIO, path: Path) -> tuple[float, float] | None:
    def first_pair() -> tuple[float, float] | None:
        header = _header(stream)
        pair = _pair(header, "PixelSpacing") or _pair(header, "ImagerPixelSpacing")
        return pair and (pair[1], pair[0])

    return _discreetly(first_pair, path, _DAMAGED)


def _discreetly(step: Callable[[], Result], path: Path, cause: str) -> Result:
    with hushed("pydicom"):
        try:
            return step()
        except CephError:
            raise
        except Exception:
            pass
    raise FileError(path, cause)  # Out here, it has no other error chained to it.


def _described(
    stream: BinaryIO, path: Path
) -> tuple[ImageInfo, Scale | None, DetectorSpacing | None]:
    header = _header(stream)
    return _info(header, path), *_spacings(header)


def _header(stream: BinaryIO) -> Dataset:
    filereader.read_preamble(stream, force=True)
    meta = filereader.read_dataset(
        stream, False, True, stop_when=lambda tag, *_: tag.group != 2
    )
    if meta.get("TransferSyntaxUID") != uid.DeflatedExplicitVRLittleEndian:
        stream.seek(0)
        return dcmread(stream, force=True, stop_before_pixels=True)
    # pydicom would inflate all the pixels before it told their number.
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    start = BytesIO(inflater.decompress(stream.read(_LARGEST_HEADER), _LARGEST_HEADER))
    return filereader.read_dataset(
        start, False, True, stop_when=lambda tag, *_: tag.group >= _PIXEL_GROUP
    )


def _info(header: Dataset, path: Path) -> ImageInfo:
    if "Rows" not in header:
        raise FileError(path, "this DICOM file holds no image, or is cut off before it")
    if (frames := max(numbers(header, "NumberOfFrames"), default=1)) > 1:
        cause = f"it is a volume or film of {frames:.0f} frames, not one radiograph"
        raise FileError(path, cause)
    check_size(header.Columns, header.Rows, path)
    pairs = (_pair(header, k) for k in ("PixelSpacing", *_ENLARGED, "PixelAspectRatio"))
    height, width = next(filter(None, pairs), (1, 1))
    return ImageInfo(
        name=path.name,
        width=header.Columns,
        height=header.Rows,
        pixel_aspect=height / width,
    )


def _pair(dataset: Dataset, keyword: str) -> tuple[float, float] | None:
    """A (vertical, horizontal) attribute, if it is usable. One value serves as both."""
    with suppress(ValueError):
        values = numbers(dataset, keyword)
        height, width = values * 2 if len(values) == 1 else values
        if 0 < max(height, width) < _MOST_OBLONG * min(height, width):
            return height, width
    return None


def _spacings(dataset: Dataset) -> tuple[Scale | None, DetectorSpacing | None]:
    """The pixel's width in the patient, and at the detector."""
    spacing = _pair(dataset, "PixelSpacing")
    enlarged = next(filter(None, (_pair(dataset, each) for each in _ENLARGED)), None)
    corrected, detector = None, None
    if enlarged:
        factors = numbers(dataset, "EstimatedRadiographicMagnificationFactor")
        # Exactly 1 is what a device writes when it does not know.
        factor = next((each for each in factors if 1 < each < 2), None)
        detector = DetectorSpacing(enlarged[1], factor)
    if spacing and (
        dataset.get("PixelSpacingCalibrationType") in ("GEOMETRY", "FIDUCIAL")
        or (enlarged and not math.isclose(spacing[1], enlarged[1], rel_tol=5e-3))
    ):
        corrected = spacing[1]
    elif detector:
        corrected = detector.in_patient
    elif spacing:  # By itself it may be either, so it is only offered.
        detector = DetectorSpacing(spacing[1])
    scale = Scale(mm_per_pixel=corrected, source="dicom") if corrected else None
    return scale, detector
