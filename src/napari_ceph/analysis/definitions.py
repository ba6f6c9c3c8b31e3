"""Analyses, as read from the bundled files or from a user's own."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import Field

from napari_ceph.analysis.formula import Formula, parse
from napari_ceph.analysis.norms import Class, Entry, Norm
from napari_ceph.analysis.operations import ANGLE, LENGTH, NUMBER
from napari_ceph.errors import CephError, FileError, blaming
from napari_ceph.io.text import read_text
from napari_ceph.landmark_sets import DATA_FOLDER

SUFFIX = ".toml"
FOLDER = DATA_FOLDER / "analyses"
BUNDLED = (
    "steiner",
    "downs",
    "tweed",
    "mcnamara",
    "wits",
    "jarabak",
    "ricketts",
    "kim",
    "soft-tissue",
    "extras",
    "isbi",
)
DEGREES, MM, PERCENT, RATIO = "deg", "mm", "%", "ratio"
_UNITS = {ANGLE: DEGREES, LENGTH: MM, NUMBER: RATIO}
_MOST_MEASUREMENTS = 500


class UnknownAnalysisError(CephError):
    """A name that is neither a bundled analysis nor a file."""


@dataclass(frozen=True)
class Measurement:
    """`lower` and `higher` say in a few words what a value outside its norm means.

    The chart shows a `flipped` one with its higher values on the left.
    """

    name: str
    formula: Formula
    percent: bool = False
    lower: str = "below the norm"
    higher: str = "above the norm"
    remark: str = ""
    flipped: bool = False
    norms: tuple[Norm, ...] = ()
    classes: tuple[Class, ...] = ()

    @property
    def unit(self) -> str:
        return PERCENT if self.percent else _UNITS[self.formula.kind]


@dataclass(frozen=True, eq=False)
class Analysis:
    name: str
    title: str
    about: str
    measurements: tuple[Measurement, ...]
    defined: Mapping[str, Formula]


Choice = Analysis | Path | str


class _MeasurementEntry(Entry):
    formula: str | None = None
    percent: bool | None = None
    lower: str | None = None
    higher: str | None = None
    remark: str | None = None
    flipped: bool | None = None
    norm: dict[str, Any] | list[dict[str, Any]] | None = None
    classes: tuple[Class, ...] | None = None


class _File(Entry):
    title: str | None = None
    about: str = ""
    based_on: str | None = None
    every_norm: dict[str, Any] = Field(default_factory=dict)
    define: dict[str, str] = Field(default_factory=dict)
    measurements: dict[str, _MeasurementEntry] = Field(
        min_length=1, max_length=_MOST_MEASUREMENTS
    )


def load_analysis(choice: Choice) -> Analysis:
    """A bundled analysis by its name, or one from a TOML file."""
    if isinstance(choice, Analysis):
        return choice
    if isinstance(choice, str) and (name := _bundled_name(choice)):
        return _bundled(name)
    path = Path(choice)
    if path.suffix.lower() != SUFFIX:
        raise UnknownAnalysisError(
            f"There is no analysis called {choice}. Choose from {', '.join(BUNDLED)}, "
            f"or give a {SUFFIX} file."
        )
    return _read(path, common())


def load_analyses(choices: Choice | Iterable[Choice] | None) -> list[Analysis]:
    """One analysis or several; all the bundled ones if none is named."""
    several = [choices] if isinstance(choices, Choice) else list(choices or BUNDLED)
    by_name: dict[str, Analysis] = {}
    for analysis in map(load_analysis, dict.fromkeys(several)):
        if by_name.setdefault(analysis.name, analysis) is not analysis:
            raise CephError(f"Two analyses are called {analysis.name}: rename one.")
    return list(by_name.values())


@cache
def common() -> Analysis:
    """The planes and measurements that any analysis can use by name."""
    return _read(FOLDER / "common" / "measurements.toml", Analysis("", "", "", (), {}))


def _bundled_name(typed: str) -> str | None:
    letters = "".join(filter(str.isalnum, typed.lower()))
    return next((name for name in BUNDLED if name.replace("-", "") == letters), None)


@cache
def _bundled(name: str) -> Analysis:
    return _read(FOLDER / f"{name}{SUFFIX}", common())


def _read(path: Path, library: Analysis) -> Analysis:
    with blaming(path, "it is not a valid analysis", ValueError, RecursionError):
        file = _File.model_validate(tomllib.loads(read_text(path)))
    base = replace(library, measurements=())
    if file.based_on is not None:
        if not (name := _bundled_name(file.based_on)):
            raise FileError(path, f"based_on must be one of {', '.join(BUNDLED)}")
        base = _bundled(name)
    defined = dict(base.defined)
    for name, text in file.define.items():
        with blaming(path, f"{name} is not valid", ValueError, RecursionError):
            defined[name] = replace(parse(text, defined), name=name)
    measurements = {each.name: each for each in base.measurements}
    known = {each.name: each for each in library.measurements} | measurements
    for name, entry in file.measurements.items():
        with blaming(path, f"{name} is not valid", ValueError, RecursionError):
            measurements[name] = _measurement(name, entry, known, defined, file)
    title = file.title or path.stem
    return Analysis(path.stem, title, file.about, (*measurements.values(),), defined)


def _measurement(
    name: str,
    entry: _MeasurementEntry,
    known: Mapping[str, Measurement],
    defined: Mapping[str, Formula],
    file: _File,
) -> Measurement:
    if entry.formula is not None:
        measurement = Measurement(name, parse(entry.formula, defined))
    elif name in known:
        measurement = known[name]
    else:
        raise ValueError("it has no formula, and no bundled measurement has that name")
    formula = measurement.formula
    if formula.kind not in _UNITS or not formula.landmarks:
        raise ValueError("its formula must give an angle, a length or a ratio")
    if entry.percent and formula.kind != NUMBER:
        raise ValueError("only a ratio can be in percent")
    changes = {key: value for key, value in entry if value is not None}
    changes.pop("formula", None)
    if (norms := changes.pop("norm", None)) is not None:
        listed = norms if isinstance(norms, list) else [norms]
        changes["norms"] = tuple(Norm(**file.every_norm | each) for each in listed)
    return replace(measurement, **changes)
