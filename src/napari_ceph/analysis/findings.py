"""Each measurement's value, its error bar, and how it stands to its norm."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from napari_ceph.analysis.definitions import MM, Analysis, Measurement
from napari_ceph.analysis.formula import Formula
from napari_ceph.analysis.heads import Heads
from napari_ceph.analysis.norms import Expected, classify, expected, side
from napari_ceph.io.study import Visit
from napari_ceph.tracing import Tracing

WITHIN = "within the norm"
NO_SCALE = "not available: no scale"
_NO_FACING = "not available: needs S, N and Me to tell which way the face looks"
_NO_LINE = "not available: a line has no length, or two lines do not cross"
_SDS_IN_A_BAR = 1.6449  # To each side, these hold 90 % of a normal distribution.
_STEP = 1e-4


@dataclass(frozen=True)
class Finding:
    """One measurement of several tracings, with an entry for each in every array.

    `value` plus or minus `error` should hold a person's value nine times in ten.
    It is `borderline` where that interval reaches into another `reading`.
    `note` says why a value or its norm is missing.
    """

    analysis: Analysis
    measurement: Measurement
    value: NDArray
    error: NDArray
    reviewed: NDArray
    norm: Expected
    class_number: NDArray
    reading: NDArray
    borderline: NDArray
    note: NDArray

    @property
    def deviation(self) -> NDArray:
        """From the norm's mean, in its SDs."""
        return (self.value - self.norm.mean) / self.norm.sd


@dataclass(frozen=True)
class Results:
    """Every finding for several tracings, and the visit that each tracing is of."""

    visits: list[Visit]
    heads: Heads
    findings: list[Finding]

    @classmethod
    def of(
        cls, traced: Iterable[tuple[Visit, Tracing]], analyses: Sequence[Analysis]
    ) -> "Results":
        visits = []

        def tracings() -> Iterator[Tracing]:
            for visit, tracing in traced:
                visits.append(visit)
                yield tracing

        chosen = [(one, each) for one in analyses for each in one.measurements]
        names = [name for _, each in chosen for name in each.formula.landmarks]
        heads = Heads.of(tracings(), names)
        ages = np.array([visit.age for visit in visits], float)
        sexes = np.array([visit.sex or "" for visit in visits], str)
        return cls(
            visits, heads, [_finding(*each, heads, ages, sexes) for each in chosen]
        )


def _finding(
    analysis: Analysis,
    measurement: Measurement,
    heads: Heads,
    ages: NDArray,
    sexes: NDArray,
) -> Finding:
    formula = measurement.formula
    value, error = _evaluate(formula, heads)
    norm = expected(measurement.norms, ages, sexes, is_length=measurement.unit == MM)
    note = np.where(np.isfinite(value), norm.why_none, _NO_LINE)
    obstacles = {
        _NO_FACING: formula.handed & (heads.facing == 0),
        NO_SCALE: formula.needs_scale & (heads.scale_source == ""),
    }
    for cause, where in (obstacles | _missing(formula.landmarks, heads)).items():
        note[where], value[where] = cause, np.nan
    unknown = ~np.isfinite(value)
    value[unknown] = error[unknown] = np.nan
    reach = np.nan_to_num(error) * np.array([[0], [-1], [1]])
    outcomes, words, numbers = _outcomes(measurement, value + reach, norm)
    return Finding(
        analysis,
        measurement,
        value,
        error,
        np.all([heads.checked[name] for name in formula.landmarks], axis=0),
        norm,
        np.array([*numbers, np.nan])[outcomes[0]],
        np.array([*words, ""], object)[outcomes[0]],
        (outcomes != outcomes[0]).any(axis=0),
        note,
    )


def _evaluate(formula: Formula, heads: Heads) -> tuple[NDArray, NDArray]:
    """The value, and its error from a small step along each landmark's slips."""
    names = formula.landmarks
    points = {}
    for index, name in enumerate(names):
        trials = np.tile(heads.points[name], (1 + 2 * len(names), 1))
        trials[1 + 2 * index : 3 + 2 * index] += _STEP * heads.slips(name)
        points[name] = trials
    with np.errstate(all="ignore"):
        trials = formula.evaluate(points)
        error = _SDS_IN_A_BAR / _STEP * np.linalg.norm(trials[1:] - trials[0], axis=0)
    # Without any radius the error is unknown, rather than zero.
    has_radius = np.any([heads.spread[name] > 0 for name in names], axis=0)
    return trials[0].copy(), np.where(has_radius, error, np.nan)


def _missing(names: Sequence[str], heads: Heads) -> dict[str, NDArray]:
    """For each set of missing landmarks, a note and the tracings that it is for."""
    gaps = np.isnan([heads.points[name] for name in names]).T
    notes = {}
    for gap in {gap.tobytes(): gap for gap in gaps[gaps.any(axis=1)]}.values():
        absent = [name for name, gone in zip(names, gap, strict=True) if gone]
        verb = "is" if len(absent) == 1 else "are"
        note = f"not available: {', '.join(absent)} {verb} missing"
        notes[note] = (gaps == gap).all(axis=1)
    return notes


def _outcomes(
    measurement: Measurement, values: NDArray, norm: Expected
) -> tuple[NDArray, list[str], list[float]]:
    """For each value an index, or -1, into the possible readings and their classes."""
    if classes := measurement.classes:
        words = [each.words for each in classes]
        return classify(classes, values), words, [each.number for each in classes]
    indices = np.nan_to_num(side(values, norm.low, norm.high) + 1, nan=-1).astype(int)
    return indices, [measurement.lower, WITHIN, measurement.higher], [np.nan] * 3
