"""The tab that lays an earlier visit over the chosen image."""

from collections.abc import Callable
from pathlib import Path

from napari.layers import Image
from qtpy.QtCore import Signal
from qtpy.QtWidgets import (
    QComboBox,
    QFileDialog,
    QHBoxLayout,
    QLabel,
    QWidget,
)

from napari_ceph.analysis import wording
from napari_ceph.analysis.definitions import Analysis
from napari_ceph.analysis.superimposition import Superimposition, outlines, superimpose
from napari_ceph.analysis.tables import stacked, write_table
from napari_ceph.cephalogram import Cephalogram
from napari_ceph.errors import CephError, FileError
from napari_ceph.io.images import read_image
from napari_ceph.io.tracing_file import read_stored
from napari_ceph.plugin import layers
from napari_ceph.plugin.keeper import TracingKeeper
from napari_ceph.plugin.widgets.analyse.lines import EARLIER, LATER, Line
from napari_ceph.plugin.widgets.analyse.table import Table
from napari_ceph.plugin.widgets.parts import Notice, wide_form
from napari_ceph.tracing import Tracing

_NO_VISIT = "Open the earlier visit's image too, or choose its file above."
_KEY = "The earlier visit is drawn in blue, and this one in orange."
_WIDEST = ("-120.0 mm",) * 3


class ComparisonTab(QWidget):
    changed = Signal()

    def __init__(self, keeper: TracingKeeper) -> None:
        super().__init__()
        self._keeper = keeper
        self._visits: list[Image | Tracing] = []
        self._last_index = -1
        self.laid: Superimposition | None = None
        self.earlier = QComboBox()
        self.earlier.setToolTip("The visit that the chosen image is compared with")
        self.earlier.setPlaceholderText("None")
        self.earlier.setMinimumWidth(60)
        self.origin, self.towards = QComboBox(), QComboBox()
        self.origin.setToolTip("The landmark at which the two visits meet")
        self.towards.setToolTip("The landmark that they are turned to line up with")
        self.table = Table(("Measurement", "Earlier", "Later", "Change"), _WIDEST)
        self.moves = Table(wording.MOVE_HEADINGS, _WIDEST)
        self.details = Notice()

        references = QHBoxLayout()
        references.addWidget(self.origin, 1)
        references.addWidget(QLabel("in line with"))
        references.addWidget(self.towards, 1)
        form = wide_form(self)
        form.setContentsMargins(0, 4, 0, 0)
        form.addRow("Earlier visit", self.earlier)
        form.addRow("Meet at", references)
        for row in (self.table, self.moves, self.details):
            form.addRow(row)
        self.earlier.activated.connect(self._on_earlier)
        self.origin.currentIndexChanged.connect(self.changed)
        self.towards.currentIndexChanged.connect(self.changed)

    def offer(self, others: list[Image], *, afresh: bool) -> None:
        """List the other open images. A file stays until another image is analysed."""
        chosen = self._visit
        files = [each for each in self._visits if isinstance(each, Tracing)]
        self._list([*others, *([] if afresh else files)], chosen)

    def add_file(self, path: Path) -> None:
        info = read_image(path).info
        tracing = read_stored(self._keeper.workspace.places.file_for(path, info), info)
        if tracing is None:
            raise FileError(path, "it has no landmarks yet")
        self._list([*self._visits, tracing], tracing)
        self.changed.emit()

    def clear(self) -> None:
        self.laid = None
        self.table.fill([])
        self.moves.fill([])
        self.details.clear()

    def present(self, tracing: Tracing, analysis: Analysis) -> list[Line]:
        """Fill the tables, and give the lines to draw."""
        self._list_landmarks([n for n, each in tracing.landmarks.items() if each.xy])
        try:
            laid = superimpose(self._earlier_tracing(), tracing, self._on, analysis)
        except CephError as error:
            self.clear()
            self.details.say(str(error), warning=self._visit is not None)
            return []
        self.laid = laid
        self.table.fill(
            [row[:4] for row in wording.change_rows(laid.measurement_table())]
        )
        self.moves.fill(wording.move_rows(laid.landmark_table()))
        self.moves.setToolTip(f"Forward is along {laid.horizontal}")
        self.details.say(f"{_KEY} {laid.warning}", warning=bool(laid.warning))
        return [
            Line(laid.on_later_image(run), colour, 1.5)
            for places, colour in ((laid.before, EARLIER), (laid.after, LATER))
            for run in outlines(places)
        ]

    def writer(
        self, path: Path, analyses: list[Analysis]
    ) -> Callable[[Cephalogram, Tracing], str]:
        """What writes the figure or the table, and needs no widget to do so."""
        earlier, on = self._earlier_tracing(), self._on

        def write(image: Cephalogram, tracing: Tracing) -> str:
            laid = superimpose(earlier, tracing, on, analyses)
            if path.suffix.lower() == ".csv":
                write_table(
                    path, [stacked([laid.measurement_table(), laid.landmark_table()])]
                )
                return ""
            # Slow to import.
            from napari_ceph.analysis.pdf.superimposition import write_superimposition

            return write_superimposition(laid, path)

        return write

    @property
    def _visit(self) -> Image | Tracing | None:
        return None if self._last_index < 0 else self._visits[self._last_index]

    @property
    def _on(self) -> tuple[str, str]:
        return self.origin.currentText(), self.towards.currentText()

    def _earlier_tracing(self) -> Tracing:
        visit = self._visit
        if visit is None:
            raise CephError(_NO_VISIT)
        if isinstance(visit, Tracing):
            return visit
        return (
            visit.metadata.get(layers.RECORD) or self._keeper.record_of(visit)
        ).tracing

    def _list(
        self, visits: list[Image | Tracing], chosen: Image | Tracing | None
    ) -> None:
        self._visits = visits
        names = [v.image.name if isinstance(v, Tracing) else v.name for v in visits]
        _fill(self.earlier, [*names, "An image file\u2026"])
        kept = (index for index, visit in enumerate(visits) if visit is chosen)
        self._last_index = next(kept, 0 if len(visits) == 1 else -1)
        self.earlier.setCurrentIndex(self._last_index)

    def _list_landmarks(self, names: list[str]) -> None:
        for box, usual in ((self.origin, "S"), (self.towards, "N")):
            # A chosen landmark stays chosen where it is missing, and is then named.
            chosen = box.currentText() or usual
            _fill(box, sorted({*names, chosen}))
            box.setCurrentText(chosen)

    def _on_earlier(self, index: int) -> None:
        if index < len(self._visits):
            self._last_index = index
            self.changed.emit()
            return
        self.earlier.setCurrentIndex(self._last_index)
        name = QFileDialog.getOpenFileName(self, "The earlier visit's image")[0]
        if name:
            with self.details.reporting():
                self.add_file(Path(name))


def _fill(box: QComboBox, items: list[str]) -> None:
    if items != [box.itemText(index) for index in range(box.count())]:
        box.clear()
        box.addItems(items)
