"""A read-only table of any objects, which leaves the keyboard to the canvas."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from qtpy.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from qtpy.QtGui import QColor, QKeyEvent, QResizeEvent
from qtpy.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from napari_ceph import style
from napari_ceph.plugin.widgets.parts import ink, plain_tooltip

Role = Qt.ItemDataRole


@dataclass(frozen=True)
class Column:
    """It is as wide as `widest`, or else takes the room that is left."""

    heading: str
    tooltip: str
    text: Callable[[Any], str]
    widest: str = ""
    look: Callable[[Any], style.Look | None] = lambda row: None


class _Model(QAbstractTableModel):
    def __init__(self, table: "Table") -> None:
        super().__init__(table)
        self.rows: Sequence[Any] = []
        self._columns, self._tooltip = table.columns, table.row_tooltip

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return len(self._columns)

    def headerData(self, at: int, side: Any, role: int = Role.DisplayRole) -> Any:
        if side != Qt.Orientation.Horizontal:
            return None
        column = self._columns[at]
        return {Role.DisplayRole: column.heading, Role.ToolTipRole: column.tooltip}.get(
            role
        )

    def data(self, index: QModelIndex, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole, Role.ForegroundRole):
            return None
        row, column = self.rows[index.row()], self._columns[index.column()]
        if role == Role.DisplayRole:
            return column.text(row)
        if role == Role.ToolTipRole:
            return plain_tooltip(self._tooltip(row))
        look = column.look(row)
        return look and QColor(ink(look))


class Table(QTableView):
    picked = Signal(object)

    def __init__(
        self, columns: Sequence[Column], row_tooltip: Callable[[Any], str]
    ) -> None:
        super().__init__()
        self.columns, self.row_tooltip = columns, row_tooltip
        self._model = _Model(self)
        self.setModel(self._model)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setWordWrap(False)
        self.setShowGrid(False)
        self.setMinimumHeight(90)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(10)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        for at, column in enumerate(columns):
            if column.widest:
                width = self.fontMetrics().horizontalAdvance(column.widest)
                header.resizeSection(at, width + 16)
            else:
                header.setSectionResizeMode(at, QHeaderView.ResizeMode.Stretch)
        self.clicked.connect(lambda index: self.picked.emit(self.rows[index.row()]))

    @property
    def rows(self) -> Sequence[Any]:
        return self._model.rows

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        for index in self.selectionModel().selectedRows():
            self.scrollTo(index)

    def show_rows(self, rows: Sequence[Any], selected: int | None = None) -> None:
        if len(rows) == len(self.rows):
            self._model.rows = rows
            self.viewport().update()
        else:
            self._model.beginResetModel()
            self._model.rows = rows
            self._model.endResetModel()
        marked = [index.row() for index in self.selectionModel().selectedRows()]
        if selected is None:
            self.clearSelection()
        elif marked != [selected]:
            self.selectRow(selected)
            self.scrollTo(self._model.index(selected, 0))
