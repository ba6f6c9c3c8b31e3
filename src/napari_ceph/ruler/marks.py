"""The mark reader behind every locator: from a rough seed to sub-pixel marks."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from napari_ceph.ruler.comb import Seed
from napari_ceph.ruler.fit import fit_marks
from napari_ceph.ruler.long_marks import find_long_marks
from napari_ceph.ruler.median import median
from napari_ceph.ruler.pyramid import Pyramid
from napari_ceph.ruler.run import Run, stroke_likeness
from napari_ceph.ruler.strip import COLUMNS, HALF_WIDTH, Ridge, Strip
from napari_ceph.ruler.thin_marks import read_thin_marks

# Periods to either side of the seed. Each pass aims the next, longer one.
_REACHES = (4, 10, 30, 220)
_FEWEST_IN_A_ROW = 3
_FEWEST = 4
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
        if reach > 10 * half_run:  # The run ended well inside the last strip.
            break
        wave = _Wave.follow(Strip.cut(pyramid, seed, reach), half_run, search)
        if wave is None:
            return None
        seed = wave.aimed()
        half_run, search = int(np.ptp(wave.numbers)) // 2 + 1, COLUMNS // 2
    assert wave is not None
    long_every, dark = find_long_marks(wave.strip, wave.periods, wave.columns)
    # So far the periods are centred on the bright phase, which may be the gaps.
    seed = Seed(seed.centre + 0.5 * dark * seed.step, seed.step)
    wave = _Wave.follow(Strip.cut(pyramid, seed, half_run + 3), half_run, search, dark)
    if wave is None or len(wave.numbers) < _FEWEST:
        return None
    return wave.measured(smallest_break, long_every)


@dataclass(frozen=True)
class _Wave:
    """The marked periods of a strip. `along` is where each mark is, in pitches."""

    strip: Strip
    numbers: NDArray[np.int_]
    along: NDArray
    columns: NDArray[np.intp]
    width: int

    @classmethod
    def follow(
        cls, strip: Strip, half_run: int, search: int, dark: bool = False
    ) -> "_Wave | None":
        """Marks are within `half_run` periods and `search` columns of the seed."""
        trusted = np.abs(strip.numbers) <= half_run
        if len(strip.numbers) < _FEWEST or not trusted.any():
            return None
        ridge = strip.ridge(trusted, search)
        found = _run_of_periods(ridge, trusted)
        if not len(found):
            return None
        numbers = strip.numbers[found]
        shifts = _shifts(numbers, ridge.waves[found] * (-1 if dark else 1))
        return cls(strip, numbers, numbers + shifts, ridge.columns[found], ridge.width)

    @property
    def periods(self) -> NDArray:
        """`along`, counted from the strip's start."""
        return self.along - self.strip.numbers[0]

    def aimed(self) -> Seed:
        """A seed on the middle mark, with the marks' pitch and direction."""
        middle = round((self.numbers[0] + self.numbers[-1]) / 2)
        # With a wrong pitch, the marks drift through their periods.
        (drift, slope), (offset, column) = np.polyfit(
            self.numbers - middle,
            np.column_stack([self.along - self.numbers, self.columns]),
            1,
        )
        centre = self.strip.place(middle + offset - round(offset), column)
        step = self.strip.seed.step * (1 + 1j * slope / COLUMNS) / (1 - drift)
        return Seed(complex(centre), complex(step))

    def measured(self, smallest_break: float, long_every: int | None) -> Run:
        numbers, columns, step = self.numbers, self.columns, self.strip.seed.step
        straight, smooth = (
            np.polyval(np.polyfit(numbers, columns, degree), numbers)
            for degree in (1, 3 if len(numbers) > _FEW else 1)
        )
        fit = fit_marks(
            numbers, self.along * abs(step), smallest_break, spare_ends=True
        )
        # A slice through a few letters can look like marks, so those are seen whole.
        margin = 2 if len(numbers) >= _FEW or long_every else 4
        patches = self.strip.patches(self.periods, columns, self.width // 2 + margin)
        return Run(
            marks=self.strip.place(self.along, smooth)[fit.inliers],
            numbers=numbers[fit.inliers],
            direction=step / abs(step),
            fit=fit,
            width=np.inf if self.width > 1.6 * HALF_WIDTH else self.width / COLUMNS,
            sway=float(np.median(np.abs(columns - straight))) / COLUMNS,
            likeness=stroke_likeness(patches),
            long_every=long_every,
        )


def _run_of_periods(ridge: Ridge, trusted: NDArray) -> NDArray[np.intp]:
    """The periods that hold a mark and hang together, across a tag or a stain."""
    marked = (ridge.repetition > 0.55) & (ridge.purity > 0.2)
    if np.count_nonzero(marked) < _FEWEST_IN_A_ROW:  # Most seeds end here.
        return np.zeros(0, np.intp)
    strength = np.abs(ridge.waves)
    usual = median(strength[trusted])
    marked &= (strength > 0.3 * usual) & (strength < 4 * usual)
    periods = np.flatnonzero(marked)
    pieces = np.split(periods, np.flatnonzero(np.diff(periods) > 1) + 1)
    pieces = [piece for piece in pieces if len(piece) >= _FEWEST_IN_A_ROW]
    if not pieces:
        return periods[:0]
    home = max(range(len(pieces)), key=lambda index: trusted[pieces[index]].sum())
    run = pieces[home]
    for piece in (*pieces[home + 1 :], *reversed(pieces[:home])):
        if max(piece[0] - run[-1], run[0] - piece[-1]) <= _LONGEST_GAP:
            run = np.union1d(run, piece)
    # An end mark repeats on one side only, but its wave is its neighbour's.
    for end, beyond in ((run[0], run[0] - 1), (run[-1], run[-1] + 1)):
        if (
            0 <= beyond < len(marked)
            and abs(ridge.waves[beyond] / ridge.waves[end] - 1) < 0.3
        ):
            run = np.union1d(run, beyond)
    return run


def _shifts(numbers: NDArray, waves: NDArray) -> NDArray:
    """How far each wave's crest lies past its period's middle, in pitches."""
    turns = waves[1:] * waves[:-1].conj()
    drift = median(np.angle(turns[np.diff(numbers) == 1]))
    # Without the drift, the count stays right across a gap.
    phases = (
        np.unwrap(np.angle(waves * np.exp(-1j * drift * numbers))) + drift * numbers
    )
    return -phases / (2 * np.pi)
