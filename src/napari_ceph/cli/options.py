"""Arguments that several commands share."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from napari_ceph.errors import CephError
from napari_ceph.ruler import typed

_WORKBOOKS = (".xls", ".xlsx", ".ods")


def checked_by(check: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """An option's callback, for which a `CephError` is a wrong call."""

    def callback(value: Any) -> Any:
        try:
            return value if value is None else check(value)
        except CephError as error:
            raise typer.BadParameter(str(error)) from None

    return callback


millimetres = checked_by(typed.millimetres)


def output_file(suffix: str) -> Callable[[Path | None], Path | None]:
    """A check that a slip of the hand cannot write over an image or a label file."""

    def check(path: Path | None) -> Path | None:
        if path is None:
            return None
        if path.name.lower().endswith(".ceph.json"):
            raise typer.BadParameter(f"{path} is the name of a tracing file")
        if path.suffix.lower() in _WORKBOOKS:
            cause = f"{path} is a workbook's name, and this writes {suffix} files"
            raise typer.BadParameter(cause)
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists can raise.)
            return path
        if not path.is_file():
            raise typer.BadParameter(f"{path} is not a file")
        if path.stat().st_size and path.suffix.lower() != suffix:
            raise typer.BadParameter(f"{path} exists, and is not a {suffix} file")
        if suffix == ".csv" and holds_labels(path, but_detect=True):
            raise typer.BadParameter(f"{path} exists, and holds labels")
        return path

    return check


def output(suffix: str, help: str) -> Any:
    """An option that names a file to write."""
    return typer.Option(metavar="FILE", callback=output_file(suffix), help=help)


def holds_labels(table: Path, *, but_detect: bool = False) -> bool:
    """Whether it is a label file. A table of `detect` can be made again."""
    from napari_ceph.io.formats import identify
    from napari_ceph.io.formats.record import Source
    from napari_ceph.io.tables import LANDMARK_COLUMNS

    try:
        with table.open(encoding="utf-8", errors="replace") as stream:
            header = tuple(stream.readline(1000).rstrip().split(","))
        # Our results name landmarks too.
        if "measurement" in header or (but_detect and header == LANDMARK_COLUMNS):
            return False
        return identify(Source(table)) is not None
    except (OSError, CephError):
        return False


def one_reader(labels: list[Path] | None) -> Path | None:
    """Left to itself, a second `--labels` would replace the first in silence."""
    if labels and len(labels) > 1:
        cause = "this command takes one reader's labels"
        raise typer.BadParameter(cause, param_hint="--labels")
    return labels[0] if labels else None


Paths = Annotated[
    list[Path], typer.Argument(metavar="PATH", help="Images, or folders of them.")
]
Out = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        file_okay=False,
        help="Keep the tracing files and overlays here, not beside the images.",
    ),
]
Table = Annotated[Path | None, output(".csv", "Also write the results as a table.")]
Overlay = Annotated[
    bool, typer.Option("--overlay", help="Also draw each tracing over its image.")
]
Folder = Annotated[
    Path,
    typer.Argument(
        metavar="FOLDER",
        exists=True,
        help="The images, searched with their subfolders.",
    ),
]
Labels = Annotated[
    list[Path] | None,
    typer.Option(
        metavar="DIR",
        exists=True,
        help="One reader's labels: a folder or a file, in any format. Repeat it for "
        "several readers. Without it, the tracing file beside each image is used.",
    ),
]
OneReader = Annotated[
    list[Path] | None,
    typer.Option(
        "--labels",
        metavar="DIR",
        exists=True,
        help="The labels: a folder or a file, in any format. "
        "Without it, the tracing file beside each image is used.",
    ),
]
ModelFile = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="A .cephmodel file in place of the bundled model."
    ),
]
MmPerPixel = Annotated[
    float | None,
    typer.Option(
        metavar="X",
        callback=millimetres,
        help="The width of a pixel in the patient, for every image.",
    ),
]
