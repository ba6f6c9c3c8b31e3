import dataclasses
import gc
import pickle

import napari
import numpy as np
import pytest
from npe2 import PluginManager, PluginManifest
from qtpy.QtCore import QEvent, QPoint, Qt

import napari_ceph as ceph
from napari_ceph import calibration
from napari_ceph.plugin.keeper import TracingKeeper
from napari_ceph.plugin.launch import PLUGIN
from napari_ceph.plugin.widgets.detect import DetectWidget
from napari_ceph.plugin.widgets.review.memory import SETTINGS_VARIABLE
from napari_ceph.review.workspace import Workspace


@pytest.fixture(autouse=True)
def own_settings(tmp_path_factory, monkeypatch):
    file = tmp_path_factory.mktemp("settings") / "settings.ini"
    monkeypatch.setenv(SETTINGS_VARIABLE, str(file))


@pytest.fixture(autouse=True)
def plugins():
    """Only a window looks for plugins by itself."""
    manager = PluginManager.instance()
    if PLUGIN not in manager:
        manager.register(PluginManifest.from_distribution(PLUGIN))
    return manager


@pytest.fixture(scope="session")
def seen():
    return {}


@pytest.fixture(autouse=True)
def examine_each_image_once(seen, monkeypatch):
    """The network and the ruler reader have tests of their own, and are slow."""
    look, read_ruler = ceph.Model.look, calibration.read_ruler

    def remembered(work, *inputs):
        key = hash(pickle.dumps(inputs))
        if key not in seen:
            seen[key] = work()
        return seen[key]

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


@pytest.fixture(scope="session")
def window(qapp):
    viewer = napari.Viewer()
    viewer.window.resize(1200, 700)
    yield viewer
    viewer.close()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def viewer(window, qapp, qtbot):
    """One window for all tests, emptied after each test, which saves seconds."""
    gc.freeze()  # napari collects garbage at each removal of a layer.
    yield window
    for widget in list(window.window.dock_widgets.values()):
        window.window.remove_dock_widget(widget)
        widget.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    window.layers.clear()
    keeper = TracingKeeper.of(window)
    keeper.workspace, keeper.solves_again = Workspace(), True
    keeper.use_model(None)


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

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.qtbot.keyClick(self.canvas, key, modifier)
        self.settle()


@pytest.fixture
def user(viewer, qtbot):
    return User(viewer, qtbot)
