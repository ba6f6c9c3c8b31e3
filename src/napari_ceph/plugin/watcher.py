"""Telling a person's edits of a viewer's tracing layers from our own redrawing."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from napari.components import ViewerModel
from napari.layers import Layer, Points
from qtpy.QtCore import QObject, Signal

from napari_ceph.plugin import layers, scaling, staging
from napari_ceph.plugin.jobs import Later

_FINISHED_EDITS = ("added", "changed", "removed")


class LayerWatcher(QObject):
    """`settled` follows an edit or a new layer, once napari has done with it."""

    settled = Signal()
    selected = Signal()

    def __init__(self, viewer: ViewerModel, parent: QObject) -> None:
        super().__init__(parent)
        self.showing = self._midway = False
        self._viewer = viewer
        self._later = Later(self, self._on_settled)
        viewer.layers.events.inserted.connect(self._on_inserted)
        for layer in viewer.layers:
            self._watch(layer)

    @contextmanager
    def quietly(self) -> Iterator[None]:
        """What changes meanwhile is our own doing."""
        before, self.showing = self.showing, True
        try:
            yield
        finally:
            self.showing = before

    def _watch(self, layer: Layer) -> None:
        if isinstance(layer, Points) and layers.RECORD in layer.metadata:
            layer.events.data.connect(self._on_edit)
            layer.events.features.connect(self._on_edit)
            layer.selected_data.events.items_changed.connect(self._on_selection)
            layer.mode = "select"
            layer.editable = not layer.metadata[layers.RECORD].tracing.reviewed
        elif layers.is_radiograph(layer):
            layer.events.visible.connect(self._on_visible)
        self._later.ask()

    def _on_inserted(self, event: Any) -> None:
        self._watch(event.value)
        # A view set in one image's millimetres would show a corner of the next.
        if layers.is_radiograph(event.value):
            staging.zoom_to(self._viewer, event.value)
        scaling.agree_on_units(self._viewer)

    def _on_visible(self) -> None:
        scaling.agree_on_units(self._viewer)

    def _on_edit(self, event: Any) -> None:
        # A drag reports its features at every move, and must still be a single edit.
        if action := getattr(event, "action", None):
            self._midway = action not in _FINISHED_EDITS
        if not (self.showing or self._midway):
            self._later.ask()

    def _on_selection(self) -> None:
        if not self.showing:
            self.selected.emit()

    def _on_settled(self) -> None:
        self.settled.emit()
