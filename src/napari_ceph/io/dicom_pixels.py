"""From a DICOM file's stored values to the grey that a viewer shows."""

import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset, uid
from pydicom.encaps import get_frame
from pydicom.pixels import (
    apply_color_lut,
    apply_modality_lut,
    apply_voi,
    apply_windowing,
    get_decoder,
    pixel_array,
)

from napari_ceph.errors import FileError
from napari_ceph.io import gdcm_process
from napari_ceph.io.jpeg import decode_jpeg

_LEVELS = 2**16
_PLUGIN = "napari-ceph"
_LOSSY_JPEG = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit)
_GDCM_SYNTAXES = (
    *uid.JPEGTransferSyntaxes,
    *uid.JPEGLSTransferSyntaxes,
    uid.JPEG2000Lossless,
    uid.JPEG2000,
)
_NATIVE_SYNTAXES = {
    (True, True): uid.ImplicitVRLittleEndian,
    (False, True): uid.ExplicitVRLittleEndian,
    (False, False): uid.ExplicitVRBigEndian,
}


def numbers(dataset: Dataset, keyword: str) -> list[float]:
    """An attribute's finite numbers, which some devices write with decimal commas."""
    element = dataset.get_item(keyword)
    value = None if element is None else element.value
    if isinstance(value, bytes):
        value = value.rstrip(b"\0").replace(b",", b".").split(b"\\")
    try:
        values = [float(each) for each in np.ravel([] if value is None else value)]
    except ValueError:
        return []
    return values if all(map(math.isfinite, values)) else []


def decode(dataset: Dataset, path: Path) -> NDArray:
    """The stored values."""
    meta = dataset.file_meta
    if not meta.get("TransferSyntaxUID"):
        meta.TransferSyntaxUID = _NATIVE_SYNTAXES[dataset.original_encoding]  # type: ignore[index]
    syntax = meta.TransferSyntaxUID
    if syntax not in uid.AllTransferSyntaxes:
        raise FileError(path, "its pixels are stored in an unknown way")
    if not syntax.is_compressed or syntax == uid.RLELossless:
        return pixel_array(dataset, index=0)
    if syntax not in _GDCM_SYNTAXES:
        cause = f"its pixels are stored as {syntax.name}, which cannot be read"
        raise FileError(path, f"{cause}; export it uncompressed")
    if syntax in _LOSSY_JPEG and dataset.BitsStored == 8:
        frame = get_frame(dataset.PixelData, 0, number_of_frames=1)
        return decode_jpeg(frame, path, (dataset.Columns, dataset.Rows))
    decoder = get_decoder(syntax)
    if _PLUGIN not in decoder.available_plugins:
        decoder.add_plugin(_PLUGIN, (gdcm_process.__name__, "decode_frame"))
    if syntax in _LOSSY_JPEG and not dataset.PixelRepresentation:
        return _deep_lossy_jpeg(dataset)
    return pixel_array(dataset, index=0, decoding_plugin=_PLUGIN)


def _deep_lossy_jpeg(dataset: Dataset) -> NDArray:
    """Ringing past the stored bits is clipped. Masking would turn white black."""
    white = 2**dataset.BitsStored - 1
    dataset.BitsStored = dataset.BitsAllocated
    pixels = pixel_array(dataset, index=0, decoding_plugin=_PLUGIN)
    # GDCM's own encoder leaves the values half of their type's range too high.
    floor = _LEVELS // 2 if pixels.min() > white else 0
    return pixels.clip(floor, floor + white) - floor


def displayed(stored: NDArray, dataset: Dataset) -> NDArray:
    """The pixels after the modality and window transforms, with bone bright."""
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        return apply_color_lut(stored, dataset)
    if stored.ndim == 3:
        return stored
    # A file may state its inversion in both ways, and means it once.
    negative = (
        dataset.PhotometricInterpretation == "MONOCHROME1"
        or dataset.get("PresentationLUTShape") == "INVERSE"
    )
    if stored.dtype.kind == "f" or stored.itemsize > 2:
        return _shades(stored, dataset, negative)
    # Transforming each value once is far quicker than each pixel.
    low, high = int(stored.min()), int(stored.max())
    values = np.arange(low, high + 1)
    shades = _shades(values, dataset, negative)
    kind = np.uint8 if shades.max() < 256 else np.uint16
    if not np.array_equal(shades, shades.astype(kind)):
        kind = np.uint16
        shades = (shades - shades.min()) * ((_LEVELS - 1) / (np.ptp(shades) or 1))
    table = np.zeros(_LEVELS, kind)
    table[values] = shades.round()  # Negative values count from the end.
    return table[stored]


def _shades(stored: NDArray, dataset: Dataset, negative: bool) -> NDArray:
    values = _windowed(_rescaled(stored, dataset), dataset)
    return np.nanmax(values) - values if negative else values


def _rescaled(stored: NDArray, dataset: Dataset) -> NDArray:
    if dataset.get("ModalityLUTSequence"):
        return apply_modality_lut(stored, dataset).astype(np.float64)
    slope = next(iter(numbers(dataset, "RescaleSlope")), 1) or 1
    intercept = next(iter(numbers(dataset, "RescaleIntercept")), 0)
    return stored * np.float64(slope) + intercept


def _windowed(values: NDArray, dataset: Dataset) -> NDArray:
    """The first table or window. One that would show nothing is passed over."""
    centres, widths = (numbers(dataset, f"Window{k}") for k in ("Center", "Width"))
    function = dataset.get("VOILUTFunction")
    exact = function in ("LINEAR_EXACT", "SIGMOID")
    if dataset.get("VOILUTSequence"):
        # pydicom indexes the table in the entries' type, which wraps at 8 bits.
        dataset.VOILUTSequence[0].LUTDescriptor[2] = 16
        shown = apply_voi(values.round().astype(np.int64), dataset)
    elif centres and widths and widths[0] > (0 if exact else 1):
        # Given the file's own attributes, pydicom inverts after a negative slope.
        window = Dataset()
        window.PhotometricInterpretation = "MONOCHROME2"
        window.BitsStored, window.PixelRepresentation = 16, 0
        window.WindowCenter, window.WindowWidth = centres[0], widths[0]
        window.VOILUTFunction = function if exact else "LINEAR"
        shown = apply_windowing(values, window)
    else:
        return values
    return shown.astype(np.float64) if np.nanmin(shown) < np.nanmax(shown) else values
