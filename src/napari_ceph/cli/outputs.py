"""The files that options name for writing, which must not be anyone's work."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import typer

from napari_ceph.errors import CephError
from napari_ceph.files import check_writable

_WORKBOOKS = (".xls", ".xlsx", ".ods")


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
        if (suffix == ".csv" and _holds_labels(path, but_detect=True)) or (
            suffix == ".json" and _lists_landmarks(path)
        ):
            raise typer.BadParameter(f"{path} exists, and holds labels")
        return path

    return check


def output(suffix: str, help: str, *names: str) -> Any:
    """An option that names a file to write."""
    return typer.Option(*names, metavar="FILE", callback=output_file(suffix), help=help)


def check_outputs(
    outputs: Iterable[Path | None], inputs: Iterable[Path | None]
) -> None:
    """Refuse to write over an input, or to write one file twice."""
    taken = [path.resolve() for path in inputs if path]
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise typer.BadParameter(f"{path} is already used by another option.")
        if set(taken) & set(path.resolve().parents) and _holds_labels(path):
            raise typer.BadParameter(f"{path} exists, and holds labels")
        taken.append(path.resolve())
        check_writable(path)


def _holds_labels(table: Path, *, but_detect: bool = False) -> bool:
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


def _lists_landmarks(file: Path) -> bool:
    """The figures of `evaluate` do so too, and can be made again."""
    content = file.read_bytes()
    return b'"landmarks"' in content and b'"overall"' not in content
