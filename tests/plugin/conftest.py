import gc

import napari
import pytest
from napari.plugins import _initialize_plugins
from napari_user import User, examine_each_image_once, own_settings  # noqa: F401
from npe2 import PluginManager
from qtpy.QtCore import QEvent

from napari_ceph.plugin.keeper import TracingKeeper
from napari_ceph.plugin.widgets.detect import DetectWidget
from napari_ceph.review.workspace import Workspace


@pytest.fixture(autouse=True)
def plugins(qapp):
    """Only a window looks for plugins by itself."""
    _initialize_plugins()
    return PluginManager.instance()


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


@pytest.fixture
def user(viewer, qtbot):
    user = User(viewer, qtbot)
    yield user
    user.canvas.setUpdatesEnabled(True)
