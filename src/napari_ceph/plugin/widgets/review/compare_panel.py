"""The Compare tab: the folder's points against a reference."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qtpy.QtCore import QEvent, Signal
from qtpy.QtWidgets import (
    QComboBox,
    QFileDialog,
    QLabel,
    QLineEdit,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from napari_ceph.errors import CephError
from napari_ceph.evaluation import PointError
from napari_ceph.plugin.jobs import Later, Sweep
from napari_ceph.plugin.keeper import TracingKeeper
from napari_ceph.plugin.keys import Attempt
from napari_ceph.plugin.widgets.choosers import ask_for_model
from napari_ceph.plugin.widgets.parts import Notice, enable
from napari_ceph.plugin.widgets.review.browser import Browser
from napari_ceph.plugin.widgets.review.controls import row_of
from napari_ceph.plugin.widgets.review.editor import Editor
from napari_ceph.plugin.widgets.review.table import Column, Table
from napari_ceph.review import comparison
from napari_ceph.review.comparison import Comparison, Reference
from napari_ceph.review.detection import Detection
from napari_ceph.review.listing import NO_FOLDER, Entry
from napari_ceph.ruler import typed
from napari_ceph.tracing import XY

if TYPE_CHECKING:
    from napari_ceph.plugin.widgets.review.error_plots import ErrorPlots

_HINT = (
    "Choose a reference, to see its points as pink crosses and list the differences."
)
_BLIND = "A blind round shows no other points. Compare from another Save folder."
_BESIDE, _BUNDLED = "The tracings beside the images", "The bundled model"
_REDRAW_MS = 300


def _mm(value: float | None) -> str:
    return "absent" if value is None or math.isinf(value) else f"{value:.2f}"


_BY_LANDMARK = (
    Column("Landmark", "Click a row to see its worst image", lambda row: row.name),
    Column("Mean", "In millimetres", lambda row: _mm(row.figures.mre_mm), "absent"),
    Column("Worst", "In millimetres", lambda row: _mm(row.worst.mm), "absent"),
    Column(
        "\u2264 2 mm",
        "The share of points within 2 mm",
        lambda row: f"{row.figures.sdr['2']:.0f} %",
        "\u2264 2 mm",
    ),
)
_BY_POINT = (
    Column("Image", "Click a row to see the point", lambda error: error.image),
    Column("Landmark", "", lambda error: error.landmark, "Landmark"),
    Column("mm", "", lambda error: _mm(error.mm), "absent"),
)


class ComparePanel(QWidget):
    changed = Signal()

    def __init__(
        self, keeper: TracingKeeper, browser: Browser, editor: Editor, attempt: Attempt
    ) -> None:
        super().__init__()
        self.comparison: Comparison | None = None
        self.plots: ErrorPlots | None = None
        self.sweep = Sweep(self)
        self._keeper, self._browser, self._editor = keeper, browser, editor
        self._choices: dict[str, Callable[[], None]] = {
            "Nothing": self.clear,
            "A folder of labels\u2026": self._ask_folder,
            "A file of labels\u2026": self._ask_file,
            _BESIDE: partial(self.with_labels, None),
            _BUNDLED: partial(self.with_model, None),
            "Another model\u2026": self._ask_model,
        }
        self._create_controls()
        self.choice.textActivated.connect(lambda text: attempt(self._choices[text]))
        self.choice.textActivated.connect(self._refresh)
        self.pixel_size.returnPressed.connect(lambda: attempt(self._assume_scale))
        self.by_point.picked.connect(lambda error: attempt(partial(self._go, error)))
        self.by_landmark.picked.connect(
            lambda row: self.by_point.picked.emit(row.worst)
        )
        self._later = Later(self, self._refresh, _REDRAW_MS)
        self.views.currentChanged.connect(self._refresh)
        self.sweep.advanced.connect(self._rescore)
        self.sweep.finished.connect(self._refresh)
        keeper.changed.connect(self._rescore)
        keeper.folder_changed.connect(self.clear)
        self._refresh()

    @property
    def reference_points(self) -> dict[str, XY]:
        entry = self._browser.entry_of(self._editor.record)
        return self.comparison.points(entry.name) if self.comparison and entry else {}

    def with_labels(self, labels: Path | None) -> None:
        """Compare with a folder or file of labels, or with those beside the images."""
        reference = comparison.labels_reference(self._browser.images, labels)
        self._start(reference, labels.name if labels else _BESIDE)

    def with_model(self, path: Path | None) -> None:
        reference = comparison.model_reference(path)
        self._start(reference, path.name if path else _BUNDLED)

    def clear(self) -> None:
        self.comparison = None
        self.choice.setPlaceholderText("Nothing")
        self.sweep.stop()
        self._refresh()

    def showEvent(self, event: QEvent) -> None:
        self._refresh()

    def _create_controls(self) -> None:
        self.choice = QComboBox()
        self.choice.addItems(list(self._choices))
        self.choice.setPlaceholderText("Nothing")
        self.summary = Notice()
        self.pixel_size = QLineEdit()
        self.pixel_size.setPlaceholderText("Pixel width in mm, where there is no scale")
        self.pixel_size.setToolTip("Type it and press Enter. It is not stored")
        self.by_landmark = Table(_BY_LANDMARK, lambda row: f"{len(row.errors)} points")
        self.by_point = Table(_BY_POINT, lambda error: error.image)
        self._plot_page = QWidget()
        QVBoxLayout(self._plot_page).setContentsMargins(0, 0, 0, 0)
        self.views = QTabWidget()
        self.views.addTab(self.by_landmark, "By landmark")
        self.views.addTab(self.by_point, "By point")
        self.views.addTab(self._plot_page, "Plots")
        box = QVBoxLayout(self)
        box.setContentsMargins(4, 4, 4, 4)
        box.addLayout(row_of(QLabel("With"), self.choice, wide=self.choice))
        box.addWidget(self.summary)
        box.addWidget(self.pixel_size)
        box.addWidget(self.views, 1)

    def _ask_folder(self) -> None:
        if path := QFileDialog.getExistingDirectory(self, "A folder of labels"):
            self.with_labels(Path(path))

    def _ask_file(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "A file of labels")[0]:
            self.with_labels(Path(path))

    def _ask_model(self) -> None:
        if path := ask_for_model(self):
            self.with_model(Path(path))

    @property
    def _obstacle(self) -> str:
        if self._keeper.workspace.round.blind:
            return _BLIND
        return "" if self._browser.entries else NO_FOLDER

    def _start(self, reference: Reference, name: str) -> None:
        if self._obstacle:
            raise CephError(self._obstacle)
        self.comparison = result = Comparison()
        self.choice.setPlaceholderText(name)
        self.pixel_size.clear()
        browser, detects = self._browser, self._keeper.workspace.round.detects

        def read(entry: Entry) -> tuple[Any, ...]:
            own, theirs = entry.stored(), reference(entry)
            lacking = theirs and theirs.checked_points and not (own and own.landmarks)
            return own, theirs, browser.examine(entry) if lacking and detects else None

        def take(entry: Entry, found: Any) -> None:
            if isinstance(found, CephError):
                result.left_out[entry.name] = f"with an error ({found})"
                return
            own, theirs, detection = found
            if isinstance(detection, Detection):
                browser.store(entry, detection)
                own = detection.first
            result.add(entry.name, own, theirs)

        entries = sorted(
            browser.entries, key=lambda entry: entry is not browser.current
        )
        self.sweep.start(entries, read, take)

    def _assume_scale(self) -> None:
        if self.comparison:
            self.comparison.assume(typed.millimetres(self.pixel_size.text()))
            self._refresh()

    def _go(self, error: PointError) -> None:
        browser = self._browser
        entry = next(each for each in browser.entries if each.name == error.image)
        if browser.entry_of(self._editor.record) is not entry:
            browser.go(entry)
        self._editor.go_to(error.landmark)

    def _rescore(self) -> None:
        record = self._editor.record
        entry = self._browser.entry_of(record)
        if self.comparison and entry and record:
            if entry.name in self.comparison.references:
                self.comparison.score(entry.name, record.tracing)
            self._later.ask()

    def _refresh(self) -> None:
        self.choice.setCurrentIndex(-1)  # The placeholder names the reference.
        enable(self.choice, self._obstacle, "What to measure the points against")
        self.changed.emit()
        result = self.comparison or Comparison()
        if self.sweep.running:
            sweep = self.sweep
            self.summary.setText(f"Compared {sweep.done} of {sweep.total}\u2026")
        elif self.isVisible() or not self.by_point.rows or not self.comparison:
            errors, rows = result.errors, result.by_landmark
            self.by_landmark.show_rows(rows)
            self.by_point.show_rows(errors)
            self.summary.say(
                result.summary if self.comparison else self._obstacle or _HINT
            )
            self.pixel_size.setVisible(result.lacks_scales)
            if self.views.currentWidget() is self._plot_page:
                colour = self.summary.palette().windowText().color().name()
                self._made_plots().plot(rows, colour)

    def _made_plots(self) -> "ErrorPlots":
        if self.plots is None:  # matplotlib is slow to import.
            from napari_ceph.plugin.widgets.review.error_plots import ErrorPlots

            self.plots = ErrorPlots()
            self._plot_page.layout().addWidget(self.plots)
        return self.plots
