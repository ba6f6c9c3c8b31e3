"""A straightened cut along a run of marks, taken apart period by period."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_ceph.ruler.comb import Seed
from napari_ceph.ruler.median import median
from napari_ceph.ruler.pyramid import Pixels, Pyramid

ROWS = 8  # To a pitch, along the ruler.
COLUMNS = 6  # To a pitch, across it.
HALF_WIDTH = 7 * COLUMNS
_SWAY = COLUMNS + 1  # How far a warped ruler may stray from the axis.

_OFFSETS = np.arange(-ROWS, ROWS)
# A triangle two pitches wide is blind to the background's level and slope.
_WAVE = ((1 - np.abs(_OFFSETS) / ROWS) * np.exp(-2j * np.pi * _OFFSETS / ROWS)).astype(
    np.complex64
)
_ONE_PITCH = np.array([0.5, *[1] * (ROWS - 1), 0.5], np.float32)[:, None] / ROWS


@dataclass(frozen=True)
class Ridge:
    """For each period of a strip: the column where the marks are, and what is there.

    `waves` has the strength and phase of the marks. `repetition` is how like the
    period's two halves are, and `purity` how much of them the wave explains.
    """

    width: int
    columns: NDArray[np.intp]
    waves: NDArray[np.complex64]
    repetition: NDArray
    purity: NDArray


@dataclass(frozen=True)
class Strip:
    """Periods `numbers` of the seed's step, each with a pitch on either side."""

    seed: Seed
    numbers: NDArray[np.int_]
    grey: Pixels

    @classmethod
    def cut(cls, pyramid: Pyramid, seed: Seed, reach: int) -> "Strip":
        numbers = np.arange(-reach, reach + 1)
        numbers = numbers[pyramid.holds(seed.centre + numbers * seed.step)]
        across = seed.step * 1j / COLUMNS
        origin = (
            seed.centre
            + (numbers.min(initial=reach) - 1) * seed.step
            - HALF_WIDTH * across
        )
        shape = ((len(numbers) + 1) * ROWS, 2 * HALF_WIDTH + 1)
        return cls(
            seed, numbers, pyramid.strip(origin, seed.step / ROWS, across, shape)
        )

    def place(self, along: NDArray, columns: NDArray) -> NDArray[np.complex128]:
        """The image's point `along` pitches from the seed, in each of `columns`."""
        across = (columns - HALF_WIDTH) / COLUMNS
        return self.seed.centre + self.seed.step * (along + 1j * across)

    @cached_property
    def detail(self) -> Pixels:
        """The strip less its mean over one pitch."""
        return self.grey - cv2.filter2D(
            self.grey, -1, _ONE_PITCH, borderType=cv2.BORDER_REPLICATE
        )

    def patches(self, periods: NDArray, columns: NDArray, reach: int) -> Pixels:
        """The detail around each of `periods`, as (period, row, column)."""
        first = np.round(periods * ROWS + ROWS / 2).astype(int)
        rows = np.clip(first[:, None] + np.arange(ROWS), 0, len(self.grey) - 1)
        across = np.clip(
            columns[:, None] + np.arange(-reach, reach + 1), 0, 2 * HALF_WIDTH
        )
        return self.detail[rows[:, :, None], across[:, None, :]]

    def ridge(self, trusted: NDArray[np.bool_], search: int) -> Ridge:
        """Follow the marks that `trusted` periods have within `search` columns."""
        strength = np.abs(_periods(self.detail) @ _WAVE)
        across = median(strength[trusted])
        near = slice(HALF_WIDTH - search, HALF_WIDTH + search + 1)
        peak = near.start + int(across[near].argmax())
        weak = np.flatnonzero(across < 0.5 * across[peak])
        low = weak[weak < peak].max(initial=-1) + 1
        high = weak[weak > peak].min(initial=len(across))
        width, middle = int(high - low), int(low + high - 1) // 2

        windows = _periods(cv2.blur(self.detail, (width | 1, 1)))
        first = max(middle - _SWAY, 0)
        strength = np.abs(windows[:, first : middle + _SWAY + 1] @ _WAVE)
        columns = first + cv2.blur(strength, (1, 3)).argmax(axis=1)
        profiles = windows[np.arange(len(columns)), columns]
        waves = profiles @ _WAVE
        before, after = profiles[:, :ROWS], profiles[:, ROWS:]
        energy = (profiles**2).sum(axis=1) + 1e-12
        repetition = 2 * (before * after).sum(axis=1) / energy
        purity = 4 * np.abs(waves) ** 2 / ROWS / energy
        return Ridge(width, columns, waves, repetition, purity)


def _periods(strip: Pixels) -> Pixels:
    """As (period, column, row within the two pitches around that period)."""
    pitches = strip.reshape(-1, ROWS, strip.shape[1])
    return np.concatenate([pitches[:-1], pitches[1:]], axis=1).swapaxes(1, 2)
