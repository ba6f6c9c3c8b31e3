"""The pattern of longer marks, which also tells marks from the gaps between them."""

import numpy as np
from numpy.typing import NDArray

from napari_ceph.ruler.strip import COLUMNS, ROWS, Strip

_REACH = 4 * COLUMNS
# Every how many marks a long one may come, and how many must be seen to say so.
_PATTERNS = ((10, 3), (5, 2), (2, 4))
_CLEAR = 0.3  # Long marks exceed the rest by this share of their own excess.


def find_long_marks(
    strip: Strip, periods: NDArray, columns: NDArray
) -> tuple[int | None, bool]:
    """Every how many marks a long one comes, and whether the marks are dark."""
    if len(periods) < 4:
        return None, False
    bright, dark = (
        strip.patches(periods + half, columns, _REACH)[:, ROWS // 2]
        for half in (0, 0.5)
    )
    contrast = float(np.median(bright[:, _REACH] - dark[:, _REACH]))
    excesses = [_excess(each, contrast) for each in (bright, dark)]
    # Long marks make the marks differ from each other, and leave the gaps alike.
    on_dark = bool(excesses[1][1:-1].std() > excesses[0][1:-1].std())
    numbers = np.round(periods - periods[0])
    long_every = _pattern(numbers[1:-1], excesses[on_dark][1:-1])
    if long_every is None:  # Then the narrower of the two, which peaks higher.
        on_dark = bool(np.median(dark[:, _REACH] + bright[:, _REACH]) < 0)
    return long_every, on_dark


def _excess(cuts: NDArray, contrast: float) -> NDArray:
    """How much more there is of each mark than of the usual one, in pitches."""
    usual = np.quantile(np.abs(cuts), 0.3, axis=0)
    extra = np.maximum(np.abs(cuts) - usual - 0.15 * abs(contrast), 0)
    return extra.sum(axis=1) / (abs(contrast) * COLUMNS + 1e-9)


def _pattern(periods: NDArray, excess: NDArray) -> int | None:
    for every, fewest in _PATTERNS:
        for offset in range(every):
            long = periods % every == offset
            if long.sum() < fewest or (~long).sum() < fewest * (every - 1) - 1:
                continue
            least = np.quantile(excess[long], 0.2)
            others = np.quantile(excess[~long], 0.93)
            if least > 0.06 and least - others > _CLEAR * least:
                return every
    return None
