"""Generated images and label files."""

import csv
import json

import cv2
import numpy as np
from pydicom import Dataset, FileMetaDataset, uid


def points_of(tracing):
    return {name: np.array(e.xy) for name, e in tracing.landmarks.items() if e.xy}


def misses(tracing, expected):
    """How far each landmark is from where it is expected, in pixels."""
    found = points_of(tracing)
    assert found.keys() == expected.keys()
    return np.array([np.linalg.norm(found[name] - expected[name]) for name in expected])


def read_rows(path):
    with path.open(encoding="utf-8") as table:
        return list(csv.DictReader(table))


def texture(seed, shape=(120, 100)):
    noise = np.random.default_rng(seed).random(shape, np.float32)
    smooth = cv2.GaussianBlur(noise, (0, 0), 2)
    return cv2.normalize(smooth, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)


def write_aariz(path, points):
    entries = [
        {"symbol": name.replace("'", "`"), "value": {"x": float(x), "y": float(y)}}
        for name, (x, y) in points.items()
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"landmarks": entries}))
    return path


def write_dicom(path, pixels, photometric="MONOCHROME2", **attributes):
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.SOPClassUID = uid.DigitalXRayImageStorageForPresentation
    dataset.PatientName = "Secret^Patient"
    dataset.set_pixel_data(pixels, photometric, 8 * pixels.itemsize)
    for keyword, value in attributes.items():
        setattr(dataset, keyword, value)
    dataset.save_as(path, enforce_file_format=True)
    return path


def kite(seed):
    """An image that is no head, with four landmarks at the corners of a bright kite."""
    rng = np.random.default_rng(seed)
    corners = np.array([-60j, 70 + 5j, 10 + 75j, -45 + 10j])
    corners += rng.normal(0, 3, 4) + 1j * rng.normal(0, 3, 4)
    corners *= np.exp(complex(rng.normal(0, 0.05), rng.normal(0, 0.05)))
    corners += complex(*rng.uniform(115, 145, 2))
    xy = np.column_stack([corners.real, corners.imag])
    pixels = texture(seed, (260, 260)) // 4
    cv2.fillPoly(pixels, [(xy * 16).round().astype(np.int32)], 200, cv2.LINE_AA, 4)
    return pixels, dict(zip(["top", "nose", "foot", "=back"], xy, strict=True))
