"""Measuring from Python."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from napari_ceph.analysis.changes import change_table, visit_pairs
from napari_ceph.analysis.definitions import Choice, load_analyses
from napari_ceph.analysis.findings import Results
from napari_ceph.analysis.tables import data_frame, measurement_table
from napari_ceph.errors import CephError
from napari_ceph.io.study import Study, Visit, checked_age, read_study, standard_sex
from napari_ceph.tracing import Tracing

if TYPE_CHECKING:
    import pandas as pd

Tracings = Tracing | Iterable[Tracing] | Mapping[str, Tracing]


def measure(
    tracings: Tracings,
    analysis: Choice | Iterable[Choice] | None = None,
    *,
    age: float | None = None,
    sex: str | None = None,
    study: Study | Path | str | None = None,
) -> "pd.DataFrame":
    """A row for each measurement of one tracing, or of many, or of many by name.

    `analysis` is a bundled one's name or a TOML file, or several; by default, all
    the bundled ones. The norms take `age` and `sex` from the `study` where it has them.
    """
    results = _results(tracings, analysis, study, person(age=age, sex=sex))
    return data_frame(measurement_table(results))


def changes(
    tracings: Tracings,
    analysis: Choice | Iterable[Choice] | None = None,
    *,
    study: Study | Path | str,
) -> "pd.DataFrame":
    """A row for each measurement's change between two visits of a study's patient."""
    results = _results(tracings, analysis, study, Visit())
    return data_frame([change_table(results, visit_pairs(results.visits))])


def person(
    patient: str | None = None, age: float | None = None, sex: str | None = None
) -> Visit:
    """A visit from what a user typed."""
    try:
        # An empty cell of a DataFrame is NaN, whatever its column holds.
        known = standard_sex(str(sex or ""))
        return Visit(patient=patient, age=checked_age(age), sex=known)
    except ValueError as error:
        raise CephError(f"T{str(error)[1:]}.") from error


def visits_of(
    names: Sequence[str],
    study: Study | None,
    rows: Sequence[Visit | None] | None,
    default: Visit,
) -> list[tuple[int, Visit]]:
    """Each image's index and visit, in the order of their `rows` in the study."""
    rows = rows or [None] * len(names)
    places = {row: place for place, row in enumerate(study.visits if study else ())}
    listed = []
    for index, (name, row) in enumerate(zip(names, rows, strict=True)):
        known = {k: v for k, v in vars(row or default).items() if v is not None}
        place = places[row] if row else len(places)
        listed.append((place, index, replace(replace(default, **known), image=name)))
    return [(index, visit) for _, index, visit in sorted(listed)]


def _results(
    tracings: Tracings,
    analysis: Choice | Iterable[Choice] | None,
    study: Study | Path | str | None,
    default: Visit,
) -> Results:
    if isinstance(tracings, Path | str):
        raise CephError(f"{tracings} is a path: give `read_tracing` or `trace` of it.")
    if isinstance(tracings, Mapping):
        names, listed = list(map(str, tracings)), list(tracings.values())
    else:
        listed = [tracings] if isinstance(tracings, Tracing) else list(tracings)
        names = [tracing.image.name for tracing in listed]
    if isinstance(study, Path | str):
        study = read_study(study)
    visits = visits_of(names, study, study.match(names) if study else None, default)
    traced = ((visit, listed[index]) for index, visit in visits)
    return Results.of(traced, load_analyses(analysis))
