"""What the widgets share: the chosen image, where it is saved, and background work."""

import html
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from napari.layers import Image
from napari.qt.threading import create_worker
from napari.settings import get_settings
from qtpy.QtCore import Qt
from qtpy.QtWidgets import (
    QFormLayout,
    QLabel,
    QProgressBar,
    QPushButton,
    QWidget,
)

from napari_ceph import calibration, style
from napari_ceph.cephalogram import Cephalogram
from napari_ceph.errors import CephError
from napari_ceph.plugin import layers
from napari_ceph.plugin.keeper import TracingKeeper
from napari_ceph.plugin.widgets.choosers import FolderChooser, ImageChooser
from napari_ceph.tracing import Tracing

if TYPE_CHECKING:
    from napari import Viewer

NO_IMAGE = "Open a lateral cephalogram, or drop one on the window."


class ImageWidget(QWidget):
    """A widget whose one button does a slow job on the chosen image."""

    def __init__(self, viewer: "Viewer", action: str, tooltip: str) -> None:
        super().__init__()
        # napari hands plugins a proxy, behind which no layer is identical to itself.
        self._viewer = getattr(viewer, "__wrapped__", viewer)
        self._keeper = TracingKeeper.of(self._viewer)
        self._tooltip = tooltip
        self._finish: Callable[[Image, Any], None] | None = None
        self.image = ImageChooser(self._viewer)
        self.folder = FolderChooser()
        self.button = QPushButton(action)
        self.progress = QProgressBar()
        self.progress.setRange(0, 0)
        self.status = plain_label()
        self.form = QFormLayout(self)
        self.form.setFieldGrowthPolicy(
            QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow
        )
        self.form.setVerticalSpacing(6)
        self.form.addRow("Image", self.image)
        self.form.addRow("Save", self.folder)

        self.image.chosen.connect(self._refresh)
        self.folder.chosen.connect(self._on_folder)
        self._keeper.changed.connect(self._refresh)
        self._keeper.changed.connect(self._guard_window)
        self._keeper.failed.connect(self._fail)
        self._viewer.layers.events.inserted.connect(self._refresh)
        self._viewer.layers.events.removed.connect(self._refresh)

    @property
    def busy(self) -> bool:
        return self._finish is not None

    @property
    def _record(self) -> layers.Record | None:
        layer = self.image.layer
        return None if layer is None else layer.metadata.get(layers.RECORD)

    def _describe(self) -> str:
        """What the status says of the chosen image."""
        raise NotImplementedError

    def _start(
        self,
        work: Callable[[Cephalogram, Tracing], Any],
        finish: Callable[[Image, Any], None],
    ) -> None:
        """Run `work` in the background, then `finish` if its image is still open."""
        layer = self.image.layer
        if layer is None or self.busy:
            return
        with self._reporting():
            image, tracing = layers.cephalogram_of(layer), self._keeper.current(layer)
            self._finish = finish
            self._refresh()
            handlers = {"returned": self._on_result, "errored": self._on_error}
            create_worker(lambda: (image, work(image, tracing)), _connect=handlers)

    def _on_result(self, result: tuple[Cephalogram, Any]) -> None:
        (image, value), finish, self._finish = result, self._finish, None
        self._refresh()
        for layer in list(self._viewer.layers):
            if finish and layer.metadata.get(layers.IMAGE) is image:
                layers.bring_forward(self._viewer, layer)
                with self._reporting():
                    finish(layer, value)

    def _on_error(self, error: Exception) -> None:
        self._finish = None
        self._refresh()
        with self._reporting():
            raise error

    def _guard_window(self) -> None:
        self._keeper.guard.watch(self)

    def _on_folder(self) -> None:
        with self._reporting():
            self._keeper.use_folder(self.folder.path, carry=True)
        self.folder.display(self._keeper.folder)

    def _refresh(self) -> None:
        has_image = self.image.layer is not None
        self.folder.display(self._keeper.folder)
        self.button.setEnabled(has_image and not self.busy)
        self.button.setToolTip(self._tooltip if has_image else NO_IMAGE)
        self.progress.setVisible(self.busy)
        self.status.setStyleSheet("")
        self.status.setText(self._describe() if has_image else NO_IMAGE)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except CephError as error:
            self._fail(str(error))

    def _fail(self, message: str) -> None:
        show_failure(self.status, message)


def show_failure(label: QLabel, message: str) -> None:
    label.setText(wrappable(message))
    label.setStyleSheet(f"color: {ink(style.DOUBTFUL)}")


def wrappable(text: str) -> str:
    """Zero-width spaces let a long path wrap."""
    return text.replace("/", "/\u200b").replace("\\", "\\\u200b")


def plain_tooltip(text: str) -> str:
    """Qt would take a name that has angle brackets for markup."""
    return f"<p>{html.escape(text)}</p>" if text else ""


def ink(look: style.Look) -> str:
    """The colour for text of this look, in the theme that is on."""
    return look.on_white if get_settings().appearance.theme == "light" else look.colour


def plain_label() -> QLabel:
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    label.setWordWrap(True)
    return label


def scale_doubt(record: layers.Record) -> str:
    """What speaks against the record's scale, or for one that it lacks."""
    tracing, image = record.tracing, record.image
    head = calibration.traced_head_size(tracing)
    return calibration.scale_note(image, tracing.scale, head) if image else ""


def saving_state(record: layers.Record) -> str:
    if record.file is None:
        return "This image has no file, so nothing is saved unasked."
    if record.unsaved:
        return "Not saved. Choose another folder under Save, and your work moves there."
    return record.notice or "Every change is saved at once."
