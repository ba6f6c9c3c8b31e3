"""The mark reader behind both locators: from a rough seed to sub-pixel marks."""

import numpy as np
from numpy.typing import NDArray

from napari_ceph.ruler.comb import Seed
from napari_ceph.ruler.fit import fit_marks
from napari_ceph.ruler.long_marks import find_long_marks
from napari_ceph.ruler.pyramid import Pyramid
from napari_ceph.ruler.run import Run, stroke_likeness
from napari_ceph.ruler.strip import COLUMNS, HALF_WIDTH, Ridge, Strip
from napari_ceph.ruler.thin_marks import read_thin_marks

# Periods to either side of the seed. Each pass aims the next, longer one.
_REACHES = (4, 10, 30, 220, 0)
_FEWEST_IN_A_ROW = 3
_FEWEST_BEYOND_A_GAP = 3
_LONGEST_GAP = 20
_FEW = 15
_THIN_MARKS_SHOW = 13  # Pixels apart.
_USUAL_HEAD_MM = 65
_SMALLEST_BREAK_MM = 0.17  # Real marks are cut with steps of a tenth.


def read_marks(pyramid: Pyramid, seed: Seed, head_px: float | None) -> Run | None:
    """The run of marks at `seed`, or None where nothing repeats."""
    millimetre = head_px / _USUAL_HEAD_MM if head_px else min(abs(seed.step), 10)
    smallest_break = _SMALLEST_BREAK_MM * millimetre
    if seed.on_mark:
        return read_thin_marks(pyramid, seed, smallest_break)
    run = _read_wave(pyramid, seed, smallest_break)
    if run and len(run.marks) < _FEW and run.pitch > _THIN_MARKS_SHOW:
        on_mark = Seed(
            complex(run.marks[len(run.marks) // 2]), run.direction * run.pitch
        )
        return read_thin_marks(pyramid, on_mark, smallest_break) or run
    return run


def _read_wave(pyramid: Pyramid, seed: Seed, smallest_break: float) -> Run | None:
    """Read the marks by the phase of their wave, which works down to three pixels."""
    half_run, search = 2, 2 * COLUMNS
    for reach in _REACHES:
        if (strip := Strip.cut(pyramid, seed, reach or half_run + 3)) is None:
            return None
        trusted = np.abs(strip.numbers) <= half_run
        if not trusted.any():
            return None
        ridge = strip.ridge(trusted, search)
        found = _run_of_periods(strip, ridge, trusted)
        if len(found) < _FEWEST_IN_A_ROW:
            return None
        seed = _aimed(strip, ridge, found)
        half_run, search = int(np.ptp(found)) // 2 + 1, COLUMNS // 2
    return _measured(strip, ridge, found, smallest_break) if len(found) >= 4 else None


def _run_of_periods(strip: Strip, ridge: Ridge, trusted: NDArray) -> NDArray[np.intp]:
    """The periods that hold a mark and hang together, across a tag or a stain."""
    strength = np.abs(ridge.waves)
    usual = np.median(strength[trusted])
    marked = (ridge.repetition > 0.55) & (ridge.purity > 0.2)
    marked &= (strength > 0.3 * usual) & (strength < 4 * usual)
    periods = np.flatnonzero(marked)
    pieces = np.split(periods, np.flatnonzero(np.diff(periods) > 1) + 1)
    pieces = [piece for piece in pieces if len(piece) >= _FEWEST_IN_A_ROW]
    if not pieces:
        return periods[:0]
    home = max(range(len(pieces)), key=lambda index: trusted[pieces[index]].sum())
    run = pieces[home]
    for piece in (*pieces[home + 1 :], *reversed(pieces[:home])):
        gap = max(piece[0] - run[-1], run[0] - piece[-1])
        if gap <= 3 or (gap <= _LONGEST_GAP and len(piece) >= _FEWEST_BEYOND_A_GAP):
            run = np.union1d(run, piece)
    return run


def _shifts(numbers: NDArray, waves: NDArray) -> NDArray:
    """How far each bright phase lies past its period's middle, in pitches."""
    turns = waves[1:] * waves[:-1].conj()
    neighbours = np.diff(numbers) == 1
    drift = np.median(np.angle(turns[neighbours]))
    # Without the drift, the count stays right across a gap.
    phases = (
        np.unwrap(np.angle(waves * np.exp(-1j * drift * numbers))) + drift * numbers
    )
    return -phases / (2 * np.pi)


def _aimed(strip: Strip, ridge: Ridge, found: NDArray) -> Seed:
    """A seed on the middle of the marks found, with their pitch and direction."""
    numbers, columns = strip.numbers[found], ridge.columns[found]
    middle = round((numbers[0] + numbers[-1]) / 2)
    # With a wrong pitch, the marks drift through their periods.
    drift, offset = np.polyfit(
        numbers - middle, _shifts(numbers, ridge.waves[found]), 1
    )
    slope, column = np.polyfit(numbers - middle, columns, 1)
    centre = strip.place(np.array(middle + offset - round(offset)), np.array(column))
    step = strip.seed.step * (1 + 1j * slope / COLUMNS) / (1 - drift)
    return Seed(complex(centre), step)


def _measured(strip: Strip, ridge: Ridge, found: NDArray, smallest_break: float) -> Run:
    numbers, columns, step = strip.numbers[found], ridge.columns[found], strip.seed.step
    along = numbers + _shifts(numbers, ridge.waves[found])
    long_every, to_marks = find_long_marks(strip, along - strip.numbers[0], columns)
    along += to_marks
    patches = strip.patches(along - strip.numbers[0], columns, ridge.width // 2 + 2)
    straight = np.polyval(np.polyfit(numbers, columns, 1), numbers)
    smooth = np.polyval(
        np.polyfit(numbers, columns, 3 if len(found) > 15 else 1), numbers
    )
    fit = fit_marks(numbers, along * abs(step), smallest_break, spare_ends=True)
    return Run(
        marks=strip.place(along, smooth)[fit.inliers],
        numbers=numbers[fit.inliers],
        direction=step / abs(step),
        fit=fit,
        width=np.inf if ridge.width > 1.6 * HALF_WIDTH else ridge.width / COLUMNS,
        sway=float(np.median(np.abs(columns - straight))) / COLUMNS,
        likeness=stroke_likeness(patches),
        long_every=long_every,
    )
