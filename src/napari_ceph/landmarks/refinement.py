"""Shape-based refinement: section 2.4 of Ibragimov et al.

A forest for each landmark judges a place by its offsets to landmarks that are found
more surely. Its verdict, times the appearance likelihood, moves the landmark.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from napari_ceph.landmarks.geometry import Floats, Points, Pose
from napari_ceph.landmarks.maps import LOG_RANGE, Maps, centre_of_peak
from napari_ceph.trees import Forest

FIRST_FEW = 5
_PLACES = 80  # The likeliest of a domain; the rest could not win.
_SAMPLES = 5000
_HIT_SCATTER = 0.006  # In extents of the shape, as are the offsets.
_MISS_SCATTER = 0.05
_LEAST_VERDICT = 0.02


@dataclass(frozen=True)
class Refinement:
    """`order` lists the landmarks, surest first. `strength` is the verdict's power."""

    order: NDArray[np.intp]
    forests: list[Forest]
    strength: float = 1.0

    @classmethod
    def fit(
        cls,
        shapes: Points,
        errors: Floats,
        seed: int,
        on_forest: Callable[[int], None],
    ) -> "Refinement":
        """Learn from aligned `shapes`, given held-out (image, landmark) `errors`."""
        known = np.isfinite(errors)
        # A landmark that no held-out image has is taken to be a hard one.
        typical = (np.nansum(errors, axis=0) + 1e-8) / (known.sum(axis=0) + 2e-7)
        order = np.argsort(typical, kind="stable")
        rng = np.random.default_rng(seed)
        forests = []
        for p in range(len(order)):
            forests.append(_grow(shapes, p, supporters(order, p), typical, rng))
            on_forest(p + 1)
        return cls(order, forests)

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, NDArray], strength: float
    ) -> "Refinement":
        order = arrays["order"]
        if sorted(order) != list(range(len(order))):
            raise ValueError("its refinement does not list each landmark once")
        forests = [Forest.from_arrays(arrays, str(p)) for p in range(len(order))]
        return cls(order, forests, strength)

    def arrays(self) -> dict[str, NDArray]:
        arrays: dict[str, NDArray] = {"order": self.order}
        for p, forest in enumerate(self.forests):
            arrays |= forest.arrays(str(p))
        return arrays

    def refine(
        self, maps: Maps, points: Points, pose: Pose, pinned: Collection[int]
    ) -> Points:
        """Equation 8 for each landmark in turn, but for the `pinned` ones."""
        points = points.copy()
        for p in self.order:
            if p in pinned:
                continue
            player = maps.candidates[p]
            # The game may have chosen a faint peak, which must stay in the running.
            away = np.abs(player.domain - points[p]) / (pose.size * _MISS_SCATTER)
            payoffs = player.domain_payoffs - np.minimum(away, 3) ** 2 / LOG_RANGE
            best = np.argsort(-payoffs)[:_PLACES]
            places, payoffs = player.domain[best], payoffs[best]
            others = pose.undo(points[supporters(self.order, p)])
            verdict = self.forests[p].predict(_offsets(pose.undo(places), others))[:, 0]
            payoffs += self.strength * np.log(verdict + _LEAST_VERDICT) / LOG_RANGE
            start = places[payoffs.argmax()]
            points[p] = centre_of_peak(places, payoffs, start, pose.size)
        return points


def supporters(order: NDArray[np.intp], p: int) -> NDArray[np.intp]:
    """Those refined before p, or the others of the first few."""
    before = order[: max(int(np.argmax(order == p)), FIRST_FEW)]
    return before[before != p]


def _offsets(places: Points, others: Points) -> NDArray[np.float32]:
    return (others - places[:, None]).astype(np.complex64).view(np.float32)


def _grow(
    shapes: Points, p: int, others: NDArray[np.intp], typical: Floats, rng: Generator
) -> Forest:
    from sklearn.ensemble import ExtraTreesClassifier  # Slow to import.

    def noise(*shape: int) -> Points:
        return rng.normal(0, 1, (*shape, 2)) @ np.array([1, 1j])

    having = shapes[np.isfinite(shapes[:, p])]
    count = min(_SAMPLES, 40 * len(having))
    drawn = np.resize(having, (count, shapes.shape[1]))
    drawn = np.where(np.isfinite(drawn), drawn, np.nanmean(shapes, axis=0))
    is_hit = rng.permutation(count) < count // 2
    places = drawn[:, p] + noise(count) * np.where(is_hit, _HIT_SCATTER, _MISS_SCATTER)
    # The supporters will be detections, so they err as much here.
    found = drawn[:, others] + noise(count, len(others)) * 0.8 * typical[others]
    trees = ExtraTreesClassifier(
        40, max_depth=10, min_samples_leaf=8, random_state=int(rng.integers(2**31))
    ).fit(_offsets(places, found), is_hit)
    forest = Forest.of(trees.estimators_)
    return replace(forest, value=forest.value[:, 1:])
