import numpy as np
import pydicom
import pytest
from helpers import texture, write_dicom
from PIL import Image

import napari_ceph as ceph
from napari_ceph import cephalogram

PIXELS = texture(0)


@pytest.mark.parametrize("name", ["a.png", "a.BMP", "a.tif", "röntgen 頭.tiff"])
@pytest.mark.parametrize("mode", ["L", "RGB", "P"])
def test_lossless_formats_give_the_same_pixels(tmp_path, name, mode):
    Image.fromarray(PIXELS).convert(mode).save(tmp_path / name)
    assert np.array_equal(ceph.read_image(tmp_path / name).pixels, PIXELS)


@pytest.mark.parametrize(
    ("name", "dtype"), [("a.png", "u2"), ("a.tif", ">u2"), ("a.tif", "f4")]
)
def test_deep_images_are_not_clipped(tmp_path, name, dtype):
    deep = (PIXELS.astype(int) * 200).astype(dtype)
    Image.fromarray(deep).save(tmp_path / name)
    assert np.array_equal(ceph.read_image(tmp_path / name).pixels, deep)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif"])
def test_exif_rotation_is_applied(tmp_path, name):
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(np.rot90(PIXELS)).save(tmp_path / name, exif=exif, quality=98)
    assert np.allclose(ceph.read_image(tmp_path / name).pixels, PIXELS, atol=6)


@pytest.mark.parametrize(
    ("photometric", "shape"),
    [
        ("MONOCHROME1", "IDENTITY"),
        ("MONOCHROME1", "INVERSE"),
        ("MONOCHROME2", "INVERSE"),
    ],
)
def test_dicom_is_inverted_exactly_once(tmp_path, photometric, shape):
    path = write_dicom(
        tmp_path / "IM1", 255 - PIXELS, photometric, PresentationLUTShape=shape
    )
    assert np.array_equal(ceph.read_image(path).pixels, PIXELS)


def test_compressed_dicom_is_decoded(tmp_path):
    dataset = pydicom.dcmread(write_dicom(tmp_path / "a.dcm", PIXELS))
    dataset.compress(pydicom.uid.RLELossless)
    dataset.save_as(tmp_path / "a.dcm")
    assert np.array_equal(ceph.read_image(tmp_path / "a.dcm").pixels, PIXELS)


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ({"ImagerPixelSpacing": [0.1, 0.1]}, None),
        ({"PixelSpacing": [0.1, 0.1]}, None),
        ({"PixelSpacing": [0.1, 0.1], "ImagerPixelSpacing": [0.1, 0.1]}, None),
        ({"PixelSpacing": [0.09, 0.09], "ImagerPixelSpacing": [0.1, 0.1]}, 0.09),
        ({"PixelSpacing": [0.2, 0.1], "PixelSpacingCalibrationType": "FIDUCIAL"}, 0.1),
        (
            {
                "ImagerPixelSpacing": [0.11, 0.11],
                "EstimatedRadiographicMagnificationFactor": 1.1,
            },
            pytest.approx(0.1),
        ),
    ],
)
def test_only_corrected_spacing_is_a_scale(tmp_path, attributes, expected):
    scale = ceph.read_image(write_dicom(tmp_path / "a.dcm", PIXELS, **attributes)).scale
    assert (scale and scale.mm_per_pixel) == expected


def truncated_jpeg(path):
    Image.fromarray(PIXELS).save(path, "JPEG")
    path.write_bytes(path.read_bytes()[:900])


def stack(path):
    page = Image.fromarray(PIXELS)
    page.save(path, "TIFF", save_all=True, append_images=[page])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "no such file"),
        (lambda path: path.touch(), "empty"),
        (lambda path: path.write_text("hello"), "not a JPEG"),
        (truncated_jpeg, "cut off"),
        (stack, "stack"),
        (lambda path: write_dicom(path, np.stack([PIXELS] * 2)), "2 frames"),
        (
            lambda path: path.write_bytes(
                write_dicom(path, PIXELS).read_bytes()[:2000]
            ),
            "decoded",
        ),
    ],
)
def test_a_bad_image_gets_one_sentence(tmp_path, make, cause):
    make(tmp_path / "bad.jpg")
    with pytest.raises(
        ceph.CephError, match=rf"^[^\n]*bad\.jpg: [^\n]*{cause}[^\n]*\.$"
    ):
        ceph.read_image(tmp_path / "bad.jpg")


def test_an_image_past_the_limit_is_refused(tmp_path):
    Image.new("1", (cephalogram.MAX_PIXELS // 8000 + 1, 8000)).save(tmp_path / "a.png")
    with pytest.raises(ceph.CephError, match="over the limit"):
        ceph.read_image(tmp_path / "a.png")
