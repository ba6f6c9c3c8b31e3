"""CSV files for spreadsheets."""

import csv
import io
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from napari_ceph.files import write_atomically
from napari_ceph.tracing import Scale, Tracing

Cell = str | float | None

_FORMULA_STARTS = ("=", "+", "-", "@")

LANDMARK_COLUMNS = (
    "image",
    "landmark",
    "x_px",
    "y_px",
    "x_mm",
    "y_mm",
    "radius_px",
    "flagged",
    "source",
    "scale_source",
)


SCALE_COLUMNS = ("image", "mm_per_pixel", "source", "note", "tick_mm", "error_percent")


def scale_row(image: str, scale: Scale | None, note: str) -> list[Cell]:
    if scale is None:
        return [image, None, None, note, None, None]
    tick_mm = scale.ruler.tick_mm if scale.ruler else None
    return [image, scale.mm_per_pixel, scale.source, note, tick_mm, scale.error_percent]


def landmark_rows(image: str, tracing: Tracing) -> Iterator[list[Cell]]:
    scale_source = tracing.scale.source if tracing.scale else None
    for name, point in tracing.landmarks.items():
        mm = (point.xy and tracing.millimetres(*point.xy)) or (None, None)
        place = [point.x, point.y, *mm]
        doubt = [point.radius_px, int(point.flagged)]
        yield [image, name, *place, *doubt, point.source, scale_source]


def write_csv(
    path: Path | None, columns: Sequence[str], rows: Iterable[Sequence[Cell]]
) -> None:
    """Write the rows as they come, so that a long batch needs no more memory.

    Without a path the rows are still made, which is what does the batch's work.
    """
    if path is None:
        deque(rows, maxlen=0)
        return
    with write_atomically(path) as stream:
        text = io.TextIOWrapper(stream, "utf-8", "backslashreplace", newline="")
        _write_rows(text, columns, rows)
        text.detach()


def csv_text(columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    text = io.StringIO(newline="")
    _write_rows(text, columns, rows)
    return text.getvalue()


def _write_rows(
    text: io.TextIOBase, columns: Sequence[str], rows: Iterable[Sequence[Cell]]
) -> None:
    csv.writer(text).writerows(map(inert, row) for row in chain([columns], rows))


def inert(cell: Cell) -> Cell:
    """Keep a spreadsheet from running text as a formula."""
    if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS):
        return "'" + cell
    return float(f"{cell:.8g}") if isinstance(cell, float) else cell


def plain_text(cell: str) -> str:
    """A cell's text without the apostrophe that kept it from being a formula."""
    return cell[1:] if cell[:1] == "'" and cell[1:2] in _FORMULA_STARTS else cell
