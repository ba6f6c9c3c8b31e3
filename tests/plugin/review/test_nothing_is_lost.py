"""The faults that labelling tools are known for."""

import errno
import json
import os
import random
from pathlib import Path

import numpy as np
import pytest
from napari.layers import Points
from PIL import Image
from qtpy.QtCore import Qt
from qtpy.QtGui import QCloseEvent
from qtpy.QtWidgets import QApplication

import napari_ceph as ceph
from napari_ceph.io.tracing_file import tracing_path
from napari_ceph.plugin.widgets.calibrate import CalibrateWidget
from napari_ceph.plugin.widgets.detect import DetectWidget
from napari_ceph.tracing import Landmark

Key = Qt.Key
PLUGIN = "napari-ceph"


def move(desk, name, by=(0, 3)):
    """Move a point through its layer, and return where it is then."""
    data = desk.points.data.copy()
    data[list(desk.on_layer).index(name)] += by
    desk.points.data = data
    desk.qtbot.wait(1)
    return desk.on_layer[name]


def test_drags_are_saved_and_every_point_keeps_its_name(desk, user, root):
    user.stop_drawing()
    desk.open(root).widget.solve_again.click()
    before = desk.on_layer
    user.drag(desk.world("S"), by=(30, 0))
    assert desk.stored.checked_points["S"][0] > before["S"][0] + 10
    assert len(desk.record.history.done) == 1
    user.drag(desk.world("N"))
    assert desk.widget.editor.current == "N"
    user.drag(desk.world("Go"))
    user.press(Key.Key_Delete)
    expected = before | {"S": desk.stored.landmarks["S"].xy}
    gonion = expected.pop("Go")
    assert desk.on_layer == expected

    desk.points.data = desk.points.data[::-1]
    user.settle()
    assert desk.on_layer == expected
    desk.points.data = desk.points.data[1:]
    user.settle()
    del expected["A"]
    assert desk.on_layer == expected

    user.press(Key.Key_PageDown)
    desk.keeper.use_model(None)
    user.press(Key.Key_PageUp)
    desk.keeper.use_model(None)
    desk.wait()
    assert desk.on_layer.keys() == expected.keys()
    desk.pick("Go")
    user.drag(desk.points.data_to_world(gonion[::-1]))
    assert desk.stored.landmarks["Go"].xy == pytest.approx(gonion, abs=2)
    desk.assert_all_agree()


def test_a_landmark_that_the_detection_lacks_can_be_added(desk, user, root, heads):
    user.stop_drawing()
    Image.fromarray(heads[0][:520]).save(root / "P1/ceph.png")
    desk.open(root)
    assert desk.stored.landmarks["Me"].xy is None
    desk.pick("Me")
    user.drag(desk.points.data_to_world((450, 300)))
    assert desk.stored.checked_points == {"Me": pytest.approx((300, 450), abs=2)}


def test_a_slow_detection_keeps_to_its_image_and_to_the_edits(desk, user, root, gate):
    user.stop_drawing()
    gate.clear()
    desk.widget.open_folder(root)
    user.press(Key.Key_PageDown)
    desk.pick("S")
    user.drag(desk.points.data_to_world((200, 150)))
    placed = desk.stored.checked
    assert list(desk.on_layer) == list(placed) == ["S"]
    gate.set()
    desk.wait()
    assert desk.stored.checked == placed
    assert desk.stored.landmarks == ceph.trace(root / "P2/ceph.png").landmarks
    assert not tracing_path(root / "P1/ceph.png").exists()
    desk.assert_all_agree()


def test_no_other_work_changes_a_point_or_a_manual_scale(bare_desk, root, run):
    desk = bare_desk.open(root)
    viewer, image = desk.viewer, root / "P1/ceph.png"
    move(desk, "S")
    desk.points.remove([0])
    calibrator = CalibrateWidget(viewer)
    calibrator.pixel_size.setText("0.3")
    calibrator.pixel_size.returnPressed.emit()
    mine = desk.stored.checked, desk.stored.scale
    assert mine[0].keys() == {"A", "S"}

    def assert_kept():
        stored = ceph.read_tracing(tracing_path(image))
        assert (stored.checked, stored.scale) == mine

    for command in ("detect", "calibrate"):
        assert run(command, image).exit_code == 0
        assert_kept()
    desk.keeper.use_model(ceph.landmarks.model_file.BUNDLED)  # As training ends.
    desk.show("a.png")
    desk.widget.images.detect_all.click()
    desk.wait(lambda: not desk.widget.browser.batch.running)
    assert_kept()

    viewer.layers.clear()
    viewer.open(tracing_path(image), plugin=PLUGIN)
    viewer.open(image, plugin="napari")
    for widget in (calibrator, DetectWidget(viewer)):
        widget.button.click()
        desk.wait(widget.button.isEnabled)
        assert_kept()


