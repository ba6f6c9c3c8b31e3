"""A trained model: an engine, a shape, and how far to trust them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Protocol

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from napari_ceph.cephalogram import Cephalogram
from napari_ceph.errors import CephError, FileError, NotRecognisedError
from napari_ceph.evaluation import Figures
from napari_ceph.landmarks.appearance import Appearance
from napari_ceph.landmarks.finder import Finder
from napari_ceph.landmarks.geometry import transform
from napari_ceph.landmarks.maps import Engine
from napari_ceph.landmarks.refinement import Refinement
from napari_ceph.landmarks.refusal import refusal
from napari_ceph.landmarks.shape import ShapeModel
from napari_ceph.landmarks.solution import Solution
from napari_ceph.landmarks.uncertainty import Uncertainty
from napari_ceph.tracing import Landmark, Tracing

BUNDLED_NAME = "aariz-29"
FEWEST_LANDMARKS = 3
_SMALLEST_SIDE = 32
# Shares of the held-out images' typical scores.
_GOOD_OVERVIEW = 0.6
_RECOGNISED = 0.4
_BORDER_MARGIN = 0.02  # In extents of the shape: black air looks like border too.

Pins = Mapping[str, Sequence[float]]


class StoredEngine(Engine, Protocol):
    """An engine that a model file can hold, as named members."""

    kind: str
    landmarks: int

    def members(self) -> dict[str, bytes]: ...


class Card(BaseModel):
    """What a model is, and how it did on images held out of its training."""

    model_config = ConfigDict(frozen=True)

    name: str
    landmarks: Annotated[list[str], Field(min_length=1)]
    auxiliary: list[str] = []
    training_set: str
    training_images: int
    held_out_images: int
    base: str
    steps: int
    seed: int
    validation: Figures | None = None


class TypicalScores(BaseModel):
    """The median scores of held-out images, against which a new one is judged."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    overview: float
    match: float
    chance: float = 0.0  # The best match of mere noise.
    least: float = 1.0  # That of a weak held-out image.

    @property
    def recognised_from(self) -> float:
        # One held-out failure must not open the door to everything.
        anchor = np.clip(self.least, (self.chance + self.match) / 2, self.match)
        return self.chance + _RECOGNISED * (float(anchor) - self.chance)


@dataclass(frozen=True)
class Model:
    """Finds the landmarks named in its card."""

    card: Card
    engine: StoredEngine
    shape: ShapeModel
    uncertainty: Uncertainty
    typical: TypicalScores
    refinement: Refinement | None = None

    @property
    def names(self) -> list[str]:
        return self.card.landmarks

    @property
    def players(self) -> list[str]:
        """The names, then those of the auxiliary landmarks, which results omit."""
        return self.card.landmarks + self.card.auxiliary

    def detect(
        self, image: Cephalogram, pinned: Pins | None = None, *, force: bool = False
    ) -> Tracing:
        """Find the landmarks. `pinned` ones stay at their (x, y) and guide the rest.

        An image unlike the model's own is refused, unless `force` is set.
        """
        return self.solve(self.look(image, force=force), pinned)

    def look(self, image: Cephalogram, *, force: bool = False) -> Appearance:
        """The slow half of `detect`, which does not depend on any pin."""
        if min(image.pixels.shape) < _SMALLEST_SIDE:
            cause = (
                f"it is too small to trace (under {_SMALLEST_SIDE} pixels on a side)"
            )
            raise FileError(image.label, cause)
        finder = Finder(self.engine, self.shape.mean)
        appearance = Appearance.of(
            image, finder, _GOOD_OVERVIEW * self.typical.overview
        )
        if not (force or self._recognises(appearance)):
            cause = refusal(image.pixels, bundled=self.card.name == BUNDLED_NAME)
            raise NotRecognisedError(image.label, cause)
        return appearance

    def solve(self, appearance: Appearance, pinned: Pins | None = None) -> Tracing:
        """The quick half of `detect`."""
        placed = {name: self._pin(name, xy) for name, xy in (pinned or {}).items()}
        pins = {
            self.names.index(name): complex(
                transform(appearance.to_upright, np.array(complex(*xy)))
            )
            for name, xy in (pinned or {}).items()
        }
        solution = Solution.of(appearance, self.shape, self.refinement, pins)
        points, pose = solution.points, solution.pose
        radii = self.uncertainty.radii(solution.symptoms)
        flags = (radii > self.uncertainty.flag_radius) | (
            not self._recognises(appearance)
        )
        visible = appearance.visible(points, _BORDER_MARGIN * pose.size)
        places = transform(appearance.to_image, points)
        landmarks = {
            name: Landmark(
                name=name,
                x=round(places[p].real, 2),
                y=round(places[p].imag, 2),
                source="detected",
                radius_px=max(round(radii[p] * pose.size, 2), 0.01),
                flagged=bool(flags[p]),
            )
            if visible[p]
            else Landmark(name=name, x=None, y=None, source="detected")
            for p, name in enumerate(self.names)
        }
        return Tracing(
            image=appearance.image, model=self.card.name, landmarks=landmarks | placed
        )

    def _recognises(self, appearance: Appearance) -> bool:
        return appearance.match >= self.typical.recognised_from

    def _pin(self, name: str, xy: Sequence[float]) -> Landmark:
        if name not in self.names:
            raise CephError(f"{name} cannot be pinned: the model has no such landmark.")
        if np.shape(xy) != (2,) or not np.isfinite(xy).all():
            raise CephError(f"{name} cannot be pinned at {xy}: give a finite (x, y).")
        return Landmark.placed(name, xy)
