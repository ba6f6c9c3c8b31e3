"""Arguments that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer


def millimetres(value: float | None) -> float | None:
    if value is not None and not 1e-6 <= value <= 1e3:
        raise typer.BadParameter("it must be a positive number of millimetres")
    return value


def output_file(suffix: str) -> Callable[[Path | None], Path | None]:
    """A check that a slip of the hand cannot write over an image or a label file."""

    def check(path: Path | None) -> Path | None:
        if path is None:
            return None
        if path.name.lower().endswith(".ceph.json"):
            raise typer.BadParameter(f"{path} is the name of a tracing file")
        if path.exists() and not path.is_file():
            raise typer.BadParameter(f"{path} is not a file")
        if path.is_file() and path.stat().st_size and path.suffix.lower() != suffix:
            raise typer.BadParameter(f"{path} exists, and is not a {suffix} file")
        return path

    return check


Paths = Annotated[
    list[Path], typer.Argument(metavar="PATH...", help="Images, or folders of them.")
]
Out = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        file_okay=False,
        help="Keep the tracing files and overlays here, not beside the images.",
    ),
]
Table = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        callback=output_file(".csv"),
        help="Also write the results as a table.",
    ),
]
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
        file_okay=False,
        help="One reader's label files. Repeat it to average several readers. "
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
