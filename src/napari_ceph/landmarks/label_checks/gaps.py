"""Points and images that training has to do without."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from napari_ceph.landmarks.label_checks.entries import Entry, Finding, landmark_names
from napari_ceph.wording import counted, listed

_LANDMARKS_NAMED = 30


def missing_points(entries: Sequence[Entry]) -> Iterator[Finding]:
    """A point that a person called not visible is not missing."""
    lacking = defaultdict(list)
    for entry in entries:
        accounted = {*entry.names, *entry.not_visible, *entry.only_detected}
        lacking[frozenset(accounted)].append(entry.image)
    names_by_images = defaultdict(list)
    for name in landmark_names(entries):
        images = (i for has, each in lacking.items() if name not in has for i in each)
        names_by_images[tuple(sorted(images))].append(name)
    for lacked_by, names in names_by_images.items():
        if lacked_by:
            text = f"{_subject(names)} missing on {_share(lacked_by, len(entries))}."
            yield Finding("doubt", text, lacked_by)


def detections(entries: Sequence[Entry]) -> Iterator[Finding]:
    """What is left out because no person has answered for it."""
    known = set(landmark_names(entries))
    begun = [entry for entry in entries if entry.readings and entry.only_detected]
    if lost := sorted({n for entry in begun for n in entry.only_detected} - known):
        yield Finding(
            "doubt",
            f"{_subject(lost)} only detected, and will not be in the new model. "
            "Accept the points that are right to keep them.",
        )
    if points := sum(len(entry.only_detected & known) for entry in begun):
        images = [entry.image for entry in begun if entry.only_detected & known]
        text = f"Left out as only detected: {counted(points, 'point')} on "
        yield Finding("note", f"{text}{listed(images)}.", images)
    if images := [entry.image for entry in entries if not entry.readings]:
        text = "No point was placed or accepted on"
        yield Finding("note", f"{text} {_share(images, len(entries))}.", images)


def _subject(names: Sequence[str]) -> str:
    return f"{listed(names, _LANDMARKS_NAMED)} {'are' if names[1:] else 'is'}"


def _share(images: Sequence[str], total: int) -> str:
    return f"{len(images)} of {counted(total, 'image')}: {listed(images)}"
