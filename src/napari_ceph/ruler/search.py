"""From pixels to a reading: locate, read the marks, decide."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from numpy.typing import NDArray

from napari_ceph.ruler.chains import chain_seeds
from napari_ceph.ruler.comb import FINEST_PITCH, Seed, comb_seeds
from napari_ceph.ruler.marks import read_marks
from napari_ceph.ruler.methods import Method
from napari_ceph.ruler.pyramid import Pyramid
from napari_ceph.ruler.run import Run
from napari_ceph.ruler.verdict import HEAD_MM, TICKS_MM, NoRulerError, Reading, decide
from napari_ceph.ruler.voting.locator import bundled_locator

# Seeds tried at each level at first, and then if those showed no ruler.
_FIRST_TRIES, _FURTHER_TRIES = 5, 24
_SPARSE_MM = 5


def read_ruler(
    pixels: NDArray,
    head_px: float | None,
    method: Method = Method.AUTO,
    tick_mm: float | None = None,
) -> Reading:
    """Read the ruler in square `pixels`, or raise `NoRulerError`.

    `head_px` is the distance from sella to nasion, where there is a head.
    """
    pyramid = Pyramid(pixels)
    runs: list[Run] = []
    for attempts in _attempts(pyramid, head_px, method, tick_mm):
        runs += filter(None, attempts)
        with suppress(NoRulerError):
            return decide(runs, pyramid, head_px, tick_mm)
    return decide(runs, pyramid, head_px, tick_mm)


def _attempts(
    pyramid: Pyramid, head_px: float | None, method: Method, tick_mm: float | None
) -> Iterator[Iterable[Run | None]]:
    """Rounds of reading, from the cheapest and most widely useful to the least."""
    finest, coarsest = FINEST_PITCH, max(pyramid.width, pyramid.height) / 5
    sparse = coarsest / 8
    if head_px:
        ticks = (*TICKS_MM, tick_mm or TICKS_MM[0])
        finest = min(ticks) * head_px / HEAD_MM[1]
        coarsest = max(ticks) * head_px / HEAD_MM[0]
        sparse = _SPARSE_MM * head_px / HEAD_MM[1]
    if method != Method.VOTING:
        levels = [
            _read(pyramid, s, head_px) for s in comb_seeds(pyramid, finest, coarsest)
        ]
        yield chain.from_iterable(islice(level, _FIRST_TRIES) for level in levels)
        # Lettering and printed scales crowd out a faint ruler at the fine levels.
        for level in levels[:3]:
            yield islice(level, _FURTHER_TRIES)
        sparse_seeds = chain_seeds(pyramid, sparse, coarsest)
        yield islice(_read(pyramid, sparse_seeds, head_px), 2 * _FIRST_TRIES)
    if method != Method.COMB and (seed := bundled_locator().locate(pyramid, head_px)):
        yield [read_marks(pyramid, seed, head_px)]


def _read(
    pyramid: Pyramid, seeds: list[Seed], head_px: float | None
) -> Iterator[Run | None]:
    """What each seed leads to, passing over those that point at the same thing."""
    tried: list[Seed] = []
    runs: list[Run] = []
    for seed in seeds:
        if not _is_covered(seed, tried, runs):
            tried.append(seed)
            if run := read_marks(pyramid, seed, head_px):
                runs.append(run)
            yield run


def _is_covered(seed: Seed, tried: list[Seed], runs: list[Run]) -> bool:
    pitch = abs(seed.step)
    return any(
        0.8 < abs(other.step) / pitch < 1.25
        and abs(other.centre - seed.centre) < 4 * pitch
        for other in tried
    ) or any(
        0.8 < run.pitch / pitch < 1.25 and run.distance(seed.centre) < 5 * pitch
        for run in runs
    )
