"""Buttons and keys, which run the same commands."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from napari.utils.key_bindings import coerce_keybinding
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QCheckBox, QHBoxLayout, QPushButton, QWidget

# Runs a command, and shows the user why if it fails.
Attempt = Callable[[Callable[[], object]], None]


@dataclass(frozen=True)
class Command:
    label: str
    keys: tuple[str, ...]
    help: str
    run: Callable[[], object]
    repeats: bool = True

    @property
    def tooltip(self) -> str:
        keys = " or ".join(self.keys).replace("Control", "Ctrl").replace("-", "+")
        return f"{self.help} ({keys})" if keys else self.help


class Button(QPushButton):
    """It never takes the keyboard, which belongs to the canvas."""

    def __init__(self, command: Command, attempt: Attempt) -> None:
        super().__init__(command.label)
        self._tooltip = command.tooltip
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.clicked.connect(lambda: attempt(command.run))
        self.needs("")

    def needs(self, missing: str) -> None:
        """Disable the button while something is `missing`, and say what."""
        self.setEnabled(not missing)
        self.setToolTip(missing or self._tooltip)


class Keys:
    """Commands bound on a viewer or a layer, until they are moved or taken off."""

    def __init__(self, commands: Iterable[Command], attempt: Attempt) -> None:
        self._holder: Any = None
        self._bindings = {
            coerce_keybinding(key): _handler(command, attempt)
            for command in commands
            for key in command.keys
        }

    def bind_to(self, holder: Any = None) -> None:
        if holder is self._holder:
            return
        for key, function in self._bindings.items():
            with suppress(AttributeError, KeyError):
                if self._holder.keymap[key] is function:
                    del self._holder.keymap[key]
            if holder is not None:
                holder.bind_key(key, function, overwrite=True)
        self._holder = holder


def _handler(command: Command, attempt: Attempt) -> Callable[[Any], Any]:
    def once(holder: Any) -> Iterator[None]:
        attempt(command.run)
        yield  # napari ignores a held key until its generator has ended.

    return (lambda holder: attempt(command.run)) if command.repeats else once


def check_box(label: str, tooltip: str, on_click: Callable[[bool], None]) -> QCheckBox:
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
