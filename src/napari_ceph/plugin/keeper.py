"""Keeping tracing layers, their looks and their files in step with a person's edits."""

from itertools import chain
from pathlib import Path
from typing import Any

from napari.components import ViewerModel
from napari.layers import Image, Layer, Points
from qtpy.QtCore import QObject, QTimer, Signal

from napari_ceph.cephalogram import Cephalogram
from napari_ceph.errors import CephError
from napari_ceph.io.tracing_file import read_stored, write_tracing
from napari_ceph.plugin import layers
from napari_ceph.plugin.layers import RECORD, Record
from napari_ceph.tracing import Tracing

_FINISHED_EDITS = ("added", "changed", "removed")


class TracingKeeper(QObject):
    """Watches every tracing layer of a viewer, and saves each edit."""

    changed = Signal()
    selection_changed = Signal()
    failed = Signal(str)

    def __init__(self, viewer: ViewerModel, parent: QObject) -> None:
        super().__init__(parent)
        self._viewer = viewer
        self._pending: set[Points] = set()
        self._showing = False
        # Restyling waits until napari has finished its own edit of the layer.
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self._take_edits)
        viewer.layers.events.inserted.connect(self._on_inserted)
        for layer in viewer.layers:
            self._watch(layer)

    def layer_of(self, image: Cephalogram | None, file: Path | None) -> Points | None:
        """The layer that shows the tracing of `image` which belongs in `file`.

        Failing that, one whose work could not be saved where it was meant to go.
        """
        own = [
            (layer, record)
            for layer in self._viewer.layers
            if (record := layer.metadata.get(RECORD))
            and image
            and record.image is image
        ]
        exact = (layer for layer, record in own if record.file == file)
        unsaved = (layer for layer, record in own if record.unsaved)
        return next(chain(exact, unsaved), None)

    def current(self, image: Cephalogram, file: Path | None) -> Tracing | None:
        """All that a person has done to the image, on screen and in `file`."""
        stored = read_stored(file, image.info) if file else None
        layer = self.layer_of(image, file)
        if layer is None:
            return stored
        record = layer.metadata[RECORD]
        if record.file != file:
            record.file, record.saved = file, None
        tracing = layers.edited(record.tracing, layer.data, layer.features)
        return tracing.over(stored, record.saved)

    def put(self, tracing: Tracing, image_layer: Image, file: Path | None) -> Points:
        """Show a tracing over its image, and save it."""
        image = image_layer.metadata[layers.IMAGE]
        layer = self.layer_of(image, file)
        if layer is None:
            for other in self._viewer.layers:  # Another folder's tracing of this image.
                if RECORD in other.metadata and other.metadata[RECORD].image is image:
                    other.visible = False
            record = Record(tracing, image, file)
            layer = Layer.create(*layers.tracing_layer(record, image_layer.name))
            layers.place_on(layer, image_layer)
            self._viewer.add_layer(layer)
            layers.zoom_to(self._viewer, layer)
        else:
            layers.place_on(layer, image_layer)
        self._commit(layer, tracing)
        return layer

    def _commit(self, layer: Points, tracing: Tracing) -> None:
        record, failure = layer.metadata[RECORD], None
        if record.file is not None:
            try:
                tracing = write_tracing(tracing, record.file, since=record.saved)
                record.saved = tracing
            except CephError as error:
                failure = f"Not saved. {error}"
        record.unsaved = failure is not None
        self._showing = True
        try:
            layers.show(layer, tracing)
        finally:
            self._showing = False
        self.changed.emit()
        if failure:
            self.failed.emit(failure)

    def _on_inserted(self, event: Any) -> None:
        self._watch(event.value)

    def _watch(self, layer: Layer) -> None:
        if RECORD in layer.metadata:
            layer.events.data.connect(self._on_edit)
            layer.events.features.connect(self._on_edit)
            layer.selected_data.events.items_changed.connect(self._on_selection)

    def _on_edit(self, event: Any) -> None:
        if not self._showing and getattr(event, "action", "changed") in _FINISHED_EDITS:
            self._pending.add(event.source)
            self._timer.start(0)

    def _on_selection(self) -> None:
        if not self._showing:
            self.selection_changed.emit()

    def _take_edits(self) -> None:
        while self._pending:
            layer = self._pending.pop()
            before = layer.metadata[RECORD].tracing
            try:
                after = layers.edited(before, layer.data, layer.features)
            except CephError as error:
                self.failed.emit(str(error))
                continue
            if after != before:
                self._commit(layer, after)
                _offer_deleted_name(layer, before, after)


def _offer_deleted_name(layer: Points, before: Tracing, after: Tracing) -> None:
    """Let the next added point replace the one that was just deleted."""
    gone = [
        n for n, e in before.landmarks.items() if e.xy and not after.landmarks[n].xy
    ]
    if len(gone) == 1:
        layer.feature_defaults = {**layer.feature_defaults.iloc[0], "name": gone[0]}
