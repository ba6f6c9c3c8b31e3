"""How well readers, rounds or a model agree, on measurements and on landmarks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from napari_ceph.analysis import statistics
from napari_ceph.analysis.definitions import MM, Choice, load_analyses
from napari_ceph.analysis.findings import Finding, Results
from napari_ceph.analysis.tables import Columns, data_frame, texts
from napari_ceph.errors import CephError
from napari_ceph.io.study import Visit
from napari_ceph.tracing import Tracing

if TYPE_CHECKING:
    import pandas as pd

Readings = Sequence[Tracing | None]

_TEXTS = ("readers", "analysis", "measurement", "landmark", "unit")
_ICC = ("icc", "icc_low", "icc_high")
_LIMITS = ("bias", "limit_low", "limit_high")
_AXES = ("x_error", "y_error", "x_bias", "y_bias", "x_dahlberg", "y_dahlberg")
_NUMBERS = ("n", *_ICC, "dahlberg", *_LIMITS, *_AXES, "radial_error")


@dataclass(frozen=True)
class Comparison:
    """Some readers' values of one measurement, as (image, reader), without gaps."""

    readers: tuple[str, ...]
    finding: Finding
    values: NDArray

    def row(self) -> dict[str, Any]:
        return {
            "readers": _versus(self.readers),
            "analysis": self.finding.analysis.name,
            "measurement": self.finding.measurement.name,
            "unit": self.finding.measurement.unit,
            "n": len(self.values),
            "dahlberg": statistics.dahlberg(self.values),
            **dict(zip(_ICC, statistics.icc(self.values), strict=True)),
            **dict(zip(_LIMITS, statistics.bland_altman(self.values), strict=True)),
        }


@dataclass(frozen=True)
class Agreement:
    """`left_out` counts, for each person, the detections that they never reviewed.

    A reader that it does not list is a model.
    """

    comparisons: list[Comparison]
    landmark_rows: list[dict[str, Any]]
    images: int
    left_out: dict[str, int]

    @property
    def measurements(self) -> "pd.DataFrame":
        columns = ("readers", "analysis", "measurement", "unit", *_NUMBERS[:8])
        return self._frame(self.measurement_rows, columns)

    @property
    def landmarks(self) -> "pd.DataFrame":
        columns = ("readers", "landmark", "unit", "n", *_AXES, "radial_error")
        return self._frame(self.landmark_rows, columns)

    @property
    def measurement_rows(self) -> list[dict[str, Any]]:
        return [comparison.row() for comparison in self.comparisons]

    def table(self) -> Columns:
        """The measurements' rows, and below them the landmarks'."""
        return _columns(self.measurement_rows + self.landmark_rows)

    @staticmethod
    def _frame(rows: list[dict[str, Any]], names: Sequence[str]) -> "pd.DataFrame":
        return data_frame([_columns(rows)])[list(names)]


def agreement(
    readers: Mapping[str, Readings], analysis: Choice | Iterable[Choice] | None = None
) -> Agreement:
    """Compare each reader's tracings of the same images, None where they made none.

    A reader who checked no point at all is a model. Of any other, only the checked
    points count: two people would otherwise agree perfectly on what neither touched.
    """
    if len(readers) < 2 or len({len(each) for each in readers.values()}) > 1:
        raise CephError("Agreement needs two or more readers of the same images.")
    own, left_out = zip(*map(_own_points, readers.values()), strict=True)
    shared = [_aligned(each) for each in zip(*own, strict=True) if _is_shared(each)]
    if not shared:
        raise CephError("No image has landmarks from two of the readers.")
    chosen = load_analyses(analysis)
    names = list(readers)
    by_reader = dict(zip(names, zip(*shared, strict=True), strict=True))
    results = {
        name: Results.of(((Visit(), tracing) for tracing in tracings), chosen)
        for name, tracings in by_reader.items()
    }
    pairs = list(combinations(names, 2))
    groups = [tuple(names), *pairs] if len(names) > 2 else pairs
    comparisons = []
    for group in groups:
        for findings in zip(*(results[name].findings for name in group), strict=True):
            values = np.column_stack([finding.value for finding in findings])
            complete = values[~np.isnan(values).any(axis=1)]
            comparisons.append(Comparison(group, findings[0], complete))
    landmarks = [
        {"readers": _versus(pair), **row}
        for pair in pairs
        for row in _landmark_rows(
            by_reader[pair[0]], by_reader[pair[1]], results[pair[0]].heads.facing
        )
    ]
    counts = zip(names, left_out, strict=True)
    unreviewed = {name: count for name, count in counts if count is not None}
    return Agreement(comparisons, landmarks, len(shared), unreviewed)


def _own_points(tracings: Readings) -> tuple[Readings, int | None]:
    made = [tracing for tracing in tracings if tracing]
    if not any(tracing.checked for tracing in made):
        return tracings, None
    shown = sum(bool(e.xy) for tracing in made for e in tracing.landmarks.values())
    kept = [
        tracing and tracing.replace(landmarks=tracing.checked) for tracing in tracings
    ]
    return kept, shown - sum(len(tracing.checked_points) for tracing in made)


def _is_shared(readings: Readings) -> bool:
    return sum(bool(tracing and tracing.landmarks) for tracing in readings) > 1


def _aligned(readings: Readings) -> list[Tracing]:
    """A tracing for every reader. One without a scale borrows another's."""
    made = [tracing for tracing in readings if tracing]
    scale = next((tracing.scale for tracing in made if tracing.scale), None)
    filled = (tracing or Tracing(image=made[0].image) for tracing in readings)
    return [tracing.replace(scale=tracing.scale or scale) for tracing in filled]


def _landmark_rows(
    first: Sequence[Tracing], second: Sequence[Tracing], facing: NDArray
) -> Iterator[dict[str, Any]]:
    """x is forward and y is down. Pixels are used only if no image has a scale."""
    unit = MM if any(tracing.scale for tracing in first) else "px"
    offsets: dict[str, list[tuple[float, float]]] = {}
    for one, other, side in zip(first, second, facing, strict=True):
        for name, landmark in one.landmarks.items():
            twin = other.landmarks.get(name)
            if landmark.xy and twin and twin.xy:
                x, y = np.subtract(twin.xy, landmark.xy) * (side or 1, 1)
                if offset := one.millimetres(x, y) if unit == MM else (x, y):
                    offsets.setdefault(name, []).append(offset)
    for name, found in offsets.items():
        xy = np.array(found)
        dahlberg = [statistics.dahlberg(np.outer(axis, (0, 1))) for axis in xy.T]
        figures = [*np.abs(xy).mean(axis=0), *xy.mean(axis=0), *dahlberg]
        yield {
            "landmark": name,
            "unit": unit,
            "n": len(xy),
            **dict(zip(_AXES, figures, strict=True)),
            "radial_error": np.linalg.norm(xy, axis=1).mean(),
        }


def _versus(readers: Sequence[str]) -> str:
    return " vs ".join(readers)


def _columns(rows: Sequence[Mapping[str, Any]]) -> Columns:
    return {name: texts(row.get(name) for row in rows) for name in _TEXTS} | {
        name: np.array([row.get(name) for row in rows], float) for name in _NUMBERS
    }
