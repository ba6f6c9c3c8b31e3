"""The lines that measurements are taken on, worked out from their formulae."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from napari_ceph.analysis import operations
from napari_ceph.analysis.definitions import Analysis, Measurement, common
from napari_ceph.analysis.formula import Formula, parse
from napari_ceph.analysis.heads import Heads, anatomy
from napari_ceph.analysis.operations import LINE

# In the head's extents.
_OVERHANG = 0.07
_FARTHEST_CROSSING = 0.45
_RING = 0.018
_SHORTEST = 1e-4
_ROUND = np.exp(1j * np.linspace(0, 2 * np.pi, 11))


@dataclass(frozen=True)
class Stroke:
    """Straight lines through `places` on a head. A `helper` only leads the eye."""

    places: tuple[complex, ...]
    label: str = ""
    helper: bool = False


class Drawing:
    """Draws on the first of some heads, and leaves out what needs a missing point."""

    def __init__(self, heads: Heads) -> None:
        self._points = {name: at[0] for name, at in heads.points.items()}
        known = np.array([at for at in self._points.values() if not np.isnan(at)])
        self._extent = max(np.ptp(known.real), np.ptp(known.imag)) if len(known) else 0

    def planes(self, analyses: list[Analysis]) -> list[Stroke]:
        """One analysis's own lines, or the customary ones for several."""
        if len(analyses) == 1:
            defined = analyses[0].defined
            parts = _parts(each.formula for each in analyses[0].measurements)
            # What is projected on a plane is no plane itself.
            spans = [p.arguments[0] for p in parts if p.operation == "along"]
            lines = [p for p in parts if p.kind == LINE and p not in spans]
        else:
            defined = common().defined
            lines = [parse(text, defined) for text in anatomy()["planes"]]
        return [self._extended(each) for each in self._lines(lines, defined)]

    def construction(self, measurement: Measurement, value: str) -> list[Stroke]:
        """A measurement's lines with its `value`, what joins them, and its points."""
        parts = _parts([measurement.formula])
        strokes = self._lines([part for part in parts if part.kind == LINE], {})
        with np.errstate(invalid="ignore"):
            joins = [each for part in parts for each in self._joins(part)]
        helpers = [Stroke(ends, helper=True) for ends in joins if self._is_line(ends)]
        centres = [self._points[name] for name in measurement.formula.landmarks]
        rings = [
            Stroke(tuple(centre + _RING * self._extent * _ROUND))
            for centre in centres
            if self._extent and not np.isnan(centre)
        ]
        labels = [value, *[""] * len(strokes)]
        lines = [replace(s, label=t) for s, t in zip(strokes, labels, strict=False)]
        return [*helpers, *lines, *rings]

    def _lines(
        self, lines: Iterable[Formula], defined: Mapping[str, Formula]
    ) -> list[Stroke]:
        """Each line once, whichever way it runs, under its name if it has one."""
        named = (each for each in defined.values() if each.kind == LINE)
        labels = {frozenset(self._ends(each)): each.name for each in named}
        distinct: dict[frozenset[complex], Stroke] = {}
        for ends in filter(self._is_line, map(self._ends, lines)):
            key = frozenset(ends)
            distinct.setdefault(key, Stroke(ends, labels.get(key, "")))
        return list(distinct.values())

    def _ends(self, line: Formula) -> tuple[complex, ...]:
        with np.errstate(invalid="ignore"):
            return tuple(map(complex, line.evaluate(self._points)))

    def _is_line(self, ends: tuple[complex, ...]) -> bool:
        return abs(ends[1] - ends[0]) > _SHORTEST * self._extent

    def _extended(self, stroke: Stroke) -> Stroke:
        """A named plane runs past its landmarks, which leaves room for its name."""
        if not stroke.label:
            return stroke
        start, end = stroke.places
        more = _OVERHANG * self._extent * (end - start) / abs(end - start)
        return replace(stroke, places=(start - more, end + more))

    def _joins(self, part: Formula) -> Iterator[tuple[complex, complex]]:
        """Perpendiculars, and the extensions of lines to where they meet."""
        name = part.operation
        if name not in ("turn", "sweep", "crossing", "off", "foot", "along"):
            return
        first, line = (each.evaluate(self._points) for each in part.arguments)
        if name in ("turn", "sweep", "crossing"):
            meeting = complex(operations.crossing(first, line))
            extensions = [_extension(each, meeting) for each in (first, line)]
            farthest = max(abs(end - start) for start, end in extensions)
            if name == "crossing" or farthest < _FARTHEST_CROSSING * self._extent:
                yield from extensions
            return
        for point in first if name == "along" else (first,):
            foot = complex(operations.foot(point, line))
            yield complex(point), foot
            yield _extension(line, foot)


def _extension(line: operations.Line, place: complex) -> tuple[complex, complex]:
    """From a line's nearer end to a place in line with it; no length if between."""
    start, end = map(complex, line)
    share = np.clip(np.divide(place - start, end - start or np.nan).real, 0, 1)
    return start + share * (end - start), place


def _parts(formulae: Iterable[Formula]) -> list[Formula]:
    return [part for formula in formulae for part in formula.parts()]
