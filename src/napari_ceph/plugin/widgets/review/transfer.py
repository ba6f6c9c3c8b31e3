"""The buttons that bring a whole folder's labels in, and its tables out."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from qtpy.QtWidgets import QFileDialog, QVBoxLayout, QWidget

from napari_ceph.errors import CephError
from napari_ceph.plugin import layers
from napari_ceph.plugin.jobs import Jobs, Sweep
from napari_ceph.plugin.keeper import TracingKeeper
from napari_ceph.plugin.keys import Attempt
from napari_ceph.plugin.study_tables import write_landmarks, write_measurements
from napari_ceph.plugin.widgets.base import BUSY
from napari_ceph.plugin.widgets.choosers import ask_for_study
from napari_ceph.plugin.widgets.parts import Notice, ask_where_to_save
from napari_ceph.plugin.widgets.review.browser import Browser
from napari_ceph.plugin.widgets.review.controls import menu_button, row_of
from napari_ceph.review.importing import Import
from napari_ceph.review.listing import NO_FOLDER, Entry
from napari_ceph.tracing import Tracing

_BLIND = "A blind round takes no other points."
_UNSAVED = "Some work is not saved, and the table would lack it."


class Transfer(QWidget):
    def __init__(
        self, keeper: TracingKeeper, browser: Browser, attempt: Attempt
    ) -> None:
        super().__init__()
        self._keeper, self._browser = keeper, browser
        self._jobs, self._sweep = Jobs(self), Sweep(self)
        self._import: Import | None = None
        self.imports = menu_button(
            "Import labels",
            "Add another tool's points to these images. A person's points stay",
            {
                "From a folder\u2026": self._import_folder,
                "From one file\u2026": self._import_file,
            },
            attempt,
        )
        self.exports = menu_button(
            "Export",
            "Save one table of all the images, for a spreadsheet",
            {
                "Measurements\u2026": partial(self._export_measurements, None),
                "Measurements, with a study's table\u2026": self._export_study,
                "Landmarks\u2026": partial(self._export, "landmarks", write_landmarks),
            },
            attempt,
        )
        self.outcome = Notice()
        self.outcome.hide()
        box = QVBoxLayout(self)
        box.setContentsMargins(0, 0, 0, 0)
        box.addLayout(row_of(self.imports, self.exports))
        box.addWidget(self.outcome)
        self._sweep.finished.connect(self._on_imported)
        keeper.folder_changed.connect(self._sweep.stop)
        keeper.folder_changed.connect(self.outcome.hide)
        self._sweep.advanced.connect(self.refresh)

    @property
    def busy(self) -> bool:
        return self._sweep.running or not self._jobs.idle

    def refresh(self) -> None:
        workspace, browser = self._keeper.workspace, self._browser
        busy = self.busy or browser.batch.running
        missing = NO_FOLDER if not browser.entries else BUSY if busy else ""
        self.imports.needs(_BLIND if workspace.round.blind else missing)
        self.exports.needs(missing or (_UNSAVED if workspace.shelf.unsaved else ""))
        if self._sweep.running:
            self._say(f"Imported {self._sweep.done} of {self._sweep.total}\u2026")

    def _import_folder(self) -> None:
        self._start_import(QFileDialog.getExistingDirectory(self, "A folder of labels"))

    def _import_file(self) -> None:
        self._start_import(QFileDialog.getOpenFileName(self, "A file of labels")[0])

    def _start_import(self, path: str) -> None:
        if path:
            self._import = run = Import(self._browser.images, Path(path))
            self._sweep.start(self._browser.entries, run.read, partial(self._take, run))

    def _take(
        self, run: Import, entry: Entry, found: Tracing | CephError | None
    ) -> None:
        browser = self._browser
        if entry is browser.current and (layer := browser.layer) is not None:
            with self._keeper.changing(layer.metadata[layers.RECORD]) as record:
                run.add(entry, found, record)
        else:
            run.add(entry, found)

    def _on_imported(self) -> None:
        if run := self._import:
            self._browser.put_worst_next()
            self._say(run.summary, warning=bool(run.failures or not run.images))

    def _export_study(self) -> None:
        if path := ask_for_study(self):
            self._export_measurements(Path(path))

    def _export_measurements(self, study: Path | None) -> None:
        self._export("measurements", partial(write_measurements, study=study))

    def _export(self, what: str, write: Callable[..., str]) -> None:
        keeper, root = self._keeper, self._keeper.root or Path()
        # Among the tracings, a table of landmarks would be read as more labels.
        if path := ask_where_to_save(self, root.parent / f"{root.name} {what}.csv"):
            keeper.take_edits()
            images = keeper.workspace.round.select(self._browser.images)
            work = partial(write, images, keeper.folder, path)
            self._jobs.start(work, self._on_exported)
            self._say("Exporting\u2026")

    def _on_exported(self, work: Future) -> None:
        self.refresh()
        with self.outcome.reporting():
            self._say(work.result())

    def _say(self, text: str, *, warning: bool = False) -> None:
        self.outcome.say(text, warning=warning)
        self.outcome.show()
