import cv2
import pytest
from helpers import write_dicom

import napari_ceph as ceph

SAMPLE_SCALE = pytest.approx(0.16, rel=4e-4)


@pytest.fixture
def no_ruler(sample):
    pixels = sample.pixels.copy()
    pixels[:400, 950:] = pixels[420, 1100]
    return pixels


def test_an_aspect_that_only_the_tracing_states_counts(model, sample):
    squeezed = sample.pixels[::2]
    tracing = model.detect(ceph.Cephalogram(squeezed, pixel_aspect=2))
    scale = ceph.calibrate(ceph.Cephalogram(squeezed), tracing)
    assert scale.mm_per_pixel == pytest.approx(0.16, rel=3e-3)


def test_an_impossible_given_scale_is_a_users_error():
    with pytest.raises(ceph.CephError, match="positive number"):
        ceph.Scale.given(-1)


def test_the_whole_pipeline_gives_the_samples_drawn_scale(sample):
    tracing = ceph.trace(sample)
    assert (tracing.scale.mm_per_pixel, tracing.scale.source) == (SAMPLE_SCALE, "ruler")
    ruler = tracing.scale.ruler
    assert ruler.length_mm / tracing.image.distance(*ruler.ends) == SAMPLE_SCALE
    drawn = [60 + mm / 0.16 - 0.5 for mm in range(46)]
    assert sorted(y for _, y in ruler.marks) == pytest.approx(drawn, abs=0.5)
    assert ceph.calibrate(sample).mm_per_pixel == SAMPLE_SCALE


def test_without_a_ruler_there_is_a_reason_and_no_scale(no_ruler):
    result = ceph.explain_scale(ceph.Cephalogram(no_ruler))
    assert result.scale is None
    assert result.note.startswith("No ruler was found")


def test_a_scale_set_by_hand_wins_but_is_checked(sample):
    manual = ceph.Scale(mm_per_pixel=0.32, source="manual")
    result = ceph.explain_scale(sample, ceph.Tracing(image=sample.info, scale=manual))
    assert result.scale == manual
    assert "sella to nasion is 1" in result.note
    assert "The ruler gives 0.1600" in result.note


@pytest.mark.parametrize(
    ("has_ruler", "spacing", "source"),
    [(True, 0.17, "ruler"), (False, 0.17, "dicom"), (False, 0.08, None)],
)
def test_dicom_spacing_yields_to_the_ruler_and_the_head(
    tmp_path, sample, no_ruler, has_ruler, spacing, source
):
    path = write_dicom(
        tmp_path / "a.dcm",
        sample.pixels if has_ruler else no_ruler,
        PixelSpacing=[spacing] * 2,
        PixelSpacingCalibrationType="GEOMETRY",
    )
    scale = ceph.trace(path).scale
    assert (scale and scale.source) == source


def test_the_scale_of_oblong_pixels_is_their_width(sample):
    tall = cv2.resize(sample.pixels, None, fx=1, fy=1.5, interpolation=cv2.INTER_CUBIC)
    scale = ceph.calibrate(ceph.Cephalogram(tall, pixel_aspect=1 / 1.5))
    assert scale.mm_per_pixel == SAMPLE_SCALE
    assert abs(scale.ruler.ends[0][1] - scale.ruler.ends[1][1]) > 400


def test_detector_spacing_is_offered_and_needs_a_magnification(run, tmp_path, no_ruler):
    path = write_dicom(tmp_path / "a.dcm", no_ruler, ImagerPixelSpacing=[0.176] * 2)
    assert "uncorrected spacing of 0.1760" in run("detect", path).stdout
    offer = run("calibrate", path).stdout
    assert "No scale" in offer
    assert "give the magnification" in offer
    assert run("calibrate", path, "--magnification", 110).exit_code == 2
    assert (
        "0.1600 mm per pixel" in run("calibrate", path, "--magnification", 1.1).stdout
    )


def test_every_source_that_disagrees_is_named(tmp_path, sample):
    path = write_dicom(
        tmp_path / "a.dcm",
        sample.pixels,
        PixelSpacing=[0.168] * 2,
        ImagerPixelSpacing=[0.1672] * 2,
        PixelSpacingCalibrationType="GEOMETRY",
        EstimatedRadiographicMagnificationFactor=1.1,
    )
    result = ceph.explain_scale(path, magnification=1.2)
    assert result.scale.source == "ruler"
    assert "The DICOM header gives 0.1680 mm per pixel (+5.0 %)" in result.note
    assert "magnification gives 0.1520 mm per pixel (-5.0 %)" in result.note
