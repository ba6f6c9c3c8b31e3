"""A radiograph among other things, and other things without one."""

import cv2
import numpy as np
import pytest
from helpers import misses, texture
from saved_variants import VARIANTS

import napari_ceph as ceph
from napari_ceph.landmarks.refusal import refusal


@pytest.mark.parametrize("variant", ["screenshot, dark", "film, white lid"])
def test_the_surroundings_change_neither_points_nor_scale(
    tmp_path, sample, sample_points, variant
):
    placing = VARIANTS[variant](sample.pixels, tmp_path / "a")
    tracing = ceph.trace(tmp_path / "a")
    expected = {
        name: (xy + 0.5) * placing.zoom - 0.5 + placing.shift
        for name, xy in sample_points.items()
    }
    size = 0.16 / placing.zoom[0]
    assert misses(tracing, expected).mean() * size < 0.3
    assert tracing.scale.mm_per_pixel == pytest.approx(size, rel=2e-3)
    last = ((60 + 45 / 0.16) * placing.zoom[1] - 0.5) + placing.shift[1]
    assert max(y for _, y in tracing.scale.ruler.marks) == pytest.approx(last, abs=1)


def test_a_glaring_margin_does_not_dim_a_deep_image(model, sample, sample_points):
    pixels = np.pad(sample.pixels.astype(np.uint16) * 4, 50, constant_values=65535)
    expected = {name: xy + 50 for name, xy in sample_points.items()}
    assert misses(model.detect(ceph.Cephalogram(pixels)), expected).mean() * 0.16 < 0.3


def test_a_viewers_own_scale_bar_is_no_ruler(sample, sample_points):
    pixels = sample.pixels.copy()
    pixels[:400, 950:] = pixels[420, 1100]
    window = np.pad(pixels // 2 + 40, ((100, 100), (300, 300)))
    for y in range(400, 951, 55):
        cv2.line(window, (100, y), (130, y), 255, 2)
    image = ceph.Cephalogram(window)
    head = {
        name: ceph.Landmark.placed(name, sample_points[name] + np.array([300, 100]))
        for name in "SN"
    }
    assert ceph.calibrate(image, ceph.Tracing(image=image.info, landmarks=head)) is None


@pytest.mark.parametrize(
    ("pixels", "cause"),
    [
        (np.full((600, 500), 200, np.uint8), "it is blank"),
        (np.random.default_rng(0).random((600, 500)), "only noise"),
        (cv2.resize(texture(0), (500, 600)), "no skull in side view"),
    ],
)
def test_a_refusal_names_its_cause(pixels, cause):
    assert cause in refusal(pixels, bundled=True)
