from dataclasses import replace

import cv2
import numpy as np
import pytest
from helpers import kite, misses, points_of, read_rows, texture, write_dicom

import napari_ceph as ceph
from napari_ceph.errors import NotRecognisedError
from napari_ceph.landmarks.finder import Fit
from napari_ceph.landmarks.orientation import ORIENTATIONS
from napari_ceph.landmarks.second_look import SecondLook
from napari_ceph.landmarks.solution import SYMPTOMS
from napari_ceph.landmarks.uncertainty import Uncertainty

MM = 1 / 0.16  # The sample's pixels in a millimetre.


def moved(points, matrix):
    return {name: (matrix @ [*xy, 1])[:2] for name, xy in points.items()}


def test_the_sample_gets_29_landmarks_in_their_anatomical_order(model, sample):
    tracing = model.detect(sample)
    p = points_of(tracing)
    assert len(p) == 29
    assert 58 < np.linalg.norm(p["S"] - p["N"]) / MM < 72
    downwards = [
        p[name][1] for name in ("N", "Or", "ANS", "A", "UIT", "B", "Pog", "Me")
    ]
    assert downwards == sorted(downwards)
    assert all(0 < e.radius_px < 5 * MM for e in tracing.landmarks.values())


@pytest.mark.parametrize("orientation", ORIENTATIONS[1:])
def test_a_turned_or_negative_head_is_traced_in_the_users_pixels(
    model, sample, sample_points, orientation
):
    pixels = orientation.undo(sample.pixels)
    expected = moved(sample_points, np.linalg.inv(orientation.matrix(pixels.shape)))
    assert misses(model.detect(ceph.Cephalogram(pixels)), expected).max() < 0.3 * MM


@pytest.mark.parametrize("border", ["black", "white", "busy"])
def test_a_head_in_a_wide_border_is_traced(model, sample, sample_points, border):
    shade = {"black": 0, "white": 255, "busy": texture(0, (2800, 3600))}[border]
    pixels = np.full((2800, 3600), shade, np.uint8)
    height, width = sample.pixels.shape
    pixels[300 : 300 + height, 2000 : 2000 + width] = sample.pixels
    expected = {name: xy + np.array([2000, 300]) for name, xy in sample_points.items()}
    assert misses(model.detect(ceph.Cephalogram(pixels)), expected).mean() < 0.4 * MM


@pytest.mark.parametrize(
    ("degrees", "zoom"), [(0, 0.35), (0, 2.5), (25, 1), (-30, 0.8)]
)
def test_size_and_tilt_do_not_matter(model, sample, sample_points, degrees, zoom):
    matrix = cv2.getRotationMatrix2D((590, 650), degrees, zoom)
    matrix[:, 2] += np.array([590, 650]) * (zoom - 1)
    pixels = cv2.warpAffine(sample.pixels, matrix, (int(1180 * zoom), int(1300 * zoom)))
    tracing = model.detect(ceph.Cephalogram(pixels))
    assert misses(tracing, moved(sample_points, matrix)).mean() < 0.4 * MM * zoom


def test_pixels_that_are_not_square(tmp_path, sample, sample_points):
    squat = cv2.resize(sample.pixels, None, fx=1, fy=0.5, interpolation=cv2.INTER_AREA)
    path = write_dicom(tmp_path / "a.dcm", squat, ImagerPixelSpacing=[0.2, 0.1])
    tracing = ceph.trace(ceph.read_image(path))
    expected = moved(sample_points, np.array([[1, 0, 0], [0, 0.5, -0.25]]))
    assert tracing.image.pixel_aspect == 2
    assert misses(tracing, expected).mean() < 0.2 * MM


@pytest.mark.parametrize("blacked_out", [False, True])
def test_landmarks_outside_the_frame_are_not_visible(
    model, sample, sample_points, blacked_out
):
    pixels = sample.pixels.copy()
    bottom = round(sample_points["B"][1] + 4 * MM)
    pixels[bottom:] = 0
    tracing = model.detect(ceph.Cephalogram(pixels if blacked_out else pixels[:bottom]))
    hidden = {name for name, each in tracing.landmarks.items() if not each.xy}
    assert {"Me", "Gn", "Pog"} <= hidden <= {"Me", "Gn", "Pog", "Pog'"}
    assert np.linalg.norm(tracing.landmarks["S"].xy - sample_points["S"]) < MM


def test_a_hidden_landmark_is_flagged(model, sample, sample_points):
    pixels = sample.pixels.copy()
    cv2.circle(pixels, sample_points["S"].astype(int), round(14 * MM), 170, -1)
    plain, covered = (
        model.detect(image).landmarks["S"]
        for image in (sample, ceph.Cephalogram(pixels))
    )
    assert (plain.flagged, covered.flagged) == (False, True)
    assert covered.radius_px > 2 * plain.radius_px


