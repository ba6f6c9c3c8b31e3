"""What `detect` and `calibrate` share: finding the images, and storing the results."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

from napari_ceph.cli.failures import Batch

if TYPE_CHECKING:
    from napari_ceph.cephalogram import Cephalogram
    from napari_ceph.io.folders import ImageFile
    from napari_ceph.tracing import Tracing


def gather_images(
    paths: list[Path], batch: Batch, *, need_distinct_names: bool
) -> list["ImageFile"]:
    from napari_ceph.io.folders import find_images, without_repeats
    from napari_ceph.io.tracing_file import image_path, is_tracing_path

    # A tracing file stands for its image, which a pattern such as * names as well.
    paths = [image_path(path) if is_tracing_path(path) else path for path in paths]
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


class TracingFile:
    """The tracing file of an image that lies, or would lie, at `place`.

    `image` is that image with what the file adds to it.
    """

    def __init__(self, image: "Cephalogram", place: Path) -> None:
        from napari_ceph.io.tracing_file import tracing_path, with_stored

        self._place, self._path = place, tracing_path(place)
        self._seen = self._version()
        self.image, self.stored = with_stored(image, self._path)

    def update(self, tracing: "Tracing", overlay: bool) -> "Tracing":
        from napari_ceph.io.folders import OVERLAY_SUFFIX
        from napari_ceph.io.tracing_file import read_stored, replace_tracing

        if self._version() != self._seen:  # Someone has saved meanwhile.
            self.stored = read_stored(self._path, self.image.info)
        # Nothing here is a person's new work, so whatever the file holds of that wins.
        merged = tracing.over(self.stored, since=tracing)
        replace_tracing(merged, self._path)
        if overlay:
            from napari_ceph.overlay import write_overlay

            picture = self._place.with_name(self._place.name + OVERLAY_SUFFIX)
            write_overlay(self.image, merged, picture)
        return merged

    def _version(self) -> tuple[int, ...] | None:
        try:
            status = self._path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size
