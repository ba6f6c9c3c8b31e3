"""Results in words and rounded figures, the same on screen and on paper."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from napari_ceph import style
from napari_ceph.analysis.definitions import DEGREES, MM, PERCENT, RATIO
from napari_ceph.analysis.findings import NO_SCALE, Finding, Results
from napari_ceph.analysis.tables import Columns
from napari_ceph.io.study import Visit
from napari_ceph.tracing import Tracing

BORDERLINE = "?"
BY_HAND = "by hand"
KEY = (
    "\u00b1 is the 90 % error bar, carried over from detected landmarks; a person's "
    f"own error is not known, so their points alone give \u201c{BY_HAND}\u201d. "
    f"{BORDERLINE} means that the reading could change within it. "
    "*, ** and *** are beyond 1, 2 and 3 SD."
)
CHART_KEY = (
    "In the chart, the band is the norm: its mean \u00b1 1 SD, or its range. Some rows "
    "run from high to low, so that Class II tendencies lie to the left. A hollow mark "
    "is off the chart."
)
MOVE_HEADINGS = ("Landmark", "Forward", "Down", "Distance")
CHART_HEADING = "Class II | III"
CHART_REACH = 3.5  # In SDs, to each side of the mean.
_SYMBOLS = {DEGREES: "\u00b0", MM: " mm", PERCENT: " %", RATIO: ""}


@dataclass(frozen=True)
class Mark:
    """A value's place on the deviation chart, where the norm spans -1 to 1."""

    at: float
    low: float
    high: float
    outside: bool
    off_chart: bool

    @property
    def symbol(self) -> str:
        return "diamond" if self.outside else "disc"


@dataclass(frozen=True)
class Row:
    """One measurement of one image. `words` are its reading, or why it has none."""

    finding: Finding
    name: str
    value: str
    error: str
    norm: str
    deviation: str
    words: str
    origin: str
    reviewed: bool
    borderline: bool
    lacks_scale: bool
    mark: Mark | None

    @property
    def marked_words(self) -> str:
        return f"{self.words} {BORDERLINE}" if self.borderline else self.words


def rows(results: Results, index: int = 0) -> list[Row]:
    return [_row(finding, index) for finding in results.findings]


def change_rows(table: Columns) -> list[list[str]]:
    """Name, earlier, later, change, and its error bar or else why it is unknown."""
    names = ("measurement", "unit", "before", "after", "change", "error", "note")
    return [
        [
            name,
            figure(before, unit),
            figure(after, unit),
            figure(change, unit, sign="+"),
            note if math.isnan(change) else error_bar(error, unit),
        ]
        for name, unit, before, after, change, error, note in zip(
            *map(table.__getitem__, names), strict=True
        )
    ]


def move_rows(table: Columns) -> list[list[str]]:
    """The cells under `MOVE_HEADINGS`."""
    names = ("landmark", "forward_mm", "down_mm", "distance_mm")
    return [
        [name, figure(x, MM, sign="+"), figure(y, MM, sign="+"), figure(distance, MM)]
        for name, x, y, distance in zip(*map(table.__getitem__, names), strict=True)
    ]


def agreement_cells(row: Mapping[str, Any]) -> dict[str, str]:
    """A measurement's agreement, by heading."""

    def spelt(*names: str, decimals: int = 3 if row["unit"] == RATIO else 2) -> str:
        figures = (row[name] for name in names if not math.isnan(row[name]))
        return " to ".join(f"{each:z.{decimals}f}" for each in figures)

    interval = spelt("icc_low", "icc_high", decimals=2)
    return {
        "n": str(row["n"]),
        "ICC": spelt("icc", decimals=2) + (interval and f" ({interval})"),
        "Dahlberg": spelt("dahlberg"),
        "Bias": spelt("bias"),
        "Limits": spelt("limit_low", "limit_high"),
    }


def figure(value: float, unit: str, *, sign: str = "", symbol: bool = True) -> str:
    """A rounded value with its unit, or nothing if it is unknown."""
    if math.isnan(value):
        return ""
    digits = f"{value:{sign}z.{3 if unit == RATIO else 1}f}"
    return digits + (_SYMBOLS[unit] if symbol else "")


def error_bar(error: float, unit: str) -> str:
    digits = figure(error, unit, symbol=False)
    return digits and f"\u00b1 {digits}"


