"""Joining the edits in memory with those that reached the file from elsewhere."""

from typing import Any

from napari_ceph.tracing import Tracing

_SCALE = "the scale"


def merge(
    base: Tracing | None, mine: Tracing, theirs: Tracing | None
) -> tuple[Tracing, list[str]]:
    """Both sides' changes since `base`, and the names of what both set differently.

    There, `mine` is taken. Unlike `Tracing.over`, this lets a side take a point back.
    """
    if theirs is None or theirs == base:
        return mine, []
    base = base or Tracing(image=mine.image)
    conflicts = []

    def choose(name: str, versions: list[Any], by_hand: list[Any]) -> Any:
        (before, ours, other), (was, we_set, they_set) = versions, by_hand
        if we_set == was:
            return other if they_set or was or ours == before else ours
        if they_set not in (was, we_set):
            conflicts.append(name)
        return ours

    sides = (base, mine, theirs)
    checked = [side.checked for side in sides]
    landmarks = {
        name: choose(
            name,
            [side.landmarks.get(name) for side in sides],
            [each.get(name) for each in checked],
        )
        for name in mine.landmarks | theirs.landmarks
    }
    scale = choose(
        _SCALE,
        [side.scale for side in sides],
        [side.scale if side.has_manual_scale else None for side in sides],
    )
    image = mine.image.model_copy(update=theirs.image.model_extra)
    if image.pixel_aspect == 1:  # Beside a PNG, only the file knows of another.
        image = image.model_copy(update={"pixel_aspect": theirs.image.pixel_aspect})
    merged = mine.replace(
        **(theirs.model_extra or {}),
        image=image,
        scale=scale,
        model=theirs.model if mine.model == base.model else mine.model,
        reviewed=theirs.reviewed if mine.reviewed == base.reviewed else mine.reviewed,
        landmarks={name: each for name, each in landmarks.items() if each},
    )
    return merged, conflicts
