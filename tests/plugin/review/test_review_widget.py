import numpy as np
import pytest
from helpers import texture, write_aariz
from PIL import Image
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QDialog, QDialogButtonBox

import napari_ceph as ceph
from napari_ceph.io.tracing_file import tracing_path
from napari_ceph.plugin.widgets.base import NO_IMAGE
from napari_ceph.plugin.widgets.detect import DetectWidget
from napari_ceph.review import edits

Key = Qt.Key
SHIFT, CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


def confirm(dialog):
    dialog.buttons.button(QDialogButtonBox.StandardButton.Ok).click()


def flag(desk, radii):
    """Make these points, and no others, doubtful for as long as nothing is solved."""
    tracing = desk.record.tracing
    landmarks = {
        name: each.model_copy(
            update={"flagged": name in radii, "radius_px": radii.get(name, 3)}
        )
        for name, each in tracing.landmarks.items()
    }
    desk.keeper.put(desk.widget.image.layer, tracing.replace(landmarks=landmarks))


def test_an_image_is_reviewed_by_keyboard(desk, user, root):
    user.stop_drawing()
    desk.open(root)
    widget, camera = desk.widget, desk.viewer.scene.camera
    assert list(desk.states.values()) == ["detected", "new", "new", "new"]
    assert np.allclose(camera.center[1:], desk.points.extent.world.mean(axis=0))
    widget.solve_again.click()
    flag(desk, {"Po": 8, "Go": 12})
    whole, before = camera.zoom, desk.on_layer

    user.press(Key.Key_N)
    assert np.allclose(camera.center[1:], desk.world("Go"))
    assert camera.zoom > 2 * whole
    assert "Gonion" in widget.landmarks.definition.text()
    user.press(Key.Key_K)
    user.press(Key.Key_Right)
    user.press(Key.Key_Up, SHIFT)
    checked = desk.stored.checked
    assert (checked["Go"].source, checked["Go"].xy) == ("accepted", before["Go"])
    assert checked["Po"].source == "placed"
    assert np.allclose(checked["Po"].xy, np.add(before["Po"], (1, -5)))
    assert desk.on_layer == before | {"Po": checked["Po"].xy}

    for _ in range(2):
        user.press(Key.Key_Z, CONTROL)
    assert desk.stored.landmarks["Po"].source == "detected"
    user.press(Key.Key_Z, CONTROL | SHIFT)
    assert desk.stored.landmarks["Po"].x == before["Po"][0] + 1

    user.press(Key.Key_K, SHIFT)
    desk.wait()
    assert widget.browser.current.name == "P2/ceph.png"
    assert desk.states["P1/ceph.png"] == "reviewed"
    user.press(Key.Key_PageUp)
    locked = desk.stored
    assert len(locked.checked) == 29
    desk.pick("S")
    for key in (Key.Key_Left, Key.Key_Delete, Key.Key_H):
        user.press(key)
    assert "locked" in desk.said
    assert desk.stored == locked
    desk.assert_all_agree()
    user.press(Key.Key_U)
    user.press(Key.Key_H)
    assert desk.stored.landmarks["S"].xy is None
    assert len(desk.viewer.layers) == 3


def test_an_image_is_labelled_from_nothing_with_an_own_set(desk, user, root):
    (root / "P1/ceph.png").rename(root / "z.png")
    desk.open(root).widget.images.detects.click()
    panel = desk.widget.landmarks
    panel.set.textActivated.emit("My own\u2026")
    dialog = panel.findChild(QDialog)
    dialog.text.setPlainText("sella\nS")
    confirm(dialog)
    assert "line 2 names S a second time" in dialog.message.text()
    dialog.text.setPlainText("sella\nBa: the front of the foramen\nN\nC3\nC4")
    confirm(dialog)
    desk.show("a.png")
    assert not desk.on_layer

    world = desk.widget.image.layer.data_to_world
    user.drag(world((200, 100)))
    assert "the front of the foramen" in panel.definition.text()
    user.press(Key.Key_Down)
    user.press(Key.Key_J)
    user.press(Key.Key_H)
    user.drag(world((300, 150)))
    user.drag(world((400, 150)))
    stored = desk.stored.landmarks
    assert list(stored) == ["S", "N", "C3", "C4"]
    assert stored["S"].xy == pytest.approx((100, 201), abs=2)
    assert stored["N"].xy is None
    assert stored["C4"].xy == pytest.approx((150, 400), abs=2)
    assert desk.points.mode == "select"
    assert [row.state for row in panel.table.rows[:3]] == [
        "placed",
        "to place",
        "not visible",
    ]