def describe_row(row: Row) -> str:
    """All that a table has no room for."""
    measurement = row.finding.measurement
    points = ", ".join(measurement.formula.landmarks)
    sentences = [
        not row.value and f"{row.name} is {row.words}.",
        row.borderline and "The reading could change within the error bar.",
        f"From {points}: {'all' if row.reviewed else 'not all'} reviewed.",
        row.norm and f"Norm: {row.origin}.",
        measurement.remark,
    ]
    return " ".join(each for each in sentences if each)


def describe_visit(visit: Visit) -> str:
    """What the user has said of the patient, if anything."""
    facts = [
        visit.patient and f"Patient {visit.patient}",
        visit.visit and f"visit {visit.visit}",
        visit.age is not None and f"{round(visit.age, 1):g} years",
        visit.sex and {"f": "female", "m": "male"}[visit.sex],
        visit.group and f"group {visit.group}",
    ]
    text = ", ".join(fact for fact in facts if fact)
    return text and f"{text[0].upper()}{text[1:]}."


def describe_review(tracing: Tracing) -> str:
    shown = [each for each in tracing.landmarks.values() if each.xy]
    text = f"A person reviewed {len(tracing.checked_points)} of {len(shown)} points."
    doubtful = [each.name for each in shown if each.flagged and not each.checked]
    return f"{text} Worth a second look: {', '.join(doubtful)}." if doubtful else text


def describe_scale(tracing: Tracing) -> str:
    if tracing.scale is None:
        return describe_source("")
    return f"Scale: {style.describe_scale(tracing.scale)}"


def describe_source(source: str) -> str:
    if not source:
        return "No scale, so there are angles and ratios only."
    return f"Source of the scale: {source}."


def describe_origins(rows: Iterable[Row]) -> str:
    origins = defaultdict(list)
    for row in rows:
        if row.norm:
            origins[row.origin].append(row.name)
    usual = max(origins, key=lambda origin: len(origins[origin]), default="")
    others = (f" For {', '.join(n)}: {o}." for o, n in origins.items() if o != usual)
    return usual and f"Norms: {usual}.{''.join(others)}"


def _row(finding: Finding, index: int) -> Row:
    unit, note = finding.measurement.unit, finding.note[index]
    value, deviation = finding.value[index], finding.deviation[index]
    words = finding.reading[index] or note
    if not math.isnan(number := finding.class_number[index]):
        words = f"type {number:g}: {words}".removesuffix(": ")
    mark = _mark(finding, index)
    by_hand = finding.reviewed[index] and not math.isnan(value)
    if not math.isnan(deviation):
        stars = "*" * min(math.ceil(round(abs(deviation), 8)) - 1, 3)
        stands = f"{deviation:+z.1f} SD {stars}".strip()
    else:
        stands = "" if mark is None else "outside" if mark.outside else "inside"
    return Row(
        finding,
        finding.measurement.name,
        figure(value, unit),
        error_bar(finding.error[index], unit) or (BY_HAND if by_hand else ""),
        "" if note == NO_SCALE else _norm(finding, index),
        stands,
        words,
        finding.norm.origin[index],
        bool(finding.reviewed[index]),
        bool(finding.borderline[index]),
        note == NO_SCALE,
        mark,
    )


def _norm(finding: Finding, index: int) -> str:
    norm, decimals = finding.norm, 3 if finding.measurement.unit == RATIO else 1
    mean, sd, low, high = (
        f"{round(each[index], decimals):zg}"
        for each in (norm.mean, norm.sd, norm.low, norm.high)
    )
    if math.isnan(norm.low[index]):
        return ""
    return f"{low} to {high}" if math.isnan(norm.mean[index]) else f"{mean} \u00b1 {sd}"


def _mark(finding: Finding, index: int) -> Mark | None:
    low, high = finding.norm.low[index], finding.norm.high[index]
    half = (high - low) / 2
    at = float((finding.value[index] - low) / half - 1)
    if math.isnan(at):
        return None
    at *= -1 if finding.measurement.flipped else 1
    reach = 0 if math.isnan(finding.error[index]) else finding.error[index] / half
    places = (
        min(max(at + each, -CHART_REACH), CHART_REACH) for each in (0, -reach, reach)
    )
    centre, left, right = map(float, places)
    return Mark(centre, left, right, round(abs(at), 8) > 1, abs(at) > CHART_REACH)
