"""`napari-ceph convert`."""

import re
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from napari_ceph.cli.failures import Batch
from napari_ceph.cli.options import MmPerPixel, OneReader, one_reader
from napari_ceph.cli.terminal import print_table, say
from napari_ceph.errors import CephError
from napari_ceph.wording import counted

if TYPE_CHECKING:
    from napari_ceph.io.conversion import Inputs, Item
    from napari_ceph.io.formats.frame import Frame

_TABLES = "Coordinate tables of clinical programs"
_PREVIEWED = 3


class YAxis(StrEnum):
    DOWN = "down"
    UP = "up"


class XAxis(StrEnum):
    RIGHT = "right"
    LEFT = "left"


class Unit(StrEnum):
    PX = "px"
    MM = "mm"
    CM = "cm"


def _table_option(help: str, **more: Any) -> Any:
    return typer.Option(
        help=help, rich_help_panel=_TABLES, case_sensitive=False, **more
    )


def convert(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH", help="Images or label files, or folders of either."
        ),
    ],
    readers: OneReader = None,
    to: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT",
            help="ceph, csv, wide-csv, napari-csv, isbi, aariz, labelme, coco, tps, "
            "slicer or fcsv.",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH", help="A new file, or a folder. No file is written over."
        ),
    ] = None,
    unchecked: Annotated[
        bool,
        typer.Option(
            "--all",
            help="Also write the points that nobody checked, even where the format "
            "makes them look like a person's.",
        ),
    ] = False,
    preview: Annotated[
        bool,
        typer.Option("--preview", help="Show the points in pixels, and write nothing."),
    ] = False,
    mm_per_pixel: MmPerPixel = None,
    size: Annotated[
        str | None,
        typer.Option(
            metavar="WIDTHxHEIGHT",
            help="The images' size in pixels, for label files that come without them.",
        ),
    ] = None,
    origin: Annotated[
        str | None,
        _table_option(
            "top-left, bottom-left, centre, a pixel as X,Y, or a landmark that a "
            "person has checked on the image.",
            metavar="WHERE",
        ),
    ] = None,
    y_axis: Annotated[YAxis | None, _table_option("Which way y grows.")] = None,
    x_axis: Annotated[XAxis | None, _table_option("Which way x grows.")] = None,
    unit: Annotated[Unit | None, _table_option("The coordinates' unit.")] = None,
) -> None:
    """Write labels in another tool's format, or bring that tool's labels in."""
    from napari_ceph.io import formats
    from napari_ceph.io.conversion import Inputs

    labels = one_reader(readers)
    if not preview and not (to and out):
        raise typer.BadParameter("give --to and --out, or --preview")
    frame = _frame(origin, y_axis, x_axis, unit)
    try:
        name = formats.writable(to or "csv").name
    except CephError as error:
        raise typer.BadParameter(str(error), param_hint="--to") from None
    inputs = Inputs(labels, frame, mm_per_pixel, _size(size), strict=not preview)
    inputs.gather(paths)
    batch = Batch()
    for failure in inputs.failures:
        batch.fail(failure)
    if not inputs.items and not batch.failures:
        where = f"in {labels}" if labels else "beside it; name others with --labels"
        raise CephError(f"No image has labels {where}.")
    if preview or out is None:
        list(batch.map(_preview, inputs.items[:_PREVIEWED], "Reading"))
    elif inputs.items:
        _write(inputs, name, out, unchecked, batch)
    if inputs.unlabelled:
        say(f"Found no labels for {counted(inputs.unlabelled, 'image')}.")
    if names := inputs.unmatched:
        say(f"Found no image for {counted(len(names), 'name')}, such as {names[0]!r}.")
    batch.finish()


def _write(inputs: "Inputs", to: str, out: Path, unchecked: bool, batch: Batch) -> None:
    try:
        export = inputs.export(to, out, unchecked)
    except CephError as error:
        raise typer.BadParameter(str(error), param_hint="--out") from None
    list(batch.map(lambda item: inputs.copy(item, export), inputs.items, "Converting"))
    outcome = export.finish()
    if outcome.files:
        where = outcome.files[0] if len(outcome.files) == 1 else out
        say(f"Wrote the labels of {counted(outcome.images, 'image')} to {where}.")
    else:
        say("Wrote nothing.")
    for note in outcome.notes(export.format, "Add --all to write them too."):
        say(note)


def _preview(item: "Item") -> None:
    from napari_ceph.io.formats.placing import doubts

    labels = item.load()
    size = " ({} x {} pixels)".format(*labels.size) if labels.size else ""
    rows = (
        (name, f"{x:.1f}", f"{y:.1f}", labels.landmarks[name].source)
        for name, (x, y) in labels.points.items()
    )
    headings = ("Landmark", "x px", "y px", "Source")
    print_table(item.name + size, headings, rows, range(1, 3))
    for doubt in doubts(labels):
        say(doubt)


def _frame(origin: str | None, y: Any, x: Any, unit: Any) -> "Frame | None":
    from napari_ceph.io.formats.frame import Frame, parse_origin

    if not (origin or y or x or unit):
        return None
    if not (origin and y and unit):
        raise typer.BadParameter("give --origin, --y-axis and --unit together")
    return Frame(parse_origin(origin), y.value, unit.value, x.value if x else "right")


def _size(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"\s*([1-9]\d{0,5})\s*[xX\u00d7,]\s*([1-9]\d{0,5})\s*", text)
    if match is None:
        raise typer.BadParameter("write it like 1935x2400", param_hint="--size")
    return int(match[1]), int(match[2])
