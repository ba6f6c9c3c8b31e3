"""Each job starts napari as a user does, and works only through its window."""

import gc

import napari
import pytest
from napari_user import User, examine_each_image_once, own_settings  # noqa: F401
from qtpy.QtCore import QEvent
from qtpy.QtWidgets import QFileDialog


@pytest.fixture
def view(qapp, qtbot, run, monkeypatch):
    """`napari-ceph view`. A second call closes the first window beforehand."""
    monkeypatch.setattr(napari, "run", lambda: None)
    users = []

    def close():
        if users:
            users.pop().viewer.close()
            qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def start(*arguments):
        close()
        assert run("view", *arguments).exit_code == 0
        gc.freeze()  # napari collects garbage at each removal of a layer.
        users.append(user := User(napari.current_viewer(), qtbot))
        user.viewer.window.resize(1100, 740)
        user.settle()
        return user

    yield start
    close()


@pytest.fixture
def answer(monkeypatch):
    """Give the paths that the next file dialogs are answered with."""
    paths = []

    def folder(*_, **__):
        return str(paths.pop(0))

    monkeypatch.setattr(QFileDialog, "getExistingDirectory", folder)
    for kind in ("getOpenFileName", "getSaveFileName"):
        monkeypatch.setattr(QFileDialog, kind, lambda *_, **__: (folder(), ""))
    return lambda *chosen: paths.extend(chosen)
