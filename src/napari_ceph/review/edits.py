"""What a person can do to a tracing, and which point they should look at next."""

from collections.abc import Collection

from napari_ceph.errors import CephError
from napari_ceph.tracing import XY, Landmark, Tracing


def placed(tracing: Tracing, name: str, xy: XY | None) -> Tracing:
    """With the landmark put at `xy`, or marked as not visible."""
    point = Landmark.placed(name, xy)
    return tracing.replace(landmarks=tracing.landmarks | {name: point})


def nudged(tracing: Tracing, name: str, right: float, down: float) -> Tracing:
    xy = position(tracing, name)
    return placed(tracing, name, (xy[0] + right, xy[1] + down)) if xy else tracing


def accepted(tracing: Tracing, names: Collection[str]) -> Tracing:
    """With the detections among `names` agreed to, where they are."""
    agreed = {
        name: each.model_copy(update={"source": "accepted", "flagged": False})
        for name, each in tracing.landmarks.items()
        if name in names and not each.checked
    }
    return tracing.replace(landmarks=tracing.landmarks | agreed)


def reviewed(tracing: Tracing) -> Tracing:
    """With every detection accepted, and locked."""
    if not tracing.landmarks:
        raise CephError("This image has no landmarks to accept yet.")
    return accepted(tracing, tracing.landmarks).replace(reviewed=True)


def reopened(tracing: Tracing) -> Tracing:
    return tracing.replace(reviewed=False)


def position(tracing: Tracing, name: str | None) -> XY | None:
    landmark = tracing.landmarks.get(name or "")
    return landmark.xy if landmark else None


def doubtful(tracing: Tracing) -> list[str]:
    """The flagged detections, the least certain first."""
    flagged = [e for e in tracing.landmarks.values() if e.flagged and not e.checked]
    return [each.name for each in sorted(flagged, key=lambda e: -(e.radius_px or 0))]


def next_doubtful(tracing: Tracing, current: str | None) -> str | None:
    names = doubtful(tracing)
    start = names.index(current) + 1 if current in names else 0
    return names[start % len(names)] if names else None


def state_of(landmark: Landmark | None) -> str:
    if landmark is None:
        return "to place"
    if landmark.xy is None:
        return "not visible" if landmark.checked else "not found"
    return "doubtful" if landmark.flagged and not landmark.checked else landmark.source
