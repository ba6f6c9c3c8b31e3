"""A folder's images with their states, and the order to work through them in."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from PIL.Image import Image

from napari_ceph.cephalogram import Cephalogram
from napari_ceph.errors import CephError
from napari_ceph.io.folders import ImageFile
from napari_ceph.io.images import read_image
from napari_ceph.io.tracing_file import (
    read_tracing,
    tracing_path,
    with_stored,
    write_tracing,
)
from napari_ceph.overlay import draw_thumbnail
from napari_ceph.review.edits import doubtful
from napari_ceph.review.record import Record
from napari_ceph.tracing import Tracing

NO_FOLDER = "Open a folder first."


class State(StrEnum):
    UNSAVED = "not saved"
    FAULTY = "error"
    IN_PROGRESS = "in progress"
    DETECTED = "detected"
    NEW = "new"
    REVIEWED = "reviewed"
    UNREAD = ""


@dataclass(eq=False, slots=True)
class Entry:
    """One row of the folder's table. `folder` is the tracings folder."""

    image: ImageFile
    folder: Path | None = None
    blind: bool = False
    state: State = State.UNREAD
    flagged: int = 0
    mm_per_pixel: float | None = None
    note: str = ""
    revision: int = 0

    @property
    def name(self) -> str:
        return self.image.name.as_posix()

    @property
    def file(self) -> Path:
        return tracing_path(self.image.placed_in(self.folder))

    def stored(self) -> Tracing | None:
        file = self.file
        return self._shown(read_tracing(file)) if file.is_file() else None

    def read(self) -> None:
        try:
            self.describe(self.stored())
        except (CephError, OSError) as error:
            self.fail(error)

    def store(self, detected: Tracing, wanted: Collection[str] | None) -> None:
        """Save a batch's detections under whatever people have done meanwhile."""
        new = {
            name: each
            for name, each in detected.landmarks.items()
            if not each.checked and (wanted is None or name in wanted)
        }
        detected = detected.replace(landmarks=new)
        try:
            self.describe(write_tracing(detected, self.file, since=detected))
        except CephError as error:
            self.fail(error)

    def load(self) -> Cephalogram:
        image = read_image(self.image.path)
        with suppress(CephError):  # The record reports that, once the image is open.
            return with_stored(image, self.file)[0]
        return image

    def thumbnail(self, side: int) -> Image:
        image, stored = with_stored(read_image(self.image.path), self.file)
        tracing = stored or Tracing(image=image.info)
        return draw_thumbnail(image, self._shown(tracing), side)

    def _shown(self, tracing: Tracing) -> Tracing:
        return tracing.with_detections_of(()) if self.blind else tracing

    def describe(self, tracing: Tracing | None) -> None:
        landmarks = tracing.landmarks.values() if tracing else ()
        self.state, self.note = _state(tracing), ""
        self.revision = hash(tuple((e.xy, e.source) for e in landmarks))
        self.flagged = len(doubtful(tracing)) if tracing else 0
        scale = tracing.scale if tracing else None
        self.mm_per_pixel = scale.mm_per_pixel if scale else None

    def follow(self, record: Record) -> None:
        self.describe(record.tracing)
        if record.problem:
            self.fail(record.problem)
        if record.has_unsaved_work:
            self.state = State.UNSAVED

    def fail(self, error: Exception) -> None:
        self.state, self.note = State.FAULTY, str(error)

    @property
    def urgency(self) -> tuple[object, ...]:
        """Worst first: unsaved work, most doubts, no scale. Done ones go last."""
        return (
            self.state is not State.UNSAVED,
            self.state is State.REVIEWED,
            self.state is State.FAULTY,
            -self.flagged,
            self.state in (State.NEW, State.UNREAD),
            self.mm_per_pixel is not None,
        )


def next_to_review(entries: list[Entry], current: Entry | None) -> Entry | None:
    """The first unfinished image after `current`, going round at the end."""
    start = entries.index(current) + 1 if current in entries else 0
    later = entries[start:] + entries[:start]
    done = (State.REVIEWED, State.FAULTY)
    return next((e for e in later if e.state not in done and e is not current), None)


def _state(tracing: Tracing | None) -> State:
    if tracing is None or not tracing.landmarks:
        return State.NEW
    if tracing.reviewed:
        return State.REVIEWED
    return State.IN_PROGRESS if tracing.checked else State.DETECTED
