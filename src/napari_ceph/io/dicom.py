"""DICOM radiographs. Only pixels and their size are read, never who is shown."""

import math
from pathlib import Path

import numpy as np
import pydicom
from numpy.typing import NDArray
from pydicom import Dataset, uid
from pydicom.pixels import apply_color_lut, apply_modality_lut, apply_voi_lut

from napari_ceph.cephalogram import Cephalogram, check_size
from napari_ceph.errors import FileError, blaming
from napari_ceph.tracing import Scale


def read_dicom(path: Path) -> Cephalogram:
    dataset = pydicom.dcmread(path, force=True, defer_size="1 MB")
    if not any(f"{kind}PixelData" in dataset for kind in ("", "Float", "DoubleFloat")):
        raise FileError(path, "this DICOM file holds no image")
    if int(dataset.get("NumberOfFrames") or 1) > 1:
        cause = f"it holds {dataset.NumberOfFrames} frames rather than one radiograph"
        raise FileError(path, cause)
    check_size(dataset.Columns, dataset.Rows, path)
    if "TransferSyntaxUID" not in dataset.file_meta:
        dataset.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian
    syntax = dataset.file_meta.TransferSyntaxUID.name
    with blaming(path, f"its pixels, stored as {syntax}, cannot be decoded", Exception):
        pixels = _displayed(dataset)
    return Cephalogram(pixels, path, _pixel_aspect(dataset), _scale(dataset))


def _displayed(dataset: Dataset) -> NDArray:
    pixels = dataset.pixel_array
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        return apply_color_lut(pixels, dataset)
    if pixels.ndim == 3:
        return pixels
    pixels = apply_modality_lut(pixels, dataset)
    if dataset.get("VOILUTSequence"):  # A table is looked up by whole numbers.
        pixels = apply_voi_lut(pixels.round().astype(np.int32), dataset)
    elif np.ravel(dataset.get("WindowWidth") or 0)[0] > 1:
        pixels = apply_voi_lut(pixels, dataset)
    # A file may state its inversion in both ways, and means it once.
    if (
        dataset.PhotometricInterpretation == "MONOCHROME1"
        or dataset.get("PresentationLUTShape") == "INVERSE"
    ):
        pixels = pixels.astype(np.float32)
        pixels = pixels.max() - pixels
    return pixels


def _pair(dataset: Dataset, keyword: str) -> tuple[float, float] | None:
    """A (vertical, horizontal) attribute, if it is usable."""
    values = [float(value or 0) for value in np.ravel(dataset.get(keyword) or [])]
    if len(values) == 2 and all(0 < value < math.inf for value in values):
        return values[0], values[1]
    return None


def _pixel_aspect(dataset: Dataset) -> float:
    for keyword in (
        "PixelSpacing",
        "ImagerPixelSpacing",
        "NominalScannedPixelSpacing",
        "PixelAspectRatio",
    ):
        if pair := _pair(dataset, keyword):
            return pair[0] / pair[1]
    return 1.0


def _scale(dataset: Dataset) -> Scale | None:
    """The pixel's size in the patient. Its size at the detector is a tenth more."""
    spacing = _pair(dataset, "PixelSpacing")
    enlarged = _pair(dataset, "ImagerPixelSpacing") or _pair(
        dataset, "NominalScannedPixelSpacing"
    )
    if spacing and (
        dataset.get("PixelSpacingCalibrationType")
        or (enlarged and not math.isclose(spacing[1], enlarged[1], rel_tol=5e-3))
    ):
        return Scale(mm_per_pixel=spacing[1], source="dicom")
    magnification = float(dataset.get("EstimatedRadiographicMagnificationFactor") or 0)
    if enlarged and magnification > 1:
        return Scale(mm_per_pixel=enlarged[1] / magnification, source="dicom")
    return None
