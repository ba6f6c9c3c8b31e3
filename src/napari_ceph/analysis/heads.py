"""Tracings as they are measured: in square units, with every face looking right."""

import math
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from napari_ceph.analysis.definitions import FOLDER
from napari_ceph.landmark_sets import aariz_names, standard_names, typical_place
from napari_ceph.tracing import Landmark, Tracing

# A round normal distribution holds 90 % within this many SDs of its centre.
_SDS_IN_A_RADIUS = math.sqrt(-2 * math.log(0.1))
_ABSENT = (None, None, None, False)
_FRAME = ("S", "N", "Me")
# Points that span less area than this, for their spread, look alike in a mirror.
_FLATTEST = 0.01


@dataclass(frozen=True)
class Heads:
    """Landmarks by name, each an array over the tracings, NaN where it is missing.

    `points` are complex, in millimetres, or in pixel widths without a scale.
    `spread` is the SD of a point's error along any axis: 0 if a person answers for
    a point that has no radius, and NaN if a detection came without one.
    `facing` is 1, or -1 where x was negated, or 0 where that cannot be told.
    `forward` is the direction in which each face looks.
    """

    points: dict[str, NDArray]
    spread: dict[str, NDArray]
    checked: dict[str, NDArray]
    scale_source: NDArray
    facing: NDArray
    forward: NDArray
    _pixel: NDArray

    @classmethod
    def of(cls, tracings: Iterable[Tracing], names: Sequence[str] = ()) -> "Heads":
        """The standard landmarks and those in `names`. No tracing is kept in memory."""
        names = list(dict.fromkeys([*aariz_names(), *names]))
        fields, pixels, sources = [], [], []
        wanted = set(names)
        for tracing in tracings:
            found = map(_with_symbols(tracing.landmarks, wanted).get, names)
            rows = [(e.x, e.y, e.radius_px, e.checked) if e else _ABSENT for e in found]
            fields.append(np.array(rows, float))
            pixels.append(tracing.millimetres(1, 1) or (1, tracing.image.pixel_aspect))
            sources.append(tracing.scale.source if tracing.scale else "")
        x, y, radius, checked = np.reshape(fields, (-1, len(names), 4)).T
        width, height = np.reshape(pixels, (-1, 2)).T
        points = x * width + 1j * y * height
        facing, forward = _pose(points, names)
        mirror = np.where(facing < 0, -1, 1)
        points.real *= mirror
        radius[np.isnan(radius) & (checked > 0)] = 0
        return cls(
            dict(zip(names, points, strict=True)),
            dict(zip(names, radius * width / _SDS_IN_A_RADIUS, strict=True)),
            dict(zip(names, checked > 0, strict=True)),
            np.array(sources, object),
            facing,
            forward,
            mirror * width + 1j * height,
        )

    def pixels(self, places: NDArray, index: int = 0) -> NDArray:
        """Places on one of the heads, as (x, y) in the pixels of its image."""
        size = self._pixel[index]
        return np.stack([places.real / size.real, places.imag / size.imag], axis=-1)

    def places(self, xy: NDArray, index: int = 0) -> NDArray:
        """The reverse of `pixels`."""
        size = self._pixel[index]
        return xy[..., 0] * size.real + 1j * xy[..., 1] * size.imag

    def slips(self, name: str) -> NDArray:
        """Two independent moves of a landmark, each of one SD, as (move, tracing).

        A point on an outline slips along it more easily than across it.
        """
        tilt, long, short = anatomy()["slips"].get(name, (0, 1, 1))
        heading = self.spread[name] * self.forward * np.exp(1j * math.radians(tilt))
        return np.array([long * heading, 1j * short * heading])


def _with_symbols(
    landmarks: dict[str, Landmark], wanted: set[str]
) -> dict[str, Landmark]:
    """A Sella serves as S too, unless there is an S that is as well checked."""
    if landmarks.keys() <= wanted:
        return landmarks
    known = dict(landmarks)
    for symbol, each in zip(standard_names(landmarks), landmarks.values(), strict=True):
        if symbol not in known or each.checked > known[symbol].checked:
            known[symbol] = each
    return known


@cache
def anatomy() -> dict[str, Any]:
    return tomllib.loads((FOLDER / "common" / "head.toml").read_text("utf-8"))


def _pose(points: NDArray, names: Sequence[str]) -> tuple[NDArray, NDArray]:
    """`facing` and `forward`, from comparing the points with a typical head."""
    places = (typical_place(name) or (np.nan, np.nan) for name in names)
    typical = np.array([complex(*place) for place in places])[:, None]
    known = ~np.isnan(points + typical)
    in_frame = np.isin(names, _FRAME)[:, None]
    deciding = np.where((known | ~in_frame).all(axis=0), in_frame, known)
    direct, mirrored = np.abs(_likeness(points, typical, deciding))
    most, least = np.abs(_likeness(typical, typical, deciding))
    facing = np.sign(direct - mirrored) * (most - least > _FLATTEST * most)
    # Landmarks of some other set are taken as they are displayed.
    facing[~known.any(axis=0)] = 1
    direct, mirrored = _likeness(points, typical, known)
    return facing, np.exp(1j * np.angle(np.where(facing < 0, mirrored, direct)))


def _likeness(points: NDArray, typical: NDArray, used: NDArray) -> NDArray:
    """The correlation with the typical head, as the points are and in a mirror.

    Its angle is the turn that fits the typical head to them.
    """
    centre = (np.where(used, typical, 0)).sum(axis=0) / np.maximum(used.sum(axis=0), 1)
    weights = np.where(used, typical - centre, 0).conj()
    points = np.where(used, points, 0)
    return np.array([points * weights, -points.conj() * weights]).sum(axis=1)
