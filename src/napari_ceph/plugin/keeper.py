"""Keeping each image's layers and its tracing file in step with a person's edits."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, ClassVar
from weakref import WeakValueDictionary

from napari.components import ViewerModel
from napari.layers import Image, Layer, Points
from qtpy.QtCore import QObject, Signal

from napari_ceph.errors import CephError
from napari_ceph.landmarks.model_file import load_model
from napari_ceph.plugin import layers, scaling, settings, staging
from napari_ceph.plugin.close_guard import CloseGuard
from napari_ceph.plugin.jobs import Jobs
from napari_ceph.plugin.keys import REDO, UNDO, Command, Keys
from napari_ceph.plugin.layers import IMAGE, RECORD
from napari_ceph.plugin.watcher import LayerWatcher
from napari_ceph.review.detection import Detection
from napari_ceph.review.record import Record
from napari_ceph.review.workspace import Workspace
from napari_ceph.tracing import Tracing

_MODEL_KEY = "model"


class TracingKeeper(QObject):
    """Watches the tracing layers of a viewer, and solves and saves each edit."""

    changed = Signal()
    added = Signal(str)
    selection_changed = Signal()
    model_changed = Signal()
    folder_changed = Signal()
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
        self.workspace = Workspace()
        self.jobs = Jobs(self)
        self.guard = CloseGuard(viewer, lambda: self.workspace.shelf.unsaved, self)
        self.solves_again = True
        self._viewer = viewer
        self._awaited: dict[Record, Future] = {}
        self._watcher = LayerWatcher(viewer, self)
        self._watcher.settled.connect(self._catch_up)
        self._watcher.selected.connect(self.selection_changed)
        # Through a closure the viewer holds its keeper, which so outlives the widgets.
        viewer.layers.events.removed.connect(lambda event: self._on_removed(event))
        travels = (
            Command("", keys, "", partial(self._travel, move))
            for keys, move in ((UNDO, Record.undo), (REDO, Record.redo))
        )
        Keys(travels, lambda run: run()).bind_to(viewer)
        last = Path(settings.recall(_MODEL_KEY, ""))
        self._set_model(None)
        with suppress(OSError):
            self._set_model(last if last.is_file() else None)

    @property
    def folder(self) -> Path | None:
        """The tracings folder, or None if they lie beside their images."""
        return self.workspace.places.folder

    @property
    def root(self) -> Path | None:
        """The folder of images that is open for review."""
        return self.workspace.places.root

    def use_model(self, path: Path | None) -> None:
        """Have every widget detect with this model, or with the bundled one."""
        self._set_model(path and Path(path).absolute())
        settings.remember(_MODEL_KEY, str(self.model_path or ""))
        self.model_changed.emit()

    def use_folder(
        self, folder: Path | None, root: Path | None = None, *, carry: bool = False
    ) -> None:
        """Read and save tracings there from now on. Unsaved work can `carry` over."""
        self.take_edits()
        self.workspace.use(folder, root or self.root, carry=carry)
        self._catch_up()
        self.folder_changed.emit()
        self.changed.emit()

    def points_of(self, record: Record | None) -> Points | None:
        own = (each for each in self._holders(record) if isinstance(each, Points))
        return next(own, None)

    def record_of(self, image_layer: Image) -> Record:
        """The image's record for the chosen folder, which its layers then show."""
        image = layers.cephalogram_of(image_layer)
        record = image_layer.metadata.get(RECORD)
        if record is None or not self.workspace.holds(record):
            record = self.workspace.open(image)
            self.swap(image_layer, record)
        record.image = image
        return record

    def current(self, image_layer: Image) -> Tracing:
        """All that is known of the image, on screen and in its tracing file."""
        record = self.record_of(image_layer)
        return record.merged_with_file(self._on_screen(record))

    def put(self, image_layer: Image, tracing: Tracing) -> None:
        """Save the image's tracing, and show it in the layers that it has."""
        with self.changing(self.record_of(image_layer)) as record:
            record.put(tracing)

    @contextmanager
    def changing(self, record: Record) -> Iterator[Record]:
        """Let the caller change a record, between taking in and redrawing its layer."""
        self.take_edits()
        with self._publishing(record):
            yield record

    def show_points(self, image_layer: Image) -> Points:
        """The image's Points layer, which is made if there is none."""
        record = self.record_of(image_layer)
        points = self.points_of(record)
        if points is None:
            points = Layer.create(*layers.tracing_layer(record, image_layer.name))
            layers.place_on(points, image_layer)
            self._viewer.add_layer(points)
            staging.zoom_to(self._viewer, points)
        layers.place_on(points, image_layer)
        staging.reveal(points)
        return points

    def swap(
        self, image_layer: Image, record: Record, finding: Future | None = None
    ) -> None:
        """Have the image's layers show another record, even one of another image."""
        self.take_edits()
        old = image_layer.metadata.get(RECORD)
        # A model that the user chose replaces the stored detections.
        afresh = self.model_path is not None
        if finding and finding.done():  # Taken first, so the points are drawn once.
            self._awaited.pop(record, None)
            record.receive(finding, afresh=afresh)
            finding = None
        with self._watcher.quietly():
            staging.swap(self._viewer, image_layer, self.points_of(old), record)
        self._show(record)
        scaling.agree_on_units(self._viewer)
        self._let_go(old)
        if finding:
            self.expect(record, finding, afresh=afresh)

    def detect(self, record: Record, *, afresh: bool, force: bool = False) -> None:
        """Detect the record's image in the background."""
        model, image, known = self.model, record.image, record.tracing
        if image is not None:
            finding = self.jobs.executor.submit(
                lambda: Detection.of(model(), image, known, force)
            )
            self.expect(record, finding, afresh=afresh)

    def expect(self, record: Record, finding: Future, *, afresh: bool) -> None:
        """Give the record a detection, or a scale, if it is still open by then."""
        self._awaited[record] = finding
        self.jobs.when_done(finding, partial(self._receive, record, afresh))

    def is_expecting(self, record: Record | None) -> bool:
        return record in self._awaited

    def take_edits(self) -> None:
        """Bring each record up to date with what a person did to its layer."""
        for layer in [] if self._watcher.showing else list(self._viewer.layers):
            if isinstance(layer, Points) and (record := layer.metadata.get(RECORD)):
                try:
                    self._take_edit(layer, record)
                except CephError as error:
                    self.failed.emit(str(error))

    def _set_model(self, path: Path | None) -> None:
        self.model_path, self.model = path, cache(partial(load_model, path))

    def _travel(self, move: Callable[[Record], None]) -> None:
        """Undo or redo on the image that the selected layer belongs to."""
        active = self._viewer.layers.selection.active
        image = None if active is None else layers.owner(active)
        records = (layer.metadata.get(RECORD) for layer in self._viewer.layers)
        if record := next(
            (e for e in records if e and image and e.image is image), None
        ):
            with self.changing(record):
                move(record)

    def _take_edit(self, layer: Points, record: Record) -> None:
        before, offered = record.tracing, record.to_place
        if layers.shows(layer, before):
            return
        with self._publishing(record, layer):
            after = layers.edited(before, layer.data, layer.features, offered)
            gone = [n for n, e in after.checked.items() if e != before.landmarks.get(n)]
            # The next added point replaces the one that was just deleted.
            record.to_place = [n for n in gone if not after.landmarks[n].xy][:1]
            record.edit(after, solve=self.solves_again)
        for name in (name for name in offered if name in gone):
            self.added.emit(name)

    @contextmanager
    def _publishing(
        self, record: Record, layer: Points | None = None
    ) -> Iterator[None]:
        try:
            yield
        finally:  # A refused edit is taken off the screen too.
            self.workspace.shelf.keep(record)
            self._show(record, layer)
            self.changed.emit()
        if record.problem:
            self.failed.emit(f"Not saved. {record.problem}")
        if record.unsolved and record.image and not self.is_expecting(record):
            self.detect(record, afresh=False)

    def _receive(self, record: Record, afresh: bool, finding: Future) -> None:
        if self._awaited.get(record) is not finding:
            return
        self.take_edits()
        del self._awaited[record]
        with self._publishing(record):
            record.receive(finding, afresh=afresh)

    def _on_screen(self, record: Record) -> Tracing:
        points = self.points_of(record)
        if (
            points is None
            or self._watcher.showing
            or layers.shows(points, record.tracing)
        ):
            return record.tracing
        return layers.edited(
            record.tracing, points.data, points.features, record.to_place
        )

    def _show(self, record: Record, edited: Points | None = None) -> None:
        holders = self._holders(record)
        with self._watcher.quietly():
            for layer in holders:
                if isinstance(layer, Points):
                    layers.show(layer, record, restyle=layer is edited)
                elif IMAGE in layer.metadata:
                    scaling.apply_scale(self._viewer, layer, record.tracing.scale)

    def _holders(self, record: Record | None) -> list[Layer]:
        everything = self._viewer.layers if record else []
        return [layer for layer in everything if layer.metadata.get(RECORD) is record]

    def _let_go(self, record: Record | None) -> None:
        if record and not self._holders(record):
            self._awaited.pop(record, None)
            self.workspace.shelf.keep(record)
            record.release()

    def _catch_up(self) -> None:
        self.take_edits()
        for layer in list(self._viewer.layers):
            record = layer.metadata.get(RECORD)
            if IMAGE in layer.metadata and record and not self.workspace.holds(record):
                with suppress(CephError):
                    self.record_of(layer)
                self.changed.emit()
        if self.workspace.round.blind:
            staging.hide_earlier_points(self._viewer)

    def _on_removed(self, event: Any) -> None:
        layer, record = event.value, event.value.metadata.get(RECORD)
        if record and isinstance(layer, Points):
            with suppress(CephError):
                self._take_edit(layer, record)
        self._let_go(record)
        scaling.agree_on_units(self._viewer)
