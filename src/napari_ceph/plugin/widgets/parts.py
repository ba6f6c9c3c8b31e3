"""The small parts that every widget is made of."""

import html
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import napari
from napari.utils.theme import get_theme
from PIL.Image import Image
from qtpy.QtCore import QEvent, Qt
from qtpy.QtGui import QImage, QPixmap
from qtpy.QtWidgets import QFileDialog, QFormLayout, QLabel, QWidget

from napari_ceph import style
from napari_ceph.errors import CephError


class Notice(QLabel):
    """Plain text that wraps, and stands out while it is a warning."""

    _warning = False

    def __init__(self, text: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setWordWrap(True)
        self.say(text)

    def say(self, text: str, *, warning: bool = False) -> None:
        # Zero-width spaces let a long path wrap.
        self.setText(text.replace("/", "/\u200b").replace("\\", "\\\u200b"))
        self._warning = warning
        self._colour()

    def warn(self, text: str) -> None:
        self.say(text, warning=True)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except CephError as error:
            self.warn(str(error))

    def paintEvent(self, event: QEvent) -> None:
        self._colour()  # The theme may have changed.
        super().paintEvent(event)

    def _colour(self) -> None:
        sheet = f"color: {ink(style.DOUBTFUL)}" if self._warning else ""
        if sheet != self.styleSheet():  # Setting one is slow, even to what it is.
            self.setStyleSheet(sheet)


def ink(look: style.Look) -> str:
    """The colour for text of this look, in the theme that is on."""
    viewer = napari.current_viewer()
    return look.on_white if viewer and _is_light(viewer.theme) else look.colour


@cache
def _is_light(theme: str) -> bool:
    return sum(get_theme(theme).background.as_rgb_tuple()[:3]) > 3 * 127


def enable(control: QWidget, missing: str, tooltip: str) -> None:
    """Disable the control while something is `missing`, and say what."""
    control.setEnabled(not missing)
    control.setToolTip(missing or tooltip)


def plain_tooltip(text: str) -> str:
    """Qt would take a name that has angle brackets for markup."""
    return f"<p>{html.escape(text)}</p>" if text else ""


def wide_form(parent: QWidget | None = None) -> QFormLayout:
    """A form whose fields fill the width on every system."""
    form = QFormLayout(parent)
    form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return form


def pixmap(picture: Image) -> QPixmap:
    width, height = picture.size
    pixels = picture.convert("RGB").tobytes()
    rgb = QImage(pixels, width, height, 3 * width, QImage.Format.Format_RGB888)
    return QPixmap.fromImage(rgb.copy())


def ask_where_to_save(parent: QWidget, offered: Path) -> Path | None:
    """The name keeps its ending: with another, it could replace an image."""
    suffix = offered.suffix
    kind = f"{suffix[1:].upper()} (*{suffix})"
    name = QFileDialog.getSaveFileName(parent, "Save as", str(offered), kind)[0]
    if not name or name.lower().endswith(suffix):
        return Path(name) if name else None
    path = Path(name + suffix)
    # The dialog has not asked whether to replace this one.
    return ask_where_to_save(parent, path) if path.exists() else path
