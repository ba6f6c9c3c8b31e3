import cv2
import numpy as np
import pytest
from helpers import texture
from hypothesis import given, settings
from hypothesis import strategies as st
from rendered_rulers import FLAWS, render

from napari_ceph.ruler.fit import fit_marks
from napari_ceph.ruler.search import read_ruler
from napari_ceph.ruler.verdict import NoRulerError


@pytest.mark.parametrize("flaw", FLAWS)
@pytest.mark.parametrize(("seed", "px_per_mm"), [(0, 3.1), (1, 4.9), (2, 8)])
def test_a_spoilt_ruler_at_any_angle_is_read(flaw, seed, px_per_mm):
    ruler = render(seed, flaw, 1, px_per_mm)
    reading = read_ruler(ruler.pixels, ruler.head_px)
    assert ruler.error_mm(reading.mm_per_pixel) < max(0.02, 0.1 / px_per_mm)
    assert reading.run.fit.breaks == (flaw == "break")


@pytest.mark.parametrize("tick_mm", [1, 2, 5, 10])
@pytest.mark.parametrize("head_mm", [48, 65, 82])
def test_the_unit_is_right_from_a_child_to_a_large_adult(tick_mm, head_mm):
    ruler = render(head_mm, tick_mm=tick_mm, px_per_mm=5)
    reading = read_ruler(ruler.pixels, head_mm / ruler.mm_per_pixel)
    assert reading.tick_mm == tick_mm
    assert ruler.error_mm(reading.mm_per_pixel) < 0.02


def test_long_marks_veto_a_unit_that_only_the_head_suggests():
    ruler = render(0, tick_mm=1, px_per_mm=5)
    with pytest.raises(NoRulerError, match="no unit suits"):
        read_ruler(ruler.pixels, ruler.head_px / 2)


def test_without_a_head_only_long_marks_or_the_user_give_the_unit():
    assert read_ruler(render(0, tick_mm=1, px_per_mm=5).pixels, None).tick_mm == 1
    ruler = render(0, tick_mm=2, px_per_mm=5)
    with pytest.raises(NoRulerError, match="give the distance"):
        read_ruler(ruler.pixels, None)
    assert ruler.error_mm(read_ruler(ruler.pixels, None, tick_mm=2).mm_per_pixel) < 0.02


def test_two_rulers_that_disagree_give_no_scale():
    first, second = (
        render(0, tick_mm=1, px_per_mm=size).pixels[:450] for size in (5, 5.5)
    )
    with pytest.raises(NoRulerError, match="disagree"):
        read_ruler(np.hstack([first, second]), 340)


def with_printed_scale(pixels, pitch):
    pixels = np.pad(pixels, ((0, 900 - len(pixels)), (0, 150)), "edge")
    for mm in range(int(900 / pitch)):
        pixels[round(mm * pitch), -(8 + 6 * (mm % 5 == 0) + 6 * (mm % 10 == 0)) :] = 255
    return pixels


def test_the_physical_ruler_beats_a_printed_scale_which_alone_is_none():
    ruler = render(3, tick_mm=1, px_per_mm=5.03)
    reading = read_ruler(with_printed_scale(ruler.pixels, 5), ruler.head_px)
    assert ruler.error_mm(reading.mm_per_pixel) < 0.02
    with pytest.raises(NoRulerError, match="printed scale"):
        read_ruler(with_printed_scale(texture(0, (400, 400)) // 4, 5), ruler.head_px)


def lines(pitch, both_ways):
    pixels = texture(0, (600, 600)) // 4
    pixels[::pitch] = 200
    return np.maximum(pixels, pixels.T) if both_ways else pixels


def text(words, size):
    pixels = texture(0, (600, 600)) // 4
    for index, letter in enumerate(words):  # Evenly spaced, as a labeller prints it.
        place = (20 + round(index * 20 * size), 300)
        cv2.putText(pixels, letter, place, cv2.FONT_HERSHEY_SIMPLEX, size, 255)
    return pixels


@pytest.mark.parametrize(
    "pixels",
    [
        np.zeros((600, 600), np.uint8),
        np.zeros((1, 1), np.uint8),
        texture(1, (600, 600)),
        lines(5, False),
        lines(25, True),
        lines(50, True),
        text("DOE JANE 1994 03 12 ID 00482211", 0.5),
        text("SN0300000000000581", 0.5),
        text("20270102123000", 1.25),
    ],
)
def test_grids_text_and_texture_are_no_rulers(pixels):
    with pytest.raises(NoRulerError):
        read_ruler(pixels, 325)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.floats(3, 30), st.integers(0, 1000))
def test_the_fit_ignores_strays_and_knows_its_error(pitch, seed):
    rng = np.random.default_rng(seed)
    numbers = np.delete(np.arange(46), slice(12, 19))
    positions = pitch * (numbers + rng.normal(0, 0.01, len(numbers)))
    positions[[5, 20]] += 0.3 * pitch
    fit = fit_marks(numbers, positions, 0.17 * pitch, spare_ends=True)
    assert abs(fit.pitch / pitch - 1) < 3 * fit.error < 0.001
    assert not fit.inliers[[5, 20]].any()
