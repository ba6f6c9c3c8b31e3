"""Reading a few thin marks that are far apart, one by one.

They make too faint a wave to be read by its phase, and the bar's ends drown it.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_ceph.ruler.comb import Seed
from napari_ceph.ruler.fit import fit_marks
from napari_ceph.ruler.pyramid import Pyramid
from napari_ceph.ruler.run import Run, stroke_likeness

_SAMPLES = 48  # To a pitch, as are the next three.
_HALF_WINDOW = 12
_HALF_WIDTH = 48
_THICKEST = 9
_REACHES = (2, 6, 30, 30)
_FEWEST = 4
_LONGEST_GAP = 3


def read_thin_marks(pyramid: Pyramid, seed: Seed, smallest_break: float) -> Run | None:
    """The run of thin marks, one of which is at the seed's centre."""
    for reach in _REACHES:
        numbers = np.arange(-reach, reach + 1)
        numbers = numbers[pyramid.holds(seed.centre + numbers * seed.step)]
        if len(numbers) < _FEWEST or 0 not in numbers:
            return None
        patches, between = np.split(
            _periods(pyramid, seed, numbers), [2 * _HALF_WINDOW + 1], axis=1
        )
        usual = np.median(patches[np.abs(numbers) <= 2], axis=0)
        span = _span(usual)
        if span.start == span.stop:
            return None
        shifts, marked = _positions(
            patches[:, :, span].mean(axis=2), usual[:, span].mean(axis=1)
        )
        found = _around_zero(numbers, marked)
        if len(found) < _FEWEST - 1:
            return None
        numbers, patches = numbers[found], patches[found]
        along = numbers + shifts[found]
        # Long marks pull the centroid aside, so the direction comes from their feet.
        across = _feet(patches, span)
        slope = np.polyfit(numbers, across, 1)[0]
        middle = (span.start + span.stop - 1) / 2 - _HALF_WIDTH
        marks = seed.centre + seed.step * (
            along + 1j * (middle / _SAMPLES + slope * numbers)
        )
        step, centre = np.polyfit(numbers, marks, 1)
        read_step, seed = seed.step, Seed(complex(centre), complex(step))
    if len(found) < _FEWEST or _skips_marks(
        patches[:, :, span], between[found][:, :, span]
    ):
        return None
    fit = fit_marks(numbers, along * abs(read_step), smallest_break, spare_ends=False)
    width = (span.stop - span.start) / _SAMPLES
    return Run(
        marks=marks[fit.inliers],
        numbers=numbers[fit.inliers],
        direction=seed.step / abs(seed.step),
        fit=fit,
        width=width if span.start > 0 or span.stop <= 2 * _HALF_WIDTH else np.inf,
        sway=float(
            np.median(
                np.abs(across - slope * numbers - np.median(across - slope * numbers))
            )
        ),
        likeness=stroke_likeness(patches[:, :, span]),
        thin=True,
    )


def _periods(pyramid: Pyramid, seed: Seed, numbers: NDArray) -> NDArray:
    """What differs from the bar in each period, as (mark, row, column).

    A mark is expected in the middle of the first `2 * _HALF_WINDOW + 1` rows.
    """
    down = seed.step / _SAMPLES
    origin = (
        seed.centre + numbers[0] * seed.step - down * (_HALF_WINDOW + 1j * _HALF_WIDTH)
    )
    shape = (len(numbers) * _SAMPLES, 2 * _HALF_WIDTH + 1)
    strip = cv2.GaussianBlur(pyramid.strip(origin, down, 1j * down, shape), (0, 0), 1)
    periods = strip.reshape(len(numbers), _SAMPLES, -1)
    return periods - np.median(
        periods[:, : 2 * _HALF_WINDOW + 1], axis=1, keepdims=True
    )


def _skips_marks(patches: NDArray, between: NDArray) -> bool:
    """Whether more marks lie between these, which would make their unit a guess."""
    near, far = (
        np.abs(np.median(each.mean(axis=2), axis=0)) for each in (patches, between)
    )
    beside = np.abs(np.arange(len(near)) - _HALF_WINDOW) > _THICKEST / 2 + 2
    return bool(max(near[beside].max(), far.max()) > 0.3 * near.max())


def _span(usual: NDArray) -> slice:
    """The columns of the stroke near the middle: none unless it is a thin one."""
    near = np.abs(usual[:, _HALF_WIDTH // 2 : -_HALF_WIDTH // 2])
    row, column = np.unravel_index(near.argmax(), near.shape)
    column += _HALF_WIDTH // 2
    stroke = usual * np.sign(usual[row, column]) > 0.5 * near.max()
    if not 0 < stroke[:, column].sum() <= _THICKEST:
        return slice(0, 0)
    beyond = np.flatnonzero(~stroke.any(axis=0))
    low = beyond[beyond < column].max(initial=-1) + 1
    return slice(int(low), int(beyond[beyond > column].min(initial=usual.shape[1])))


def _positions(profiles: NDArray, usual: NDArray) -> tuple[NDArray, NDArray[np.bool_]]:
    """How far each lies past its patch's middle, in pitches, and which are marks."""
    heights = profiles / usual[np.abs(usual).argmax()]
    # The centroid of the upper half is exact for a flat top too.
    peaks = heights.max(axis=1)
    near = np.abs(np.arange(len(usual)) - heights.argmax(axis=1)[:, None]) <= _THICKEST
    weights = np.maximum(heights - 0.4 * peaks[:, None], 0) * near + 1e-9
    rows = weights @ np.arange(len(usual)) / weights.sum(axis=1)
    marked = (
        (peaks > 0.55)
        & (peaks < 1.8)
        & (np.abs(rows - _HALF_WINDOW) < _HALF_WINDOW - 3)
    )
    return (rows - _HALF_WINDOW) / _SAMPLES, marked


def _feet(patches: NDArray, span: slice) -> NDArray:
    """Where across the ruler each mark ends, on the side where they end alike."""
    around = np.abs(patches[:, :, max(span.start - 8, 0) : span.stop + 8]).max(axis=1)
    stroke = around > 0.5 * around.max(axis=1, keepdims=True)
    sides = stroke.argmax(axis=1), -stroke[:, ::-1].argmax(axis=1)
    return min(sides, key=lambda side: np.abs(np.diff(side, 2)).sum()) / _SAMPLES


def _around_zero(numbers: NDArray, marked: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The marks that hang together with the seed's, across a tag."""
    found = np.flatnonzero(marked)
    pieces = np.split(found, np.flatnonzero(np.diff(found) > _LONGEST_GAP) + 1)
    return min(
        pieces, key=lambda piece: np.abs(numbers[piece]).min(initial=len(numbers) ** 2)
    )
