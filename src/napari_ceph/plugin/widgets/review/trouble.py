"""The strip that stays up for as long as some work is not in its file."""

from pathlib import Path

from qtpy.QtWidgets import QDockWidget, QFileDialog, QVBoxLayout, QWidget

from napari_ceph.plugin.close_guard import LAST_WARNING
from napari_ceph.plugin.keeper import TracingKeeper
from napari_ceph.plugin.keys import Attempt
from napari_ceph.plugin.widgets.parts import Notice
from napari_ceph.plugin.widgets.review.controls import button, row_of
from napari_ceph.review.record import Record
from napari_ceph.review.saved_tracing import ConflictError


class Trouble(QWidget):
    def __init__(self, keeper: TracingKeeper, attempt: Attempt) -> None:
        super().__init__()
        self._keeper = keeper
        keeper.guard.refused.connect(self._come_forward)
        self.message = Notice()
        self.retry, self.elsewhere, self.theirs = (
            button(label, tooltip, run, attempt)
            for label, tooltip, run in (
                ("Try again", "Save in the same place", self._retry),
                ("Save elsewhere\u2026", "Save this work in another folder", self._ask),
                ("Keep theirs", "Where both changed it, take the file's", self._yield),
            )
        )
        box = QVBoxLayout(self)
        box.setContentsMargins(0, 0, 0, 0)
        box.addWidget(self.message)
        box.addLayout(row_of(self.retry, self.elsewhere, self.theirs))

    def save_elsewhere(self, folder: Path) -> None:
        self._keeper.take_edits()
        if self._keeper.workspace.rescue(folder):
            self._keeper.use_folder(folder)
        self._keeper.changed.emit()

    def refresh(self) -> None:
        stranded = self._keeper.workspace.shelf.unsaved
        self.setVisible(bool(stranded))
        self._keeper.guard.watch(self)
        if stranded:
            what = "1 image is" if len(stranded) == 1 else f"{len(stranded)} images are"
            warning = f" {LAST_WARNING}" * self._keeper.guard.warned
            problem = stranded[-1].problem
            self.message.warn(f"{what} not saved. {problem}{warning}")
            self.theirs.setVisible(bool(self._conflicts))

    def _come_forward(self) -> None:
        self.refresh()
        if isinstance(dock := self.parentWidget().parentWidget(), QDockWidget):
            dock.raise_()

    @property
    def _conflicts(self) -> list[Record]:
        stranded = self._keeper.workspace.shelf.unsaved
        return [each for each in stranded if isinstance(each.problem, ConflictError)]

    def _retry(self) -> None:
        for record in self._keeper.workspace.shelf.unsaved:
            with self._keeper.changing(record):
                record.save()

    def _yield(self) -> None:
        with self._keeper.changing(self._conflicts[-1]) as record:
            record.yield_to_file()

    def _ask(self) -> None:
        if path := QFileDialog.getExistingDirectory(self, "Save the work in"):
            self.save_elsewhere(Path(path))
