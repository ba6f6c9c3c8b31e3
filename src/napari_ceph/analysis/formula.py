"""Formulae such as `turn(N->A, N->S)`, read into trees of known operations.

They are data: nothing in them is ever run as code.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from napari_ceph.analysis.operations import LENGTH, NUMBER, OPERATIONS, POINT
from napari_ceph.landmark_sets import standard_name

_TOKEN = re.compile(r"""->|\d+\.?\d*|\.\d+|\w+'*|"[^"]+"|\S""")
_TYPESET = str.maketrans(
    {"\u2192": "->", "\u2212": "-", "\u00d7": "*", "\u2019": "'", "`": "'"}
)
_PRECEDENCE = (("+", "-"), ("*", "/"), ("->",))
_MOST_PARTS = 200


@dataclass(frozen=True, eq=False)
class Formula:
    """An operation on its arguments, or else a landmark's `name` or a `number`.

    `name` is also what an analysis calls a point or line that it defines.
    """

    kind: str
    operation: str = ""
    arguments: tuple["Formula", ...] = ()
    name: str = ""
    number: float = 0.0

    def evaluate(self, points: Mapping[str, NDArray]) -> Any:
        if self.operation:
            values = [argument.evaluate(points) for argument in self.arguments]
            return OPERATIONS[self.operation].apply(*values)
        return points[self.name] if self.kind == POINT else np.float64(self.number)

    def parts(self) -> Iterator["Formula"]:
        yield self
        for argument in self.arguments:
            yield from argument.parts()

    @cached_property
    def landmarks(self) -> tuple[str, ...]:
        leaves = (p for p in self.parts() if p.kind == POINT and not p.operation)
        return tuple(dict.fromkeys(leaf.name for leaf in leaves))

    @cached_property
    def handed(self) -> bool:
        return any(OPERATIONS[p.operation].handed for p in self.parts() if p.operation)

    @cached_property
    def needs_scale(self) -> bool:
        """Whether it is a length, or holds a number that stands for millimetres."""
        return self.kind == LENGTH or any(
            part.operation not in "*/"
            and {each.kind for each in part.arguments} == {LENGTH, NUMBER}
            for part in self.parts()
        )


def parse(text: str, defined: Mapping[str, Formula]) -> Formula:
    """A name that is not among the `defined` is a landmark. Raises ValueError."""
    tokens = _TOKEN.findall(text.translate(_TYPESET))
    if len(tokens) > _MOST_PARTS:
        raise ValueError(f"it has over {_MOST_PARTS} parts")
    parser = _Parser(tokens, defined)
    formula = parser.expression()
    parser.expect("")
    if sum(1 for _ in formula.parts()) > _MOST_PARTS:
        raise ValueError(f"with its definitions it has over {_MOST_PARTS} parts")
    return formula


class _Parser:
    def __init__(self, tokens: list[str], defined: Mapping[str, Formula]) -> None:
        self._ahead = ["", *reversed(tokens)]
        self._defined = defined

    def expression(self, level: int = 0) -> Formula:
        if level == len(_PRECEDENCE):
            return self._operand()
        formula = self.expression(level + 1)
        while self._ahead[-1] in _PRECEDENCE[level]:
            operator = self._ahead.pop()
            formula = _applied(operator, formula, self.expression(level + 1))
        return formula

    def expect(self, token: str) -> None:
        if not self._skip(token):
            raise self._surprise(repr(token) if token else "the end")

    def _skip(self, token: str) -> bool:
        found = self._ahead[-1] == token
        if found:
            self._ahead.pop()
        return found

    def _surprise(self, wanted: str) -> ValueError:
        found = repr(self._ahead[-1]) if self._ahead[-1] else "nothing"
        return ValueError(f"{wanted} was expected where it has {found}")

    def _operand(self) -> Formula:
        if self._skip("-"):
            return _applied("*", Formula(NUMBER, number=-1), self._operand())
        if self._skip("("):
            formula = self.expression()
            self.expect(")")
            return formula
        if not re.match(r'\.?\w|".', self._ahead[-1]):
            raise self._surprise("a name or a number")
        token = self._ahead.pop()
        if re.match(r"\.?\d", token):
            return Formula(NUMBER, number=float(token))
        if self._skip("("):
            arguments = [self.expression()]
            while self._skip(","):
                arguments.append(self.expression())
            self.expect(")")
            return _applied(token, *arguments)
        name = token.strip('"')
        return self._defined.get(name) or Formula(POINT, name=standard_name(name))


def _applied(name: str, *arguments: Formula) -> Formula:
    if name not in OPERATIONS:
        known = ", ".join(filter(str.isidentifier, OPERATIONS))
        raise ValueError(f"{name} is none of the operations {known}")
    kinds = OPERATIONS[name].kinds
    given = tuple(argument.kind for argument in arguments)
    if given not in kinds:
        wanted = f", only {' and '.join(next(iter(kinds)))}" if len(kinds) == 1 else ""
        raise ValueError(f"{name} cannot take {' and '.join(given)}{wanted}")
    return Formula(kinds[given], name, arguments)
