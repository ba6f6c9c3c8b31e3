"""Reading and detecting the images around the open one before they are asked for."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from napari_ceph.calibration import calibrate
from napari_ceph.cephalogram import Cephalogram
from napari_ceph.errors import CephError
from napari_ceph.io.tracing_file import read_stored
from napari_ceph.review.detection import Detection, Finding
from napari_ceph.review.listing import Entry
from napari_ceph.review.saved_tracing import stamp
from napari_ceph.tracing import Tracing

if TYPE_CHECKING:
    from napari_ceph.landmarks.model import Model


@dataclass
class _Slot:
    entry: Entry
    stamp: tuple[int, int] | None
    finding: Future[Finding] | None = None
    loaded: Cephalogram | None = None

    def image(self) -> Cephalogram:
        # Whichever thread wants it first reads it, so the window never queues.
        if self.loaded is None:
            self.loaded = self.entry.load()
        return self.loaded


class Lookahead:
    """Holds a few images at a time. Without a `model`, it only reads their rulers."""

    def __init__(self, executor: Executor, model: Callable[[], "Model"] | None) -> None:
        self._executor, self._model = executor, model
        self._slots: dict[Entry, _Slot] = {}

    def prepare(self, entries: Sequence[Entry]) -> None:
        """Work on these, in this order, and forget all others."""
        old, self._slots = self._slots, {}
        for entry in entries:
            slot, now = old.get(entry), stamp(entry.image.path)
            self._slots[entry] = (
                slot if slot and slot.stamp == now else _Slot(entry, now)
            )
        first = self._slots.get(entries[0]) if entries else None
        for slot in old.values():
            if slot is not first and slot.finding:
                slot.finding.cancel()  # Unless it has started, it gets a new turn.
        for entry, slot in self._slots.items():
            if slot.finding is None or slot.finding.cancelled():
                slot.finding = self._executor.submit(self.examine, entry, slot.image)

    def image(self, entry: Entry) -> Cephalogram:
        return self._slots[entry].image()

    def finding(self, entry: Entry) -> Future[Finding]:
        finding = self._slots[entry].finding
        assert finding is not None
        return finding

    def examine(self, entry: Entry, load: Callable[[], Cephalogram]) -> Finding:
        image = load()
        known = Tracing(image=image.info)
        with suppress(CephError):  # The record reports that, once the image is open.
            known = read_stored(entry.file, image.info) or known
        if known.reviewed:
            return None
        if self._model is not None:
            return Detection.of(self._model(), image, known)
        return None if known.has_settled_scale else calibrate(image)
