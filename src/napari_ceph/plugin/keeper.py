"""Keeping each image's layers and its tracing file in step with a person's edits."""

from pathlib import Path
from typing import Any, ClassVar
from weakref import WeakValueDictionary

from napari.components import ViewerModel
from napari.layers import Image, Layer, Points
from qtpy.QtCore import QObject, QTimer, Signal

from napari_ceph.errors import CephError
from napari_ceph.io.tracing_file import read_stored, tracing_path, write_tracing
from napari_ceph.plugin import layers, scaling
from napari_ceph.plugin.layers import IMAGE, RECORD, Record
from napari_ceph.tracing import Tracing

_FINISHED_EDITS = ("added", "changed", "removed")


class TracingKeeper(QObject):
    """Watches the tracing layers of a viewer, and saves each edit.

    Tracing files go in `folder`, or beside their images if that is None.
    """

    changed = Signal()
    selection_changed = Signal()
    model_changed = Signal()
    failed = Signal(str)
    _by_viewer: ClassVar[WeakValueDictionary[int, "TracingKeeper"]] = (
        WeakValueDictionary()
    )

    @classmethod
    def of(cls, viewer: ViewerModel) -> "TracingKeeper":
        """The keeper that all of a viewer's widgets share."""
        keeper = cls._by_viewer.get(id(viewer)) or cls(viewer)
        return cls._by_viewer.setdefault(id(viewer), keeper)

    def __init__(self, viewer: ViewerModel) -> None:
        super().__init__()
        self.folder: Path | None = None
        self.model_path: Path | None = None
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

    def use_model(self, path: Path | None) -> None:
        """Have every widget detect with this model, or with the bundled one."""
        self.model_path = path and Path(path).absolute()
        self.model_changed.emit()

    def points_of(self, record: Record | None) -> Points | None:
        own = (
            layer
            for layer in self._viewer.layers
            if isinstance(layer, Points)
            and record
            and layer.metadata.get(RECORD) is record
        )
        return next(own, None)

    def current(self, image_layer: Image) -> Tracing:
        """All that is known of the image, on screen and in its tracing file."""
        record = self._record(image_layer)
        tracing = record.tracing
        if (points := self.points_of(record)) is not None:
            tracing = layers.edited(tracing, points.data, points.features)
        stored = read_stored(record.file, tracing.image) if record.file else None
        return tracing.over(stored, record.saved)

    def put(self, image_layer: Image, tracing: Tracing) -> None:
        """Save the image's tracing, and show it in the layers that it has."""
        self._commit(self._record(image_layer), tracing)

    def show_points(self, image_layer: Image) -> Points:
        """The image's Points layer, which is made if there is none."""
        record = image_layer.metadata[RECORD]
        points = self.points_of(record)
        is_new = points is None
        if points is None:
            points = Layer.create(*layers.tracing_layer(record, image_layer.name))
        layers.place_on(points, image_layer)
        if is_new:
            self._viewer.add_layer(points)
            layers.zoom_to(self._viewer, points)
        points.visible = True
        return points

    def _record(self, image_layer: Image) -> Record:
        """The image's record for the chosen folder. Unsaved work moves there."""
        image = layers.cephalogram_of(image_layer)
        file = None
        if image.path is not None:
            folder = self.folder or image.path.absolute().parent
            file = tracing_path(folder / image.path.name)
        own = [
            (layer, record)
            for layer in self._viewer.layers
            if (record := layer.metadata.get(RECORD)) and record.image is image
        ]
        fitting = [r for _, r in own if r.file == file] or [
            r for _, r in own if r.unsaved
        ]
        record = (
            fitting[0] if fitting else Record(Tracing(image=image.info), image, file)
        )
        if record.file != file:
            record.file, record.saved = file, None
        for layer, other in own:
            if other is not record and layer is not image_layer:
                layer.visible = False
        image_layer.metadata[RECORD] = record
        return record

    def _commit(self, record: Record, tracing: Tracing) -> None:
        failure = None
        if record.file is not None:
            try:
                tracing = write_tracing(tracing, record.file, since=record.saved)
                record.saved = tracing
            except CephError as error:
                failure = f"Not saved. {error}"
        record.tracing, record.unsaved = tracing, failure is not None
        self._showing = True
        try:
            if (points := self.points_of(record)) is not None:
                layers.show(points, record)
            for layer in list(self._viewer.layers):
                if IMAGE in layer.metadata and layer.metadata.get(RECORD) is record:
                    scaling.apply_scale(self._viewer, layer, tracing.scale)
        finally:
            self._showing = False
        self.changed.emit()
        if failure:
            self.failed.emit(failure)

    def _on_inserted(self, event: Any) -> None:
        layer = event.value
        self._watch(layer)
        # A view set in one image's millimetres would show a corner of the next.
        if layers.is_radiograph(layer):
            layers.zoom_to(self._viewer, layer)
            has_scale = layer.metadata.get(layers.SCALE) is not None
            self._viewer.canvas.overlays.scale_bar.visible = has_scale

    def _watch(self, layer: Layer) -> None:
        if isinstance(layer, Points) and RECORD in layer.metadata:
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
            record = layer.metadata[RECORD]
            before = record.tracing
            try:
                after = layers.edited(before, layer.data, layer.features)
            except CephError as error:
                self.failed.emit(str(error))
                continue
            if after != before:
                self._commit(record, after)
                _offer_deleted_name(layer, before, after)


def _offer_deleted_name(layer: Points, before: Tracing, after: Tracing) -> None:
    """Let the next added point replace the one that was just deleted."""
    gone = [
        n for n, e in before.landmarks.items() if e.xy and not after.landmarks[n].xy
    ]
    if len(gone) == 1:
        layer.feature_defaults = {**layer.feature_defaults.iloc[0], "name": gone[0]}
