"""The Detect landmarks widget."""

from typing import TYPE_CHECKING

from napari.layers import Image
from qtpy.QtCore import QTimer
from qtpy.QtWidgets import QCheckBox, QLabel, QPushButton

from napari_ceph import landmark_sets, style
from napari_ceph.errors import NotRecognisedError
from napari_ceph.plugin import layers
from napari_ceph.plugin.widgets import likelihood
from napari_ceph.plugin.widgets.adopt import AdoptButton
from napari_ceph.plugin.widgets.base import (
    ImageWidget,
    plain_label,
    saving_state,
    scale_doubt,
)
from napari_ceph.plugin.widgets.choosers import ModelChooser
from napari_ceph.review.detection import Detection
from napari_ceph.review.record import BLIND, LOCKED

if TYPE_CHECKING:
    from napari import Viewer

_GLYPHS = {"disc": "\u25cf", "diamond": "\u25c6", "square": "\u25a0"}


class DetectWidget(ImageWidget):
    """Pick an image and a model, press one button, get a Points layer."""

    def __init__(self, napari_viewer: "Viewer") -> None:
        super().__init__(
            napari_viewer,
            "Detect landmarks",
            "Find the landmarks. Points that you moved, added or deleted stay.",
        )
        self._create_controls()
        self.button.clicked.connect(lambda: self.detect())
        self.insist.clicked.connect(lambda: self.detect(force=True))
        self.show_map.toggled.connect(self._on_selection)
        # Layers must not come and go in the middle of napari's own events.
        self._later = QTimer(self)
        self._later.setSingleShot(True)
        self._later.timeout.connect(self._on_selection)
        self._keeper.selection_changed.connect(self._later.start)
        self._refresh()

    def detect(self, *, force: bool = False) -> None:
        """Trace the chosen image in the background."""
        model = self._keeper.model
        self._start(
            lambda image, known: Detection.of(model(), image, known, force),
            self._present,
        )

    def _create_controls(self) -> None:
        self.model = ModelChooser(self._keeper)
        self.adopt = AdoptButton(self._viewer, self.image)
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
        rows = (self.button, self.adopt, self.progress, self.status, self.insist)
        for row in (*rows, self.legend, self.show_map, self.selection):
            self.form.addRow(row)

    def _on_error(self, error: Exception) -> None:
        super()._on_error(error)
        self.insist.setVisible(isinstance(error, NotRecognisedError))

    def _present(self, image_layer: Image, detection: Detection) -> None:
        with self._keeper.changing(self._keeper.record_of(image_layer)) as record:
            record.take(detection, afresh=True)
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
        lines = style.summary(record.tracing), scale, scale_doubt(record)
        last = LOCKED if record.tracing.reviewed else saving_state(record)
        return "\n".join(filter(None, (*lines, last)))

    def _refresh(self) -> None:
        super()._refresh()
        if self._keeper.workspace.round.blind:
            self.button.setEnabled(False)
            self.button.setToolTip(BLIND)
        self.insist.hide()
        self.legend.setVisible(self._keeper.points_of(self._record) is not None)
        self._later.start()

    def _on_selection(self) -> None:
        record = self._record
        points, last = self._keeper.points_of(record), record and record.detection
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
