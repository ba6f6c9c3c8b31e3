"""Opening a file or a folder without napari's question of which reader to use."""

from pathlib import Path
from typing import TYPE_CHECKING

from napari.utils.notifications import show_warning
from qtpy.QtCore import QEvent, QObject
from qtpy.QtWidgets import QMainWindow, QWidget

from napari_ceph.errors import CephError, FileError
from napari_ceph.plugin import docks, reader

if TYPE_CHECKING:
    from napari import Viewer


def open_path(viewer: "Viewer", path: Path) -> None:
    """A folder goes to Label and review."""
    if path.is_dir():
        docks.show_widget(viewer, docks.REVIEW).open_folder(path)
    elif reader.get_reader(str(path)):
        viewer.open(path, plugin=docks.PLUGIN)
    else:
        raise FileError(path, "it is neither an image nor a file of landmarks")


class Drops(QObject):
    """Takes what is dropped on the canvas, unless it is another reader's."""

    def __init__(self, viewer: "Viewer", window: QMainWindow) -> None:
        super().__init__(window)
        self._viewer = viewer
        for each in window.centralWidget().findChildren(QWidget):
            if each.acceptDrops():
                each.installEventFilter(self)

    def eventFilter(self, target: QObject, event: QEvent) -> bool:
        # With a key held down, the user asks napari for a stack or a reader.
        if event.type() != QEvent.Type.Drop or event.modifiers():
            return False
        urls = event.mimeData().urls()
        paths = [Path(url.toLocalFile()) for url in urls if url.isLocalFile()]
        if not paths or not all(p.is_dir() or reader.get_reader(str(p)) for p in paths):
            return False
        for path in paths:
            try:
                open_path(self._viewer, path)
            except CephError as error:
                show_warning(str(error))
        event.accept()
        return True
