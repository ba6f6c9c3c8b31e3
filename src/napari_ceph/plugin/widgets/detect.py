"""The Detect landmarks widget."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from napari.layers import Image, Points
from napari.qt.threading import create_worker
from qtpy.QtCore import Qt, QTimer
from qtpy.QtWidgets import (
    QCheckBox,
    QFileDialog,
    QFormLayout,
    QLabel,
    QProgressBar,
    QPushButton,
    QWidget,
)

from napari_ceph import landmark_sets, style
from napari_ceph.cephalogram import Cephalogram
from napari_ceph.errors import CephError, NotRecognisedError
from napari_ceph.io.tracing_file import tracing_path
from napari_ceph.landmarks import model_file
from napari_ceph.landmarks.appearance import Appearance
from napari_ceph.landmarks.model import Model
from napari_ceph.pipeline import retrace
from napari_ceph.plugin import layers
from napari_ceph.plugin.keeper import TracingKeeper
from napari_ceph.plugin.widgets import likelihood
from napari_ceph.plugin.widgets.choosers import ImageChooser, PathChooser

if TYPE_CHECKING:
    from napari import Viewer

NO_IMAGE = "Open a lateral cephalogram, or drop one on the window."
READY = "Find the landmarks. Points that you moved, added or deleted stay as they are."
_GLYPHS = {"disc": "\u25cf", "diamond": "\u25c6", "square": "\u25a0"}


@dataclass(frozen=True)
class _Detection:
    image: Cephalogram
    model: Model
    appearance: Appearance


def _look(image: Cephalogram, path: Path | None, force: bool) -> _Detection:
    model = model_file.load_model(path)
    return _Detection(image, model, model.look(image, force=force))


class DetectWidget(QWidget):
    """Pick an image and a model, press one button, get a Points layer."""

    def __init__(self, napari_viewer: "Viewer") -> None:
        super().__init__()
        self._viewer = napari_viewer
        self._last: _Detection | None = None
        self._busy = False
        self._keeper = TracingKeeper(napari_viewer, self)
        self._create_controls()
        self._lay_out()
        self.image.chosen.connect(self._refresh)
        self.folder.chosen.connect(self._refresh)
        self.button.clicked.connect(lambda: self.detect())
        self.insist.clicked.connect(lambda: self.detect(force=True))
        self.show_map.toggled.connect(self._on_selection)
        self._keeper.changed.connect(self._refresh)
        self._keeper.failed.connect(self._fail)
        # Layers must not come and go in the middle of napari's own events.
        self._later = QTimer(self)
        self._later.setSingleShot(True)
        self._later.timeout.connect(self._on_selection)
        self._keeper.selection_changed.connect(self._later.start)
        napari_viewer.layers.events.inserted.connect(self._refresh)
        napari_viewer.layers.events.removed.connect(self._refresh)
        self._refresh()

    def detect(self, *, force: bool = False) -> None:
        """Trace the chosen image in the background."""
        layer = self.image.layer
        if layer is None or self._busy:
            return
        try:
            image = layers.cephalogram_of(layer)
        except CephError as error:
            self._fail(str(error))
            return
        self._busy = True
        self._refresh()
        handlers = {"returned": self._on_result, "errored": self._on_error}
        create_worker(_look, image, self.model.path, force, _connect=handlers)

    def _create_controls(self) -> None:
        self.image = ImageChooser(self._viewer)
        self.model = PathChooser(
            "Bundled (29 landmarks)",
            "Another model\u2026",
            lambda: QFileDialog.getOpenFileName(
                self, "Choose a model", filter=f"Models (*{model_file.SUFFIX})"
            )[0],
            "The model that finds the landmarks",
        )
        self.folder = PathChooser(
            "Beside the image",
            "In another folder\u2026",
            lambda: QFileDialog.getExistingDirectory(self, "Keep tracings in"),
            "Where the image's tracing file is read and saved",
        )
        self.button = QPushButton("Detect landmarks")
        self.insist = QPushButton("Trace it anyway")
        self.insist.setToolTip("Every point will be marked as doubtful")
        self.progress = QProgressBar()
        self.progress.setRange(0, 0)
        self.show_map = QCheckBox("Show the selected point's likelihood")
        self.status, self.selection = _plain_label(), _plain_label()
        self.legend = QLabel(
            " &nbsp; ".join(
                f'<span style="color:{look.colour}">{_GLYPHS[look.symbol]}</span>'
                f"&nbsp;{look.meaning.replace(' ', '&nbsp;')}"
                for look in style.LOOKS
            )
        )
        self.legend.setWordWrap(True)

    def _lay_out(self) -> None:
        form = QFormLayout(self)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.setVerticalSpacing(8)
        form.addRow("Image", self.image)
        form.addRow("Model", self.model)
        form.addRow("Save", self.folder)
        rows = (self.button, self.progress, self.status, self.insist, self.legend)
        for row in (*rows, self.show_map, self.selection):
            form.addRow(row)

    def _on_result(self, detection: _Detection) -> None:
        self._busy = False
        self._refresh()
        try:
            self._present(detection)
        except CephError as error:
            self._fail(str(error))

    def _on_error(self, error: Exception) -> None:
        self._busy = False
        self._refresh()
        if not isinstance(error, CephError):
            raise error
        self._fail(str(error))
        self.insist.setVisible(isinstance(error, NotRecognisedError))

    def _present(self, detection: _Detection) -> None:
        image = detection.image
        shown = (
            e for e in self._viewer.layers if e.metadata.get(layers.IMAGE) is image
        )
        image_layer: Image | None = next(shown, None)
        if image_layer is None:  # It was closed in the meantime.
            return
        self._last = detection
        file = self._file(image)
        # Read only now, so that edits made during the detection count too.
        current = self._keeper.current(image, file)
        tracing = retrace(image, detection.model, detection.appearance, current)
        points = self._keeper.put(tracing, image_layer, file)
        points.visible = True
        self._viewer.layers.selection.active = points
        points.mode = "select"

    def _file(self, image: Cephalogram | None) -> Path | None:
        if image is None or image.path is None:
            return None
        folder = self.folder.path or image.path.absolute().parent
        return tracing_path(folder / image.path.name)

    def _chosen(self) -> tuple[Cephalogram | None, Points | None]:
        layer = self.image.layer
        image = None if layer is None else layer.metadata.get(layers.IMAGE)
        return image, self._keeper.layer_of(image, self._file(image))

    def _refresh(self) -> None:
        has_image = self.image.layer is not None
        points = self._chosen()[1]
        self.button.setEnabled(has_image and not self._busy)
        self.button.setToolTip(READY if has_image else NO_IMAGE)
        self.progress.setVisible(self._busy)
        self.insist.hide()
        self.legend.setVisible(points is not None)
        self.status.setStyleSheet("")
        if self._busy:
            self.status.setText("Detecting\u2026")
        elif points is None:
            self.status.setText("" if has_image else NO_IMAGE)
        else:
            self.status.setText(_describe(points.metadata[layers.RECORD]))
        self._later.start()

    def _fail(self, message: str) -> None:
        # Zero-width spaces let a long path wrap.
        self.status.setText(message.replace("/", "/\u200b").replace("\\", "\\\u200b"))
        self.status.setStyleSheet(f"color: {style.DOUBTFUL.colour}")

    def _on_selection(self) -> None:
        image, points = self._chosen()
        last = self._last if self._last and self._last.image is image else None
        names = [] if points is None else layers.selected_names(points)
        name = names[0] if len(names) == 1 else ""
        title = landmark_sets.title(name)
        self.selection.setText(f"{name}: {title}" if title else name)
        self.show_map.setEnabled(last is not None)
        self.show_map.setToolTip(
            "Select one point to see where the model thinks it could be"
            if last
            else "Detect this image's landmarks first"
        )
        if not (last and self.show_map.isChecked()):
            likelihood.remove_map(self._viewer)
        elif name in last.model.names:
            index = last.model.names.index(name)
            likelihood.show_map(
                self._viewer, self.image.layer, last.appearance, index, name
            )
        else:
            likelihood.hide_map(self._viewer)


def _plain_label() -> QLabel:
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    label.setWordWrap(True)
    return label


def _describe(record: layers.Record) -> str:
    if record.file is None:
        saving = "Not saved, as this image is not a file's own. Use File > Save."
    elif record.unsaved:
        saving = "Not saved. Choose another folder above, and detect again."
    else:
        saving = "Every change is saved at once."
    return f"{style.summary(record.tracing)}\n\n{saving}"
