"""Controls that never take the keyboard, which belongs to the canvas."""

from collections.abc import Callable, Mapping
from functools import partial

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QCheckBox, QHBoxLayout, QMenu, QPushButton, QWidget

from napari_ceph.plugin.keys import Attempt, Command
from napari_ceph.plugin.widgets.parts import enable


class Button(QPushButton):
    def __init__(self, label: str, tooltip: str) -> None:
        super().__init__(label)
        self._tooltip = tooltip
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.needs("")

    def needs(self, missing: str) -> None:
        enable(self, missing, self._tooltip)


def button(
    label: str, tooltip: str, run: Callable[[], object], attempt: Attempt
) -> Button:
    made = Button(label, tooltip)
    made.clicked.connect(lambda: attempt(run))
    return made


def command_button(command: Command, attempt: Attempt) -> Button:
    return button(command.label, command.tooltip, command.run, attempt)


def menu_button(
    label: str, tooltip: str, entries: Mapping[str, Callable], attempt: Attempt
) -> Button:
    made = Button(label, tooltip)
    menu = QMenu(made)
    for text, run in entries.items():
        menu.addAction(text, partial(attempt, run))
    made.setMenu(menu)
    return made


def check_box(
    label: str, tooltip: str, on_click: Callable[[bool], object]
) -> QCheckBox:
    box = QCheckBox(label)
    box.setChecked(True)
    box.setToolTip(tooltip)
    box.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    box.toggled.connect(on_click)
    return box


def row_of(*widgets: QWidget, wide: QWidget | None = None) -> QHBoxLayout:
    row = QHBoxLayout()
    row.setSpacing(4)
    for widget in widgets:
        widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        row.addWidget(widget, int(widget is wide))
    return row
