"""The name, x and y tables of clinical programs, each in a frame of its own."""

import re

from napari_ceph.io.formats.frame import UNITS, Frame
from napari_ceph.io.formats.record import MAX_LANDMARKS, Format, Labels, Source
from napari_ceph.io.formats.rows import NAME_HEADINGS, Columns, rows_by_image
from napari_ceph.io.spreadsheet import Row, Sheet, header_key, is_number, parse_sheet
from napari_ceph.landmark_sets import standard_name, title

_WORDS = "(?:coord|coordinate|pos|position|value|axis)?"
_X = re.compile(rf"{_WORDS}x{_WORDS}(?:in)?(mm|cm|px|pixels?)?")
_TOP = 20_000  # Characters enough to see what a table is about.


def _x_key(keys: list[str]) -> re.Match[str] | None:
    matches = filter(None, map(_X.fullmatch, keys))
    return next((each for each in matches if _y_key(each[0]) in keys), None)


def _y_key(x_key: str) -> str:
    return re.sub("(?<!p)(?<!pi)(?<!a)x", "y", x_key, count=1)


def _sheet(text: str, source: Source) -> Sheet:
    """The table, under a header that has a name column."""
    sheet = parse_sheet(text, source.path, lambda keys: bool(_x_key(keys)))
    if not sheet.header:
        return _without_header(sheet)
    if sheet.column(*NAME_HEADINGS) is None and sheet.rows:
        cells = enumerate(sheet.rows[0].cells)
        words = (index for index, cell in cells if cell and not is_number(cell))
        if (first := next(words, None)) is not None:
            sheet.header[first] = "name"
    return sheet


def _without_header(sheet: Sheet) -> Sheet:
    """Rows of a name and two numbers, perhaps numbered or only spaced apart."""
    rows: list[Row] = []
    for line, cells in sheet.rows:
        cells = cells[0].rsplit(maxsplit=2) if len(cells) == 1 else cells
        cells = cells[1:] if len(cells) > 3 and cells[0].isdigit() else cells
        numbers = sum(map(is_number, cells[1:3]))
        # Half a point is a fault, unless it could as well be a title.
        if numbers == 2 or (numbers and (rows or title(standard_name(cells[0])))):
            rows.append(Row(line, [*cells, ""][:3]))
    return Sheet(sheet.path, ["name", "x", "y"], rows, sheet.delimiter)


def _claims(source: Source) -> bool:
    top = source.text[:_TOP]
    sheet = _sheet(top if len(top) < _TOP else top.rpartition("\n")[0], source)
    column = sheet.column(*NAME_HEADINGS)
    if column is None:
        return False
    names = {standard_name(row.cells[column]) for row in sheet.rows[:MAX_LANDMARKS]}
    # A, B and R could be anything.
    known = [name for name in names if title(name) and name not in "ABR"]
    return len(known) > 1 or "landmark" in header_key(sheet.header[column])


def read(source: Source) -> list[Labels]:
    sheet = _sheet(source.text, source)
    x = _x_key([header_key(cell) for cell in sheet.header])
    if x is None or not sheet.rows:
        raise source.fault("it has no rows with a name, an x and a y")
    columns = Columns.of(sheet, x[0], _y_key(x[0]))
    unit = x[1]
    if (below := header_key(sheet.rows[0].cells[columns.x])) in UNITS:
        unit = below
        del sheet.rows[0]
    frame = Frame(unit=unit if unit in UNITS else "px")
    return [
        columns.labels(rows, image).replace(frame=frame, frame_is="unknown")
        for image, rows in rows_by_image(sheet, "patient", "patientid").items()
    ]


FORMAT = Format(
    "coordinates",
    "Coordinate table",
    (".csv", ".tsv", ".txt"),
    _claims,
    read,
    many_images=True,
)
