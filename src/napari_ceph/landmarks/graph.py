"""The sparse graph: which landmarks look to which others in the game."""

import math
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.optimize import linprog

from napari_ceph.landmarks.geometry import Floats, Points

PARTNERS_WITHIN_CLUSTER = 3
PARTNERS_IN_EACH_OTHER_CLUSTER = 1
_NEVER_SEEN_TOGETHER = 1e3


def sparse_graph(shapes: Points) -> NDArray[np.bool_]:
    """`graph[p, q]` says that q is a partner of p, given aligned training shapes."""
    cost = variability(shapes)
    clusters = cluster(np.nanmean(shapes, axis=0))
    graph = np.zeros(cost.shape, bool)
    for own, other in product(clusters, repeat=2):
        block = np.ix_(own, other)
        partners = (
            min(PARTNERS_WITHIN_CLUSTER, len(own) - 1)
            if own is other
            else PARTNERS_IN_EACH_OTHER_CLUSTER
        )
        if partners:
            graph[block] = assign(cost[block], partners)
    return graph


def cluster(mean: Points) -> list[NDArray[np.intp]]:
    """Group the landmarks by position."""
    count = max(1, round(math.sqrt(len(mean) / 2)))
    tree = linkage(np.column_stack([mean.real, mean.imag]), "ward")
    labels = fcluster(tree, count, "maxclust")
    return [np.flatnonzero(labels == label) for label in np.unique(labels)]


def variability(shapes: Points) -> Floats:
    """How much each pair's distance and angle vary, the angle as length of arc."""
    cost = np.full((shapes.shape[1],) * 2, np.inf)
    for p, q in zip(*np.triu_indices(len(cost), 1), strict=True):
        offsets = shapes[:, q] - shapes[:, p]
        offsets = offsets[np.isfinite(offsets)]
        cost[p, q] = cost[q, p] = _NEVER_SEEN_TOGETHER
        if len(offsets) > 1:
            distances = np.abs(offsets)
            turns = np.angle(offsets * np.conj(offsets.mean()))
            cost[p, q] = cost[q, p] = distances.std() + distances.mean() * turns.std()
    return cost


def assign(cost: Floats, partners: int) -> NDArray[np.bool_]:
    """The cheapest way to give each row `partners` columns, sharing the load evenly.

    It is a transportation problem, so the linear programme's optimum is whole.
    """
    rows, columns = cost.shape
    allowed = np.isfinite(cost).ravel()
    result = linprog(
        np.where(allowed, cost.ravel(), 0),
        A_eq=np.kron(np.eye(rows), np.ones(columns)),
        b_eq=np.full(rows, partners),
        A_ub=np.kron(np.ones(rows), np.eye(columns)),
        b_ub=np.full(columns, math.ceil(partners * rows / columns)),
        bounds=[(0, int(each)) for each in allowed],
        method="highs-ds",
    )
    return result.x.reshape(cost.shape) > 0.5