def test_the_second_look_corrects_maps_that_are_a_little_off(
    model, sample, sample_points
):
    appearance = model.look(sample)
    grid = appearance.maps.grid
    maps = replace(appearance.maps, grid=replace(grid, centre=grid.centre + 2j * MM))
    pose = Fit.of(maps, model.shape.mean, appearance.content).pose
    second = model.engine.second_look(sample.pixels, pose, maps)
    once, twice = (
        misses(
            model.solve(replace(appearance, maps=maps, second_look=look)), sample_points
        ).mean()
        for look in (None, second)
    )
    assert twice < 0.7 * once


def test_a_second_look_counts_by_its_sureness_and_only_at_its_own_peak():
    second = SecondLook(np.zeros(3), np.ones(3), spreads=np.array([0.1, 10, 0.1]))
    blended = second.blended(np.array([0, 0, 10]), np.ones(3), extent=100)
    assert blended == pytest.approx([1, 0, 10], abs=0.02)


def test_the_surer_of_two_looks_counts_more():
    aims = np.zeros(2)
    left = SecondLook(aims, np.array([-1, -1]), spreads=np.array([1.0, 2.0]))
    right = SecondLook(aims, np.array([1, 1]), spreads=np.array([3.0, 2.0]))
    both = SecondLook.combined([left, right])
    assert both.points == pytest.approx([-0.8, 0])
    assert both.spreads[1] == pytest.approx(2)


def test_a_pin_stays_exactly_where_it_is(model, sample):
    image = ceph.Cephalogram(sample.pixels[:, ::-1])
    point = model.detect(image, pinned={"S": (835.125, 996)}).landmarks["S"]
    assert (point.xy, point.source) == ((835.125, 996), "placed")
    with pytest.raises(ceph.CephError, match="no such landmark"):
        model.detect(image, pinned={"Sella?": (1, 2)})


@pytest.mark.parametrize(
    "pixels", [np.zeros((300, 300)), texture(0, (500, 400)), kite(0)[0]]
)
def test_what_is_no_head_is_refused_unless_forced(model, pixels):
    with pytest.raises(NotRecognisedError):
        model.detect(ceph.Cephalogram(pixels))
    forced = model.detect(ceph.Cephalogram(pixels), force=True)
    assert len(forced.landmarks) == 29
    assert all(each.flagged for each in forced.landmarks.values() if each.xy)


def test_radii_cover_nine_in_ten_fresh_errors():
    rng = np.random.default_rng(0)
    signs = rng.normal(-5, 0.5, (2200, 10, SYMPTOMS))
    errors = rng.rayleigh(np.exp(signs[..., 0] + 0.5 * (signs[..., 3] + 5)))
    fitted = Uncertainty.fit(signs[200:], errors[200:], np.ones(2000, bool))
    assert 0.87 < np.mean(errors[:200] <= fitted.radii(signs[:200])) < 0.93
    assert fitted.weights[3] == pytest.approx(0.5, abs=0.15)


def test_a_chance_pattern_in_few_errors_hardly_shapes_the_radii():
    rng = np.random.default_rng(0)
    signs = rng.normal(-5, 0.5, (6, 10, SYMPTOMS))
    errors = rng.rayleigh(np.exp(signs[..., 3]))
    weights = Uncertainty.fit(signs, errors, np.ones(6, bool)).weights
    assert weights[0] > 0.3 > 0.1 > weights[3] > 0


def test_one_slip_on_one_held_out_image_hardly_widens_the_radii():
    base = Uncertainty(weights=(0,) * SYMPTOMS, intercepts=[-4] * 29, flag_radius=0.03)
    signs = np.zeros((1, 29, SYMPTOMS))
    radii = base.radii(signs)
    errors = 0.5 * radii
    errors[0, :3] *= 5
    widened = base.levelled(signs, errors).radii(signs) / radii
    assert np.all((widened > 1) & (widened < 1.3))


def test_accuracy_on_real_radiographs(data, model):
    scales = {
        r["id"]: r["ruler_mm_per_pixel"] for r in read_rows(data / "aariz/index.csv")
    }
    folder = data / "aariz/valid"
    pairs = []
    for file in ceph.find_labelled(
        folder / "images", [folder / "senior", folder / "junior"]
    ):
        example = file.load()
        scale = ceph.Scale(mm_per_pixel=scales[file.image.path.stem], source="manual")
        pairs.append((model.detect(example.image), example.truth.replace(scale=scale)))
    figures = ceph.evaluate(pairs).overall
    assert (figures.points, figures.missed) == (80 * 29, 0)
    assert figures.mre_mm <= 1.02
    assert figures.sdr["2"] >= 89
    assert 87 <= figures.inside_radius <= 93