def test_without_an_image_the_controls_say_what_is_missing(bare_desk, tmp_path):
    widget = bare_desk.widget
    bare_desk.viewer.add_points()
    assert widget.landmarks.buttons["accept"].toolTip() == NO_IMAGE
    for command in widget.commands.values():
        widget.attempt(command.run)
        assert bare_desk.said.startswith("Open a")
    widget.open_folder(tmp_path)
    assert "holds no" in bare_desk.said


def test_the_others_follow_a_pin_and_are_marked(bare_desk, root, model):
    desk = bare_desk.open(root)
    astray = desk.stored.landmarks["Gn"].model_copy(update={"x": 100.0})
    landmarks = desk.stored.landmarks | {"Gn": astray}
    desk.keeper.put(desk.widget.image.layer, desk.stored.replace(landmarks=landmarks))
    before = desk.on_layer
    desk.pick("Pog")
    desk.widget.attempt(lambda: desk.widget.editor.nudge(2, 0))
    pins = desk.stored.checked_points
    solved = model.detect(desk.record.image, pins).landmarks
    assert desk.on_layer == {name: each.xy for name, each in solved.items()} != before

    moved = {
        row.name for row in desk.widget.landmarks.table.rows if "moved" in row.state
    }
    assert "Gn" in moved
    lines = len(desk.widget.guides.layer.data)
    desk.widget.mark_moved.click()
    assert len(desk.widget.guides.layer.data) < lines
    desk.widget.uncertainty.click()
    assert len(desk.widget.guides.layer.data) == 4  # The sight on the current point.
    desk.wait(lambda: desk.widget.landmarks.locator.place is not None)

    desk.widget.landmarks.buttons["undo"].click()
    assert desk.on_layer == before


def test_a_folder_is_detected_sorted_and_seen_at_a_glance(bare_desk, root):
    (root / "P1/broken.jpg").write_text("not an image")
    Image.fromarray(texture(0, (20, 20))).save(root / "wall.png")
    desk = bare_desk.open(root)
    browser, panel = desk.widget.browser, desk.widget.images
    assert browser.current.name == "P1/ceph.png"
    panel.detect_all.click()
    desk.wait(lambda: not browser.batch.running)
    assert list(desk.states.values()) == ["detected"] * 4 + ["error"] * 2
    flags = [entry.flagged for entry in browser.entries[1:4]]
    assert flags == sorted(flags, reverse=True)
    for entry in browser.entries[:4]:
        assert entry.flagged == len(edits.doubtful(ceph.read_tracing(entry.file)))

    panel.show_sheet.click()
    desk.wait(lambda: len(panel.sheet.thumbnails.pictures) == 6)
    desk.click_row(panel.sheet, 3)
    assert browser.current is browser.entries[3]
    desk.show("wall.png")
    assert "too small to trace" in desk.said


def test_a_second_reader_resumes_in_their_own_folder(
    bare_desk, make_desk, qtbot, root, tmp_path
):
    desk, second = bare_desk, tmp_path / "second"
    desk.widget.images.folder.choose(second)
    desk.open(root)
    desk.widget.landmarks.use_additions({"Ba": "basion"})
    desk.points.add((100, 100))
    desk.show("P2/ceph.png")
    desk.wait(lambda: not desk.widget.browser._ahead.isActive())
    assert not list(root.rglob("*.json"))
    assert ceph.read_tracing(second / "P1/ceph.png.ceph.json").checked.keys() == {"Ba"}

    later = make_desk(type(desk.viewer)()).open(root)
    qtbot.addWidget(later.widget)
    assert later.keeper.folder == second
    assert later.widget.browser.current.name == "P2/ceph.png"
    assert later.widget.editor.names[-1] == "Ba"
    assert later.states["P1/ceph.png"] == "in progress"


