"""What the tables with one landmark a row have in common."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from napari_ceph.errors import FileError
from napari_ceph.io.formats.record import Labels, Point, Source, point
from napari_ceph.io.spreadsheet import Row, Sheet, find_header, header_key
from napari_ceph.tracing import XY

IMAGE_HEADINGS = (
    "image",
    "imagepath",
    "imagefile",
    "imagename",
    "filename",
    "file",
    "path",
    "imageid",
)
NAME_HEADINGS = (
    "landmark",
    "symbol",
    "landmarkname",
    "pointname",
    "name",
    "label",
    "abbreviation",
    "point",
    "landmarks",
)
_SOURCES = ("detected", "accepted", "placed")


def has_header(is_header: Callable[[list[str]], bool]) -> Callable[[Source], bool]:
    return lambda source: find_header(source.text, is_header)[1] is not None


def rows_by_image(sheet: Sheet, *more_headings: str) -> dict[str, list[Row]]:
    """Where an image is named once above its rows, as in merged cells, it holds on."""
    column = sheet.column(*IMAGE_HEADINGS, *more_headings)
    images = defaultdict(list)
    image = ""
    for row in sheet.rows:
        image = (column is not None and row.cells[column]) or image
        images[image].append(row)
    return images


def place_in(sheet: Sheet, row: Row, x: int, y: int) -> XY | None:
    across = sheet.number(row.cells[x], row.line)
    down = sheet.number(row.cells[y], row.line)
    if across is None and down is None:
        return None
    if across is None or down is None:
        raise FileError(sheet.path, f"line {row.line} has only one of x and y")
    return across, down


@dataclass(frozen=True)
class Columns:
    """Where a sheet has the parts of a point."""

    sheet: Sheet
    x: int
    y: int
    name: int | None
    source: int | None
    radius: int | None
    flagged: int | None

    @classmethod
    def of(cls, sheet: Sheet, x: str, y: str) -> "Columns":
        across, down = sheet.column(x), sheet.column(y)
        assert across is not None
        assert down is not None
        source = sheet.column("source")
        if source is not None and not any(
            header_key(row.cells[source]) in _SOURCES for row in sheet.rows
        ):
            source = None  # Another program means something else by it.
        details = source, sheet.column("radius_px"), sheet.column("flagged")
        return cls(sheet, across, down, sheet.column(*NAME_HEADINGS), *details)

    def labels(self, rows: list[Row], image: str = "") -> Labels:
        try:
            return Labels.of([self._point(row) for row in rows], image=image)
        except FileError as error:
            return Labels(image=image, fault=error.args[1])

    def _point(self, row: Row) -> Point:
        line, cells = row
        name = "" if self.name is None else cells[self.name]
        xy = place_in(self.sheet, row, self.x, self.y)
        if self.source is None:
            return point(name, xy)
        source = cells[self.source].lower()
        if source not in _SOURCES:
            cause = f"line {line}: {source[:40]!r} is none of {', '.join(_SOURCES)}"
            raise FileError(self.sheet.path, cause)
        stated = "" if self.radius is None else cells[self.radius]
        radius = self.sheet.number(stated, line)
        flag = "" if self.flagged is None else cells[self.flagged].lower()
        flagged = flag.startswith(("1", "true", "yes"))
        return Point(name, xy, source, abs(radius or 0) or None, flagged)
