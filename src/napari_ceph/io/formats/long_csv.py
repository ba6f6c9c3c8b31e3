"""Our own CSV, as `detect --csv` writes it: one landmark a row."""

from collections.abc import Sequence
from contextlib import suppress
from statistics import median
from typing import Any

from napari_ceph.errors import FileError
from napari_ceph.io.formats.record import Format, Labels, Source
from napari_ceph.io.formats.rows import (
    NAME_HEADINGS,
    Columns,
    has_header,
    place_in,
    rows_by_image,
)
from napari_ceph.io.spreadsheet import Row, parse_sheet
from napari_ceph.io.tables import LANDMARK_COLUMNS, csv_text, landmark_rows
from napari_ceph.tracing import ImageInfo, Scale

_ROUNDING = 0.01
_ENOUGH_ROWS = 5


def _is_header(keys: list[str]) -> bool:
    return {"xpx", "ypx"} <= set(keys) and any(key in keys for key in NAME_HEADINGS)


def _read(source: Source) -> list[Labels]:
    sheet = parse_sheet(source.text, source.path, _is_header)
    columns = Columns.of(sheet, "x_px", "y_px")
    x_mm, y_mm, origin = map(sheet.column, ("x_mm", "y_mm", "scale_source"))
    found = []
    for image, rows in rows_by_image(sheet).items():
        labels = columns.labels(rows, image)
        if x_mm is not None and y_mm is not None:
            stated = "" if origin is None else rows[0].cells[origin].lower()
            with suppress(FileError):  # The points are good without a scale.
                labels = labels.replace(**_scale(columns, rows, (x_mm, y_mm), stated))
        found.append(labels)
    return found


def _scale(
    columns: Columns, rows: list[Row], mm_columns: tuple[int, int], stated: Any
) -> dict[str, Any]:
    """The scale that the millimetres imply, if most of the first rows agree on one."""
    ratios = []
    for row in rows:
        mm = place_in(columns.sheet, row, *mm_columns)
        pixels = mm and place_in(columns.sheet, row, columns.x, columns.y)
        if mm and pixels and all(pixels):
            ratios.append((mm[0] / pixels[0], mm[1] / pixels[1]))
        if len(ratios) == _ENOUGH_ROWS:
            break
    if not ratios:
        return {}
    width, height = map(median, zip(*ratios, strict=True))
    agreeing = sum(abs(each - width) <= _ROUNDING * width for each, _ in ratios)
    if not 1e-6 < min(width, height) < 1e3 or 2 * agreeing <= len(ratios):
        return {}
    source: Any = stated if stated in ("ruler", "dicom") else "manual"
    scale = Scale(mm_per_pixel=float(f"{width:.7g}"), source=source)
    return {"scale": scale, "pixel_aspect": float(f"{height / width:.4g}")}


def _write(images: Sequence[Labels]) -> str:
    def rows(labels: Labels) -> Any:
        # Of the image, the rows need only the pixels' aspect.
        info = ImageInfo(name="", width=1, height=1, pixel_aspect=labels.pixel_aspect)
        return landmark_rows(labels.image, labels.tracing(info))

    return csv_text(LANDMARK_COLUMNS, (row for each in images for row in rows(each)))


FORMAT = Format(
    "csv",
    "Landmark table",
    (".csv", ".ceph.csv", ".tsv", ".txt"),
    has_header(_is_header),
    _read,
    _write,
    many_images=True,
    keeps_source=True,
)