def test_labels_stay_with_their_images(bare_desk, root, heads, tmp_path):
    desk, placed = bare_desk.open(root), {}
    for name in ("a.png", "P1/ceph.png", "a.bmp"):
        desk.show(name)
        placed[name] = {"S": move(desk, "S")}
    own = desk.viewer.add_points([[5.0, 5.0]])
    (root / "P1/ceph.png").unlink()
    Image.fromarray(heads[1]).save(root / "0.png")
    desk.open(root)
    for name in desk.states:
        desk.show(name)
        assert desk.stored.checked_points == placed.get(name, {})
        desk.assert_all_agree()
    assert not own.visible

    # With a second image open, the keys act on the one whose layer is selected.
    shown, before = desk.widget.browser.layer, desk.stored
    other = root / next(n for n in placed if n != shown.name and "/" not in n)
    desk.viewer.open(other, plugin=PLUGIN)
    desk.pick("N")
    desk.widget.landmarks.buttons["accept"].click()
    assert ceph.read_tracing(tracing_path(other)).checked.keys() == {"S", "N"}
    assert desk.stored == before


def test_two_patients_opened_singly_get_their_own_files(bare_desk, root, tmp_path):
    desk = bare_desk
    desk.keeper.use_folder(tmp_path / "mine")
    for patient, x in (("P1", 10), ("P2", 20)):
        desk.viewer.open(root / patient / "ceph.png", plugin=PLUGIN)
        desk.qtbot.wait(1)
        desk.pick("S")
        desk.points.add((5, x))
        desk.qtbot.wait(1)
        stored = ceph.read_tracing(tmp_path / "mine" / patient / "ceph.png.ceph.json")
        assert stored.checked_points == {"S": (x, 5)}


def fill_the_disk(file, patch):
    def fsync(descriptor, real=os.fsync):
        if any(file.parent.glob(".*.tmp")):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        real(descriptor)

    patch.setattr(os, "fsync", fsync)
    return "no space left"


def lock_the_folder(file, patch):
    # Permissions would not stop an administrator, who may be running this.
    def guarded(path, mode="r", *rest, real=Path.open, **options):
        if "x" in mode and path.parent == file.parent:
            raise OSError(errno.EROFS, "Read-only file system")
        return real(path, mode, *rest, **options)

    patch.setattr(Path, "open", guarded)
    return "read-only"


def change_the_same_point(file, patch):
    theirs = ceph.read_tracing(file).replace(
        landmarks={"N": Landmark.placed("N", (1, 2))}
    )
    ceph.write_tracing(theirs, file)
    return "another program has also changed N"


def replace_the_image(file, patch):
    with Image.open(image := file.with_name("ceph.png")) as picture:
        turned = picture.rotate(180)
    turned.save(image)
    return "replaced by another image"


def damage_the_file(file, patch):
    file.write_bytes(file.read_bytes()[:200])
    return "not valid JSON"


def raise_the_version(file, patch):
    file.write_text(json.dumps(json.loads(file.read_text()) | {"version": 2}))
    return "format version 2"


@pytest.mark.parametrize(
    "fault",
    [
        fill_the_disk,
        lock_the_folder,
        change_the_same_point,
        replace_the_image,
        damage_the_file,
        raise_the_version,
    ],
)
def test_a_failed_save_spares_the_file_and_the_work(
    bare_desk, root, tmp_path, monkeypatch, fault
):
    desk, file = bare_desk.open(root), root / "P1/ceph.png.ceph.json"
    mine = {"S": move(desk, "S")}
    cause = fault(file, monkeypatch)
    old = file.read_bytes()
    mine["N"] = move(desk, "N")
    assert cause in desk.said
    desk.show("a.png")
    assert "1 image is not saved" in desk.said
    assert desk.states["P1/ceph.png"] == "not saved"

    desk.widget.trouble.save_elsewhere(tmp_path / "rescue")
    rescued = ceph.read_tracing(tmp_path / "rescue/P1/ceph.png.ceph.json")
    assert rescued.checked_points == mine
    assert "not saved" not in desk.said
    assert file.read_bytes() == old
    assert len(list(file.parent.iterdir())) == 2


def test_the_window_does_not_close_on_unsaved_work_unwarned(bare_desk, root):
    class CloseButton(QCloseEvent):
        def spontaneous(self):
            return True

    desk = bare_desk.open(root)
    damage_the_file(root / "P1/ceph.png.ceph.json", None)
    move(desk, "S")
    desk.widget.refresh()
    for closes in (False, True):
        QApplication.sendEvent(desk.widget, event := CloseButton())
        assert event.isAccepted() == closes
        assert "once more loses this work" in desk.said


