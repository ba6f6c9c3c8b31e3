"""Appearance likelihood maps, their candidates, and what an engine must offer."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_ceph.landmarks.geometry import Floats, Points, Pose
from napari_ceph.landmarks.second_look import SecondLook

# A cell this many e-folds below its map's peak has no appearance payoff left.
LOG_RANGE = 10.0
_CANDIDATES = 6
_DOMAIN_MARGIN = 4
_PEAK_CELLS = 5
_FARTHEST_CELLS = 12  # So that a faint, far tail does not outweigh the peak's width.
_CENTROID_WINDOW = 0.0195  # In extents of the shape: 1.5 of the network's cells.


@dataclass(frozen=True)
class Maps:
    """A (row, column) map for each landmark, each summing to 1.

    `grid` takes a cell's column + i row to its place in the image.
    """

    likelihood: NDArray[np.float32]
    grid: Pose

    @cached_property
    def places(self) -> Points:
        rows, columns = np.indices(self.likelihood.shape[1:])
        return self.grid.apply(np.asarray(columns + 1j * rows))

    @cached_property
    def payoffs(self) -> NDArray[np.float32]:
        """The paper's f: 1 at a map's peak, falling to 0 with the log likelihood."""
        ratio = self.likelihood / self.likelihood.max(axis=(1, 2), keepdims=True)
        return 1 + np.log(np.maximum(ratio, 1e-20)) / LOG_RANGE

    @cached_property
    def peaks(self) -> tuple[Points, Floats]:
        """Where each map is highest, and how much of its weight is close by."""
        cells = self.likelihood.reshape(len(self.likelihood), -1).argmax(axis=1)
        rows, columns = np.unravel_index(cells, self.places.shape)
        weights = [
            likelihood[_box(row, column, _PEAK_CELLS // 2)].sum()
            for likelihood, row, column in zip(
                self.likelihood, rows, columns, strict=True
            )
        ]
        return self.places[rows, columns], np.array(weights)

    @cached_property
    def candidates(self) -> list["Candidates"]:
        return [self._candidates(payoff) for payoff in self.payoffs]

    def centres(self, extent: float) -> Points:
        """The middle of each map's highest peak, for a shape of `extent` pixels."""
        return np.array(
            [
                centre_of_peak(each.domain, each.domain_payoffs, each.places[0], extent)
                for each in self.candidates
            ]
        )

    def scatter(self, points: Points, far: float) -> tuple[Floats, Floats]:
        """Each map's spread around its point, and its weight over `far` pixels away.

        The spread is the weight's mean distance, in pixels.
        """
        cells = self.grid.undo(points).astype(np.complex64)[:, None, None]
        rows, columns = (np.arange(n, dtype=np.float32) for n in self.places.shape)
        across, down = columns - cells.real, rows[:, None] - cells.imag
        distances = np.sqrt(across**2 + down**2)
        spreads, tails = (
            np.einsum("prc,prc->p", self.likelihood, each)
            for each in (
                np.minimum(distances, _FARTHEST_CELLS),
                np.clip(distances - far / self.grid.size + 0.5, 0, 1),
            )
        )
        return spreads * self.grid.size, tails

    def merged(self, other: "Maps") -> "Maps":
        """The geometric mean with another view's maps, on this grid."""
        matrix = (np.linalg.inv(other.grid.matrix) @ self.grid.matrix)[:2]
        theirs = [
            cv2.warpAffine(
                logs,
                matrix,
                self.places.shape[::-1],
                flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
                borderMode=cv2.BORDER_REPLICATE,
            )
            for logs in np.log(other.likelihood)
        ]
        return Maps(softmax((np.log(self.likelihood) + theirs) / 2, (1, 2)), self.grid)

    def _candidates(self, payoff: NDArray[np.float32]) -> "Candidates":
        is_maximum = (payoff == cv2.dilate(payoff, None)) & (payoff > 0)
        rows, columns = np.nonzero(is_maximum)
        best = np.argsort(-payoff[rows, columns], kind="stable")[:_CANDIDATES]
        rows, columns = rows[best], columns[best]
        box = _box(rows, columns, _DOMAIN_MARGIN)
        alive = payoff[box] > 0
        return Candidates(
            self.places[rows, columns],
            payoff[rows, columns],
            self.places[box][alive],
            payoff[box][alive],
        )


@dataclass(frozen=True)
class Candidates:
    """One landmark's local maxima, best first, and the domain that holds them all."""

    places: Points
    payoffs: Floats
    domain: Points
    domain_payoffs: Floats

    @classmethod
    def pinned(cls, place: complex) -> "Candidates":
        """A player with one strategy."""
        places, payoffs = np.array([place]), np.ones(1)
        return cls(places, payoffs, places, payoffs)


class Engine(Protocol):
    """Turns upright pixels into maps."""

    def overview(
        self, pixels: NDArray, centre: complex, span: complex
    ) -> tuple[Maps, Floats]:
        """Coarse maps of a square whose top edge is the vector `span`.

        With them comes the probability of each of `ORIENTATIONS`.
        """

    def close_up(self, pixels: NDArray, pose: Pose) -> Maps:
        """Fine maps around a mean shape that lies at `pose`."""

    def second_look(self, pixels: NDArray, pose: Pose, maps: Maps) -> SecondLook | None:
        """A closer look at the peaks of a close-up, from an engine that has one."""


def centre_of_peak(
    places: Points, payoffs: Floats, start: complex, extent: float
) -> complex:
    """The middle, between cells, of the peak that `start` lies on."""
    weights = np.exp(LOG_RANGE * (payoffs - payoffs.max()))
    for _ in range(3):
        distances = np.abs(places - start) / (_CENTROID_WINDOW * extent)
        near = weights * np.exp(-0.5 * distances**2)
        start = near @ places / near.sum()
    return complex(start)


def softmax(logits: NDArray, axis: int | tuple[int, ...]) -> NDArray:
    # The floor keeps the result out of the slow subnormal range.
    odds = np.exp(np.maximum(logits - logits.max(axis, keepdims=True), -40))
    return odds / odds.sum(axis, keepdims=True)


def _box(rows: NDArray, columns: NDArray, margin: int) -> tuple[slice, ...]:
    return tuple(
        slice(max(cells.min() - margin, 0), cells.max() + margin + 1)
        for cells in (rows, columns)
    )
