import struct
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from helpers import texture
from PIL import Image
from saved_variants import VARIANTS

import napari_ceph as ceph
from napari_ceph.io.folders import find_images
from napari_ceph.io.images import read_info

PIXELS = texture(0, (121, 101))
SAME_PICTURE = [name for name in VARIANTS if not name.startswith(("screen", "film"))]


def stretched(pixels):
    return cv2.normalize(pixels.astype(np.float32), None, 0, 255, cv2.NORM_MINMAX)


def refusal(path, read=ceph.read_image):
    with pytest.raises(ceph.CephError) as caught:
        read(path)
    message = str(caught.value)
    assert message.startswith(f"{path}: ")
    assert "\n" not in message
    return message.removeprefix(str(path))


@pytest.mark.parametrize("variant", SAME_PICTURE)
def test_however_it_was_saved_it_is_the_same_picture(tmp_path, variant, capfd):
    placing = VARIANTS[variant](PIXELS, tmp_path / "saved")
    path = (tmp_path / "saved").rename(tmp_path / "r\u00f6ntgen \u982d.JPG")
    image = ceph.read_image(path)
    assert read_info(path) == image.info.model_copy(update={"fingerprint": None})
    pixels = image.pixels
    if placing:
        assert image.pixel_aspect == pytest.approx(np.divide(*placing.zoom))
        margin = placing.shift[0]
        inside = pixels[margin : -margin or None, margin : -margin or None]
        assert pixels.sum() == inside.sum()
        pixels = cv2.resize(inside, PIXELS.shape[::-1])
    lossy = "JPEG" in variant or "oblong" in variant
    assert np.abs(stretched(pixels) - PIXELS).max() < (8 if lossy else 0.6)
    assert image.scale is None  # Whatever its DPI.
    assert not capfd.readouterr().err


def test_a_pngs_orientation_may_follow_its_pixels(tmp_path):
    path = tmp_path / "a.png"
    VARIANTS["PNG 8-bit EXIF 6"](PIXELS, path)
    data = path.read_bytes()
    start, end = data.index(b"eXIf") - 4, data.index(b"IDAT") - 4
    path.write_bytes(data[:start] + data[end:-12] + data[start:end] + data[-12:])
    assert np.array_equal(ceph.read_image(path).pixels, PIXELS)
    assert read_info(path).width == PIXELS.shape[1]


def test_unreadable_tags_do_not_spoil_a_sound_picture(tmp_path):
    Image.fromarray(texture(0)).save(tmp_path / "a.png", exif=b"Exif\0\0garbage!")
    assert np.array_equal(ceph.read_image(tmp_path / "a.png").pixels, texture(0))


@pytest.mark.parametrize("dtype", ["u1", "u2"])
def test_a_tiffs_thumbnail_is_passed_over(tmp_path, dtype):
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        file.write(PIXELS[::4, ::4], subfiletype=1)
        file.write(PIXELS.astype(dtype))
    assert np.array_equal(ceph.read_image(tmp_path / "a.tif").pixels, PIXELS)


def test_an_unused_alpha_channel_hides_nothing():
    rgba = np.dstack([PIXELS] * 3 + [0 * PIXELS])
    assert np.array_equal(ceph.Cephalogram(rgba).pixels, PIXELS)


@pytest.mark.parametrize("variant", SAME_PICTURE[::3])
def test_a_cut_off_file_is_named_as_such(tmp_path, variant):
    path = tmp_path / "a"
    VARIANTS[variant](PIXELS, path)
    data = path.read_bytes()
    for length in (140, len(data) // 2, len(data) * 9 // 10):
        path.write_bytes(data[:length])
        assert "cut off" in refusal(path)


@pytest.fixture
def jpeg():
    return cv2.imencode(".jpg", texture(1, (400, 300)))[1].tobytes()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: data[:9000] + data[9512:],
        lambda data: data[:9512] + data[9000:],
        lambda data: data[:9000] + bytes(2048) + data[11048:],
        lambda data: data[:9000] + bytes(len(data) - 9000),
        lambda data: data[:9000] + data[-2:],
    ],
    ids=["lost", "repeated", "zeroed", "half copied", "closed early"],
)
def test_a_jpeg_whose_blocks_would_shift_is_refused(tmp_path, jpeg, spoil):
    (tmp_path / "a.jpg").write_bytes(spoil(jpeg))
    assert "the image is " in refusal(tmp_path / "a.jpg")


def test_a_jpegs_padding_and_trailer_are_no_damage(tmp_path, jpeg):
    expected = cv2.imdecode(np.frombuffer(jpeg, np.uint8), 0)
    for data in (jpeg[:-2], jpeg + jpeg, jpeg[:-2] + bytes(500) + jpeg[-2:]):
        (tmp_path / "a.jpg").write_bytes(data)
        assert np.allclose(ceph.read_image(tmp_path / "a.jpg").pixels, expected, atol=1)


def pages(path, kind):
    Image.fromarray(PIXELS).save(
        path, kind, save_all=True, append_images=[Image.fromarray(~PIXELS)]
    )


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.jpg", lambda path: None, "no such file"),
        ("a.jpg", lambda path: path.touch(), "empty"),
        ("a.jpg", lambda path: path.write_text("BMI of the patients"), "not a JPEG"),
        ("a.tif", lambda path: pages(path, "TIFF"), "volume"),
        ("a.png", lambda path: pages(path, "PNG"), "2 frames"),
        ("a.nii.gz", lambda path: path.write_bytes(b"\x1f\x8b"), "volume"),
    ],
)
def test_a_bad_image_gets_one_sentence(tmp_path, name, make, cause):
    make(tmp_path / name)
    for read in (ceph.read_image, read_info):
        assert cause in refusal(tmp_path / name, read)


@pytest.mark.parametrize("side", [12_248, 60_000])
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "BMP", "TIFF"])
def test_an_image_past_the_limit_is_refused_from_its_header(tmp_path, kind, side):
    path = tmp_path / "a"
    Image.fromarray(PIXELS).save(path, kind)
    data = bytearray(path.read_bytes())
    if kind == "JPEG":
        struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, side, side)
    elif kind == "PNG":
        struct.pack_into(">II", data, 16, side, side)
        struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    else:
        for offset in (18, 22 if kind == "BMP" else 30):
            struct.pack_into("<I", data, offset, side)
    path.write_bytes(data)
    # Past its own limit, Pillow does not tell a JPEG's size.
    size = "" if (kind, side) == ("JPEG", 60_000) else f"{side} x {side} pixels "
    assert f"{size}it is over the limit of 150" in refusal(path)


def test_a_folders_images_are_known_by_their_content(tmp_path):
    (tmp_path / "P 1").mkdir()
    expected = {
        "1.2.840.77": "DICOM",
        "P 1/IM1": "DICOM bare",
        "a.JpG": "TIFF LZW",
        "b.dat": "PNG palette",
    }
    for name, variant in (expected | {".hidden.png": "PNG palette"}).items():
        VARIANTS[variant](PIXELS, tmp_path / name)
    for name in ("README", "a.JpG.ceph.json", "Thumbs.db"):
        (tmp_path / name).write_text("BM is how a bitmap starts")
    assert {image.name.as_posix() for image in find_images(tmp_path)} == set(expected)
