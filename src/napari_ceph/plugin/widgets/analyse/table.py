"""The tables of the Analyse widget, and the deviation chart beside one of them."""

from collections.abc import Sequence

from qtpy.QtCore import QLineF, QModelIndex, QPointF, QRectF, Qt
from qtpy.QtGui import QColor, QKeyEvent, QPainter, QPen, QPolygonF
from qtpy.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
)

from napari_ceph import style
from napari_ceph.analysis.wording import CHART_HEADING, CHART_REACH, Mark, Row
from napari_ceph.plugin.widgets.parts import ink

_HEADINGS = ("Measurement", "Value", "Norm", "Deviation", CHART_HEADING)
_WIDEST = ("-120.0 mm", "0.65 to 0.75", "+10.0 SD ***", CHART_HEADING + "  ")
_CHART = len(_HEADINGS) - 1
_BAND = QColor(91, 155, 213, 70)
_DOT = 3.5
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_TOP_LEFT, _TOP_RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight


class Table(QTableWidget):
    """Text in rows that can be selected one at a time. The first column stretches."""

    def __init__(self, headings: Sequence[str], widest: Sequence[str]) -> None:
        super().__init__(0, len(headings))
        self.setHorizontalHeaderLabels(headings)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(0)
        self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setHighlightSections(False)
        self._widest = widest
        self._lines = 1

    @property
    def selected(self) -> int | None:
        rows = self.selectionModel().selectedRows()
        return rows[0].row() if rows else None

    def fill(self, rows: Sequence[Sequence[str]]) -> None:
        """Only the cells that differ are touched, since this follows a drag."""
        self.setRowCount(len(rows))
        for row, cells in enumerate(rows):
            for column, text in enumerate(cells):
                if (item := self.item(row, column)) is None:
                    item = QTableWidgetItem()
                    item.setTextAlignment(_RIGHT if column else _LEFT)
                    self.setItem(row, column, item)
                if item.text() != text:
                    item.setText(text)

    def showEvent(self, event: object) -> None:
        """Sizes are set here, once the theme has given the table its font."""
        metrics = self.fontMetrics()
        self.verticalHeader().setDefaultSectionSize(self._lines * metrics.height() + 5)
        widths = [metrics.horizontalAdvance(text) + 8 for text in self._widest]
        for column, width in enumerate(widths, 1):
            self.setColumnWidth(column, width)
        self.setMinimumWidth(sum(widths) + metrics.horizontalAdvance("x" * 16))
        super().showEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.clearSelection()
        else:
            super().keyPressEvent(event)


class MeasurementTable(Table):
    """A row's second line holds the value's error bar, and the reading."""

    def __init__(self) -> None:
        super().__init__(_HEADINGS, _WIDEST)
        self.rows: list[Row] = []
        self._lines = 2
        self.setItemDelegate(_Painter(self))

    def show_rows(self, rows: list[Row]) -> None:
        self.rows = rows
        self.fill(
            [
                (
                    row.name,
                    f"{row.value}\n{row.error}",
                    row.norm,
                    f"{row.deviation}\n{row.marked_words}",
                    "",
                )
                for row in rows
            ]
        )
        self.viewport().update()


class _Painter(QStyledItemDelegate):
    def __init__(self, table: MeasurementTable) -> None:
        super().__init__(table)
        self._table = table

    def initStyleOption(self, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        super().initStyleOption(option, index)
        option.text = ""

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex
    ) -> None:
        super().paint(painter, option, index)
        colour = option.palette.text().color()
        cell, column = QRectF(option.rect), index.column()
        painter.save()
        painter.setClipRect(cell)
        painter.setPen(colour)
        inside = cell.adjusted(3, 2, -3, -2)
        if column == 0:
            painter.drawText(inside, _TOP_LEFT | Qt.TextFlag.TextWordWrap, index.data())
        else:
            painter.drawText(
                inside, _TOP_RIGHT, (index.data() or "").partition("\n")[0]
            )
            self._paint_second_line(
                painter, inside, self._table.rows[index.row()], colour
            )
        if column == _CHART:
            self._paint_chart(painter, cell, index.row(), colour)
        painter.restore()

    def _paint_second_line(
        self, painter: QPainter, cell: QRectF, row: Row, colour: QColor
    ) -> None:
        """The reading runs across the cells that are free, each painting its part."""
        table = self._table
        edges = [table.columnViewportPosition(column) for column in range(_CHART + 1)]
        left = edges[2 if row.error else 1]
        right = edges[_CHART] + (0 if row.mark else table.columnWidth(_CHART))
        faint = QColor(colour)
        faint.setAlpha(190)
        painter.setPen(faint)
        for start, end, text in (
            (edges[1], edges[2], row.error),
            (left, right, row.marked_words),
        ):
            room = QRectF(start, cell.y(), end - start - 3, cell.height())
            elide = Qt.TextElideMode.ElideLeft
            short = table.fontMetrics().elidedText(text, elide, int(room.width()))
            painter.drawText(room, _TOP_RIGHT, f"\n{short}")

    def _paint_chart(
        self, painter: QPainter, cell: QRectF, row: int, colour: QColor
    ) -> None:
        marks = {i: each.mark for i, each in enumerate(self._table.rows) if each.mark}

        def place(sds: float, at_row: int = row) -> QPointF:
            x = sds / CHART_REACH * (cell.width() / 2 - 2 * _DOT)
            return cell.center() + QPointF(x, (at_row - row) * cell.height())

        if row in marks:
            left, middle, right = (place(sds).x() for sds in (-1, 0, 1))
            painter.fillRect(
                QRectF(left, cell.top(), right - left, cell.height()), _BAND
            )
            painter.setPen(_BAND)
            painter.drawLine(QLineF(middle, cell.top(), middle, cell.bottom()))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colour, 1))
        painter.drawPolyline(QPolygonF([place(m.at, i) for i, m in marks.items()]))
        if mark := marks.get(row):
            _paint_mark(
                painter, mark, [place(x) for x in (mark.low, mark.at, mark.high)]
            )


def _paint_mark(painter: QPainter, mark: Mark, places: list[QPointF]) -> None:
    low, centre, high = places
    colour = QColor(ink(style.DOUBTFUL if mark.outside else style.CONFIDENT))
    painter.setPen(QPen(colour, 1.5))
    painter.drawLine(low, high)
    painter.setBrush(Qt.BrushStyle.NoBrush if mark.off_chart else colour)
    if mark.outside:
        corners = ((1, 0), (0, 1), (-1, 0), (0, -1))
        painter.drawPolygon(
            QPolygonF([centre + QPointF(*c) * 1.2 * _DOT for c in corners])
        )
    else:
        painter.drawEllipse(centre, 0.8 * _DOT, 0.8 * _DOT)
