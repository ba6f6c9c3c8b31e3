"""One open image's tracing: every edit is solved again, saved and undoable."""

from collections.abc import Collection, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from napari_ceph import style
from napari_ceph.errors import CephError, NotRecognisedError
from napari_ceph.review.detection import Detection, Finding
from napari_ceph.review.history import History
from napari_ceph.review.saved_tracing import SavedTracing
from napari_ceph.tracing import XY, Scale, Tracing, outside

LOCKED = "This image is reviewed, and so locked. Reopen it in Label and review."
BLIND = "This is a blind round, which shows no detections."
_NOTICEABLE = 0.25  # In the units of `style.Layout`: about millimetres.


@dataclass(eq=False)
class Record(SavedTracing):
    """What an image's layers show, with its undo history and its detection."""

    # The landmarks whose detections are shown. None stands for all.
    wanted: Collection[str] | None = None
    # The model did not recognise the image.
    rejected: bool = False
    detection: Detection | None = None
    # An edit waits for a detection, to be solved again.
    unsolved: bool = False
    history: History = field(default_factory=History)
    # Where the detections were that the last edit moved.
    moved: dict[str, XY] = field(default_factory=dict)
    # The names that the next added points take.
    to_place: Sequence[str] = ()

    def __deepcopy__(self, memo: dict[int, Any]) -> "Record":
        """A duplicated layer is a scratch copy, whose edits must not reach the file."""
        return Record(self.tracing)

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
        after = self._only_wanted(after)
        if after.checked != before.checked:
            self.edit(after)
            return
        if after.scale != before.scale and (before.scale or after.has_manual_scale):
            self.history.add(before, after)
        self._advance(after)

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
    for name in outside(edited.checked_points, edited.image.size):
        old = before.landmarks.get(name)
        if not (old and old.xy == edited.landmarks[name].xy):
            raise CephError(f"{name} cannot lie outside the image.")
