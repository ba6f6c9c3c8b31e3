"""Radiographs that are in a training set more than once."""

from collections.abc import Iterator, Sequence

from napari_ceph.landmarks.copies import copies
from napari_ceph.landmarks.label_checks.entries import Entry, Finding
from napari_ceph.wording import listed


def repeated_images(entries: Sequence[Entry]) -> Iterator[Finding]:
    """Copies count whether they were saved again, resized, mirrored or inverted."""
    plain = [entry.fingerprint for entry in entries]
    for group in copies(plain, [entry.mirrored_fingerprint for entry in entries]):
        images = [entries[index].image for index in group]
        yield Finding("doubt", f"{listed(images)} are the same image.", images)
