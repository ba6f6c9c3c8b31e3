"""A person at a napari window, and the fixtures that every such test needs."""

import dataclasses
import pickle

import numpy as np
import pytest
from qtpy.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from qtpy.QtGui import QDragEnterEvent, QDropEvent
from qtpy.QtWidgets import QAbstractButton, QApplication, QMenu, QTabBar

import napari_ceph as ceph
from napari_ceph import calibration
from napari_ceph.plugin.settings import SETTINGS_VARIABLE

LEFT = Qt.MouseButton.LeftButton
SHIFT, CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
PATIENCE = 180_000
_SEEN = {}


@pytest.fixture(autouse=True)
def own_settings(tmp_path_factory, monkeypatch):
    file = tmp_path_factory.mktemp("settings") / "settings.ini"
    monkeypatch.setenv(SETTINGS_VARIABLE, str(file))


@pytest.fixture(autouse=True)
def examine_each_image_once(monkeypatch):
    """The network and the ruler reader have tests of their own, and are slow."""
    look, read_ruler = ceph.Model.look, calibration.read_ruler

    def remembered(work, *inputs):
        key = hash(pickle.dumps(inputs))
        if key not in _SEEN:
            _SEEN[key] = work()
        return _SEEN[key]

    def look_once(model, image, force=False):
        inputs = model.card.name, image.pixels.tobytes(), image.pixel_aspect, force
        found = remembered(lambda: look(model, image, force=force), *inputs)
        return dataclasses.replace(found, image=image.info)

    monkeypatch.setattr(ceph.Model, "look", look_once)
    monkeypatch.setattr(
        calibration,
        "read_ruler",
        lambda *a, **kw: remembered(lambda: read_ruler(*a, **kw), a, kw),
    )


class User:
    """Real mouse and key events."""

    def __init__(self, viewer, qtbot):
        self.viewer, self.qtbot = viewer, qtbot
        self.canvas = viewer.window._qt_viewer.canvas.native
        self.window = self.canvas.window()

    def click(self, button):
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)

    def detect(self, widget, button=None):
        self.click(button or widget.button)
        self.qtbot.waitUntil(widget.button.isEnabled, timeout=PATIENCE)
        self.settle()

    def settle(self):
        self.qtbot.wait(20)
        for _ in range(3):  # One timer starts the next, however busy the machine is.
            self.qtbot.wait(1)

    def on_screen(self, world):
        camera = self.viewer.scene.camera
        middle = np.array([self.canvas.height(), self.canvas.width()]) / 2
        row, column = (np.array(world) - camera.center[1:]) * camera.zoom + middle
        return QPoint(round(column), round(row))

    def drag(self, world, by=(0, 0)):
        start = self.on_screen(world)
        self.qtbot.mouseMove(self.canvas, start)
        self.qtbot.mousePress(self.canvas, Qt.MouseButton.LeftButton, pos=start)
        end = start + QPoint(*by)
        for share in (0.1, 0.5, 1) if any(by) else ():
            self.qtbot.mouseMove(self.canvas, start + (end - start) * share)
            self.settle()
        self.qtbot.mouseRelease(self.canvas, Qt.MouseButton.LeftButton, pos=end)
        self.settle()

    def tap(self, world):
        self.qtbot.mouseClick(self.canvas, LEFT, pos=self.on_screen(world))
        self.settle()

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.qtbot.keyClick(self.canvas, key, modifier)
        self.settle()

    def stop_drawing(self):
        """For steps that only repeat: a virtual screen draws slowly."""
        self.canvas.setUpdatesEnabled(False)

    def until(self, condition):
        self.qtbot.waitUntil(condition, timeout=PATIENCE)

    def go_to_tab(self, title):
        """Click the tab of a dock, or of a page, that is on show."""
        ((bar, index),) = (
            (bar, index)
            for bar in self.window.findChildren(QTabBar)
            for index in range(bar.count())
            if bar.tabText(index) == title and not bar.visibleRegion().isEmpty()
        )
        self.qtbot.mouseClick(bar, LEFT, pos=bar.tabRect(index).center())
        self.settle()

    def push(self, label, entry=None):
        """Click the button on show that has this label, or an entry of its menu."""

        def found():
            return [
                each
                for each in self.window.findChildren(QAbstractButton)
                if each.text() == label
                and each.isEnabled()
                and not each.visibleRegion().isEmpty()
            ]

        self.until(lambda: len(found()) == 1)
        if entry is None:
            self.click(*found())
        else:
            self.pick(found()[0].findChild(QMenu), entry)
        self.settle()

    def pick(self, menu, entry):
        (action,) = (each for each in menu.actions() if each.text() == entry)
        menu.close()
        action.trigger()

    def choose(self, box, text):
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(box.findText(text), 0))
        self.qtbot.keyClick(box.view(), Qt.Key.Key_Return)
        self.settle()

    def click_row(self, table, row):
        cell = table.model().index(row, 0)
        table.scrollTo(cell)
        self.qtbot.mouseClick(
            table.viewport(), LEFT, pos=table.visualRect(cell).center()
        )
        self.settle()

    def drop(self, path):
        content = QMimeData()
        content.setUrls([QUrl.fromLocalFile(str(path))])
        how = Qt.DropAction.CopyAction, content, LEFT, Qt.KeyboardModifier.NoModifier
        at = self.canvas.mapTo(self.window, self.canvas.rect().center())
        for event in (QDragEnterEvent(at, *how), QDropEvent(QPointF(at), *how)):
            QApplication.sendEvent(self.window.windowHandle(), event)
        self.settle()

    def widget(self, name):
        docked = self.viewer.window.dock_widgets
        (title,) = (title for title in docked if title.startswith(name))
        return docked[title]


def place(points, name):
    """Where a landmark of the layer is in the world."""
    return points.data_to_world(points.data[list(points.features["name"]).index(name)])


def said(label):
    return label.text().replace("\u200b", "")
