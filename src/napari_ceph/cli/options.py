"""Arguments that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from napari_ceph.cli.outputs import output
from napari_ceph.errors import CephError
from napari_ceph.ruler import typed


def checked_by(check: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """An option's callback, for which a `CephError` is a wrong call."""

    def callback(value: Any) -> Any:
        try:
            return value if value is None else check(value)
        except CephError as error:
            raise typer.BadParameter(str(error)) from None

    return callback


millimetres = checked_by(typed.millimetres)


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
