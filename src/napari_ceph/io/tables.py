"""CSV files for spreadsheets."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from napari_ceph.files import write_atomically
from napari_ceph.tracing import Tracing

Cell = str | float | None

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


def landmark_rows(image: str, tracing: Tracing) -> Iterator[list[Cell]]:
    for name, point in tracing.landmarks.items():
        mm = (point.xy and tracing.millimetres(*point.xy)) or (None, None)
        place = [point.x, point.y, *mm]
        yield [image, name, *place, point.radius_px, int(point.flagged), point.source]


def write_csv(
    path: Path, columns: Sequence[str], rows: Iterable[Sequence[Cell]]
) -> None:
    """Write the rows as they come, so that a long batch needs no more memory."""
    with write_atomically(path) as stream:
        text = io.TextIOWrapper(stream, "utf-8", "backslashreplace", newline="")
        writer = csv.writer(text)
        writer.writerow(columns)
        writer.writerows(map(_inert, row) for row in rows)
        text.detach()


def _inert(cell: Cell) -> Cell:
    """Keep a spreadsheet from running text as a formula."""
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + cell
    return round(cell, 4) if isinstance(cell, float) else cell
