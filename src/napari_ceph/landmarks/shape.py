"""Shape likelihood: kernel densities of the distance and angle between landmarks.

Section 2.2 of Ibragimov et al. Lengths are in extents of the mean shape.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat

from napari_ceph.landmarks.geometry import Floats, Points

_BINS = 720
_LONGEST_DISTANCE = 1.8


class GameConstants(BaseModel):
    """The paper's two kernel widths, its lambda and its tau."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    distance_width: PositiveFloat = 0.02
    angle_width: PositiveFloat = 0.2
    distance_weight: Annotated[float, Field(ge=0, le=1)] = 0.75
    shape_weight: Annotated[float, Field(ge=0, lt=1)] = 0.5


@dataclass(frozen=True)
class ShapeModel:
    """The mean shape, the graph, and two tabulated densities for each of its edges.

    `densities` is (edge, distance or angle, bin), each scaled to a peak of 1.
    """

    mean: Points
    graph: NDArray[np.bool_]
    densities: NDArray[np.float16]
    constants: GameConstants

    @classmethod
    def fit(
        cls,
        mean: Points,
        shapes: Points,
        graph: NDArray[np.bool_],
        constants: GameConstants,
    ) -> "ShapeModel":
        """Tabulate the densities of `shapes`, which are aligned with `mean`."""
        centres = (np.arange(_BINS) + 0.5)[:, None] / _BINS
        densities = []
        for p, q in zip(*_edges(graph), strict=True):
            offsets = shapes[:, q] - shapes[:, p]
            offsets = offsets[np.isfinite(offsets)]
            stretch = centres * _LONGEST_DISTANCE - np.abs(offsets)
            turn = (centres * 2 * np.pi - np.angle(offsets) + np.pi) % (
                2 * np.pi
            ) - np.pi
            densities.append(
                [
                    _density(stretch / constants.distance_width),
                    _density(turn / constants.angle_width),
                ]
            )
        return cls(mean, graph, np.array(densities, np.float16), constants)

    @cached_property
    def edges(self) -> tuple[NDArray[np.intp], ...]:
        """The two ends of each edge, the lower index first."""
        return _edges(self.graph)

    @cached_property
    def links(self) -> NDArray[np.int_]:
        """How many of p and q have the other as a partner."""
        return self.graph.astype(int) + self.graph.T

    def likelihood(self, p: NDArray | int, q: NDArray | int, offsets: Points) -> Floats:
        """Equation 4, for `offsets` from p to q that are free of the image's pose."""
        offsets = np.where(p < q, offsets, -offsets)
        distances = np.minimum(np.abs(offsets) * (_BINS / _LONGEST_DISTANCE), _BINS - 1)
        angles = np.floor(np.angle(offsets) * (_BINS / (2 * np.pi))).astype(int) % _BINS
        edge = self._edge_numbers[p, q]
        by_distance = self._tables[edge, 0, distances.astype(int)]
        by_angle = self._tables[edge, 1, angles]
        weight = self.constants.distance_weight
        return weight * by_distance + (1 - weight) * by_angle

    def support(self, p: int, places: Points, points: Points) -> Floats:
        """The shape likelihood of p at each of `places`, summed over its links."""
        others = np.flatnonzero(self.links[p])
        offsets = points[others] - places[:, None]
        return self.likelihood(p, others, offsets) @ self.links[p, others]

    def supports(self, points: Points) -> Floats:
        """Each point's mean shape likelihood where it is, from 0 to 1."""
        p, q = np.nonzero(self.links)
        weighted = self.likelihood(p, q, points[q] - points[p]) * self.links[p, q]
        return np.bincount(p, weighted) / self.links.sum(axis=1)

    @cached_property
    def _tables(self) -> NDArray[np.float32]:
        return self.densities.astype(np.float32)

    @cached_property
    def _edge_numbers(self) -> NDArray[np.int_]:
        numbers = np.zeros(self.graph.shape, int)
        numbers[self.edges] = np.arange(len(self.densities))
        return numbers + numbers.T


def _edges(graph: NDArray[np.bool_]) -> tuple[NDArray[np.intp], ...]:
    return np.nonzero(np.triu(graph | graph.T))


def _density(deviations: Floats) -> Floats:
    density = np.exp(-0.5 * deviations**2).sum(axis=1)
    return density / max(density.max(), 1e-12)
