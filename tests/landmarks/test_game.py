from itertools import permutations, product

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from napari_ceph.landmarks import graph
from napari_ceph.landmarks.game import Game, play
from napari_ceph.landmarks.geometry import Pose
from napari_ceph.landmarks.maps import Candidates, Maps
from napari_ceph.landmarks.shape import GameConstants, ShapeModel

CONSTANTS = GameConstants(shape_weight=0.5)
POSE = Pose(60 * np.exp(0.4j), 50 + 48j)


def scatter(rng, deviation, *shape):
    return rng.normal(0, deviation, (*shape, 2)) @ [1, 1j]


def fitted_shape(rng, count):
    mean = rng.uniform(-0.5, 0.5, (count, 2)) @ [1, 1j]
    shapes = mean + scatter(rng, 0.015, 60, count)
    return ShapeModel.fit(mean, shapes, graph.sparse_graph(shapes), CONSTANTS), shapes


def maps_with(*peaks_of_each):
    rows, columns = np.indices((100, 100))
    likelihood = np.array(
        [
            sum(
                h * np.exp(-(np.abs(columns + 1j * rows - at) ** 2) / 2)
                for at, h in peaks
            )
            for peaks in peaks_of_each
        ],
        np.float32,
    )
    return Maps(likelihood / likelihood.sum(axis=(1, 2), keepdims=True), Pose(1, 0))


def test_the_shape_likelihood_is_the_papers_equation_4():
    shape, shapes = fitted_shape(np.random.default_rng(0), 5)
    p, q = (ends[0] for ends in shape.edges)
    seen = shapes[:, q] - shapes[:, p]
    offsets = seen.mean() * np.exp(np.linspace(-0.3, 0.3, 301) * (1 + 1j))[:, None]
    by_distance = np.exp(
        -((abs(seen) - abs(offsets)) ** 2) / (2 * CONSTANTS.distance_width**2)
    )
    by_angle = np.exp(-(np.angle(seen / offsets) ** 2) / (2 * CONSTANTS.angle_width**2))
    d, phi = by_distance.sum(axis=1), by_angle.sum(axis=1)
    weight = CONSTANTS.distance_weight
    expected = weight * d / d.max() + (1 - weight) * phi / phi.max()
    assert np.allclose(shape.likelihood(p, q, offsets[:, 0]), expected, atol=0.04)
    assert np.allclose(shape.likelihood(q, p, -offsets[:, 0]), expected, atol=0.04)


@pytest.mark.parametrize("seed", range(40))
def test_best_responses_reach_the_brute_force_optimum(seed):
    rng = np.random.default_rng(seed)
    shape, _ = fitted_shape(rng, 6)
    players = []
    for expected in shape.mean:
        count = rng.integers(1, 5)
        places, payoffs = (
            POSE.apply(expected + scatter(rng, 0.06, count)),
            rng.random(count),
        )
        players.append(Candidates(places, payoffs, places, payoffs))
    everything = np.array(list(product(*(range(len(e.places)) for e in players))))
    tau, totals = CONSTANTS.shape_weight, 0
    for p, q in zip(*np.nonzero(shape.graph), strict=True):  # Equations 5 and 6.
        offsets = (
            players[q].places[everything[:, q]] - players[p].places[everything[:, p]]
        )
        totals += (1 - tau) * players[p].payoffs[everything[:, p]]
        totals += tau * shape.likelihood(p, q, offsets / POSE.factor)
    game = Game.between(players, shape, POSE)
    assert np.allclose(game.total(everything), totals)
    assert game.total(game.solve()[None])[0] == pytest.approx(totals.max())


def test_the_shape_overrules_a_higher_false_peak_at_any_scale_and_turn():
    shape, _ = fitted_shape(np.random.default_rng(1), 10)
    truth = POSE.apply(shape.mean)
    peaks = [[(at, 1)] for at in truth]
    peaks[3].append((4 + 4j, 5))
    maps = maps_with(*peaks)
    points, pose = play(maps, shape, {})
    assert maps.peaks[0][3] == 4 + 4j
    assert np.abs(points - truth).max() < 0.5
    assert abs(pose.factor / POSE.factor - 1) < 0.02


@pytest.mark.parametrize("is_sure", [False, True])
def test_a_point_far_off_the_shape_stays_only_if_its_map_is_sure(is_sure):
    shape, _ = fitted_shape(np.random.default_rng(1), 10)
    truth = POSE.apply(shape.mean)
    peaks = [[(at, 1)] for at in truth]
    peaks[3] = [(4 + 4j, 1), *([] if is_sure else [(4 + 14j, 0.9), (14 + 4j, 0.9)])]
    maps = maps_with(*peaks)
    points, _ = play(Maps(maps.likelihood + 1e-6, maps.grid), shape, {})
    assert abs(points[3] - (4 + 4j if is_sure else truth[3])) < 2


def test_a_pin_stays_and_settles_a_neighbours_doubt():
    rng = np.random.default_rng(2)
    mean = np.array([-0.5, 0.5, -0.4j, 0.3j, 0.1 + 0.3j])
    together = np.array([0, 0, 0, 1, 1])  # The last two landmarks always move as one.
    shapes = (
        mean + scatter(rng, 0.005, 80, 5) + rng.uniform(0, 0.15, (80, 1)) * together
    )
    shape = ShapeModel.fit(mean, shapes, graph.sparse_graph(shapes), CONSTANTS)
    options = POSE.apply(mean + 0.02 * together), POSE.apply(mean + 0.13 * together)
    maps = maps_with(*([(a, 1), (b, 1)] for a, b in zip(*options, strict=True)))
    for option in options:
        points, _ = play(maps, shape, {3: option[3]})
        assert points[3] == option[3]
        assert abs(points[4] - option[4]) < 1


def test_re_evaluation_finds_a_place_that_was_no_candidate():
    shape, _ = fitted_shape(np.random.default_rng(3), 8)
    truth = POSE.apply(shape.mean)
    peaks = [[(at, 1)] for at in truth]
    peaks[0] = [(truth[0] + step, 1 + 0.01 * abs(step)) for step in range(-9, 10)]
    maps = maps_with(*peaks)
    assert np.abs(maps.candidates[0].places - truth[0]).min() > 4
    assert abs(play(maps, shape, {})[0][0] - truth[0]) < 1.5


def test_the_graph_is_sparse_connected_and_regular():
    shape, shapes = fitted_shape(np.random.default_rng(4), 29)
    clusters = graph.cluster(shapes.mean(axis=0))
    assert len(clusters) == 4
    assert not shape.graph.diagonal().any()
    assert connected_components(shape.graph)[0] == 1
    for own, other in product(clusters, repeat=2):
        partners = shape.graph[np.ix_(own, other)].sum(axis=1)
        assert set(partners) == {min(3, len(own) - 1) if own is other else 1}


@pytest.mark.parametrize("seed", range(5))
def test_the_assignment_is_the_cheapest(seed):
    cost = np.random.default_rng(seed).random((5, 5))
    cheapest = min(cost[range(5), order].sum() for order in permutations(range(5)))
    assert cost[graph.assign(cost, 1)].sum() == pytest.approx(cheapest)
