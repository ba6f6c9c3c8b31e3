"""Labels that break the usual shape: exchanged names, and points far out of place."""

from dataclasses import dataclass

import numpy as np

from napari_ceph.landmarks.geometry import Floats, Points
from napari_ceph.landmarks.label_checks.alignment import aligned, median

_FEWEST_SIGHTINGS = 3
_PRIOR_SHAPES = 6  # How many shapes the assumed spread counts for.
_NEIGHBOURS = 5
_SUSPECTS = 4
# In spreads of the step from one landmark to another.
_ODD = 4.0
_ORDINARY = 2.5
_STRAY = 6.0


@dataclass(frozen=True)
class Verdict:
    """Indices of the landmarks of one shape that seem exchanged, or far astray."""

    swaps: list[tuple[int, int]]
    strays: list[int]


@dataclass(frozen=True)
class Norm:
    """The usual shape, and how much the step between each two landmarks varies."""

    usual: Points
    spread: Floats

    @classmethod
    def assumed(cls, usual: Points) -> "Norm":
        """For a shape whose variation is unknown: near points vary together."""
        return cls(usual, 0.012 + 0.06 * np.sqrt(abs(_steps(usual))))

    @classmethod
    def learnt(cls, usual: Points, shapes: Points) -> "Norm":
        misses = aligned(usual, shapes) - usual
        seen, counts = np.zeros((2, len(usual), len(usual)))
        for index, column in enumerate(misses.T):
            gaps = abs(misses - column[:, None])
            seen[index], counts[index] = median(gaps), np.isfinite(gaps).sum(axis=0)
        assumed = cls.assumed(usual).spread
        # The median length of a round Gaussian's steps is 0.83 of their RMS.
        squares = counts * (seen / 0.83) ** 2 + _PRIOR_SHAPES * assumed**2
        spread = np.maximum(np.sqrt(squares / (counts + _PRIOR_SHAPES)), assumed / 3)
        return cls(usual, np.where(counts >= _FEWEST_SIGHTINGS, spread, np.nan))

    def judge(self, shape: Points) -> Verdict:
        """Undo the exchanges that make `shape` ordinary, and see what is still odd."""
        swaps: list[tuple[int, int]] = []
        oddness = self._oddness(shape[None])[0]
        while len(swaps) < _SUSPECTS and (found := self._best_swap(shape, oddness)):
            pair, shape, oddness = found
            swaps.append(pair)
        strays = self._among_neighbours(oddness) > _STRAY
        return Verdict(swaps, np.flatnonzero(strays).tolist())

    def _oddness(self, shapes: Points) -> Floats:
        """How far each step between two landmarks is from the usual, in spreads."""
        return abs(_steps(aligned(self.usual, shapes) - self.usual)) / self.spread

    def _among_neighbours(self, oddness: Floats) -> Floats:
        """How oddly each landmark lies from most of those nearest to it."""
        distances = np.where(np.isnan(oddness), np.inf, abs(_steps(self.usual)))
        np.fill_diagonal(distances, np.inf)
        nearest = distances.argsort(axis=1)[:, : min(_NEIGHBOURS, len(oddness) - 1)]
        return median(np.take_along_axis(oddness, nearest, axis=1).T)

    def _best_swap(
        self, shape: Points, oddness: Floats
    ) -> tuple[tuple[int, int], Points, Floats] | None:
        worst = np.nan_to_num(oddness).max(axis=1)
        if worst.max() < _ODD:
            return None
        judged = np.flatnonzero(np.isfinite(oddness.diagonal()))
        suspects = [*np.argsort(-worst)[:2], *np.argsort(-_cost(oddness))[:_SUSPECTS]]
        pairs = sorted(
            {(min(a, b), max(a, b)) for a in suspects for b in judged if a != b}
        )
        trials = np.tile(shape, (len(pairs), 1))
        for trial, (a, b) in zip(trials, pairs, strict=True):
            trial[[a, b]] = shape[[b, a]]
        after = self._oddness(trials)
        costs = _cost(after).sum(axis=1)
        best = int(costs.argmin())
        a, b = pair = pairs[best]
        cured = (
            costs[best] < _cost(oddness).sum()
            and min(worst[a], worst[b]) >= _ODD
            and after[best, a, b] < max(_ORDINARY, oddness[a, b] / 4)
            and self._among_neighbours(after[best])[list(pair)].max() < _ODD
        )
        return ((int(a), int(b)), trials[best], after[best]) if cured else None


def _steps(points: Points) -> Points:
    return points[..., :, None] - points[..., None, :]


def _cost(oddness: Floats) -> Floats:
    """Each landmark's share of a heavy-tailed misfit."""
    return np.nansum(np.log1p((oddness / _ORDINARY) ** 2), axis=-1)
