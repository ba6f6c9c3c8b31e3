"""The current landmark of the chosen image, and what the keys do to it."""

from collections.abc import Callable
from contextlib import suppress

from napari.components import ViewerModel
from napari.layers import Points
from qtpy.QtCore import QObject, Signal

from napari_ceph import style
from napari_ceph.errors import CephError
from napari_ceph.plugin import layers, staging
from napari_ceph.plugin.keeper import TracingKeeper
from napari_ceph.plugin.widgets.base import NO_IMAGE
from napari_ceph.plugin.widgets.choosers import ImageChooser
from napari_ceph.review import edits
from napari_ceph.review.record import LOCKED, Record
from napari_ceph.tracing import Tracing
from napari_ceph.wording import listed

NO_LANDMARK = "Choose a landmark first."
_CLOSE_UP_UNITS = 45


class Editor(QObject):
    changed = Signal()

    def __init__(
        self, viewer: ViewerModel, keeper: TracingKeeper, image: ImageChooser
    ) -> None:
        super().__init__(image)
        self.current: str | None = None
        self.active = True
        self._visited: set[str | None] = set()
        self._viewer, self._keeper, self._image = viewer, keeper, image
        self._seen: Record | None = None
        self._last_placed: str | None = None
        self._unframed: Record | None = None
        keeper.changed.connect(self._on_change)
        keeper.added.connect(self._on_added)
        keeper.selection_changed.connect(self._on_selection)
        image.chosen.connect(self._on_change)

    @property
    def record(self) -> Record | None:
        return self._image.record

    @property
    def points(self) -> Points | None:
        return self._keeper.points_of(self.record)

    @property
    def names(self) -> list[str]:
        """The landmarks to label, and any others that the image has."""
        if self._image.layer is None:
            return []
        record, settings = self.record, self._keeper.workspace.round
        own = list(record.tracing.landmarks) if record else []
        of_model, traced_by = own, record and not record.blind and record.tracing.model
        if settings.landmarks is None:
            with suppress(CephError):
                model = self._keeper.model()
                if not traced_by or traced_by == model.card.name:
                    of_model = model.names
        return list(dict.fromkeys([*settings.names(of_model), *own]))

    @property
    def own_missing(self) -> list[str]:
        """The landmarks that the user asked for, and that the image still lacks."""
        own = self._keeper.workspace.round.names(())
        return [name for name in self._missing() if name in own] if own else []

    def begin(self) -> None:
        """Show a newly opened image, ready for a first key or click."""
        record = self._open()
        self._seen, self._last_placed, self._visited = record, None, set()
        by_hand = not (self._keeper.workspace.round.detects or record.tracing.reviewed)
        self.go_to(next(iter(self._missing()), None) if by_hand else None)
        self.show_whole()
        self._unframed = None if record.tracing.landmarks else record

    def go_to(self, name: str | None, *, place: bool = False) -> None:
        """Zoom to a landmark's point or, if it has none, have a click place it."""
        record = self._open()
        points = self._keeper.show_points(self._image.layer)
        staging.bring_forward(self._viewer, self._image.layer)
        if self._viewer.layers.selection.active is not points:
            self._viewer.layers.selection.active = points
        xy = edits.position(record.tracing, name)
        placing = name is not None and (place or xy is None)
        points.mode = "add" if placing else "select"
        layers.select(points, [name] if name and not placing else [])
        self.current = name
        self._visited.add(name)
        later = [each for each in self._missing(after=name) if each != name]
        record.to_place = [name, *later] if name and placing else []
        if xy and not place:
            width = _CLOSE_UP_UNITS * style.unit_of(record.tracing)
            staging.zoom_to_point(self._viewer, points, xy, width)
        self.changed.emit()

    def show_whole(self) -> None:
        record = self._open()
        # A landmark that is still to place may lie far from the others.
        framed = record.tracing.model and not (record.blind or record.to_place)
        traced = framed and self.points is not None
        staging.zoom_to(self._viewer, self.points if traced else self._image.layer)

    def next_doubtful(self) -> None:
        """Go to the least certain point, then to those still to place, then out."""
        tracing = self._open().tracing
        name = edits.next_doubtful(tracing, self.current)
        missing = self._missing(after=self.current) or self._missing()
        if name is None and missing and not tracing.reviewed:
            name = missing[0]
        self.go_to(name)
        if not edits.position(tracing, name):
            self.show_whole()

    def step(self, by: int) -> None:
        """Skip to the next (1) or previous (-1) landmark in the list."""
        self._open()
        if names := self.names:
            start = -1 if by > 0 else 0
            at = names.index(self.current) if self.current in names else start
            self.go_to(names[(at + by) % len(names)])

    def accept(self) -> None:
        name, tracing = self._chosen(), self._open().tracing
        if name not in tracing.landmarks:
            raise CephError(f"{name} has no point to accept. Click on the image.")
        self._edit(lambda tracing: edits.accepted(tracing, [name]))
        self._move_on(tracing, name)

    def mark_not_visible(self) -> None:
        name, tracing = self._chosen(), self._open().tracing
        self._edit(lambda tracing: edits.placed(tracing, name, None))
        self._move_on(tracing, name)

    def place(self) -> None:
        self.go_to(self._chosen(), place=True)

    def nudge(self, right: float, down: float) -> None:
        name, tracing = self.current, self._open().tracing
        if not edits.position(tracing, name):
            name = self._last_placed
        if name is None:
            raise CephError(NO_LANDMARK)
        self._edit(lambda tracing: edits.nudged(tracing, name, right, down))

    def accept_image(self) -> bool:
        """Lock the image, and say whether that is safely in its file."""
        record = self._open()
        unseen = [name for name in self.own_missing if name not in self._visited]
        if unseen and record.tracing.landmarks and not record.tracing.reviewed:
            self._visited.update(unseen)
            self.go_to(unseen[0])
            self.show_whole()
            raise CephError(
                f"Click to place {listed(unseen)}, or accept the image once more."
            )
        self._edit(edits.reviewed)
        self.go_to(None)
        return not record.unsaved

    def reopen(self) -> None:
        self._edit(edits.reopened)
        self.go_to(self.current)

    def undo(self) -> None:
        self._travel(Record.undo)

    def redo(self) -> None:
        self._travel(Record.redo)

    def _travel(self, move: Callable[[Record], None]) -> None:
        """Undo or redo, and go to the landmark that it concerns."""
        with self._keeper.changing(self._open()) as record:
            before = record.tracing.checked
            move(record)
        after = record.tracing.checked
        names = [n for n in before | after if before.get(n) != after.get(n)]
        if len(names) == 1 and names[0] != self.current:
            self.go_to(names[0])
        elif (points := self.points) is not None and not record.to_place:
            points.mode = "select"

    def _open(self) -> Record:
        if self._image.layer is None:
            raise CephError(NO_IMAGE)
        self._keeper.take_edits()
        return self._keeper.record_of(self._image.layer)

    def _chosen(self) -> str:
        if self._open().tracing.reviewed:
            raise CephError(LOCKED)
        if self.current is None:
            raise CephError(NO_LANDMARK)
        return self.current

    def _edit(self, change: Callable[[Tracing], Tracing]) -> None:
        with self._keeper.changing(self._open()) as record:
            record.edit(change(record.tracing), solve=self._keeper.solves_again)

    def _missing(self, after: str | None = None) -> list[str]:
        names, record = self.names, self.record
        later = names[names.index(after) + 1 :] if after in names else names
        return [n for n in later if not (record and n in record.tracing.landmarks)]

    def _move_on(self, before: Tracing, name: str) -> None:
        """Go on as the person was going: by doubts, by gaps, or down the list."""
        if name in edits.doubtful(before):
            self.next_doubtful()
        elif name not in before.landmarks:
            self.go_to(next(iter(self._missing(after=name)), None))
        elif name != self.names[-1]:
            self.step(1)

    def _on_added(self, name: str) -> None:
        if self.active and name == self.current:
            self._last_placed = name
            if missing := self._missing(after=name):
                self.go_to(missing[0])
            elif (points := self.points) is not None:
                points.mode = "select"
                layers.select(points, [name])

    def _on_selection(self) -> None:
        points, record = self.points, self.record
        if self.active and record and points is not None and points.mode != "add":
            names = layers.selected_names(points)
            if len(names) == 1 and names[0] != self.current:
                self.current, record.to_place = names[0], ()
                self.changed.emit()

    def _on_change(self) -> None:
        if self.record is not self._seen:
            self._seen, self.current, self._last_placed = self.record, None, None
            self._visited = set()
        if (record := self._unframed) and record.tracing.landmarks:
            self._unframed = None
            # Points that arrive late fill the canvas too, unless work has begun.
            if record is self.record and record.detection and self.current is None:
                self.show_whole()
        self.changed.emit()
