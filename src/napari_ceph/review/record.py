"""One open image's tracing: edited in memory, and saved to its file at every step."""

from collections.abc import Collection, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from napari_ceph import style
from napari_ceph.cephalogram import Cephalogram, mismatch
from napari_ceph.errors import CephError, FileError, NotRecognisedError
from napari_ceph.io.images import read_image
from napari_ceph.io.tracing_file import read_stored, replace_tracing
from napari_ceph.review.detection import Detection, Finding
from napari_ceph.review.history import History
from napari_ceph.review.merging import merge
from napari_ceph.tracing import XY, Scale, Tracing

LOCKED = "This image is reviewed, and so locked. Reopen it in Label and review."
BLIND = "This is a blind round, which shows no detections."
_NOTICEABLE = 0.25  # In the units of `style.Layout`: about millimetres.


class ConflictError(FileError):
    """The file and the memory hold different new versions of a person's point."""


@dataclass(eq=False)
class Record:
    """What an image's layers show, and what its tracing file held when last seen."""

    tracing: Tracing
    image: Cephalogram | None = None
    file: Path | None = None
    saved: Tracing | None = None
    # The tracings folder that `file` is in, and what its round asks for.
    folder: Path | None = None
    blind: bool = False
    wanted: Collection[str] | None = None
    # Why the file cannot be read or written, and what else the user should know.
    problem: CephError | None = None
    notice: str = ""
    rejected: bool = False
    detection: Detection | None = None
    # An edit waits for a detection, to be solved again.
    unsolved: bool = False
    history: History = field(default_factory=History)
    # Where the detections were that the last edit moved.
    moved: dict[str, XY] = field(default_factory=dict)
    # The names that the next added points take.
    to_place: Sequence[str] = ()

    def __post_init__(self) -> None:
        self.image_file = self.image.path if self.image else None
        self._image_stamp = stamp(self.image_file)
        self._rescued: Tracing | None = None

    def __deepcopy__(self, memo: dict[int, Any]) -> "Record":
        """A duplicated layer is a scratch copy, whose edits must not reach the file."""
        return Record(self.tracing)

    @property
    def unsaved(self) -> bool:
        return self.problem is not None

    @property
    def has_unsaved_work(self) -> bool:
        """Whether closing now would lose something that a person did."""
        kept = (_work(self.saved), _work(self._rescued or self.saved))
        return self.unsaved and _work(self.tracing) not in kept

    def merged_with_file(self, tracing: Tracing) -> Tracing:
        return merge(self.saved, tracing, self._stored())[0]

    def load(self) -> None:
        """Take in what the file holds now."""
        try:
            self._pull()
        except CephError as error:
            self.problem = error
        else:
            if not self.has_unsaved_work:
                self.problem = None

    def save(self) -> None:
        """Write the file, unless that would destroy something: see `problem`."""
        if self.file is None:
            return
        try:
            self._check_image()
            self._pull()
            replace_tracing(self.tracing, self.file)
        except CephError as error:
            # A traceback would keep the frames, and their images, alive.
            self.problem = type(error)(*error.args)
        else:
            self.saved, self.problem = self.tracing, None

    def move_to(self, file: Path, folder: Path | None) -> None:
        """Save in another file from now on."""
        self.file, self.folder, self.saved = file, folder, None
        if folder is not None:  # Away from a replaced image, the work is worth keeping.
            self._image_stamp = stamp(self.image_file)
        self.save()

    def copy_to(self, file: Path) -> list[CephError]:
        """Add the work to another file, and return what stood in the way."""
        if file == self.file:
            self.save()
            return [self.problem] if self.problem else []
        copy = Record(self.tracing, file=file)
        copy.save()
        if copy.problem:
            return [copy.problem]
        self._rescued = self.tracing
        return []

    def yield_to_file(self) -> None:
        """Settle a conflict in the file's favour."""
        if stored := self._stored():
            merged = merge(self.saved, stored, self.tracing)[0]
            self.tracing, self.saved = merged, stored
        self.save()

    def edit(self, edited: Tracing, *, solve: bool = True) -> None:
        """Take a person's edit as one step that can be undone, and save it."""
        before = self.tracing
        if edited == before:
            return
        if before.reviewed and edited.reviewed:
            raise CephError(LOCKED)
        _check_inside(edited, before)
        if solve:
            self.unsolved = self.detection is None and edited.has_detections
            edited = self._solved(edited)
        self.history.add(before, edited)
        self._advance(edited)

    def undo(self) -> None:
        self._advance(self._completed(self.history.undo(self.tracing)))

    def redo(self) -> None:
        self._advance(self._completed(self.history.redo(self.tracing)))

    def put(self, tracing: Tracing) -> None:
        """Take a widget's result, which can add to a person's points but drop none."""
        self.load()
        before = self.tracing
        landmarks = tracing.landmarks | before.checked | tracing.checked
        after = tracing.replace(
            landmarks=landmarks,
            scale=tracing.scale or before.scale,
            reviewed=before.reviewed,
        )
        if after.checked == before.checked:
            self._advance(self._only_wanted(after))
        else:
            self.edit(self._only_wanted(after))

    def take(self, detection: Detection, *, afresh: bool) -> None:
        """Solve with `detection` from now on.

        Unless `afresh`, stored detections stay as they are until the next edit.
        """
        if self.blind:
            raise CephError(BLIND)
        self.load()
        before, name = self.tracing, detection.model.card.name
        if before.has_detections and before.model not in (None, name) and not afresh:
            raise CephError(
                f"These points come from the model {before.model}. Choose it, or "
                f"detect with {name}, to have edits solved again."
            )
        self.detection, self.rejected = detection, False
        if afresh or self.unsolved or not before.has_detections:
            after = self._solved(before)
        else:
            after = self._completed(before)
        if not before.has_settled_scale:
            after = after.replace(scale=detection.first.scale or before.scale)
        self.moved = _moved(before, after) if self.unsolved else {}
        self.tracing, self.unsolved = after, False
        if after != self.saved:
            self.save()

    def receive(self, finding: Future[Finding], *, afresh: bool) -> None:
        """Take what was found in the background: a detection, a scale or a failure."""
        try:
            found = finding.result()
            if isinstance(found, Detection):
                self.take(found, afresh=afresh)
            elif found:
                self._take_scale(found)
        except CephError as error:
            self.notice = str(error)
            self.rejected = isinstance(error, NotRecognisedError)
        self.unsolved = False

    def _take_scale(self, scale: Scale) -> None:
        self.load()
        if not self.tracing.has_settled_scale:
            self.tracing = self.tracing.replace(scale=scale)
            self.save()

    def want(self, names: Collection[str] | None) -> None:
        """Show detections of these landmarks only, or of all."""
        self.wanted, before = names, self.tracing
        if not before.reviewed:
            self.tracing = self._completed(self._only_wanted(before))
        if self.tracing != before:
            self.save()

    def release(self) -> None:
        """Let go of the pixels and maps, and keep the work."""
        self.image = self.detection = None
        self.moved, self.notice, self.to_place, self.unsolved = {}, "", (), False

    def _advance(self, tracing: Tracing) -> None:
        self.moved, self.notice = _moved(self.tracing, tracing), ""
        self.tracing = tracing
        self.save()

    def _solved(self, tracing: Tracing) -> Tracing:
        if self.detection is None:
            return tracing
        return self._only_wanted(self.detection.solve(tracing))

    def _completed(self, tracing: Tracing) -> Tracing:
        """With detections for the landmarks that have no entry at all."""
        names = self.detection.model.names if self.detection else []
        wanted = names if self.wanted is None else set(names) & set(self.wanted)
        if tracing.landmarks.keys() >= set(wanted):
            return tracing
        solved = self._solved(tracing)
        return solved.replace(landmarks=solved.landmarks | tracing.landmarks)

    def _only_wanted(self, tracing: Tracing) -> Tracing:
        wanted = () if self.blind else self.wanted
        return tracing if wanted is None else tracing.with_detections_of(wanted)

    def _stored(self) -> Tracing | None:
        stored = read_stored(self.file, self.tracing.image) if self.file else None
        return stored.with_detections_of(()) if stored and self.blind else stored

    def _pull(self) -> None:
        stored = self._stored()
        merged, conflicts = merge(self.saved, self.tracing, stored)
        if conflicts and self.file:
            cause = f"another program has also changed {', '.join(conflicts)}"
            raise ConflictError(self.file, cause)
        if stored and self.saved and stored != self.saved:
            self.notice = (
                "Another program changed the tracing file. Its changes are in."
            )
        self.tracing, self.saved = merged, stored

    def _check_image(self) -> None:
        now = stamp(self.image_file)
        if self.image_file is None or now == self._image_stamp:
            return
        replaced = None
        with suppress(CephError):  # An image that is gone contradicts nothing.
            replaced = mismatch(self.tracing.image, read_image(self.image_file).info)
        if replaced:
            raise FileError(self.image_file, "it was replaced by another image")
        self._image_stamp = now


def stamp(path: Path | None) -> tuple[int, int] | None:
    """What changes when a file does."""
    try:
        status = path.stat() if path else None
    except OSError:
        return None
    return (status.st_mtime_ns, status.st_size) if status else None


def _work(tracing: Tracing | None) -> tuple[Any, ...]:
    if tracing is None:
        return {}, None, False
    scale = tracing.scale if tracing.has_manual_scale else None
    return tracing.checked, scale, tracing.reviewed


def _moved(before: Tracing, after: Tracing) -> dict[str, XY]:
    least = _NOTICEABLE * style.unit_of(after)
    return {
        name: old.xy
        for name, old in before.landmarks.items()
        if (new := after.landmarks.get(name))
        and not (old.checked or new.checked)
        and old.xy
        and new.xy
        and after.image.distance(old.xy, new.xy) > least
    }


def _check_inside(edited: Tracing, before: Tracing) -> None:
    width, height = edited.image.width, edited.image.height
    for name, (x, y) in edited.checked_points.items():
        old = before.landmarks.get(name)
        inside = -1 <= x <= width and -1 <= y <= height
        if not inside and not (old and old.xy == (x, y)):
            raise CephError(f"{name} cannot lie outside the image.")
