import numpy as np
import pytest
from helpers import texture, write_dicom
from qtpy.QtCore import Qt

import napari_ceph as ceph
from napari_ceph.io.tracing_file import tracing_path

SAMPLE_SCALE = pytest.approx(0.16, rel=1e-3)


@pytest.fixture
def calibrator(viewer):
    return viewer.window.add_plugin_dock_widget("napari-ceph", "Calibrate ruler")[1]


@pytest.fixture
def image(viewer, head_file):
    return viewer.open(head_file, plugin="napari-ceph")[0]


def stored_scale(head_file):
    return ceph.read_tracing(tracing_path(head_file)).scale


def enter(qtbot, field, text):
    field.clear()
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)


def test_a_typed_scale_moves_no_point_and_is_replaced_only_on_request(
    viewer, widget, calibrator, image, user, qtbot, head_file
):
    user.stop_drawing()
    own = viewer.add_points([[100.0, 200.0]])
    user.detect(widget)
    points = viewer.layers[-1]
    before = points.data.copy()
    enter(qtbot, calibrator.pixel_size, "0,1505")
    assert np.array_equal(points.data, before)
    assert list(own.scale) == list(image.scale)
    assert list(points.scale) == list(image.scale) == [pytest.approx(0.1505)] * 2

    user.detect(calibrator)
    user.detect(widget)
    assert stored_scale(head_file) == ceph.Scale(mm_per_pixel=0.1505, source="manual")
    user.click(calibrator.adopt)
    assert stored_scale(head_file).source == "ruler"
    assert not ceph.read_tracing(tracing_path(head_file)).checked


def test_without_a_ruler_a_drawn_line_and_its_length_give_the_scale(
    viewer, calibrator, user, qtbot, sample
):
    image = viewer.add_image(sample.pixels[360::2, ::2])
    user.detect(calibrator)
    assert "No ruler was found" in calibrator.status.text()
    assert "draw a line" in calibrator.status.text()
    assert list(image.scale) == [1, 1]

    user.click(calibrator.draw)
    user.drag((100, 100), by=(round(200 * viewer.scene.camera.zoom), 0))
    enter(qtbot, calibrator.length, "-3")
    assert "not a positive number" in calibrator.status.text()
    enter(qtbot, calibrator.length, "50")
    assert image.scale[1] == pytest.approx(0.25, rel=0.01)


def test_a_detectors_spacing_is_offered_but_not_taken(
    viewer, calibrator, user, qtbot, tmp_path
):
    assert not calibrator.magnification.isVisible()
    path = write_dicom(tmp_path / "a.dcm", texture(0), ImagerPixelSpacing=[0.11] * 2)
    image = viewer.open(path, plugin="napari-ceph")[0]
    user.settle()
    assert "uncorrected spacing of 0.1100" in calibrator.status.text()
    assert calibrator.magnification.isVisible()
    assert list(image.scale) == [1, 1]
    enter(qtbot, calibrator.magnification, "110")
    assert "not a magnification" in calibrator.status.text()
    enter(qtbot, calibrator.magnification, "1,1")
    assert stored_scale(path).mm_per_pixel == image.scale[1] == pytest.approx(0.1)


def test_another_images_layers_keep_their_scale(viewer, calibrator, image, user):
    other = viewer.add_image(texture(0))
    viewer.layers.selection.active = image
    user.detect(calibrator)
    assert (image.scale[1], other.scale[1]) == (SAMPLE_SCALE, 1)


def test_calibrating_keeps_detections_that_are_not_on_screen(
    viewer, calibrator, user, head_file, model
):
    user.stop_drawing()
    detected = model.detect(ceph.read_image(head_file))
    ceph.write_tracing(detected, tracing_path(head_file))
    viewer.open(head_file, plugin="napari")
    user.detect(calibrator)
    assert stored_scale(head_file).source == "ruler"
    assert ceph.read_tracing(tracing_path(head_file)).landmarks == detected.landmarks

    viewer.layers.clear()
    _, points = viewer.open(head_file, plugin="napari-ceph")
    assert points.scale[1] == SAMPLE_SCALE
    user.detect(calibrator)
    assert viewer.layers.selection.active is points
