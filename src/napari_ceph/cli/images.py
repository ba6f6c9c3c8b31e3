"""What `detect` and `calibrate` share: finding the images, and storing the results."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

from napari_ceph.cli.reporting import Batch

if TYPE_CHECKING:
    from napari_ceph.cephalogram import Cephalogram
    from napari_ceph.io.folders import ImageFile
    from napari_ceph.tracing import Tracing


def gather_images(
    paths: list[Path], batch: Batch, *, need_distinct_names: bool
) -> list["ImageFile"]:
    from napari_ceph.io.folders import find_images, without_repeats

    found = batch.map(find_images, paths, "Searching")
    images = without_repeats(image for images in found for image in images)
    first: dict[Path, ImageFile] = {}
    for image in images if need_distinct_names else ():
        if (other := first.setdefault(image.name, image)) is not image:
            raise typer.BadParameter(
                f"{other.path} and {image.path} would both be called {image.name}; "
                "give the folder that holds them both."
            )
    return images


def store(
    image: "Cephalogram", tracing: "Tracing", place: Path, overlay: bool
) -> "Tracing":
    """Write the files of an image that lies, or would lie, at `place`."""
    from napari_ceph.io.folders import OVERLAY_SUFFIX
    from napari_ceph.io.tracing_file import tracing_path, write_tracing
    from napari_ceph.overlay import write_overlay

    # Nothing here is a person's new work, so whatever the file holds of that wins.
    stored = write_tracing(tracing, tracing_path(place), since=tracing)
    if overlay:
        write_overlay(image, stored, place.with_name(place.name + OVERLAY_SUFFIX))
    return stored
