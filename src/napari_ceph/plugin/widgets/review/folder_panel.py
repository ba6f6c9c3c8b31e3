"""The Images tab: where tracings go, the folder's table, and its batch commands."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from qtpy.QtWidgets import QVBoxLayout, QWidget

from napari_ceph import style
from napari_ceph.errors import FileError
from napari_ceph.plugin.keeper import TracingKeeper
from napari_ceph.plugin.keys import Attempt
from napari_ceph.plugin.widgets.choosers import FolderChooser, ModelChooser
from napari_ceph.plugin.widgets.parts import Notice, enable, wide_form
from napari_ceph.plugin.widgets.review.browser import Browser
from napari_ceph.plugin.widgets.review.contact_sheet import ContactSheet
from napari_ceph.plugin.widgets.review.controls import (
    button,
    check_box,
    row_of,
)
from napari_ceph.plugin.widgets.review.dialogs import BlindDialog
from napari_ceph.plugin.widgets.review.table import Column, Table
from napari_ceph.plugin.widgets.review.transfer import Transfer
from napari_ceph.review.listing import NO_FOLDER, Entry, State
from napari_ceph.review.record import BLIND
from napari_ceph.review.rounds import blind_subset, start_blind_round

_DETECTS = "Detect each image as it opens. Untick to label from nothing"
_LOOKS = {
    State.UNSAVED: style.DOUBTFUL,
    State.FAULTY: style.DOUBTFUL,
    State.IN_PROGRESS: style.FAIR,
    State.DETECTED: style.CONFIDENT,
    State.REVIEWED: style.CHECKED,
}
_COLUMNS = (
    Column("Image", "Click to sort by name", lambda entry: entry.name),
    Column(
        "State",
        "Click to sort the worst first",
        lambda entry: entry.state.value,
        "in progress",
        lambda entry: _LOOKS.get(entry.state),
    ),
    Column(
        "Flags",
        "Doubtful points. Click to sort by them",
        lambda entry: str(entry.flagged or ""),
        "Flags",
    ),
    Column(
        "mm/px",
        "The scale. Click to sort by it",
        lambda entry: f"{entry.mm_per_pixel:.4f}" if entry.mm_per_pixel else "",
        "mm/px ",
    ),
)
_ORDERS: tuple[Callable[[Entry], Any], ...] = (
    lambda entry: entry.name.casefold(),
    lambda entry: entry.urgency,
    lambda entry: -entry.flagged,
    lambda entry: entry.mm_per_pixel or 0,
)


class FolderPanel(QWidget):
    def __init__(
        self, keeper: TracingKeeper, browser: Browser, attempt: Attempt
    ) -> None:
        super().__init__()
        self._keeper, self._browser, self._attempt = keeper, browser, attempt
        self._reversible: int | None = None
        self.sheet: ContactSheet | None = None
        self._create_controls()
        self.folder.chosen.connect(
            lambda: attempt(partial(keeper.use_folder, self.folder.path, carry=True))
        )
        self.table.picked.connect(self._go)
        self.table.horizontalHeader().sectionClicked.connect(self._sort)
        for signal in (browser.listed, browser.changed, browser.batch.advanced):
            signal.connect(self.refresh)

    def start_blind_round(self, folder: Path, size: int, seed: int) -> None:
        if folder == self._keeper.root:
            raise FileError(
                folder, "it holds the images; a blind round needs a new folder"
            )
        subset = blind_subset(self._browser.images, size, seed)
        start_blind_round(folder, self._keeper.workspace.round, subset)
        self._keeper.use_folder(folder)

    def refresh(self) -> None:
        browser, settings = self._browser, self._keeper.workspace.round
        at = browser.entries.index(browser.current) if browser.current else None
        self.table.show_rows(browser.entries, at)
        self.folder.display(self._keeper.folder)
        self.detects.blockSignals(True)
        self.detects.setChecked(settings.detects)
        self.detects.blockSignals(False)
        enable(self.detects, BLIND if settings.blind else "", _DETECTS)
        no_folder = "" if browser.images else NO_FOLDER
        no_model = (
            "" if settings.detects else BLIND if settings.blind else "Tick Detect"
        )
        self.detect_all.needs(no_folder or no_model)
        self.detect_all.setText("Stop" if browser.batch.running else "Detect all")
        self.show_sheet.needs(no_folder)
        self.blind.needs(no_folder)
        self.summary.setText(self._summarise())
        self.transfer.refresh()

    def _create_controls(self) -> None:
        attempt = self._attempt
        self.folder = FolderChooser()
        self.model = ModelChooser(self._keeper)
        self.detects = check_box(
            "Detect",
            _DETECTS,
            lambda on: self._attempt(partial(self._switch_detection, on)),
        )
        self.table = Table(_COLUMNS, lambda entry: entry.note or entry.name)
        self.summary = Notice()
        self.detect_all = button(
            "Detect all",
            "Detect in the background, to sort worst first",
            self._batch,
            attempt,
        )
        self.show_sheet = button(
            "Contact sheet",
            "See every image with its points",
            self._open_sheet,
            attempt,
        )
        self.blind = button(
            "Blind round\u2026",
            "Label a shuffled subset unaided",
            self._ask_blind,
            attempt,
        )
        self.transfer = Transfer(self._keeper, self._browser, attempt)
        form = wide_form()
        form.addRow("Save", row_of(self.folder))
        form.addRow("Model", row_of(self.model, self.detects, wide=self.model))
        box = QVBoxLayout(self)
        box.setContentsMargins(4, 4, 4, 4)
        box.addLayout(form)
        box.addWidget(self.table, 1)
        box.addWidget(self.summary)
        box.addLayout(row_of(self.detect_all, self.show_sheet, self.blind))
        box.addWidget(self.transfer)

    def _summarise(self) -> str:
        browser, blind = self._browser, self._keeper.workspace.round.blind
        if browser.batch.running:
            return f"Detected {browser.batch.done} of {browser.batch.total}\u2026"
        if browser.reading:
            return f"Reading the tracings of {len(browser.entries)} images\u2026"
        counts = Counter(entry.state for entry in browser.entries)
        text = ", ".join(f"{counts[state]} {state}" for state in State if counts[state])
        return f"Blind round, seed {blind.seed}: {text}" if blind else text

    def _go(self, entry: Entry) -> None:
        self._attempt(partial(self._browser.go, entry))

    def _sort(self, column: int) -> None:
        reverse = self._reversible == column
        self._reversible = None if reverse else column
        self._browser.sort(_ORDERS[column], reverse)

    def _switch_detection(self, on: bool) -> None:
        try:
            self._keeper.workspace.change_round(detect=on)
        finally:
            self._browser.detect_anew()
            self._browser.reopen()

    def _batch(self) -> None:
        batch = self._browser.batch
        batch.stop() if batch.running else self._browser.detect_all()

    def _open_sheet(self) -> None:
        if self.sheet is None:
            self.sheet = ContactSheet(self._browser, self)
            self.sheet.picked.connect(self._go)
        self.sheet.show()
        self.sheet.raise_()

    def _ask_blind(self) -> None:
        root = self._keeper.root or Path()
        folders = (root.parent / f"{root.name} blind {number}" for number in count(1))
        free = next(folder for folder in folders if not folder.exists())
        BlindDialog(
            self, len(self._browser.images), free, self.start_blind_round
        ).open()
