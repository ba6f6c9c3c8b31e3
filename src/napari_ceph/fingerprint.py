"""A short code that tells one radiograph from another, however each was saved."""

import cv2
import numpy as np
from numpy.typing import NDArray

_SIDE = 16
_TOLERATED_SHARE = 0.18


def fingerprint(pixels: NDArray) -> str:
    """The signs of the 256 lowest spatial frequencies, in hexadecimal."""
    step = max(1, min(pixels.shape) // 256)
    # A device gives all its images the same border, so only the middle tells.
    rows, columns = (slice(side // 5, side - side // 5, step) for side in pixels.shape)
    coarse = pixels[rows, columns].astype(np.float32)
    thumbnail = cv2.resize(coarse, (64, 64), interpolation=cv2.INTER_AREA)
    return np.packbits(cv2.dct(thumbnail)[:_SIDE, :_SIDE] > 0).tobytes().hex()


def alike(first: str, second: str) -> bool:
    """Whether two fingerprints are of one radiograph, or of it and its negative."""
    differing = (int(first, 16) ^ int(second, 16)).bit_count() / _SIDE**2
    return min(differing, 1 - differing) <= _TOLERATED_SHARE
