import numpy as np
import pytest
from qtpy.QtCore import QPoint, Qt

from napari_ceph.plugin.widgets.detect import DetectWidget


@pytest.fixture
def viewer(make_napari_viewer, qtbot):
    viewer = make_napari_viewer(show=True)
    viewer.window.resize(1366, 768)
    return viewer


@pytest.fixture
def widget(viewer):
    widget = DetectWidget(viewer)
    viewer.window.add_dock_widget(widget)
    return widget


class User:
    """Real mouse and key events."""

    def __init__(self, viewer, qtbot):
        self.viewer, self.qtbot = viewer, qtbot
        self.canvas = viewer.window._qt_viewer.canvas.native

    def click(self, button):
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)

    def detect(self, widget, button=None):
        self.click(button or widget.button)
        self.qtbot.waitUntil(widget.button.isEnabled, timeout=30_000)
        self.settle()

    def settle(self):
        self.qtbot.wait(60)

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

    def press(self, key):
        self.qtbot.keyClick(self.canvas, key)
        self.settle()


@pytest.fixture
def user(viewer, qtbot):
    return User(viewer, qtbot)
