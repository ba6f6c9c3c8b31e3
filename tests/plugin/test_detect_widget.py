import shutil
import threading
from copy import deepcopy

import numpy as np
import pytest
from helpers import texture, write_aariz
from napari.layers import Layer
from napari_user import place
from qtpy.QtCore import Qt

import napari_ceph as ceph
from napari_ceph.io.tracing_file import tracing_path


def status(widget):
    return widget.status.text().replace("\u200b", "")


@pytest.fixture
def points(viewer, widget, user, head_file):
    viewer.open(head_file, plugin="napari-ceph")
    user.detect(widget)
    return viewer.layers["head.bmp landmarks"]


def test_moved_and_deleted_points_are_saved_and_outlast_detection(
    viewer, points, widget, user, head_file, sample_points
):
    user.stop_drawing()
    user.drag(place(points, "S"), by=(40, 0))
    user.drag(place(points, "Go"))
    user.press(Qt.Key.Key_Delete)
    edited = ceph.read_tracing(tracing_path(head_file)).checked
    record = points.metadata["ceph_record"]
    solved = ceph.trace(head_file).landmarks
    assert record.tracing.landmarks == solved  # With no press of the button.
    assert edited.keys() == {"S", "Go"}
    assert edited["S"].x > sample_points["S"][0] + 20
    assert edited["Go"].xy is None

    user.detect(widget)
    assert len(viewer.layers) == 2
    assert "Go" not in list(points.features["name"])
    assert np.allclose(points.world_to_data(place(points, "S"))[::-1], edited["S"].xy)
    assert ceph.read_tracing(tracing_path(head_file)).checked == edited
    assert "Deleted: Go" in status(widget)


def test_a_point_added_after_a_deletion_takes_its_name(points, user, head_file):
    gonion = place(points, "Go")
    user.drag(gonion)
    user.press(Qt.Key.Key_Delete)
    points.mode = "add"
    user.drag(gonion)
    assert ceph.read_tracing(tracing_path(head_file)).checked_points.keys() == {"Go"}


def test_deleting_every_point_brings_none_back(points, widget, user):
    points.remove(list(range(29)))
    user.detect(widget)
    assert len(points.data) == 0


def test_the_likelihood_map_lies_under_the_selected_point(viewer, widget, user, sample):
    image = viewer.add_image(
        sample.pixels[:, ::-1], scale=(0.5, 0.5), translate=(9, 70)
    )
    user.detect(widget)
    points = viewer.layers[-1]
    assert np.array_equal(points.scale, image.scale)
    widget.show_map.click()
    for name in ("S", "Me"):
        user.drag(place(points, name))
        layer = viewer.layers[f"Likelihood of {name}"]
        peak = layer.data_to_world(
            np.unravel_index(layer.data.argmax(), layer.data.shape)
        )
        assert np.allclose(peak, place(points, name), atol=6)
    assert viewer.layers.selection.active is points
    assert widget.image.count() == 1
    widget.show_map.click()
    assert len(viewer.layers) == 2


def test_the_window_lives_on_and_the_image_may_close_meanwhile(
    viewer, widget, user, qtbot, sample, monkeypatch
):
    release, look = threading.Event(), ceph.Model.look
    monkeypatch.setattr(
        ceph.Model, "look", lambda *args, **kw: release.wait(20) and look(*args, **kw)
    )
    viewer.add_image(sample.pixels)
    user.click(widget.button)
    user.settle()
    assert widget.progress.isVisible()
    viewer.layers.clear()
    release.set()
    qtbot.waitUntil(widget.progress.isHidden, timeout=30_000)
    assert len(viewer.layers) == 0


def test_an_image_from_napari_s_own_reader_finds_its_tracing(
    viewer, widget, user, head_file
):
    mine = ceph.Landmark.placed("S", (300, 400))
    tracing = ceph.Tracing(image=ceph.read_image(head_file).info, landmarks=[mine])
    ceph.write_tracing(tracing, tracing_path(head_file))
    viewer.open(head_file, plugin="napari")
    user.detect(widget)
    points = viewer.layers[-1]
    assert np.allclose(points.world_to_data(place(points, "S")), (400, 300))


