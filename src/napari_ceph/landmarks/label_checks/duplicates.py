"""Radiographs that are in a training set more than once."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from napari_ceph.landmarks.label_checks.entries import Entry, Finding, listed

# Of a fingerprint's bits. Stricter than `alike`, since every pair gets its chance.
_DIFFERING_SHARE = 0.11


def repeated_images(entries: Sequence[Entry]) -> Iterator[Finding]:
    """Copies count whether they were saved again, resized, mirrored or inverted."""
    plain = _signs([entry.fingerprint for entry in entries])
    mirrored = _signs([entry.mirrored_fingerprint for entry in entries])
    unseen = np.ones(len(entries), bool)
    for index, signs in enumerate(plain):
        if not unseen[index]:
            continue
        agreement = np.maximum(abs(plain @ signs), abs(mirrored @ signs)) / len(signs)
        copies = unseen & (agreement >= 1 - 2 * _DIFFERING_SHARE)
        unseen &= ~copies
        if copies.sum() > 1:
            images = [entries[each].image for each in np.flatnonzero(copies).tolist()]
            yield Finding("doubt", f"{listed(images)} are the same image.", images)


def _signs(fingerprints: list[str]) -> NDArray[np.float32]:
    codes = [np.frombuffer(bytes.fromhex(each), np.uint8) for each in fingerprints]
    return np.array([np.unpackbits(code) for code in codes], np.float32) * 2 - 1
