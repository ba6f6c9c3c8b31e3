"""The tab that compares one image with the norms."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QHBoxLayout,
    QLineEdit,
    QVBoxLayout,
    QWidget,
)

from napari_ceph.analysis import wording
from napari_ceph.analysis.definitions import Analysis
from napari_ceph.analysis.drawing import Drawing, Stroke
from napari_ceph.analysis.findings import Results
from napari_ceph.analysis.tables import measurement_table, write_table
from napari_ceph.cephalogram import Cephalogram
from napari_ceph.io.study import OLDEST, Visit
from napari_ceph.plugin.widgets.analyse.lines import DIMMED, HIGHLIGHT, PLANE, Line
from napari_ceph.plugin.widgets.analyse.table import MeasurementTable
from napari_ceph.plugin.widgets.parts import Notice
from napari_ceph.tracing import Tracing

_SEXES = {"Sex unknown": None, "Female": "f", "Male": "m"}
_HINT = (
    "Select a row to see its lines. \u00b1 is the 90 % error bar, and ? means that the "
    "reading could change within it."
)


class MeasurementsTab(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.patient = QLineEdit()
        self.patient.setPlaceholderText("Patient (optional)")
        self.patient.setToolTip("Printed on the report, and stored nowhere else")
        self.age = QDoubleSpinBox()
        self.age.setRange(0, OLDEST)
        self.age.setDecimals(1)
        self.age.setSuffix(" years")
        self.age.setSpecialValueText("Age unknown")
        self.age.setToolTip("Norms that depend on age stay blank without it")
        self.sex = QComboBox()
        self.sex.addItems(_SEXES)
        self.sex.setToolTip("Norms that depend on sex stay blank without it")
        self.table = MeasurementTable()
        self.table.setToolTip(f"<p>{wording.KEY} {wording.CHART_KEY}</p>")
        self.details = Notice()
        # Room for the longest text, so that selecting a row moves no other.
        self.details.setMinimumHeight(3 * self.fontMetrics().height() + 4)
        self.details.setAlignment(Qt.AlignmentFlag.AlignTop)

        person = QHBoxLayout()
        for control in (self.patient, self.age, self.sex):
            person.addWidget(control)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 4, 0, 0)
        layout.addLayout(person)
        layout.addWidget(self.table, 1)
        layout.addWidget(self.details)
        self.age.valueChanged.connect(self.changed)
        self.sex.currentIndexChanged.connect(self.changed)
        self.table.itemSelectionChanged.connect(self.changed)

    @property
    def visit(self) -> Visit:
        return Visit(
            patient=self.patient.text().strip() or None,
            age=self.age.value() or None,
            sex=_SEXES[self.sex.currentText()],
        )

    def show_visit(self, visit: Visit) -> None:
        self.patient.setText(visit.patient or "")
        self.age.setValue(visit.age or 0)
        self.sex.setCurrentIndex(list(_SEXES.values()).index(visit.sex))

    def clear(self) -> None:
        self.table.show_rows([])
        self.details.clear()

    def present(self, tracing: Tracing, analysis: Analysis) -> list[Line]:
        """Fill the table, and give the lines to draw."""
        results = Results.of([(self.visit, tracing)], [analysis])
        self.table.show_rows(wording.rows(results))
        drawing, selected = Drawing(results.heads), self.table.selected

        def line(stroke: Stroke, colour: str, width: float = 1) -> Line:
            xy = results.heads.pixels(np.array(stroke.places))
            return Line(xy, colour, 0.7 if stroke.helper else width, stroke.label)

        planes = drawing.planes([analysis])
        if selected is None:
            self.details.setText(
                f"{wording.describe_origins(self.table.rows)} {_HINT}".strip()
            )
            return [line(stroke, PLANE) for stroke in planes]
        row = self.table.rows[selected]
        self.details.setText(wording.describe_row(row))
        own = drawing.construction(row.finding.measurement, row.value)
        dimmed = [line(replace(stroke, label=""), DIMMED) for stroke in planes]
        return dimmed + [line(stroke, HIGHLIGHT, 1.8) for stroke in own]

    def writer(
        self, path: Path, analyses: list[Analysis]
    ) -> Callable[[Cephalogram, Tracing], str]:
        """What writes the report or the table, and needs no widget to do so."""
        typed = self.visit

        def write(image: Cephalogram, tracing: Tracing) -> str:
            visit = replace(typed, image=image.info.name)
            if path.suffix.lower() == ".csv":
                results = Results.of([(visit, tracing)], analyses)
                write_table(path, measurement_table(results))
                return ""
            from napari_ceph.analysis.pdf.report import write_report  # Slow to import.

            return write_report(image, tracing, visit, analyses, path)

        return write
