"""The locator that needs no training: places where the image repeats itself."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from napari_ceph.ruler.pyramid import Pixels, Pyramid

FINEST_PITCH = 2.6  # Each level of the pyramid answers for this range, in its pixels.
_COARSEST_PITCH = 6.2
_TILE = 32
_STRIDE = 12
_BUSIEST_TILES = 900
_SEEDS_IN_A_LEVEL = 120
_STANDING_OUT = 1.7  # A line or a thin bar has broad lobes, which fall short of this.
_FLANK = 2.5  # In bins: just outside a peak, given the window's width.


@dataclass(frozen=True)
class Seed:
    """A point on or near a run of marks, and the step from one mark to the next."""

    centre: complex
    step: complex
    on_mark: bool = False


def comb_seeds(pyramid: Pyramid, finest: float, coarsest: float) -> list[list[Seed]]:
    """Seeds for pitches between the two given, by level, the most promising first."""
    seeds = []
    for level in range(12):
        size = 2**level
        if (
            FINEST_PITCH * size > coarsest
            or max(pyramid.width, pyramid.height) < 24 * size
        ):
            break
        if _COARSEST_PITCH * size > 1.1 * finest:
            found = _level_seeds(pyramid[level])
            seeds.append([Seed(each.centre * size, each.step * size) for each in found])
    return seeds


def _level_seeds(pixels: Pixels) -> list[Seed]:
    """Tiles whose spectrum has a lone peak. An edge has a whole line of them."""
    margin = _TILE // 2
    detail = pixels - cv2.blur(pixels, (5, 5))
    detail = cv2.copyMakeBorder(detail, *[margin] * 4, cv2.BORDER_CONSTANT)
    tiles = sliding_window_view(detail, (_TILE, _TILE))[::_STRIDE, ::_STRIDE]
    energy = cv2.blur(np.abs(detail), (margin, margin))
    energy = energy[margin::_STRIDE, margin::_STRIDE][: len(tiles), : tiles.shape[1]]
    busiest = np.argsort(-energy, axis=None)[:_BUSIEST_TILES]
    rows, columns = np.unravel_index(busiest, energy.shape)

    frequencies, (peak, inner, outer) = _spectrum_layout()
    spectra = _spectra(tiles[rows, columns]).reshape(len(rows), -1)
    excess = spectra[:, peak] - _STANDING_OUT * np.maximum(
        spectra[:, inner], spectra[:, outer]
    )
    best = excess.argmax(axis=1)
    height = excess.max(axis=1)
    # Both a strong peak and a clean one count, so a faint ruler beats busy bone.
    scores = height * np.abs(height) / (spectra.mean(axis=1) + 1e-9)
    chosen = np.argsort(-scores)[:_SEEDS_IN_A_LEVEL]
    chosen = chosen[scores[chosen] > 0]
    centres = (columns[chosen] + 1j * rows[chosen]) * _STRIDE - 0.5 - 0.5j
    steps = _steps(frequencies[best[chosen]], spectra[chosen][:, peak], frequencies)
    return list(map(Seed, centres.tolist(), steps.tolist()))


def _spectra(tiles: Pixels) -> Pixels:
    """`abs(rfft2(tiles))` under a Hann window.

    On tiles this small, two matrix products take under half of the time of NumPy's
    FFT. SciPy's is quicker still, but would add a third of a second to every start.
    """
    axis = np.arange(_TILE)
    waves = np.exp(-2j * np.pi * np.outer(axis, axis) / _TILE)
    down = (waves * np.hanning(_TILE + 2)[1:-1]).astype(np.complex64)
    across = down[: _TILE // 2 + 1].T.copy().view(np.float32)
    return np.abs(down @ (tiles @ across).view(np.complex64))


def _steps(peaks: NDArray, spectra: NDArray, frequencies: NDArray) -> NDArray:
    """From each tile's peak frequency to the step between its marks.

    Short marks smear the peak sideways, so the direction comes from the tile's
    edges, which run along the ruler and across it.
    """
    # As a matrix product, this would wake threads that then spin on the other cores.
    fourfold = (spectra**2 * (frequencies / np.abs(frequencies)) ** 4).sum(axis=1)
    turns = np.angle(fourfold * peaks.conj() ** 4) / 4
    return np.exp(1j * turns) / (peaks.conj() * np.cos(turns))


@cache
def _spectrum_layout() -> tuple[NDArray, list[NDArray]]:
    """The frequencies searched, and the bins on and beside each."""
    across = np.arange(_TILE // 2 + 1)
    bins = (across + 1j * np.fft.fftfreq(_TILE, 1 / _TILE)[:, None]).ravel()
    radii = np.abs(bins)
    bins = bins[
        (radii >= _TILE / _COARSEST_PITCH - 0.5) & (radii <= _TILE / FINEST_PITCH)
    ]
    indices = []
    for shift in (0, -_FLANK, _FLANK):
        moved = np.round(bins * (1 + shift / np.abs(bins)))
        indices.append((moved.imag % _TILE * len(across) + moved.real).astype(int))
    return bins / _TILE, indices
