"""The Compare tab: the folder's points against a reference."""

import math
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qtpy.QtCore import QEvent, QTimer, Signal
from qtpy.QtWidgets import (
    QComboBox,
    QFileDialog,
    QLabel,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from napari_ceph.errors import CephError
from napari_ceph.evaluation import Figures, PointError
from napari_ceph.landmarks.model_file import SUFFIX
from napari_ceph.plugin.jobs import Sweep
from napari_ceph.plugin.keeper import TracingKeeper
from napari_ceph.plugin.widgets.base import plain_label, wrappable
from napari_ceph.plugin.widgets.review.browser import Browser
from napari_ceph.plugin.widgets.review.controls import Attempt, row_of
from napari_ceph.plugin.widgets.review.editor import Editor
from napari_ceph.plugin.widgets.review.table import Column, Table
from napari_ceph.review import comparison
from napari_ceph.review.comparison import Comparison, Reference
from napari_ceph.review.listing import NO_FOLDER, Entry
from napari_ceph.tracing import XY

if TYPE_CHECKING:
    from napari_ceph.plugin.widgets.review.error_plots import ErrorPlots

_HINT = (
    "Choose a reference, to see its points as pink crosses and list the differences."
)
_BLIND = "A blind round shows no other points. Compare from another Save folder."
_BESIDE, _BUNDLED = "The tracings beside the images", "The bundled model"
_REDRAW_MS = 300
_MOST_REASONS = 3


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
            "Another reader's folder\u2026": self._ask_folder,
            "A file of labels\u2026": self._ask_file,
            _BESIDE: partial(self.with_labels, None),
            _BUNDLED: partial(self.with_model, None),
            "Another model\u2026": self._ask_model,
        }
        self._create_controls()
        self.choice.textActivated.connect(lambda text: attempt(self._choices[text]))
        self.choice.textActivated.connect(self._refresh)
        self.by_point.picked.connect(lambda error: attempt(partial(self._go, error)))
        self.by_landmark.picked.connect(
            lambda row: self.by_point.picked.emit(row.worst)
        )
        self._later = QTimer(self)
        self._later.setSingleShot(True)
        self._later.timeout.connect(self._refresh)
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
        self.summary = plain_label()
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
        box.addWidget(self.views, 1)

    def _ask_folder(self) -> None:
        if path := QFileDialog.getExistingDirectory(self, "A folder of labels"):
            self.with_labels(Path(path))

    def _ask_file(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "A file of labels")[0]:
            self.with_labels(Path(path))

    def _ask_model(self) -> None:
        kinds = f"Models (*{SUFFIX})"
        if path := QFileDialog.getOpenFileName(self, "A model", filter=kinds)[0]:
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

        def take(entry: Entry, found: Any) -> None:
            if isinstance(found, CephError):
                result.left_out[entry.name] = f"with an error ({found})"
            else:
                result.add(entry.name, *found)

        current = self._browser.current
        self.sweep.start(
            sorted(self._browser.entries, key=lambda entry: entry is not current),
            lambda entry: (entry.stored(), reference(entry.image)),
            take,
        )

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
            if not self._later.isActive():
                self._later.start(_REDRAW_MS)

    def _refresh(self) -> None:
        self.choice.setCurrentIndex(-1)  # The placeholder names the reference.
        self.choice.setEnabled(not self._obstacle)
        self.choice.setToolTip(self._obstacle or "What to measure the points against")
        self.changed.emit()
        result = self.comparison or Comparison()
        if self.sweep.running:
            sweep = self.sweep
            self.summary.setText(f"Compared {sweep.done} of {sweep.total}\u2026")
        elif self.isVisible() or not self.by_point.rows or not self.comparison:
            errors, rows = result.errors, result.by_landmark
            self.by_landmark.show_rows(rows)
            self.by_point.show_rows(errors)
            self.summary.setText(self._summarise(result, errors))
            if self.views.currentWidget() is self._plot_page:
                colour = self.summary.palette().windowText().color().name()
                self._made_plots().plot(rows, colour)

    def _made_plots(self) -> "ErrorPlots":
        if self.plots is None:  # matplotlib is slow to import.
            from napari_ceph.plugin.widgets.review.error_plots import ErrorPlots

            self.plots = ErrorPlots()
            self._plot_page.layout().addWidget(self.plots)
        return self.plots

    def _summarise(self, result: Comparison, errors: list[PointError]) -> str:
        if self.comparison is None:
            return self._obstacle or _HINT
        lines = [f"Images compared: {result.images}."]
        if errors:
            figures = Figures.of(errors)
            rates = ", ".join(f"{rate:.0f}" for rate in figures.sdr.values())
            lines.append(
                f"Mean {_mm(figures.mre_mm)} mm. "
                f"Within {', '.join(figures.sdr)} mm: {rates} %."
            )
        if reasons := Counter(result.left_out.values()).most_common(_MOST_REASONS):
            lines.append(f"Left out: {'; '.join(f'{n} {why}' for why, n in reasons)}.")
        return wrappable("\n".join(lines))
