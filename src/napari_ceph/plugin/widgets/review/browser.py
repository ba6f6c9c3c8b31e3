"""Going through a folder's images, which take turns in one pair of layers."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from napari.components import ViewerModel
from napari.layers import Image, Layer
from qtpy.QtCore import QObject, QTimer, Signal

from napari_ceph.errors import CephError
from napari_ceph.io.folders import ImageFile, find_images
from napari_ceph.io.images import is_large
from napari_ceph.plugin import layers, scaling, staging
from napari_ceph.plugin.jobs import Later, Sweep
from napari_ceph.plugin.keeper import TracingKeeper
from napari_ceph.plugin.widgets.review import memory
from napari_ceph.review.detection import Detection, Finding
from napari_ceph.review.listing import NO_FOLDER, Entry, State, next_to_review
from napari_ceph.review.lookahead import Lookahead
from napari_ceph.review.record import Record

_IN_TURN = "ceph_shows_a_folder"
_FIRST_READ_SECONDS = 0.5
_READ_SECONDS = 0.02
_AHEAD_DELAY_MS = 60  # Time for the window to draw the image that was asked for.


class Browser(QObject):
    """`entries` are in the table's order, which changes only when it is sorted."""

    listed = Signal()
    changed = Signal()
    opened = Signal()
    failed = Signal(str)

    def __init__(
        self, viewer: ViewerModel, keeper: TracingKeeper, parent: QObject
    ) -> None:
        super().__init__(parent)
        self.entries: list[Entry] = []
        self.current: Entry | None = None
        self.batch = Sweep(self)
        self._viewer, self._keeper = viewer, keeper
        self._layer: Image | None = None
        self._opened: tuple[Path | None, list[ImageFile]] = (None, [])
        self._previous: Entry | None = None
        self._by_path: dict[Path, Entry] = {}
        self._unread: list[Entry] = []
        self._lookahead = Lookahead(keeper.jobs.executor, None)
        self._reading = QTimer(self)
        self._reading.timeout.connect(self._read_more)
        self._ahead = Later(self, self._look_ahead, _AHEAD_DELAY_MS)
        self.batch.finished.connect(self.put_worst_next)
        keeper.changed.connect(self._follow_records)
        keeper.folder_changed.connect(self._list)
        keeper.model_changed.connect(self.detect_anew)

    @property
    def images(self) -> list[ImageFile]:
        root, images = self._opened
        return images if root == self._keeper.root else []

    @property
    def layer(self) -> Image | None:
        return self._layer if self._layer in self._viewer.layers else None

    @property
    def reading(self) -> bool:
        return bool(self._unread)

    def entry_of(self, record: Record | None) -> Entry | None:
        entry = self._by_path.get(record.image_file or Path()) if record else None
        return entry if entry and record and entry.file == record.file else None

    def open_folder(self, root: Path) -> None:
        root, keeper = root.absolute(), self._keeper
        images, remembered = find_images(root), memory.recall(root).folder
        chosen = keeper.folder if keeper.root is None else None
        folder = chosen or (Path(remembered) if remembered else None)
        before, self._opened = self._opened, (root, images)
        try:
            keeper.use_folder(folder, root)
        except CephError:
            self._opened = before
            raise

    def resume(self) -> None:
        """Take over the folder, and the layer, that a closed widget has left."""
        if (root := self._keeper.root) and not self.images:
            own = (each for each in self._viewer.layers if _IN_TURN in each.metadata)
            self._layer = next(own, None)
            self.open_folder(root)

    def leave(self) -> None:
        self._remember()
        self._opened = None, []
        self._list()

    def go(self, entry: Entry) -> None:
        """Show an image. Its detection follows at once, or when it is ready."""
        self._lookahead.prepare([entry, *filter(None, [self.current])])
        try:
            image = self._lookahead.image(entry)
        except CephError as error:
            entry.fail(error)
            self.changed.emit()
            raise
        keeper = self._keeper
        keeper.take_edits()
        record = keeper.workspace.open(image)
        self._previous, self.current = self.current, entry
        if (layer := self._layer) is None:
            layer = self._layer = Layer.create(*layers.image_layer(image, "", record))
            layer.metadata[_IN_TURN] = True
        if self.layer is None:  # A deleted layer returns, to take its points along.
            layer.units = scaling.borrow_units(
                self._viewer, layer.units, layer.metadata
            )
            staging.insert_below_its_own(self._viewer, layer)
        keeper.swap(layer, record, self._lookahead.finding(entry))
        layer.name = entry.name
        staging.bring_forward(self._viewer, layer)
        keeper.show_points(layer).name = f"{entry.name} landmarks"
        scaling.agree_on_units(self._viewer)
        if record.blind:
            staging.hide_earlier_points(self._viewer)
        self.opened.emit()
        keeper.changed.emit()
        self._ahead.start()

    def reopen(self) -> None:
        if self.current:
            self.go(self.current)

    def step(self, by: int) -> None:
        """Go to the next (1) or previous (-1) image that can be read."""
        if not self.entries:
            raise CephError(NO_FOLDER)
        at = self.entries.index(self.current) if self.current else -1
        beyond = self.entries[at + 1 :] if by > 0 else self.entries[: max(at, 0)][::-1]
        if not beyond:
            raise CephError(f"This is the {'last' if by > 0 else 'first'} image.")
        self._go_to_first_readable(beyond)

    def go_to_unreviewed(self) -> None:
        if entry := next_to_review(self.entries, self.current):
            at = self.entries.index(entry)
            self._go_to_first_readable(self.entries[at:])

    def sort(
        self, key: Callable[[Entry], Any] | None = None, reverse: bool = False
    ) -> None:
        """Worst first without a `key`. A blind round keeps its own order."""
        if not self._keeper.workspace.round.blind:
            by_name = list(self._by_path.values())
            key = key or (lambda entry: entry.urgency)
            self.entries = sorted(by_name, key=key, reverse=reverse)
        self.listed.emit()
        self._ahead.start()

    def put_worst_next(self) -> None:
        """The image on show stays on top, so that going on passes over no worse one."""
        self.sort(lambda entry: (entry is not self.current, entry.urgency))

    def detect_anew(self) -> None:
        """Start again with the model, or the lack of one, that is now chosen."""
        self._forget()
        if self.current and (layer := self.layer) is not None:
            self._lookahead.prepare([self.current])
            finding = self._lookahead.finding(self.current)
            self._keeper.expect(layer.metadata[layers.RECORD], finding, afresh=True)
            self._keeper.changed.emit()
            self._ahead.start()

    def detect_all(self) -> None:
        """Detect the new images or, with a model that was chosen, all unreviewed."""
        keeper = self._keeper
        keeper.model()
        self._read(float("inf"))
        states = {State.NEW, State.DETECTED, State.IN_PROGRESS}
        states = states if keeper.model_path else {State.NEW}
        self.batch.start(
            [entry for entry in self.entries if entry.state in states],
            self.examine,
            self.store,
            lambda entry: is_large(entry.image.path),
        )

    def examine(self, entry: Entry) -> Finding:
        return self._lookahead.examine(entry, entry.load)

    def store(self, entry: Entry, found: object) -> None:
        layer = self.layer
        if isinstance(found, CephError):
            entry.fail(found)
        elif isinstance(found, Detection) and (layer is None or entry != self.current):
            entry.store(found.first, self._keeper.workspace.round.wanted)
        self._follow_records()

    def _go_to_first_readable(self, entries: list[Entry]) -> None:
        failure = None
        for entry in entries:
            try:
                self.go(entry)
                break
            except CephError as error:
                failure = failure or error
        if failure:
            self.failed.emit(str(failure))

    def _list(self) -> None:
        keeper, settings = self._keeper, self._keeper.workspace.round
        self._forget()
        self.entries = [
            Entry(image, keeper.folder, blind=bool(settings.blind))
            for image in settings.select(self.images)
        ]
        self._by_path = {entry.image.path: entry for entry in self.entries}
        self._unread = self.entries[::-1]
        self.current = self._previous = None
        self._read(_FIRST_READ_SECONDS)
        self._reading.start(0)
        self.sort()
        if not (self.images and keeper.root):
            return
        last = memory.recall(keeper.root).image
        resumed = [e for e in self.entries if e.name == last and not settings.blind]
        for entry in resumed:
            entry.read()
        unfinished = (e for e in resumed + self.entries if e.state != State.REVIEWED)
        self._go_to_first_readable([*unfinished] or self.entries)
        if resumed:
            self.put_worst_next()
        if not self.entries:
            self.failed.emit("None of this blind round's images is in the folder.")
        self._remember()

    def _forget(self) -> None:
        keeper = self._keeper
        self.batch.stop()
        self._lookahead.prepare([])
        model = keeper.model if keeper.workspace.round.detects else None
        self._lookahead = Lookahead(keeper.jobs.executor, model)

    def _read(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while self._unread and time.monotonic() < end:
            if (entry := self._unread.pop()).state is State.UNREAD:
                entry.read()

    def _read_more(self) -> None:
        was_reading = self.reading
        self._read(_READ_SECONDS)
        if not self.reading:
            self._reading.stop()
            self._follow_records()
            if was_reading and self._previous is None:
                self.put_worst_next()

    def _look_ahead(self) -> None:
        if self.current:
            at = self.entries.index(self.current)
            likely = [next_to_review(self.entries, self.current), self._previous]
            self._lookahead.prepare([*self.entries[at : at + 2], *filter(None, likely)])
            self._remember()

    def _remember(self) -> None:
        if self.images and (root := self._keeper.root):
            name = self.current.name if self.current else ""
            memory.remember(root, self._keeper.folder, name)

    def _follow_records(self) -> None:
        shown = (layer.metadata.get(layers.RECORD) for layer in self._viewer.layers)
        for record in (*self._keeper.workspace.shelf.unsaved, *shown):
            if entry := self.entry_of(record):
                entry.follow(record)
        self.changed.emit()
