"""The cooperative game of section 2.3 of Ibragimov et al.

Landmarks are the players, candidates their strategies, and the grand coalition
looks for the choice with the greatest total payoff.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from napari_ceph.landmarks.geometry import Floats, Points, Pose, fit_pose_robustly
from napari_ceph.landmarks.maps import Candidates, Maps, centre_of_peak
from napari_ceph.landmarks.shape import ShapeModel

Choices = NDArray[np.intp]

_RANDOM_STARTS = 14
_POSE_ROUNDS = 3
_PINNED_POSE_WEIGHT = 2.0
_SHAPE_WEIGHT_IN_A_PEAK = 0.06
# A stray has under this share of the usual support, and its peak as little of its map.
_STRAY = 0.6
_SHAPE_WEIGHT_OF_A_STRAY = 0.75


@dataclass(frozen=True)
class Game:
    """Payoffs: `own[p, s]` alone, and `shared[p, q, s, t]` for p and q together.

    `shared` is symmetric, and `own` is -inf for strategies that a player lacks.
    """

    own: Floats
    shared: Floats

    @classmethod
    def between(
        cls, players: Sequence[Candidates], shape: ShapeModel, pose: Pose
    ) -> "Game":
        """Equation 5 on the graph, with the scale and rotation of `pose`."""
        count, most = len(players), max(len(player.places) for player in players)
        own = np.full((count, most), -np.inf)
        places = np.zeros((count, most), complex)
        for p, player in enumerate(players):
            own[p, : len(player.places)] = _appearance_weight(shape, p) * player.payoffs
            places[p, : len(player.places)] = pose.undo(player.places)
        first, second = shape.edges
        offsets = places[second, None, :] - places[first, :, None]
        ends = first[:, None, None], second[:, None, None]
        weights = shape.constants.shape_weight * shape.links[ends]
        shared = np.zeros((count, count, most, most))
        shared[first, second] = weights * shape.likelihood(*ends, offsets)
        return cls(own, shared + shared.transpose(1, 0, 3, 2))

    def total(self, choices: Choices) -> Floats:
        """The sum in equation 6, for each row of `choices`."""
        p = np.arange(len(self.own))
        together = self.shared[p[:, None], p, choices[:, :, None], choices[:, None, :]]
        return self.own[p, choices].sum(axis=1) + together.sum(axis=(1, 2)) / 2

    def solve(self, hint: Choices | None = None) -> Choices:
        """The best equilibrium that best responses reach from several starts."""
        strategies = np.isfinite(self.own).sum(axis=1)
        everyone = np.arange(len(strategies))
        rng = np.random.default_rng(0)
        choices = rng.integers(strategies, size=(_RANDOM_STARTS + 2, len(strategies)))
        choices[0] = self.own.argmax(axis=1)
        if hint is not None:
            choices[1] = hint
        starts = np.arange(len(choices))
        improved = True
        while improved:
            improved = False
            for p in np.flatnonzero(strategies > 1):
                payoffs = self.own[p] + self.shared[p, everyone, :, choices].sum(axis=1)
                gains = payoffs.max(axis=1) > payoffs[starts, choices[:, p]] + 1e-9
                choices[gains, p] = payoffs.argmax(axis=1)[gains]
                improved |= bool(gains.any())
        return choices[self.total(choices).argmax()]


def play(
    maps: Maps, shape: ShapeModel, pinned: Mapping[int, complex]
) -> tuple[Points, Pose]:
    """Every landmark's place, and the pose of the mean shape on them."""
    players = list(maps.candidates)
    weights = maps.peaks[1].copy()
    for p, place in pinned.items():
        players[p] = Candidates.pinned(place)
        weights[p] = _PINNED_POSE_WEIGHT
    points = np.array([player.places[0] for player in players])
    for _ in range(_POSE_ROUNDS):
        pose = fit_pose_robustly(shape.mean, points, weights)
        expected = zip(players, pose.apply(shape.mean), strict=True)
        nearest = np.array([np.abs(each.places - at).argmin() for each, at in expected])
        choices = Game.between(players, shape, pose).solve(hint=nearest)
        previous = points
        points = np.array([e.places[s] for e, s in zip(players, choices, strict=True)])
        if np.array_equal(points, previous):
            break
    supports = shape.supports(pose.undo(points))
    strays = (supports < _STRAY * np.median(supports)) & (weights < _STRAY)
    strays &= shape.constants.shape_weight > 0
    for p, player in enumerate(players):
        if strays[p]:  # It is hidden, and so its candidates are elsewhere by chance.
            everywhere = maps.places.ravel(), maps.payoffs[p].ravel()
            tau = _SHAPE_WEIGHT_OF_A_STRAY
            points[p] = _re_evaluate(p, *everywhere, points, shape, pose, tau)
        elif p not in pinned:
            domain, tau = player.domain, shape.constants.shape_weight
            points[p] = _re_evaluate(
                p, domain, player.domain_payoffs, points, shape, pose, tau
            )
    return points, pose


def _appearance_weight(shape: ShapeModel, p: int) -> float:
    """Equation 6 counts a player's appearance once for each of its partners."""
    return (1 - shape.constants.shape_weight) * int(shape.graph[p].sum())


def _re_evaluate(
    p: int,
    domain: Points,
    payoffs: Floats,
    points: Points,
    shape: ShapeModel,
    pose: Pose,
    tau: float,
) -> complex:
    """The best place in p's whole domain, between cells, given everyone else's."""
    support = shape.support(p, pose.undo(domain), pose.undo(points))
    support /= shape.graph[p].sum()
    place = domain[np.argmax((1 - tau) * payoffs + tau * support)]
    # The game chooses the peak. Within it the map knows best, as no face is average.
    payoffs = payoffs + min(tau, _SHAPE_WEIGHT_IN_A_PEAK) * support
    return centre_of_peak(domain, payoffs, place, pose.size)
