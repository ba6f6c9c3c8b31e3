"""The geometric operations that analyses are written in.

A point is a complex number, x to the right and y down, and a line is a pair of
points. Each may be an array. What cannot be computed comes out as NaN.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Line = tuple[NDArray, NDArray]

POINT, LINE = "point", "line"
ANGLE, LENGTH, NUMBER = "angle", "length", "number"
_NEGLIGIBLE = 1e-9


def direction(line: Line) -> NDArray:
    return (line[1] - line[0]) / length(line)


def length(line: Line) -> NDArray:
    size = np.abs(line[1] - line[0])
    return np.where(size > _NEGLIGIBLE, size, np.nan)


def turn(first: Line, second: Line) -> NDArray:
    """From -180 to 180 degrees, clockwise on screen."""
    return np.angle(direction(second) * direction(first).conj(), deg=True)


def sweep(first: Line, second: Line) -> NDArray:
    """From 0 to 360 degrees, for an angle that can open past a straight line."""
    return turn(first, second) % 360


def off(point: NDArray, line: Line) -> NDArray:
    """Positive in front of a line that points down, above one that points forward."""
    return ((point - line[0]).conj() * direction(line)).imag


def along(span: Line, line: Line) -> NDArray:
    return ((span[1] - span[0]) * direction(line).conj()).real


def signed_length(span: Line, line: Line) -> NDArray:
    """Negative if the span runs against the line. Its ends may be the same point."""
    reach = along(span, line)
    sign = np.where(reach < -_NEGLIGIBLE, -1, np.where(np.isnan(reach), np.nan, 1))
    return sign * np.abs(span[1] - span[0])


def foot(point: NDArray, line: Line) -> NDArray:
    return line[0] + along((line[0], point), line) * direction(line)


def crossing(first: Line, second: Line) -> NDArray:
    heading = direction(first)
    approach = (heading.conj() * direction(second)).imag
    return first[0] - heading * _divide(off(first[0], second), approach)


def perpendicular(point: NDArray, line: Line) -> Line:
    """The line turned a quarter clockwise, starting at the point."""
    return point, point + 1j * (line[1] - line[0])


def _divide(above: NDArray, below: NDArray) -> NDArray:
    return above / np.where(np.abs(below) > _NEGLIGIBLE, below, np.nan)


@dataclass(frozen=True)
class Operation:
    """A function, and the kind of its result for each kind of arguments it takes.

    A `handed` one changes in a mirror, so it needs to know where the face looks.
    """

    apply: Callable[..., Any]
    kinds: dict[tuple[str, ...], str]
    handed: bool = False


_QUANTITIES = (ANGLE, LENGTH, NUMBER)
# A bare number is degrees beside an angle. Beside a length it would be millimetres.
_ALIKE: dict[tuple[str, ...], str] = {
    pair: kind
    for kind in _QUANTITIES
    for pair in ((kind, kind), (kind, NUMBER), (NUMBER, kind))
}
_SCALED: dict[tuple[str, ...], str] = {(kind, NUMBER): kind for kind in _QUANTITIES}
_SINGLE: dict[tuple[str, ...], str] = {(kind,): kind for kind in _QUANTITIES}

OPERATIONS = {
    "->": Operation(lambda start, end: (start, end), {(POINT, POINT): LINE}),
    "+": Operation(np.add, _ALIKE),
    "-": Operation(np.subtract, _ALIKE),
    "*": Operation(np.multiply, _SCALED | {(NUMBER, k): k for k in _QUANTITIES}),
    "/": Operation(_divide, _SCALED | {(k, k): NUMBER for k in _QUANTITIES}),
    "min": Operation(np.minimum, _ALIKE),
    "max": Operation(np.maximum, _ALIKE),
    "abs": Operation(np.abs, _SINGLE),
    "turn": Operation(turn, {(LINE, LINE): ANGLE}, handed=True),
    "sweep": Operation(sweep, {(LINE, LINE): ANGLE}, handed=True),
    "len": Operation(length, {(LINE,): LENGTH}),
    "signed_len": Operation(signed_length, {(LINE, LINE): LENGTH}),
    "off": Operation(off, {(POINT, LINE): LENGTH}, handed=True),
    "along": Operation(along, {(LINE, LINE): LENGTH}),
    "midpoint": Operation(lambda a, b: (a + b) / 2, {(POINT, POINT): POINT}),
    "crossing": Operation(crossing, {(LINE, LINE): POINT}),
    "foot": Operation(foot, {(POINT, LINE): POINT}),
    "perpendicular": Operation(perpendicular, {(POINT, LINE): LINE}, handed=True),
}
