"""One image a row, with an x and a y column for each landmark."""

import re
from collections.abc import Sequence

from napari_ceph.errors import FileError
from napari_ceph.io.formats.frame import Frame
from napari_ceph.io.formats.record import Format, Labels, Source, all_names, point
from napari_ceph.io.formats.rows import IMAGE_HEADINGS, place_in, rows_by_image
from napari_ceph.io.spreadsheet import Sheet, find_header, parse_sheet
from napari_ceph.io.tables import csv_text
from napari_ceph.landmark_sets import isbi_names, standard_name, title

_UNIT = r"(?:[ _]?[(\[]?(?P<unit>px|mm|cm)[)\]]?)?"
# S_x, S x (px) and p1x; or x_S and x1.
_LAYOUTS = (
    re.compile(rf"(?P<name>.+?)[ _.:-]?\(?(?P<axis>[xy])\)?{_UNIT}", re.I | re.S),
    re.compile(rf"(?P<axis>[xy])[ _.:-]?(?P<name>.+?){_UNIT}", re.I | re.S),
)
_OTHER_IMAGE_HEADINGS = ("id", "name", "patient", "patientid", "case", "specimen")


def _is_header(keys: list[str]) -> bool:
    named = any(key in keys for key in (*IMAGE_HEADINGS, *_OTHER_IMAGE_HEADINGS))
    return len(keys) > 2 and (named or len(keys) > 5) and bool(_pairs(keys)[0])


def _claims(source: Source) -> bool:
    """Boxes and tracks have x and y columns too, so something must say landmarks."""
    _, header = find_header(source.text, _is_header)
    if header is None:
        return False
    first, *rest = (cell.lower() for cell in header.cells)
    names = _pairs(header.cells)[0]
    return (
        len(names) > 4
        or any(title(standard_name(name)) for name in names)
        or (first == "image" and all(cell.endswith(("_x", "_y")) for cell in rest))
    )


def _pairs(header: list[str]) -> tuple[dict[str, dict[str, int]], str]:
    """The x and y columns of each name, in the layout that finds most; and the unit."""
    readings = []
    for layout in _LAYOUTS:
        columns: dict[str, dict[str, int]] = {}
        unit = "px"
        for index, match in enumerate(map(layout.fullmatch, header)):
            if match:
                axes = columns.setdefault(match["name"], {})
                axis = match["axis"].lower()
                axes["again" if axis in axes else axis] = index
                unit = (match["unit"] or unit).lower()
        # A known landmark with one column is kept, to be reported.
        pairs = {
            name: axes
            for name, axes in columns.items()
            if axes.keys() >= {"x", "y"}
            or (title(name) and header[min(axes.values())][-2] in "_ ")
        }
        readings.append((pairs, unit))
    return max(readings, key=lambda reading: len(reading[0]))


def _names(headings: list[str], sheet: Sheet) -> list[str]:
    numbers = [heading.lstrip("pP") for heading in headings]
    counted = [str(number) for number in range(1, len(headings) + 1)]
    if len(headings) == len(isbi_names()) and set(numbers) == set(counted):
        return [isbi_names()[int(number) - 1] for number in numbers]
    if "".join(sheet.header).isupper():  # Then SN_X can only be Sn's.
        symbols = [standard_name(heading.lower()) for heading in headings]
        return [s if title(s) else h for s, h in zip(symbols, headings, strict=True)]
    return headings


def _read(source: Source) -> list[Labels]:
    sheet = parse_sheet(source.text, source.path, _is_header)
    pairs, unit = _pairs(sheet.header)
    for name, axes in pairs.items():
        if axes.keys() != {"x", "y"}:
            raise source.fault(f"{name} needs exactly one x and one y column")
    columns = list(zip(_names(list(pairs), sheet), pairs.values(), strict=True))
    if sheet.column(*IMAGE_HEADINGS, *_OTHER_IMAGE_HEADINGS) is None:
        if any(0 in axes.values() for axes in pairs.values()):
            raise source.fault("it has no column that names the images")
        sheet.header[0] = "image"
    found = []
    for image, rows in rows_by_image(sheet, *_OTHER_IMAGE_HEADINGS).items():
        try:
            points = [
                point(name, place_in(sheet, row, axes["x"], axes["y"]))
                for row in rows
                for name, axes in columns
            ]
        except FileError as error:
            found.append(Labels(image=image, fault=error.args[1]))
        else:
            frame = Frame(unit=unit)
            found.append(
                Labels.of(points, image=image, frame=frame, frame_is="customary")
            )
    return found


def _write(images: Sequence[Labels]) -> str:
    names = all_names(images)
    header = ["image", *(f"{name}_{axis}" for name in names for axis in "xy")]
    rows = (
        [image, *(value for name in names for value in points.get(name, (None, None)))]
        for image, points in ((each.image, each.points) for each in images)
    )
    return csv_text(header, rows)


FORMAT = Format(
    "wide-csv",
    "Wide table",
    (".csv", ".wide.csv", ".tsv", ".txt"),
    _claims,
    _read,
    _write,
    many_images=True,
)
