"""Undo and redo."""

from collections import deque
from dataclasses import dataclass, field

from napari_ceph.tracing import Landmark, Scale, Tracing

_MOST_STEPS = 1000


@dataclass(frozen=True)
class _Step:
    """The changed landmarks, the lock and the scale, each as (before, after)."""

    landmarks: dict[str, tuple[Landmark | None, Landmark | None]]
    reviewed: tuple[bool, bool]
    scale: tuple[Scale | None, Scale | None]

    @classmethod
    def between(cls, before: Tracing, after: Tracing) -> "_Step":
        pairs = {
            name: (before.landmarks.get(name), after.landmarks.get(name))
            for name in before.landmarks | after.landmarks
        }
        changed = {name: (a, b) for name, (a, b) in pairs.items() if a != b}
        return cls(
            changed, (before.reviewed, after.reviewed), (before.scale, after.scale)
        )

    def reverted(self, tracing: Tracing) -> Tracing:
        landmarks = dict(tracing.landmarks)
        for name, (before, after) in self.landmarks.items():
            now = landmarks.get(name)
            if now and now.checked and now != after:
                continue  # Someone else has set it since.
            if before is None:
                landmarks.pop(name, None)
            else:
                landmarks[name] = before
        scale = self.scale[0] if tracing.scale == self.scale[1] else tracing.scale
        return tracing.replace(
            landmarks=landmarks, reviewed=self.reviewed[0], scale=scale
        )


@dataclass
class History:
    """One image's edits. Undoing one also puts back the detections that it moved."""

    done: deque[_Step] = field(default_factory=lambda: deque(maxlen=_MOST_STEPS))
    undone: deque[_Step] = field(default_factory=deque)

    def add(self, before: Tracing, after: Tracing) -> None:
        self.done.append(_Step.between(before, after))
        self.undone.clear()

    def undo(self, tracing: Tracing) -> Tracing:
        return _revert(tracing, self.done, self.undone)

    def redo(self, tracing: Tracing) -> Tracing:
        return _revert(tracing, self.undone, self.done)


def _revert(tracing: Tracing, source: deque[_Step], target: deque[_Step]) -> Tracing:
    if not source:
        return tracing
    reverted = source.pop().reverted(tracing)
    target.append(_Step.between(tracing, reverted))
    return reverted
