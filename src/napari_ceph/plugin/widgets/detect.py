"""The Detect landmarks widget."""

from typing import TYPE_CHECKING

from napari.layers import Image
from qtpy.QtWidgets import QCheckBox, QLabel, QPushButton

from napari_ceph import landmark_sets, style
from napari_ceph.errors import CephError, NotRecognisedError
from napari_ceph.plugin import layers
from napari_ceph.plugin.jobs import Later
from napari_ceph.plugin.widgets.adopt import AdoptButton
from napari_ceph.plugin.widgets.base import (
    ImageWidget,
    saving_state,
    scale_doubt,
)
from napari_ceph.plugin.widgets.choosers import ModelChooser
from napari_ceph.plugin.widgets.likelihood import LikelihoodLayer
from napari_ceph.plugin.widgets.parts import Notice, enable
from napari_ceph.review.detection import Detection
from napari_ceph.review.record import BLIND, LOCKED

if TYPE_CHECKING:
    from napari import Viewer

_HINT = "Drag a point to correct it, or select it and press Delete. Ctrl+Z undoes."
_GLYPHS = {"disc": "\u25cf", "diamond": "\u25c6", "square": "\u25a0"}


class DetectWidget(ImageWidget):
    """Pick an image and a model, press one button, get a Points layer."""

    tab = "Detect"

    def __init__(self, napari_viewer: "Viewer") -> None:
        super().__init__(
            napari_viewer,
            "Detect landmarks",
            "Find the landmarks. Points that you moved, added or deleted stay.",
        )
        self._map = LikelihoodLayer(self._viewer)
        self._create_controls()
        self.button.clicked.connect(lambda: self.detect())
        self.insist.clicked.connect(lambda: self.detect(force=True))
        self.show_map.toggled.connect(self._on_selection)
        self._later = Later(self, self._on_selection)
        self.undocked.connect(self._later.ask)
        self._keeper.selection_changed.connect(self._later.ask)
        self._refresh()

    def detect(self, *, force: bool = False) -> None:
        """Trace the chosen image in the background."""
        model = self._keeper.model
        self._start(
            lambda image, known: Detection.of(model(), image, known, force),
            self._present,
        )

    @property
    def _obstacle(self) -> str:
        return BLIND if self._keeper.workspace.round.blind else super()._obstacle

    def _create_controls(self) -> None:
        self.model = ModelChooser(self._keeper)
        self.adopt = AdoptButton(self._viewer, self.image)
        self.insist = QPushButton("Trace it anyway")
        self.insist.setToolTip("Every point will be marked as doubtful")
        self.show_map = QCheckBox("Show the selected point's likelihood")
        self.selection = Notice()
        self.legend = QLabel(
            " &nbsp; ".join(
                f'<span style="color:{look.colour}; background:{style.PLOT_COLOUR}">'
                f"&nbsp;{_GLYPHS[look.symbol]}&nbsp;</span>"
                f"&nbsp;{look.meaning.replace(' ', '&nbsp;')}"
                for look in style.LOOKS
            )
        )
        self.legend.setWordWrap(True)
        self.hint = Notice(_HINT)
        self.form.addRow("Model", self.model)
        rows = (self.button, self.adopt, self.progress, self.status, self.insist)
        for row in (*rows, self.legend, self.hint, self.show_map, self.selection):
            self.form.addRow(row)

    def _on_error(self, error: CephError) -> None:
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
        self.insist.hide()
        for each in (self.legend, self.hint):
            each.setVisible(self._keeper.points_of(self._record) is not None)
        self._later.ask()

    def _on_selection(self) -> None:
        record = self._record
        points, last = self._keeper.points_of(record), record and record.detection
        names = [] if points is None else layers.selected_names(points)
        name = names[0] if len(names) == 1 else ""
        title = landmark_sets.title(name)
        self.selection.setText(f"{name}: {title}" if title else name)
        enable(
            self.show_map,
            "" if last else "Detect this image's landmarks first",
            "Select one point to see where the model thinks it could be",
        )
        if self.closed or not (last and self.show_map.isChecked()):
            self._map.remove()
        elif name in last.model.names:
            index = last.model.names.index(name)
            self._map.show(self.image.layer, last.appearance, index, name)
        else:
            self._map.hide()
