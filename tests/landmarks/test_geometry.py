import cmath

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from napari_ceph.landmarks.geometry import (
    MISSING,
    Pose,
    fit_pose,
    fit_pose_robustly,
    mean_shape,
    transform,
)
from napari_ceph.landmarks.orientation import ORIENTATIONS
from napari_ceph.landmarks.view import View

SHAPE = np.random.default_rng(0).uniform(-0.5, 0.5, (12, 2)) @ [1, 1j]
turns = st.floats(-3, 3)
poses = st.builds(
    Pose,
    st.builds(cmath.rect, st.floats(10, 1000), turns),
    st.complex_numbers(max_magnitude=1e3),
)
quick = settings(derandomize=True, max_examples=30, deadline=None)


@quick
@given(poses)
def test_a_pose_is_recovered_despite_missing_points(pose):
    points = pose.apply(SHAPE)
    points[:3] = MISSING
    assert np.allclose(fit_pose(SHAPE, points).apply(SHAPE), pose.apply(SHAPE))
    assert np.allclose(transform(pose.matrix, SHAPE), pose.apply(SHAPE))


@quick
@given(poses)
def test_a_robust_pose_ignores_wild_points(pose):
    points = pose.apply(SHAPE + np.array([2, -1j, 3j, -1] + [0] * 8))
    found = fit_pose_robustly(SHAPE, points, np.ones(12))
    assert np.allclose(pose.undo(found.apply(SHAPE)), SHAPE, atol=0.005)


def test_the_mean_of_posed_copies_is_the_shape():
    shapes = np.array([SHAPE * 50 * cmath.exp(0.2j), SHAPE * 90 * cmath.exp(-0.2j) + 7])
    shapes[0, 0] = shapes[1, 1] = MISSING
    pose = fit_pose(SHAPE, mean := mean_shape(shapes))
    assert np.allclose(pose.apply(SHAPE), mean, atol=1e-4)
    assert cmath.phase(pose.factor) == pytest.approx(0, abs=1e-4)


@quick
@given(st.floats(0.7, 9), turns)
def test_a_view_shows_a_spot_where_its_pose_says(step, turn):
    spot = 251.3 + 190.8j
    rows, columns = np.indices((401, 503))
    pixels = np.exp(-(np.abs(columns + 1j * rows - spot) ** 2) / (2 * (3 * step) ** 2))
    view = View.around(250 + 193j, cmath.rect(step, turn), 48)
    grey, _ = view.render(pixels.astype(np.float32))
    rows, columns = np.indices(grey.shape)
    seen = np.average(columns + 1j * rows, weights=grey)
    assert abs(view.pose.undo(spot) - seen) < 0.05


@pytest.mark.parametrize("orientation", ORIENTATIONS)
def test_an_orientation_moves_pixels_as_its_matrix_says(orientation):
    pixels = np.arange(12, dtype=np.uint8).reshape(3, 4)
    turned = orientation.apply(pixels)
    place = transform(orientation.matrix(pixels.shape), np.array(3 + 1j))
    assert turned[int(place.imag), int(place.real)] == (
        4 if orientation.negative else 7
    )
    assert np.array_equal(orientation.undo(turned), pixels)
