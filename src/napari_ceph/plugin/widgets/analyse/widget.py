"""The Analyse widget."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from napari.layers import Image, Points
from qtpy.QtCore import QEvent, QUrl
from qtpy.QtGui import QDesktopServices, QResizeEvent
from qtpy.QtWidgets import (
    QCheckBox,
    QDockWidget,
    QHBoxLayout,
    QPushButton,
    QSizePolicy,
    QTabWidget,
)

from napari_ceph.analysis import wording
from napari_ceph.errors import CephError
from napari_ceph.io.study import Visit
from napari_ceph.plugin import layers, scaling, settings, staging
from napari_ceph.plugin.jobs import Later
from napari_ceph.plugin.widgets.adopt import AdoptButton
from napari_ceph.plugin.widgets.analyse.chooser import AnalysisChooser
from napari_ceph.plugin.widgets.analyse.comparison import ComparisonTab
from napari_ceph.plugin.widgets.analyse.lines import LinesLayer
from napari_ceph.plugin.widgets.analyse.measurements import MeasurementsTab
from napari_ceph.plugin.widgets.base import BUSY, NO_IMAGE, ImageWidget
from napari_ceph.plugin.widgets.parts import ask_where_to_save, enable
from napari_ceph.review.record import Record
from napari_ceph.tracing import Tracing

if TYPE_CHECKING:
    from napari import Viewer

NO_LANDMARKS = "This image has no landmarks yet. Detect or place them first."
_WIDENING_MS = 50
_SAVE_PDF = "Save what this tab shows as a PDF file"
_SAVE_CSV = "Save what this tab shows as a table for a spreadsheet"


class AnalyseWidget(ImageWidget):
    """An image's measurements against their norms, or against an earlier visit."""

    tab = "Analyse"

    def __init__(self, napari_viewer: "Viewer") -> None:
        super().__init__(napari_viewer, "Save PDF\u2026", _SAVE_PDF)
        self.lines = LinesLayer(self._viewer)
        self._analysed: Record | None = None
        self._visits: WeakKeyDictionary[Record, Visit] = WeakKeyDictionary()
        self._followed: Points | None = None
        self._in_view = True
        self._report: Path | None = None
        self._message: tuple[str, bool] | None = None
        self._later = Later(self, self.update_now)
        self._framing = Later(self, self._frame, _WIDENING_MS)
        self._create_controls()
        self.analysis.chosen.connect(self.measurements.table.clearSelection)
        self.docked.connect(self._on_docked)
        self.print_report.clicked.connect(self._on_print)
        self.analysis.failed.connect(self._fail)
        self.button.clicked.connect(lambda: self._ask_to_save(".pdf"))
        self.save_table.clicked.connect(lambda: self._ask_to_save(".csv"))
        for signal in (
            self.analysis.chosen,
            self.show_lines.toggled,
            self.tabs.currentChanged,
            self.measurements.changed,
            self.comparison.changed,
        ):
            signal.connect(self._refresh)
        self._refresh()

    def save(self, path: Path) -> None:
        """Write the open tab as a PDF or CSV file, in the background."""
        every = self.every_analysis.isChecked()
        analyses = list(self.analysis.analyses) if every else [self.analysis.analysis]

        def finish(layer: Image, warning: str) -> None:
            self._message = f"Saved {path.name}. {warning}", bool(warning)
            self._report = path if path.suffix.lower() == ".pdf" else None

        with self._reporting():
            self._start(self.tabs.currentWidget().writer(path, analyses), finish)

    def update_now(self) -> None:
        """Measure the points as they are on screen, even in the middle of a drag."""
        if not self._in_view:
            return
        self.tabs.show()
        try:
            tracing = self._tracing_on_screen()
        except CephError as error:
            self._show_nothing(str(error))
            return
        tab = self.tabs.currentWidget()
        lines = tab.present(tracing, self.analysis.analysis)
        if self.lines.was_deleted:
            self.show_lines.setChecked(False)
        drawn = lines if self.show_lines.isChecked() else []
        self.lines.show(drawn, self.image.layer, self._followed)
        compared = tab is self.measurements or self.comparison.laid is not None
        self._allow_saving("" if compared else "Choose an earlier visit first.")
        scale = wording.describe_source(tracing.scale.source if tracing.scale else "")
        self._say(f"{wording.describe_review(tracing)} {scale}")

    def showEvent(self, event: QEvent) -> None:
        if not event.spontaneous():
            self._set_in_view(True)

    def hideEvent(self, event: QEvent) -> None:
        if not event.spontaneous():
            self._set_in_view(False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if 0 < event.oldSize().width() < self.width() == self.minimumSizeHint().width():
            self._framing.ask()

    def _on_docked(self, dock: QDockWidget) -> None:
        """The lines are shown only while this widget is: not behind another tab."""
        dock.visibilityChanged.connect(self._set_in_view)

    def _create_controls(self) -> None:
        self.analysis = AnalysisChooser()
        self.show_lines = QCheckBox("Lines")
        self.show_lines.setToolTip("Draw the planes and lines on the image")
        self.show_lines.setChecked(True)
        self.measurements = MeasurementsTab()
        self.comparison = ComparisonTab(self._keeper)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.measurements, "Measurements")
        self.tabs.addTab(self.comparison, "Superimposition")
        self.save_table = QPushButton("Save CSV\u2026")
        self.every_analysis = QCheckBox("All analyses")
        self.every_analysis.setToolTip("Otherwise only the chosen analysis is saved")
        self.every_analysis.setChecked(True)
        settings.keep(self.every_analysis, "analyse/all")
        settings.keep(self.show_lines, "analyse/lines")
        self.print_report = QPushButton("Open it to print")
        self.print_report.setToolTip("Show the saved file in your PDF viewer")
        self.print_report.hide()
        choice, saving = QHBoxLayout(), QHBoxLayout()
        choice.addWidget(self.analysis, 1)
        choice.addWidget(self.show_lines)
        for control in (self.button, self.save_table, self.every_analysis):
            saving.addWidget(control)
        self.form.addRow("Analysis", choice)
        self.adopt = AdoptButton(self._viewer, self.image)
        for row in (self.status, self.adopt, self.tabs, saving, self.print_report):
            self.form.addRow(row)
        self.tabs.hide()
        for growing in (self, self.tabs):
            growing.setSizePolicy(
                QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding
            )

    def _refresh(self) -> None:
        self.folder.display(self._keeper.folder)
        self._message = ("Saving\u2026", False) if self.busy else None
        self._report = None
        self._later.ask()

    def _set_in_view(self, in_view: bool) -> None:
        self._in_view = in_view
        if in_view:
            self._later.ask()
        else:
            self.tabs.hide()  # Its tables would widen the other docks too.
            self._follow(None)
            self.lines.clear()

    def _frame(self) -> None:
        """The tables have widened the dock, which would cut off the face."""
        if self._followed is not None:
            staging.zoom_to(self._viewer, self._followed)

    def _tracing_on_screen(self) -> Tracing:
        layer = self.image.layer
        if layer is None:
            raise CephError(NO_IMAGE)
        record = self._keeper.record_of(layer)
        self._switch_to(record, layer)
        tracing = record.tracing
        self._follow(points := self._keeper.points_of(record))
        if points is not None and not layers.shows(points, tracing):
            with suppress(CephError):  # The keeper reports an edit that it refuses.
                tracing = layers.edited(tracing, points.data, points.features)
        if not any(each.xy for each in tracing.landmarks.values()):
            raise CephError(str(record.problem or NO_LANDMARKS))
        return tracing

    def _switch_to(self, record: Record, layer: Image) -> None:
        """What was typed about one patient must not be applied to the next."""
        is_new = record is not self._analysed
        if is_new:
            if self._analysed is not None:
                self._visits[self._analysed] = self.measurements.visit
            self._analysed = record
            self.measurements.show_visit(self._visits.get(record, Visit()))
            self.lines.clear()
            if record.tracing.landmarks and self._keeper.points_of(record) is None:
                scaling.apply_scale(self._viewer, layer, record.tracing.scale)
                self._keeper.show_points(layer)
            staging.bring_forward(self._viewer, layer)
            if (points := self._keeper.points_of(record)) is not None:
                staging.reveal(points)
        images = filter(layers.is_radiograph, self._viewer.layers)
        self.comparison.offer(
            [each for each in images if each is not layer], afresh=is_new
        )

    def _follow(self, points: Points | None) -> None:
        """napari reports a drag only at its end, but redraws the layer throughout."""
        if points is not self._followed:
            if self._followed is not None:
                self._followed.events.set_data.disconnect(self._later.ask)
            if points is not None:
                points.events.set_data.connect(self._later.ask)
            self._followed = points

    def _show_nothing(self, reason: str) -> None:
        self.measurements.clear()
        self.comparison.clear()
        self.lines.clear()
        self._allow_saving(reason)
        self._say(reason)

    def _allow_saving(self, obstacle: str) -> None:
        for button, tooltip in ((self.button, _SAVE_PDF), (self.save_table, _SAVE_CSV)):
            enable(button, obstacle or (BUSY if self.busy else ""), tooltip)
        self.print_report.setVisible(self._report is not None)

    def _say(self, usual: str) -> None:
        text, is_failure = self._message or (usual, False)
        self.status.say(text, warning=is_failure)

    def _fail(self, message: str) -> None:
        self._message = message, True
        super()._fail(message)

    def _ask_to_save(self, suffix: str) -> None:
        source = (self._analysed and self._analysed.image_file) or Path("sample")
        kind = "report" if self.tabs.currentWidget() is self.measurements else "changes"
        offered = source.with_name(f"{source.name}.{kind}{suffix}")
        if path := ask_where_to_save(self, offered):
            self.save(path)

    def _on_print(self) -> None:
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(str(self._report))):
            self._fail(f"No program here opens PDF files. It is {self._report}.")
