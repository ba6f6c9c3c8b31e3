"""Finding the copies of one radiograph among many fingerprints."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

# Of a fingerprint's bits. Stricter than `alike`, since every pair gets its chance.
_DIFFERING_SHARE = 0.11


def copies(fingerprints: Sequence[str], *others: Sequence[str]) -> Iterator[list[int]]:
    """Groups of places. `others` are the same images' fingerprints in other poses."""
    versions = np.array([_signs(each) for each in (fingerprints, *others)])
    unseen = np.ones(len(fingerprints), bool)
    for index, signs in enumerate(versions[0]):
        if not unseen[index]:
            continue
        agreement = np.abs(versions @ signs).max(axis=0) / len(signs)
        group = unseen & (agreement >= 1 - 2 * _DIFFERING_SHARE)
        unseen &= ~group
        if group.sum() > 1:
            yield np.flatnonzero(group).tolist()


def _signs(fingerprints: Sequence[str]) -> NDArray[np.float32]:
    codes = [np.frombuffer(bytes.fromhex(each), np.uint8) for each in fingerprints]
    return np.array([np.unpackbits(code) for code in codes], np.float32) * 2 - 1
