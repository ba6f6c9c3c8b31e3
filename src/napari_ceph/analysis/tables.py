"""Results as tidy tables: one row for each measurement of each image."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from napari_ceph.analysis.findings import Finding, Results
from napari_ceph.files import write_atomically
from napari_ceph.io.tables import inert

if TYPE_CHECKING:
    import pandas as pd

# Unknown text is empty, and an unknown number is NaN.
Columns = dict[str, NDArray]

_IMAGES_AT_ONCE = 250
_DECIMALS = 5
_WHOLE_NUMBERS = ("class", "n")
_BY_FINDING: dict[str, Callable[[Finding], NDArray]] = {
    "value": lambda finding: finding.value,
    "norm": lambda finding: finding.norm.mean,
    "sd": lambda finding: finding.norm.sd,
    "class": lambda finding: finding.class_number,
    "error": lambda finding: finding.error,
    "reviewed": lambda finding: finding.reviewed,
    "deviation": lambda finding: finding.deviation,
    "reading": lambda finding: finding.reading,
    "borderline": lambda finding: finding.borderline,
    "norm_low": lambda finding: finding.norm.low,
    "norm_high": lambda finding: finding.norm.high,
    "norm_origin": lambda finding: finding.norm.origin,
    "note": lambda finding: finding.note,
}
_FIRST = ("image", "analysis", "measurement", "value", "unit", "norm", "sd", "class")
_THEN = ("error", "reviewed", "scale_source")


def measurement_table(results: Results) -> Iterator[Columns]:
    """The table in parts, so that a large study needs little memory."""
    arrays = {
        name: np.column_stack(list(map(get, results.findings)))
        for name, get in _BY_FINDING.items()
    }
    by_image = {
        "image": texts(visit.image for visit in results.visits),
        "scale_source": results.heads.scale_source,
        "patient": texts(visit.patient for visit in results.visits),
        "visit": texts(visit.visit for visit in results.visits),
        "age": np.array([visit.age for visit in results.visits], float),
        "sex": texts(visit.sex for visit in results.visits),
        "group": texts(visit.group for visit in results.visits),
    }
    for start in range(0, max(len(results.visits), 1), _IMAGES_AT_ONCE):
        part = slice(start, start + _IMAGES_AT_ONCE)
        columns = crossed(
            {name: column[part] for name, column in by_image.items()},
            results.findings,
            {name: array[part] for name, array in arrays.items()},
        )
        yield {name: columns[name] for name in (*_FIRST, *_THEN, *arrays, *by_image)}


def crossed(
    by_case: Columns, findings: Sequence[Finding], by_both: Mapping[str, NDArray]
) -> Columns:
    """A row for each finding of each case. `by_both` holds (case, finding) arrays."""
    cases = len(next(iter(by_case.values())))
    by_finding = {
        "analysis": texts(each.analysis.name for each in findings),
        "measurement": texts(each.measurement.name for each in findings),
        "unit": texts(each.measurement.unit for each in findings),
    }
    return (
        {name: column.repeat(len(findings)) for name, column in by_case.items()}
        | {name: np.tile(column, cases) for name, column in by_finding.items()}
        | {name: array.ravel() for name, array in by_both.items()}
    )


def stacked(tables: Sequence[Columns]) -> Columns:
    """Tables below each other, with empty cells where one lacks another's column."""
    blanks = {
        name: np.array([""], object) if column.dtype == object else np.array([np.nan])
        for table in tables
        for name, column in table.items()
    }
    heights = [len(next(iter(table.values()))) for table in tables]
    return {
        name: np.concatenate(
            [t.get(name, blank.repeat(h)) for t, h in zip(tables, heights, strict=True)]
        )
        for name, blank in blanks.items()
    }


def texts(cells: Iterable[str | None]) -> NDArray:
    return np.array([cell or "" for cell in cells], object)


def data_frame(parts: Iterable[Columns]) -> "pd.DataFrame":
    import pandas as pd  # Slow to import, and the commands do without it.

    def convert(name: str, column: NDArray) -> Any:
        if name in _WHOLE_NUMBERS:
            return pd.array(column, dtype="Int64")
        if column.dtype == object:
            return np.where(column == "", np.array(None), column)
        return column

    whole = stacked(list(parts))
    return pd.DataFrame({name: convert(name, each) for name, each in whole.items()})


def write_table(path: Path, parts: Iterable[Columns]) -> None:
    """Write a CSV file. Most cells repeat, so each is spelt only once."""
    spelt = cache(_csv_text)
    with write_atomically(path) as stream:
        for number, columns in enumerate(parts):
            cells = [
                map(spelt, each.tolist()) if each.dtype == object else _numbers(each)
                for each in columns.values()
            ]
            header = [] if number else [",".join(columns)]
            lines = [*header, *map(",".join, zip(*cells, strict=True)), ""]
            stream.write("\r\n".join(lines).encode(errors="backslashreplace"))


def _csv_text(text: str) -> str:
    line = io.StringIO()
    csv.writer(line).writerow([inert(text), ""])
    return line.getvalue().removesuffix(",\r\n")


def _numbers(column: NDArray) -> list[str]:
    # Adding zero turns -0 into 0.
    rounded = column.astype(float).round(_DECIMALS) + 0.0
    distinct, places = np.unique(rounded, return_inverse=True)
    spelt = np.array([f"{each:.10g}" for each in distinct.tolist()], object)
    spelt[np.isnan(distinct)] = ""
    return spelt[places].tolist()
