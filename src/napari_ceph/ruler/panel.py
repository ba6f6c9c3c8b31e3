"""The radiograph's own part of a screenshot or a scan.

A viewer's lists and toolbars are evenly spaced too, and its scale bar or a rule laid
beside a film does not measure the patient. The ruler is sought only in the panel.
"""

import numpy as np
from numpy.typing import NDArray

from napari_ceph.ruler.median import median

_CELLS = 400
_SAME_SHADE = 0.01  # Of the range.
# An edge is two plain lines, unlike the line that lies a little further in.
_PLAIN_SHARE = 0.85
_STEP_SHARE = 0.4
_STEP_CELLS = 2
_MARGIN = 0.04  # In heads. Some rulers touch the edge.


def panel_around(pixels: NDArray, head: NDArray[np.complex128]) -> tuple[slice, slice]:
    """The rows and columns between the straight, plain edges nearest to the head.

    `head` is sella and nasion, as x + iy.
    """
    step = max(1, min(pixels.shape) // _CELLS)
    cells = pixels[::step, ::step].astype(np.float32)
    tolerance = _SAME_SHADE * float(np.ptp(cells))
    kept = [head.imag / step, head.real / step]
    bounds = [[0, side] for side in cells.shape]
    changed = True
    while changed:
        changed = False
        for axis in (0, 1):
            part = cells[slice(*bounds[0]), slice(*bounds[1])]
            start = bounds[axis][0]
            low, high = _edges(part.T if axis else part, kept[axis] - start, tolerance)
            changed |= high - low < part.shape[axis]
            bounds[axis] = [start + low, start + high]
    margin = round(_MARGIN * abs(head[1] - head[0]))
    rows, columns = (
        slice(max(low * step - margin, 0), high * step + margin) for low, high in bounds
    )
    return rows, columns


def _edges(lines: NDArray, kept: NDArray, tolerance: float) -> tuple[int, int]:
    def plain(numbers: NDArray) -> NDArray[np.bool_]:
        chosen = lines[numbers].T
        alike = np.abs(chosen - median(chosen[::8])) <= tolerance
        return alike.mean(axis=0) >= _PLAIN_SHARE

    gap = _STEP_CELLS
    stepped = (np.abs(lines[gap:] - lines[:-gap]) > 2 * tolerance).mean(axis=1)
    first = np.flatnonzero(stepped >= _STEP_SHARE)  # Of each pair of unlike lines.
    before = first[(first > 0) & (first + gap < kept.min())]
    after = first[(first > kept.max()) & (first + gap + 1 < len(lines))] + gap
    before = before[plain(before) & plain(before - 1)]
    after = after[plain(after) & plain(after + 1)]
    return int(before.max(initial=-1)) + 1, int(after.min(initial=len(lines)))
