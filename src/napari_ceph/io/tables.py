"""CSV files for spreadsheets."""

import csv
import io
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from napari_ceph.files import write_atomically
from napari_ceph.tracing import Scale, Tracing

Cell = str | float | None

FORMULA_STARTS = ("=", "+", "-", "@")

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
)


SCALE_COLUMNS = ("image", "mm_per_pixel", "source", "note", "tick_mm", "error_percent")


def scale_row(image: str, scale: Scale | None, note: str) -> list[Cell]:
    if scale is None:
        return [image, None, None, note, None, None]
    tick_mm = scale.ruler.tick_mm if scale.ruler else None
    return [image, scale.mm_per_pixel, scale.source, note, tick_mm, scale.error_percent]


def landmark_rows(image: str, tracing: Tracing) -> Iterator[list[Cell]]:
    for name, point in tracing.landmarks.items():
        mm = (point.xy and tracing.millimetres(*point.xy)) or (None, None)
        place = [point.x, point.y, *mm]
        yield [image, name, *place, point.radius_px, int(point.flagged), point.source]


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
        writer = csv.writer(text)
        writer.writerow(columns)
        writer.writerows(map(_inert, row) for row in rows)
        text.detach()


def _inert(cell: Cell) -> Cell:
    """Keep a spreadsheet from running text as a formula."""
    if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS):
        return "'" + cell
    return float(f"{cell:.8g}") if isinstance(cell, float) else cell