def test_a_blind_round_shows_and_destroys_nothing(bare_desk, root, tmp_path, run):
    desk = bare_desk.open(root)
    desk.widget.landmarks.buttons["accept image"].click()
    desk.wait()
    earlier = {path: path.read_bytes() for path in root.rglob("*.ceph.json")}
    desk.widget.images.blind.click()
    dialog = desk.widget.images.findChild(QDialog)
    dialog.count.setValue(3)
    dialog.folder.setText(str(root / "P1"))
    confirm(dialog)
    assert "needs a new folder" in dialog.message.text()
    dialog.folder.setText(str(tmp_path / "blind"))
    confirm(dialog)
    desk.wait()
    names = list(desk.states)
    assert len(names) == 3
    run("detect", root, "--out", tmp_path / "blind")
    for name in names:
        desk.show(name)
        assert not desk.on_layer
    desk.points.add((100, 100))
    desk.show(names[0])
    desk.show(names[-1])
    assert desk.stored.checked_points == desk.on_layer == {"A": (100, 100)}
    assert not DetectWidget(desk.viewer).button.isEnabled()
    assert not desk.widget.compare.choice.isEnabled()

    desk.viewer.open(root / "P1/ceph.png", plugin="napari-ceph")
    desk.qtbot.wait(1)
    assert len(desk.viewer.layers[-1].data) < 2
    assert {path: path.read_bytes() for path in root.rglob("*.ceph.json")} == earlier


def test_differences_from_a_reference_lead_to_their_points(bare_desk, root, tmp_path):
    desk = bare_desk.open(root)
    compare = desk.widget.compare
    for name, miss in (("P2/ceph", 30), ("P1/ceph", 10)):
        desk.show(f"{name}.png")
        scale = ceph.Scale(mm_per_pixel=0.3, source="manual")
        desk.keeper.put(desk.widget.image.layer, desk.stored.replace(scale=scale))
        points = {"S": np.add(desk.on_layer["S"], (miss, 0)), "N": desk.on_layer["N"]}
        write_aariz(tmp_path / f"labels/{name}.json", points)
    desk.widget.tabs.setCurrentWidget(compare)
    compare.with_labels(tmp_path / "labels")
    desk.wait(lambda: not compare.sweep.running)
    assert "Mean 3.00 mm" in compare.summary.text()
    assert "2 without reference points" in compare.summary.text()
    assert [row.name for row in compare.by_landmark.rows] == ["S", "N"]

    desk.click_row(compare.by_landmark, 0)
    desk.wait()
    assert (desk.widget.browser.current.name, desk.widget.editor.current) == (
        "P2/ceph.png",
        "S",
    )
    lines = desk.widget.guides.layer.data
    assert np.isclose(lines[:, 1], (0, -30)).all(axis=1).any()
    desk.widget.solve_again.click()
    desk.widget.editor.nudge(30, 0)
    compare.views.setCurrentIndex(2)
    heights = [bar.get_height() for bar in compare.plots.by_landmark.patches]
    assert heights == pytest.approx([1.5, 0], abs=1e-6)
    assert compare.plots.curve.lines[0].get_ydata()[[1, -1]].tolist() == [75, 100]


def test_images_without_a_scale_are_compared_at_a_typed_one(bare_desk, root, tmp_path):
    desk = bare_desk.open(root)
    compare, file = desk.widget.compare, tracing_path(root / "a.png")
    mine = [ceph.Landmark.placed("S", (100, 100))]
    image = ceph.read_image(root / "a.png").info
    ceph.write_tracing(ceph.Tracing(image=image, landmarks=mine), file)
    write_aariz(tmp_path / "labels/a.png.json", {"S": (110, 100)})
    desk.widget.tabs.setCurrentWidget(compare)
    compare.with_labels(tmp_path / "labels")
    desk.wait(lambda: not compare.sweep.running)
    assert "1 without a scale" in compare.summary.text()
    desk.qtbot.keyClicks(compare.pixel_size, "0,2\r")
    assert "Mean 2.00 mm" in compare.summary.text()
    assert ceph.read_tracing(file).scale is None
