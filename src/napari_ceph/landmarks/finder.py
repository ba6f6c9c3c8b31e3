"""Finding the head: where it is, how large, and which way up."""

import cmath
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from napari_ceph.landmarks.border import Box
from napari_ceph.landmarks.geometry import (
    Floats,
    Points,
    Pose,
    fit_pose_robustly,
    transform,
)
from napari_ceph.landmarks.maps import Engine, Maps
from napari_ceph.landmarks.orientation import ORIENTATIONS, UPRIGHT, Orientation

_ORIENTATIONS_TRIED = 5
_ORIENTATIONS_TRIED_IN_A_TILE = 2
_UPRIGHT_ADVANTAGE = 1.5
_SHAPE_TOLERANCE = 0.08
_MAX_TILT = 1.0  # Radians.
_COMFORTABLE_TILT = 0.35
_COMFORTABLE_CELLS = 16  # The shape's extent on the coarse maps.
_FEWEST_CELLS = 5
_ZOOMED_SPAN = 2.0
_SECOND_VIEW = cmath.rect(0.95, 0.06)  # Closer and turned, so that it errs otherwise.


@dataclass(frozen=True)
class Fit:
    """The mean shape laid on the peaks of some maps.

    `match`, from 0 to 1, is the share of the maps' weight that agrees with it.
    """

    maps: Maps
    pose: Pose
    match: float

    @classmethod
    def of(cls, maps: Maps, mean: Points, frame: Box) -> "Fit":
        peaks, weights = maps.peaks
        pose = fit_pose_robustly(mean, peaks, weights, _SHAPE_TOLERANCE)
        misfit = np.abs(pose.undo(peaks) - mean) / _SHAPE_TOLERANCE
        in_frame = frame.holds(pose.apply(mean))
        agreeing = (weights * np.exp(-0.5 * misfit**2))[in_frame].sum()
        seen = pose.factor / maps.grid.factor
        if abs(seen) < _FEWEST_CELLS or abs(cmath.phase(seen)) > _MAX_TILT:
            agreeing = 0
        return cls(maps, pose, float(agreeing / max(in_frame.sum(), len(mean) / 2)))


@dataclass(frozen=True)
class Glance:
    """An overview of `pixels`, which are the image with `orientation` applied."""

    orientation: Orientation
    pixels: NDArray
    fit: Fit
    further_turns: Floats

    @property
    def score(self) -> float:
        """High where the shape is found, and needs no further turn."""
        return self.fit.match * float(np.sqrt(self.further_turns[0]))


@dataclass(frozen=True)
class Finder:
    """Searches an image for `mean` with `engine`."""

    engine: Engine
    mean: Points

    def search(self, pixels: NDArray, content: Box, enough: float) -> Glance:
        """The first glance that scores `enough`, or else the best.

        The usual image needs one glance, and a turned one two.
        """
        best, best_score = None, -1.0
        for glance in self._glances(pixels, content):
            advantage = _UPRIGHT_ADVANTAGE if glance.orientation == UPRIGHT else 1
            if glance.score >= enough:
                return glance
            if glance.score * advantage > best_score:
                best, best_score = glance, glance.score * advantage
        assert best is not None
        return best

    def close_up(self, glance: Glance) -> Fit:
        """Fine maps, from a view that is retaken if the glance was well off."""
        frame = Box.of(glance.pixels)
        pose = glance.fit.pose
        for _ in range(2):
            fit = Fit.of(self.engine.close_up(glance.pixels, pose), self.mean, frame)
            shifts = np.abs(pose.undo(fit.pose.apply(self.mean)) - self.mean)
            if shifts.max() < 0.06 or not fit.match:
                break
            pose = fit.pose
        if not fit.match:
            return fit
        other = Pose(fit.pose.factor * _SECOND_VIEW, fit.pose.centre)
        maps = fit.maps.merged(self.engine.close_up(glance.pixels, other))
        return Fit.of(maps, self.mean, frame)

    def _glances(self, pixels: NDArray, content: Box) -> Iterator[Glance]:
        for centre, span, tries in _regions(content):
            first = self._glance(UPRIGHT, pixels, centre, span)
            yield self._zoomed(first)
            for index in np.argsort(-first.further_turns)[:tries]:
                if (orientation := ORIENTATIONS[index]) != UPRIGHT:
                    moved = transform(
                        orientation.matrix(pixels.shape), np.array(centre)
                    )
                    turned = orientation.apply(pixels)
                    glance = self._glance(orientation, turned, complex(moved), span)
                    yield self._zoomed(glance)

    def _glance(
        self, orientation: Orientation, pixels: NDArray, centre: complex, span: complex
    ) -> Glance:
        maps, turns = self.engine.overview(pixels, centre, span)
        return Glance(
            orientation, pixels, Fit.of(maps, self.mean, Box.of(pixels)), turns
        )

    def _zoomed(self, glance: Glance) -> Glance:
        """A better framed glance, if this one found a small or tilted shape."""
        pose = glance.fit.pose
        seen = pose.factor / glance.fit.maps.grid.factor
        comfortable = (
            abs(seen) >= _COMFORTABLE_CELLS
            and abs(cmath.phase(seen)) < _COMFORTABLE_TILT
        )
        if comfortable or glance.fit.match < 0.05:
            return glance
        span = pose.factor * _ZOOMED_SPAN
        return self._glance(glance.orientation, glance.pixels, pose.centre, span)


def _regions(content: Box) -> Iterator[tuple[complex, float, int]]:
    """The whole picture, then tiles of it, for a head among other things."""
    yield content.centre, content.longer_side, _ORIENTATIONS_TRIED
    span = content.longer_side / 2
    diagonal = content.high - content.low
    across, down = (
        (0, -(side - span) / 2, (side - span) / 2) if side > 1.1 * span else (0,)
        for side in (diagonal.real, diagonal.imag)
    )
    for x, y in product(across, down):
        yield content.centre + complex(x, y), span, _ORIENTATIONS_TRIED_IN_A_TILE
