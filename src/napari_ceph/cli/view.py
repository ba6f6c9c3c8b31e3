"""`napari-ceph view`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from napari_ceph.errors import CephError


def view(
    path: Annotated[
        Path | None,
        typer.Argument(
            metavar="[PATH]",
            help="An image, or a folder to review. The sample by default.",
        ),
    ] = None,
) -> None:
    """Open napari with the widgets docked."""
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        raise CephError("There is no display; try `detect --overlay`.")
    from napari_ceph.plugin.launch import launch

    launch(path)
