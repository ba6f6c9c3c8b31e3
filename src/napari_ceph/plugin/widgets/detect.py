"""The Detect landmarks widget."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from napari.layers import Image
from qtpy.QtCore import QTimer
from qtpy.QtWidgets import QCheckBox, QFileDialog, QLabel, QPushButton

from napari_ceph import landmark_sets, style
from napari_ceph.cephalogram import Cephalogram
from napari_ceph.errors import NotRecognisedError
from napari_ceph.landmarks import model_file
from napari_ceph.landmarks.appearance import Appearance
from napari_ceph.landmarks.model import Model
from napari_ceph.pipeline import retrace, settled_scale
from napari_ceph.plugin import layers
from napari_ceph.plugin.widgets import likelihood
from napari_ceph.plugin.widgets.base import ImageWidget, plain_label, saving_state
from napari_ceph.plugin.widgets.choosers import PathChooser
from napari_ceph.tracing import Scale, Tracing

if TYPE_CHECKING:
    from napari import Viewer

_GLYPHS = {"disc": "\u25cf", "diamond": "\u25c6", "square": "\u25a0"}


@dataclass(frozen=True)
class _Detection:
    image: Cephalogram
    model: Model
    appearance: Appearance
    scale: Scale | None


def _look(
    path: Path | None, force: bool, image: Cephalogram, known: Tracing
) -> _Detection:
    model = model_file.load_model(path)
    appearance = model.look(image, force=force)
    scale = settled_scale(image, retrace(model, appearance, known))
    return _Detection(image, model, appearance, scale)


class DetectWidget(ImageWidget):
    """Pick an image and a model, press one button, get a Points layer."""

    def __init__(self, napari_viewer: "Viewer") -> None:
        super().__init__(
            napari_viewer,
            "Detect landmarks",
            "Find the landmarks. Points that you moved, added or deleted stay.",
        )
        self._last: _Detection | None = None
        self._create_controls()
        self.button.clicked.connect(lambda: self.detect())
        self.insist.clicked.connect(lambda: self.detect(force=True))
        self.model.chosen.connect(lambda: self._keeper.use_model(self.model.path))
        self._keeper.model_changed.connect(self._refresh)
        self.show_map.toggled.connect(self._on_selection)
        # Layers must not come and go in the middle of napari's own events.
        self._later = QTimer(self)
        self._later.setSingleShot(True)
        self._later.timeout.connect(self._on_selection)
        self._keeper.selection_changed.connect(self._later.start)
        self._refresh()

    def detect(self, *, force: bool = False) -> None:
        """Trace the chosen image in the background."""
        self._start(partial(_look, self.model.path, force), self._present)

    def _create_controls(self) -> None:
        self.model = PathChooser(
            "Bundled (29 landmarks)",
            "Another model\u2026",
            lambda: QFileDialog.getOpenFileName(
                self, "Choose a model", filter=f"Models (*{model_file.SUFFIX})"
            )[0],
            "The model that finds the landmarks",
        )
        self.insist = QPushButton("Trace it anyway")
        self.insist.setToolTip("Every point will be marked as doubtful")
        self.show_map = QCheckBox("Show the selected point's likelihood")
        self.selection = plain_label()
        self.legend = QLabel(
            " &nbsp; ".join(
                f'<span style="color:{look.colour}">{_GLYPHS[look.symbol]}</span>'
                f"&nbsp;{look.meaning.replace(' ', '&nbsp;')}"
                for look in style.LOOKS
            )
        )
        self.legend.setWordWrap(True)
        self.form.addRow("Model", self.model)
        rows = (self.button, self.progress, self.status, self.insist, self.legend)
        for row in (*rows, self.show_map, self.selection):
            self.form.addRow(row)

    def _on_error(self, error: Exception) -> None:
        super()._on_error(error)
        self.insist.setVisible(isinstance(error, NotRecognisedError))

    def _present(self, image_layer: Image, detection: _Detection) -> None:
        self._last = detection
        # Solved again, so that edits made during the detection count too.
        known = self._keeper.current(image_layer)
        tracing = retrace(detection.model, detection.appearance, known)
        if not tracing.has_settled_scale:
            tracing = tracing.replace(scale=detection.scale)
        self._keeper.put(image_layer, tracing)
        points = self._keeper.show_points(image_layer)
        self._viewer.layers.selection.active = points
        points.mode = "select"

    def _describe(self) -> str:
        record = self._record
        if self.busy:
            return "Detecting\u2026"
        if record is None or self._keeper.points_of(record) is None:
            return ""
        scale = style.describe_scale(record.tracing.scale)
        return f"{style.summary(record.tracing)}\n{scale}\n{saving_state(record)}"

    def _refresh(self) -> None:
        super()._refresh()
        self.model.display(self._keeper.model_path)
        self.insist.hide()
        self.legend.setVisible(self._keeper.points_of(self._record) is not None)
        self._later.start()

    def _on_selection(self) -> None:
        record, last = self._record, self._last
        points = self._keeper.points_of(record)
        if not (record and last and last.image is record.image):
            last = None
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
