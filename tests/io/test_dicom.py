import logging
import struct
import traceback

import numpy as np
import pydicom
import pytest
from helpers import texture, write_dicom
from pydicom import uid
from pydicom.encaps import encapsulate, get_frame
from saved_variants import VARIANTS

import napari_ceph as ceph
from napari_ceph.io.images import read_header

PIXELS = texture(0)
AT_DETECTOR = {"ImagerPixelSpacing": [0.11, 0.11]}
FACTOR = "EstimatedRadiographicMagnificationFactor"


@pytest.mark.parametrize(
    ("attributes", "scale", "offered"),
    [
        ({}, None, None),
        ({"ImagerPixelSpacing": [0, 0]}, None, None),
        (AT_DETECTOR, None, 0.11),
        ({"NominalScannedPixelSpacing": [0.11, 0.11]}, None, 0.11),
        ({"PixelSpacing": [0.1, 0.1]}, None, 0.1),
        ({"PixelSpacing": [0.1, 0.1], FACTOR: 1.1}, None, 0.1),
        (AT_DETECTOR | {"PixelSpacing": [0.11, 0.11]}, None, 0.11),
        (AT_DETECTOR | {FACTOR: 1}, None, 0.11),
        (AT_DETECTOR | {FACTOR: 1.1}, 0.1, 0.11),
        (AT_DETECTOR | {"PixelSpacing": [0.11, 0.11], FACTOR: 1.1}, 0.1, 0.11),
        (AT_DETECTOR | {"PixelSpacing": [0.09, 0.09], FACTOR: 1.1}, 0.09, 0.11),
        (
            {"PixelSpacing": [0.2, 0.1], "PixelSpacingCalibrationType": "FIDUCIAL"},
            0.1,
            None,
        ),
    ],
)
def test_only_corrected_spacing_is_a_scale(tmp_path, attributes, scale, offered):
    path = write_dicom(tmp_path / "a.dcm", PIXELS, **attributes)
    image = ceph.read_image(path)
    assert (image.scale and image.scale.mm_per_pixel) == pytest.approx(scale)
    assert (image.detector and image.detector.mm_per_pixel) == offered
    assert read_header(path)[1] == image.scale


def test_a_decimal_comma_is_understood(tmp_path):
    path = write_dicom(tmp_path / "a.dcm", PIXELS, ImagerPixelSpacing=[0.25, 0.125])
    path.write_bytes(path.read_bytes().replace(b"0.25\\0.125", b"0,25\\0,125"))
    assert ceph.read_image(path).pixel_aspect == 2


@pytest.mark.parametrize(
    "window",
    [
        {"WindowWidth": 80},
        {"WindowCenter": 0, "WindowWidth": 0},
        {"WindowCenter": 9000, "WindowWidth": 80},
    ],
)
def test_a_window_that_shows_nothing_is_passed_over(tmp_path, window):
    path = write_dicom(tmp_path / "a.dcm", PIXELS, **window)
    assert np.array_equal(ceph.read_image(path).pixels, PIXELS)


def test_lossy_ringing_leaves_white_white(tmp_path):
    saturated = np.where(PIXELS > 140, 255, PIXELS).astype(np.uint8)
    VARIANTS["DICOM JPEG 12-bit"](saturated, tmp_path / "a")
    assert np.allclose(ceph.read_image(tmp_path / "a").pixels / 16, saturated, atol=3)


def test_a_volume_is_refused(tmp_path):
    with pytest.raises(ceph.CephError, match="volume or film of 2 frames"):
        ceph.read_image(write_dicom(tmp_path / "a.dcm", np.stack([PIXELS] * 2)))


@pytest.mark.parametrize("variant", ["DICOM", "DICOM deflated"])
def test_the_limit_is_checked_from_the_header(tmp_path, variant):
    VARIANTS[variant](PIXELS, tmp_path / "a")
    dataset = pydicom.dcmread(tmp_path / "a")
    dataset.Rows = dataset.Columns = 20_000
    dataset.save_as(tmp_path / "a")
    with pytest.raises(ceph.CephError, match="over the limit of 150 megapixels"):
        ceph.read_image(tmp_path / "a")


@pytest.mark.parametrize(
    ("spoil", "syntax", "cause"),
    [
        # GDCM aborts on the first, and decodes the second into a shifted picture.
        (lambda f: f[:2] + b"junk" + f[2:], uid.JPEGLosslessSV1, "damaged"),
        (lambda f: f[:4000] + f[4500:], uid.JPEGLosslessSV1, "damaged"),
        (lambda f: f, uid.HTJ2K, "High-Throughput.*export it uncompressed"),
    ],
)
def test_undecodable_pixels_are_named(tmp_path, capfd, spoil, syntax, cause):
    VARIANTS["DICOM lossless jpeg"](PIXELS, tmp_path / "a")
    dataset = pydicom.dcmread(tmp_path / "a")
    frame = get_frame(dataset.PixelData, 0, number_of_frames=1)
    dataset.PixelData = encapsulate([spoil(frame)])
    dataset.file_meta.TransferSyntaxUID = syntax
    dataset.save_as(tmp_path / "a")
    with pytest.raises(ceph.CephError, match=cause):
        ceph.read_image(tmp_path / "a")
    assert not capfd.readouterr().err


def overruns(data):
    """Copies of a file in which each short value in turn runs on into a name."""
    start = 132
    while data[start : start + 2] != b"\xe0\x7f":
        if data[start + 4 : start + 6] == b"OB":
            start += 12 + struct.unpack_from("<I", data, start + 8)[0]
            continue
        (length,) = struct.unpack_from("<H", data, start + 6)
        end = start + 8 + length
        longer = struct.pack("<H", length + 14) + data[start + 8 : end]
        yield data[: start + 6] + longer + b"Secret^Patient" + data[end:]
        start = end


def test_no_error_warning_or_log_quotes_the_patient(tmp_path, caplog, recwarn, capfd):
    path = write_dicom(
        tmp_path / "a.dcm",
        PIXELS,
        SpecificCharacterSet="ISO_IR 100",
        NumberOfFrames=1,
        PixelSpacing=[0.1, 0.1],
        PixelSpacingCalibrationType="GEOMETRY",
        WindowCenter=128,
        WindowWidth=256,
        VOILUTFunction="LINEAR",
        RescaleSlope=1,
        PresentationLUTShape="IDENTITY",
    )
    caplog.set_level(logging.DEBUG, "pydicom")
    told = []
    for data in overruns(path.read_bytes()):
        path.write_bytes(data)
        try:
            told.append(repr(ceph.read_image(path)))
        except ceph.CephError as error:
            told += [*traceback.format_exception(error), repr(error.__context__)]
    told += [caplog.text, *capfd.readouterr(), *(str(w.message) for w in recwarn)]
    assert "damaged" in "".join(told)
    assert "secret" not in "".join(told).lower()
