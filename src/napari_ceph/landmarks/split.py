"""Which images are held out of training. Labelling more moves none of them."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence

from napari_ceph.fingerprint import alike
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
    leaders = list(range(len(subjects)))
    for index, one in enumerate(subjects):
        for before, other in enumerate(subjects[:index]):
            same_patient = one.patient is not None and one.patient == other.patient
            if same_patient or alike(one.fingerprint, other.fingerprint):
                old, new = leaders[index], leaders[before]
                leaders = [new if each == old else each for each in leaders]
    groups = defaultdict(list)
    for index, leader in enumerate(leaders):
        groups[leader].append(index)
    return list(groups.values())
