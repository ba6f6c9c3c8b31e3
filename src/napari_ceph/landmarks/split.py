"""Which images are held out of training. Labelling more moves none of them."""

import hashlib
from collections import Counter
from collections.abc import Sequence

from scipy.cluster.hierarchy import DisjointSet

from napari_ceph.fingerprint import fingerprint
from napari_ceph.landmarks.copies import copies
from napari_ceph.landmarks.subject import Subject

HELD_OUT_SHARE = 1 / 8
FEWEST_EXAMPLES_OF_A_LANDMARK = 2


def held_out(subjects: Sequence[Subject]) -> set[int]:
    """The places of the subjects whose patient, or else content, draws a low lot.

    A set too small for any such lot lends its lowest, and never more than half.
    """
    groups = _groups(subjects)
    lots = [max(_lot(subjects[index]) for index in group) for group in groups]
    remaining = Counter(name for subject in subjects for name in subject.labelled)
    held: set[int] = set()
    for lot, group in sorted(zip(lots, groups, strict=True)):
        if held and lot >= HELD_OUT_SHARE:
            break
        taken = Counter(name for index in group for name in subjects[index].labelled)
        if len(held) + len(group) <= len(subjects) / 2 and all(
            remaining[name] - count >= FEWEST_EXAMPLES_OF_A_LANDMARK
            for name, count in taken.items()
        ):
            held.update(group)
            remaining -= taken
    return held


def _lot(subject: Subject) -> float:
    key = subject.patient or subject.fingerprint
    digest = hashlib.sha256(key.encode(errors="replace")).digest()
    return int.from_bytes(digest[:4]) / 2**32


def _groups(subjects: Sequence[Subject]) -> list[list[int]]:
    """A patient's images go together, and so do copies of one image."""
    groups = DisjointSet(range(len(subjects)))
    first_visits: dict[str, int] = {}
    for index, subject in enumerate(subjects):
        if subject.patient:
            groups.merge(index, first_visits.setdefault(subject.patient, index))
    # The subjects are upright by now, so turned and mirrored copies match too.
    for first, *rest in copies([fingerprint(each.pixels) for each in subjects]):
        for index in rest:
            groups.merge(first, index)
    return [sorted(group) for group in groups.subsets()]