def test_unsaved_work_follows_to_a_folder_but_not_into_anothers_points(
    bare_desk, root, tmp_path
):
    desk, name = bare_desk.open(root), "P1/ceph.png.ceph.json"
    theirs = desk.stored.replace(landmarks={"N": Landmark.placed("N", (1, 2))})
    ceph.write_tracing(theirs, tmp_path / "theirs" / name)
    damage_the_file(root / name, None)
    mine = {"S": move(desk, "S")}
    for folder in (tmp_path / "theirs", None, tmp_path / "mine"):
        desk.widget.images.folder.choose(folder)
        desk.wait()
    assert ceph.read_tracing(tmp_path / "theirs" / name).checked == theirs.checked
    assert ceph.read_tracing(tmp_path / "mine" / name).checked_points == mine


def test_an_aspect_that_only_the_tracing_states_is_kept(bare_desk, root):
    info = ceph.read_image(root / "a.png").info.model_copy(update={"pixel_aspect": 1.1})
    file = tracing_path(root / "a.png")
    point = [Landmark.placed("S", (9, 9))]
    ceph.write_tracing(ceph.Tracing(image=info, landmarks=point), file)
    bare_desk.open(root).show("a.png")
    move(bare_desk, "S")
    assert ceph.read_tracing(file).image.pixel_aspect == 1.1
    opened = bare_desk.viewer.open(root / "a.png", plugin=PLUGIN)
    for layer in (bare_desk.points, *opened):
        assert layer.scale[0] / layer.scale[1] == pytest.approx(1.1)


def test_hidden_and_deleted_layers_do_not_upset_a_review(desk, root, tmp_path):
    desk.open(root).points.visible = False
    desk.keeper.use_folder(tmp_path / "second reader")
    desk.wait()
    desk.assert_all_agree()

    desk.viewer.layers.remove(desk.widget.browser.layer)
    desk.show("a.png")
    desk.assert_all_agree()
    assert sum(isinstance(each, Points) for each in desk.viewer.layers) == 1


def test_another_programs_change_is_told_and_kept(bare_desk, root):
    desk, file = bare_desk.open(root), root / "P1/ceph.png.ceph.json"
    change_the_same_point(file, None)
    mine = move(desk, "S")
    assert "Another program changed" in desk.said
    assert desk.stored.checked_points == {"S": mine, "N": (1, 2)}

    ceph.write_tracing(
        desk.stored.replace(landmarks={"S": Landmark.placed("S", (3, 4))}), file
    )
    move(desk, "S")
    desk.widget.refresh()
    desk.widget.trouble.theirs.click()
    assert desk.on_layer["S"] == (3, 4)
    desk.assert_all_agree()


@pytest.mark.parametrize("seed", range(2))
def test_layer_record_and_file_agree_after_anything(bare_desk, root, seed):
    """The model of the truth is each image's list of states, and a place in it."""
    desk, rng = bare_desk.open(root), random.Random(seed)
    widget = desk.widget
    histories = {name: [[({}, False)], 0] for name in desk.states}

    def key(name):
        return lambda: widget.attempt(widget.commands[name].run)

    def state(name):
        stored = ceph.read_tracing(tracing_path(root / name))
        return stored.checked, stored.reviewed

    def reopen():
        desk.viewer.layers.clear()
        desk.open(root)

    def any_row():
        return rng.randrange(len(desk.points.data))

    edits = [
        *map(key, ("accept", "not visible", "accept image", "reopen", "reopen")),
        lambda: widget.attempt(lambda: widget.editor.nudge(2, -1)),
        lambda: move(desk, list(desk.on_layer)[any_row()], (rng.uniform(-9, 9), 4)),
        lambda: desk.points.remove([any_row()]),
        lambda: desk.points.add((rng.uniform(50, 400), rng.uniform(50, 400))),
    ]
    others = [
        *map(key, ("next image", "previous image", "doubtful", "skip", "place")),
        lambda: desk.pick(rng.choice(widget.editor.names)),
        lambda: setattr(desk.points, "data", np.roll(desk.points.data, 1, axis=0)),
        lambda: desk.keeper.use_model(None),
        widget.solve_again.click,
        reopen,
    ]
    for _ in range(40):
        name = widget.browser.current.name
        states, at = histories[name]
        kind = rng.choices(("edit", "other", "undo", "redo"), (5, 4, 2, 1))[0]
        rng.choice({"edit": edits, "other": others}.get(kind, [key(kind)]))()
        desk.qtbot.wait(1)
        desk.wait()
        if kind == "edit" and state(name) != states[at]:
            states[at + 1 :] = [state(name)]
            at += 1
        at = min(max(at + {"undo": -1, "redo": 1}.get(kind, 0), 0), len(states) - 1)
        histories[name][1] = at
        for each, (states, at) in histories.items():
            if tracing_path(root / each).exists():
                assert state(each) == states[at]
        desk.assert_all_agree()
