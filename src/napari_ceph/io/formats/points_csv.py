"""What napari itself saves for a Points layer: rows and columns, then features."""

from collections.abc import Sequence

from napari_ceph.io.formats.record import Format, Labels, Source
from napari_ceph.io.formats.rows import Columns, has_header
from napari_ceph.io.spreadsheet import parse_sheet
from napari_ceph.io.tables import csv_text

_HEADER = ("index", "axis-0", "axis-1", "name", "source", "radius_px", "flagged")


def _is_header(keys: list[str]) -> bool:
    return {"axis0", "axis1"} <= set(keys) and not {"axis2", "shapetype"} & set(keys)


def _read(source: Source) -> list[Labels]:
    sheet = parse_sheet(source.text, source.path, _is_header)
    return [Columns.of(sheet, "axis-1", "axis-0").labels(sheet.rows)]


def _write(images: Sequence[Labels]) -> str:
    (labels,) = images
    shown = (each for each in labels.landmarks.values() if each.xy)
    rows = (
        [index, e.y, e.x, e.name, e.source, e.radius_px, int(e.flagged)]
        for index, e in enumerate(shown)
    )
    return csv_text(_HEADER, rows)


FORMAT = Format(
    "napari-csv",
    "napari Points",
    (".csv", ".points.csv"),
    has_header(_is_header),
    _read,
    _write,
    keeps_source=True,
)
