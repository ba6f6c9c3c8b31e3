"""A window of small overlays, drawn as they scroll into view."""

from concurrent.futures import Future
from functools import partial
from typing import Any

from qtpy.QtCore import QAbstractListModel, QModelIndex, QSize, Qt, Signal
from qtpy.QtGui import QPixmap
from qtpy.QtWidgets import QListView, QWidget

from napari_ceph.errors import CephError
from napari_ceph.plugin.jobs import Jobs
from napari_ceph.plugin.widgets.parts import pixmap, plain_tooltip
from napari_ceph.plugin.widgets.review.browser import Browser
from napari_ceph.review.listing import Entry

Role = Qt.ItemDataRole

_SIDE = 190
_KEPT = 400
_QUEUED = 100


class _Thumbnails(QAbstractListModel):
    def __init__(self, browser: Browser, parent: QWidget) -> None:
        super().__init__(parent)
        self.entries: list[Entry] = []
        self.pictures: dict[Entry, tuple[int, QPixmap]] = {}
        self._browser, self._jobs = browser, Jobs(self)
        self._wanted: dict[Entry, int] = {}
        self._blank = QPixmap(_SIDE, _SIDE)
        self._blank.fill(Qt.GlobalColor.black)
        browser.listed.connect(self._reset)
        self._reset()

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.entries)

    def data(self, index: QModelIndex, role: int = Role.DisplayRole) -> Any:
        entry = self.entries[index.row()]
        if role == Role.DisplayRole:
            doubts = f", {entry.flagged} doubtful" if entry.flagged else ""
            return f"{entry.name}\n{entry.state}{doubts}"
        if role == Role.ToolTipRole:
            return plain_tooltip(entry.note or entry.name)
        if role != Role.DecorationRole:
            return None
        revision, picture = self.pictures.get(entry, (None, self._blank))
        if revision != entry.revision:
            self._wanted[entry] = index.row()
            self._draw_next()
        return picture

    def _reset(self) -> None:
        self.beginResetModel()
        self.entries, self._wanted = self._browser.entries, {}
        self.endResetModel()

    def _draw_next(self) -> None:
        while len(self._wanted) > _QUEUED:  # These have scrolled out of view.
            del self._wanted[next(iter(self._wanted))]
        if self._wanted and self._jobs.idle:
            entry, row = next(iter(self._wanted.items()))
            then = partial(self._on_drawn, entry, entry.revision, row)
            self._jobs.start(partial(entry.thumbnail, _SIDE), then)

    def _on_drawn(self, entry: Entry, revision: int, row: int, drawn: Future) -> None:
        try:
            picture = pixmap(drawn.result())
        except CephError as error:
            picture = self._blank
            entry.fail(error)
        self._wanted.pop(entry, None)
        self.pictures[entry] = revision, picture
        if len(self.pictures) > _KEPT:
            del self.pictures[next(iter(self.pictures))]
        self.dataChanged.emit(self.index(row), self.index(row))
        self._draw_next()


class ContactSheet(QListView):
    picked = Signal(object)

    def __init__(self, browser: Browser, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowFlag(Qt.WindowType.Window)
        self.setWindowTitle("Contact sheet: click an image to open it")
        self.resize(1060, 700)
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setUniformItemSizes(True)
        self.setGridSize(
            QSize(_SIDE + 14, _SIDE + 14 + 2 * self.fontMetrics().height())
        )
        self.thumbnails = _Thumbnails(browser, self)
        self.setModel(self.thumbnails)
        self.clicked.connect(
            lambda index: self.picked.emit(self.thumbnails.entries[index.row()])
        )
        browser.changed.connect(self._repaint)

    def _repaint(self) -> None:
        self.viewport().update()
