"""What the widgets share: their dock, the chosen image, and background work."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from napari.layers import Image
from qtpy.QtCore import QEvent, Signal
from qtpy.QtWidgets import (
    QDockWidget,
    QFileDialog,
    QHBoxLayout,
    QProgressBar,
    QPushButton,
    QWidget,
)

from napari_ceph import calibration
from napari_ceph.cephalogram import Cephalogram
from napari_ceph.errors import CephError
from napari_ceph.plugin import layers, staging
from napari_ceph.plugin.jobs import Jobs
from napari_ceph.plugin.keeper import TracingKeeper
from napari_ceph.plugin.opening import open_path
from napari_ceph.plugin.widgets.choosers import FolderChooser, ImageChooser
from napari_ceph.plugin.widgets.parts import Notice, enable, wide_form
from napari_ceph.review.record import Record
from napari_ceph.tracing import Tracing

if TYPE_CHECKING:
    from napari import Viewer

NO_IMAGE = "Open a lateral cephalogram, or drop one on the window."
NO_FILE = "This image has no file, so your edits are not saved."
BUSY = "Wait until the work in hand is done."


class DockedWidget(QWidget):
    """napari closes a dock by taking its widget out, and the widget lives on."""

    docked = Signal(QDockWidget)
    undocked = Signal()
    closed = False
    # Whole names would not fit on the docks' tabs.
    tab = ""

    def __init__(self, viewer: "Viewer") -> None:
        super().__init__()
        # napari hands plugins a proxy, behind which no layer is identical to itself.
        self._viewer = getattr(viewer, "__wrapped__", viewer)
        self._keeper = TracingKeeper.of(self._viewer)
        self.status = Notice()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ParentChange:
            parent = self.parentWidget()
            self.closed = parent is None
            if self.closed:
                self.undocked.emit()
            elif isinstance(parent, QDockWidget):
                parent.setWindowTitle(self.tab)
                self.docked.emit(parent)
        super().changeEvent(event)


class ImageWidget(DockedWidget):
    """A widget whose one button does a slow job on the chosen image."""

    def __init__(self, viewer: "Viewer", action: str, tooltip: str) -> None:
        super().__init__(viewer)
        self._tooltip = tooltip
        self._jobs = Jobs(self)
        self.image = ImageChooser(self._viewer)
        self.open = QPushButton("Open\u2026")
        self.open.setToolTip("Open a radiograph, or another tool's labels for this one")
        self.folder = FolderChooser()
        self.button = QPushButton(action)
        self.progress = QProgressBar()
        self.progress.setRange(0, 0)
        images = QHBoxLayout()
        images.addWidget(self.image, 1)
        images.addWidget(self.open)
        self.form = wide_form(self)
        self.form.setVerticalSpacing(6)
        self.form.addRow("Image", images)
        self.form.addRow("Save", self.folder)

        self.open.clicked.connect(self._on_open)
        self.image.chosen.connect(self._refresh)
        self.folder.chosen.connect(self._on_folder)
        self._keeper.changed.connect(self._refresh)
        self._keeper.changed.connect(self._guard_window)
        self._keeper.failed.connect(self._fail)
        self._viewer.layers.events.inserted.connect(self._refresh)
        self._viewer.layers.events.removed.connect(self._refresh)

    @property
    def busy(self) -> bool:
        return not self._jobs.idle

    @property
    def _record(self) -> Record | None:
        return self.image.record

    @property
    def _obstacle(self) -> str:
        return NO_IMAGE if self.image.layer is None else BUSY if self.busy else ""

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
        if self._obstacle:
            return
        with self._reporting():
            image, tracing = layers.cephalogram_of(layer), self._keeper.current(layer)
            self._jobs.start(
                partial(work, image, tracing), partial(self._on_done, image, finish)
            )
            self._refresh()

    def _on_done(
        self, image: Cephalogram, finish: Callable[[Image, Any], None], work: Future
    ) -> None:
        self._refresh()
        with self._reporting():
            result = work.result()
            for layer in list(self._viewer.layers):
                if layer.metadata.get(layers.IMAGE) is image:
                    staging.bring_forward(self._viewer, layer)
                    finish(layer, result)

    def _guard_window(self) -> None:
        self._keeper.guard.watch(self)

    def _on_open(self) -> None:
        # DICOM files often have no ending to filter by.
        if name := QFileDialog.getOpenFileName(self, "Open a cephalogram")[0]:
            with self._reporting():
                open_path(self._viewer, Path(name))

    def _on_folder(self) -> None:
        with self._reporting():
            self._keeper.use_folder(self.folder.path, carry=True)
        self.folder.display(self._keeper.folder)

    def _refresh(self) -> None:
        self.folder.display(self._keeper.folder)
        enable(self.button, self._obstacle, self._tooltip)
        self.progress.setVisible(self.busy)
        self.status.say(NO_IMAGE if self.image.layer is None else self._describe())

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except CephError as error:
            self._on_error(error)

    def _on_error(self, error: CephError) -> None:
        self._fail(str(error))

    def _fail(self, message: str) -> None:
        self.status.warn(message)


def scale_doubt(record: Record) -> str:
    """What speaks against the record's scale, or for one that it lacks."""
    tracing, image = record.tracing, record.image
    head = calibration.traced_head_size(tracing)
    return calibration.scale_note(image, tracing.scale, head) if image else ""


def saving_state(record: Record) -> str:
    if record.file is None:
        return NO_FILE
    if record.unsaved:
        return "Not saved. Choose another folder under Save, and your work moves there."
    return record.notice or "Every change is saved at once."
