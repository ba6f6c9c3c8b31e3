"""The table of label formats, behind `--labels`, `convert` and napari's menus."""

import csv
from pathlib import Path
from typing import NamedTuple

from napari_ceph.errors import CephError, FileError, blaming
from napari_ceph.io.formats import (
    aariz,
    cl_detection,
    coco,
    coordinates,
    isbi,
    labelme,
    long_csv,
    points_csv,
    slicer,
    tps,
    tracing,
    wide_csv,
)
from napari_ceph.io.formats.record import Format, Labels, Source

# A file belongs to the first that claims it.
FORMATS = {
    each.name: each
    for each in (
        tracing.FORMAT,
        isbi.FORMAT,
        tps.FORMAT,
        long_csv.FORMAT,
        points_csv.FORMAT,
        wide_csv.FORMAT,
        coordinates.FORMAT,
        aariz.FORMAT,
        labelme.FORMAT,
        coco.FORMAT,
        slicer.MARKUPS,
        slicer.FCSV,
        cl_detection.FORMAT,
    )
}
TRACING = tracing.FORMAT
WRITABLE = {name: f for name, f in FORMATS.items() if f.write or f is TRACING}
# The longest come first, so that `.mrk.json` is seen before `.json`.
SUFFIXES = tuple(
    sorted({s for f in FORMATS.values() for s in f.suffixes}, key=len, reverse=True)
)
_OTHER_NAMES = {
    "wide": "wide-csv",
    "napari": "napari-csv",
    "points": "napari-csv",
    "tracing": "ceph",
    "mrk": "slicer",
}


class NotLabelsError(FileError):
    """The file is in none of the formats."""


class LabelFile(NamedTuple):
    path: Path
    format: Format
    images: list[Labels]


def writable(name: str) -> Format:
    key = name.strip().lower().replace("_", "-")
    if found := WRITABLE.get(_OTHER_NAMES.get(key, key)):
        return found
    raise CephError(f"{name!r} cannot be written; choose from {', '.join(WRITABLE)}.")


def label_suffix(name: str) -> str:
    """The ending that makes this the name of a label file, if it has one."""
    lower = name.lower()
    return next((each for each in SUFFIXES if lower.endswith(each)), "")


def bare_name(name: str) -> str:
    return name[: -len(label_suffix(name)) or None]


def identify(source: Source) -> Format | None:
    name = source.path.name.lower()
    fitting = (each for each in FORMATS.values() if name.endswith(each.suffixes))
    return next((each for each in fitting if each.claims(source)), None)


def read_file(path: Path, *, else_table: bool = False) -> LabelFile:
    """Parse a label file, known by its content.

    With `else_table`, any other text is tried as a coordinate table.
    """
    source = Source(path)
    found = identify(source)
    if found is None and else_table and path.suffix.lower() != ".json":
        found = coordinates.FORMAT
    if found is None:
        raise NotLabelsError(path, _why_not(source))
    return parse(source, found)


def parse(source: Source, format: Format) -> LabelFile:
    problem = f"it is not a valid {format.title} file"
    with blaming(source.path, problem, ValueError, csv.Error):
        return LabelFile(source.path, format, format.read(source))


def _why_not(source: Source) -> str:
    cause = "it is in none of the label formats"
    if source.path.suffix.lower() == ".txt":
        try:
            isbi.FORMAT.read(source)
        except FileError as error:
            return f"{cause}; as ISBI, {error.args[1]}"
    elif source.path.suffix.lower() in (".csv", ".tsv"):
        return f"{cause}: no header has columns such as landmark, x_px and y_px"
    return cause
