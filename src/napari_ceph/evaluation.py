"""How far detections lie from people's points: one scorer for every interface."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pydantic import BaseModel

from napari_ceph.errors import FileError
from napari_ceph.tracing import Scale, Tracing

SDR_RADII_MM = (2.0, 2.5, 3.0, 4.0)
RULER_MM = 45
RULER_RANGES_MM = (0.25, 0.5, 1.0)


@dataclass(frozen=True)
class PointError:
    """One detection's miss. It is infinite where a visible point was not found."""

    image: str
    landmark: str
    mm: float
    inside_radius: bool
    flagged: bool


class Figures(BaseModel):
    """Mean radial error, its SD, and successful detection rates in per cent.

    Points that were `missed` count against the rates, and stay out of the mean.
    """

    points: int
    missed: int
    mre_mm: float | None
    sd_mm: float | None
    sdr: dict[str, float]
    over_10_mm: int
    inside_radius: float
    flagged: float

    @classmethod
    def of(cls, errors: Sequence[PointError]) -> "Figures":
        mm = np.array([error.mm for error in errors])
        found = mm[np.isfinite(mm)]
        return cls(
            points=len(mm),
            missed=len(mm) - len(found),
            mre_mm=found.mean() if len(found) else None,
            sd_mm=found.std(ddof=1) if len(found) > 1 else None,
            sdr={f"{r:g}": 100 * np.mean(mm <= r) for r in SDR_RADII_MM},
            over_10_mm=int((found > 10).sum()),
            inside_radius=100 * float(np.mean([e.inside_radius for e in errors])),
            flagged=100 * float(np.mean([e.flagged for e in errors])),
        )


class RulerFigures(BaseModel):
    """The ruler paper's measures over 45 mm: mean pixel and real error, and rates.

    A ruler that was not `read` counts against the rates, and stays out of the means.
    """

    images: int
    read: int
    mpe_px: float | None
    mre_mm: float | None
    worst_mm: float | None
    sdr: dict[str, float]

    @classmethod
    def of(cls, pairs: Sequence[tuple[Scale | None, Scale]]) -> "RulerFigures":
        """Score (reading, true scale) pairs."""
        sizes = [(a.mm_per_pixel, b.mm_per_pixel) for a, b in pairs if a]
        found, true = np.array(sizes).reshape(-1, 2).T
        pixels = np.abs(RULER_MM / found - RULER_MM / true)
        mm = pixels * true
        return cls(
            images=len(pairs),
            read=len(mm),
            mpe_px=pixels.mean() if sizes else None,
            mre_mm=mm.mean() if sizes else None,
            worst_mm=mm.max() if sizes else None,
            sdr={f"{r:g}": 100 * np.sum(mm < r) / len(pairs) for r in RULER_RANGES_MM},
        )


@dataclass
class Evaluation:
    """The errors of any number of images."""

    errors: list[PointError] = field(default_factory=list)
    rulers: list[tuple[Scale | None, Scale]] = field(default_factory=list)
    images: int = 0
    unscored: set[str] = field(default_factory=set)

    def add(self, detected: Tracing, truth: Tracing, label: str = "") -> None:
        """Score one image against the points of `truth` that a person checked."""
        label = label or truth.image.name
        labelled = truth.checked_points
        if truth.scale is None:
            cause = "it has no scale, so give its size in millimetres per pixel"
            raise FileError(label, cause)
        if not labelled.keys() & detected.landmarks.keys():
            raise FileError(label, "none of its labels is a landmark of the model")
        self.images += 1
        self.unscored |= labelled.keys() - detected.landmarks.keys()
        for name, point in detected.landmarks.items():
            if name in labelled:
                dx, dy = np.subtract(point.xy or math.inf, labelled[name])
                mm = math.hypot(*truth.millimetres(dx, dy) or ())
                inside = mm <= (point.radius_px or 0) * truth.scale.mm_per_pixel
                self.errors.append(PointError(label, name, mm, inside, point.flagged))

    @property
    def overall(self) -> Figures:
        return Figures.of(self.errors)

    @property
    def by_landmark(self) -> dict[str, Figures]:
        names = dict.fromkeys(error.landmark for error in self.errors)
        return {
            name: Figures.of([error for error in self.errors if error.landmark == name])
            for name in names
        }

    def as_json(self) -> dict[str, Any]:
        landmarks = {name: each.model_dump() for name, each in self.by_landmark.items()}
        return {
            "images": self.images,
            "overall": self.overall.model_dump() if self.errors else None,
            "landmarks": landmarks,
            "ruler": RulerFigures.of(self.rulers).model_dump() if self.rulers else None,
        }


def evaluate(pairs: Iterable[tuple[Tracing, Tracing]]) -> Evaluation:
    """Score (detected, truth) pairs, in the millimetres of each truth's scale."""
    evaluation = Evaluation()
    for detected, truth in pairs:
        evaluation.add(detected, truth)
    return evaluation
