"""Section II.D: tracing the long marks, without the stains, and their ratio."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_ceph.ruler.voting.edge import BAR_WIDTH, LENGTH, Region
from napari_ceph.ruler.voting.votes import Points

MAJOR_MM = 5
_BAR_MM = 50
_FIRST_OFFSET, _OFFSET_STEP = 10, 3
_TOP_HAT = 15
_MARK_DEPTH = 30  # Grey levels.
_TOLERANCE = 0.12


def eliminate_stains(intervals: Sequence[float]) -> list[tuple[float, float]]:
    """Merge short intervals until they reach the longest, as (start, length) pairs."""
    longest, merged = max(intervals), []
    start = end = 0.0
    for interval in intervals:
        if end - start + interval > (1 + _TOLERANCE) * longest:
            start = end  # What came before was a stain outside the marks.
        end += interval
        if end - start >= (1 - _TOLERANCE) * longest:
            merged.append((start, end - start))
            start = end
    return merged


def trace_major_marks(region: Region, corners: Points) -> tuple[Points, float] | None:
    """The major marks in the image, and the millimetres per pixel that they give.

    With all ten in view, that is equation 6: 45 mm over the first to the tenth.
    """
    top, bottom = corners
    rows = np.arange(max(top.imag - 10, 0), min(bottom.imag + 10, len(region.pixels)))
    edge = np.interp(rows, [top.imag, bottom.imag], [top.real, bottom.real])
    best: list[tuple[float, float]] = []
    # Marks may hang from either side of the bar, so every offset gets its turn.
    for offset in range(_FIRST_OFFSET, BAR_WIDTH, _OFFSET_STEP):
        columns = np.round(edge + offset).astype(int)
        peaks = _dark_peaks(region.pixels[rows.astype(int), columns])
        if len(peaks) < 2 or np.diff(peaks).mean() < 0.05 * LENGTH:
            continue  # This line crosses no marks, or the short ones too.
        merged = eliminate_stains(np.diff(peaks).tolist())
        if len(merged) > len(best):
            best = merged
            starts = [start for start, _ in merged]
            marks = (peaks[0] + np.array([*starts, sum(merged[-1])])).astype(int)
            line = columns[marks] + 1j * rows[marks]
    if not best:
        return None
    interval = np.mean([length for _, length in best])
    # Some rulers have still longer marks every 10 mm, and a line may cross only those.
    mm = MAJOR_MM * max(1, round(interval * _BAR_MM / LENGTH / MAJOR_MM))
    return region.to_image(line), float(mm / (interval * abs(region.step)))


def _dark_peaks(line: NDArray[np.uint8]) -> NDArray[np.intp]:
    """The deepest sample of each dip in the black top-hat of `line`."""
    depth = cv2.morphologyEx(
        line[None], cv2.MORPH_BLACKHAT, np.ones((1, _TOP_HAT), np.uint8)
    )[0]
    deep = np.flatnonzero(depth > _MARK_DEPTH)
    dips = np.split(deep, np.flatnonzero(np.diff(deep) > 1) + 1)
    return np.array([dip[depth[dip].argmax()] for dip in dips if len(dip)], np.intp)