def test_work_that_could_not_be_saved_moves_to_another_folder(
    viewer, widget, user, head_file, tmp_path
):
    user.stop_drawing()
    widget.folder.choose(head_file / "impossible")
    viewer.open(head_file, plugin="napari-ceph")
    user.detect(widget)
    user.drag(place(viewer.layers[-1], "S"), by=(40, 0))
    assert "Not saved" in status(widget)
    assert not widget.window().close()  # As File > Exit does.
    widget.folder.choose(tmp_path / "mine")
    user.detect(widget)
    assert ceph.read_tracing(tmp_path / "mine/head.bmp.ceph.json").checked.keys() == {
        "S"
    }
    assert not tracing_path(head_file).exists()


def test_bad_input_gets_a_sentence(viewer, widget, user, head_file):
    viewer.add_image(np.zeros((5, 50, 50)), name="volume")
    user.detect(widget)
    assert "volume: it is a stack" in status(widget)

    viewer.layers.clear()
    viewer.open(head_file, plugin="napari-ceph")
    tracing_path(head_file).write_text("{")
    user.detect(widget)
    assert "head.bmp.ceph.json: it is not valid JSON" in status(widget)
    assert tracing_path(head_file).read_text() == "{"

    tracing_path(head_file).unlink()
    widget.model.choose(head_file)
    user.detect(widget)
    assert "head.bmp: it is not a napari-ceph model" in status(widget)


def test_a_rejected_image_is_traced_only_on_request(viewer, widget, user, monkeypatch):
    user.stop_drawing()
    monkeypatch.setattr("napari_ceph.pipeline.calibrate", lambda *_: None)
    viewer.add_image(texture(0, (300, 300)))
    user.detect(widget)
    assert "does not look like" in status(widget)
    assert len(viewer.layers) == 1
    user.detect(widget, widget.insist)
    assert viewer.layers[-1].features["flagged"].all()


def test_a_second_image_is_traced_and_shown_alone(viewer, points, widget, user, sample):
    second = viewer.add_image(sample.pixels[:, ::-1])
    assert str(viewer.layers.extent.units[0]) == "pixel"  # Mixed units would pop up.
    assert viewer.scene.camera.zoom * len(second.data) < viewer.canvas.size[0]
    assert not viewer.canvas.overlays.scale_bar.visible
    user.detect(widget)
    assert [layer.visible for layer in viewer.layers] == [False, False, True, True]
    assert np.array_equal(viewer.layers[-1].scale, second.scale)
    assert not np.allclose(viewer.layers[-1].data, points.data)
    assert str(viewer.layers.extent.units[0]) == "millimeter"


def test_edits_to_a_duplicated_layer_stay_out_of_the_file(
    viewer, points, user, head_file
):
    copy = viewer.add_layer(Layer.create(*deepcopy(points.as_layer_data_tuple())))
    copy.data = copy.data + 5
    user.settle()
    assert not ceph.read_tracing(tracing_path(head_file)).checked


def test_another_tools_labels_keep_to_their_image_and_can_become_its_points(
    viewer, points, widget, user, head_file, tmp_path, monkeypatch
):
    pop_ups = []
    monkeypatch.setattr("napari._vispy.canvas.show_warning", pop_ups.append)
    user.drag(place(points, "N"), by=(20, 0))
    mine = ceph.read_tracing(tracing_path(head_file)).checked_points
    theirs = {"S": tuple(points.data[0][::-1].round()), "N": (9, 9)}
    labels = write_aariz(tmp_path / "a.json", theirs)
    (opened,) = viewer.open(labels, plugin="napari-ceph")
    assert np.allclose(place(opened, "S"), place(points, "A"), atol=0.1)
    user.settle()
    user.click(widget.adopt)
    assert ceph.read_tracing(tracing_path(head_file)).checked_points == theirs | mine

    for name in ("b.bmp", "c.bmp"):
        (image,) = viewer.open(
            shutil.copy(head_file, tmp_path / name), plugin="napari-ceph"
        )
    assert str(image.units[0]) == "pixel"
    (opened,) = viewer.open(labels, plugin="napari-ceph")
    user.detect(widget)
    assert opened.scale[1] == image.scale[1] < 1
    assert not pop_ups
