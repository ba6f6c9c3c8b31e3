"""Where an image's tracing file is: beside it, or in a folder that mirrors its tree."""

import glob
from dataclasses import dataclass
from pathlib import Path

from napari_ceph.cephalogram import mismatch
from napari_ceph.errors import CephError
from napari_ceph.io.tracing_file import read_tracing, tracing_path
from napari_ceph.tracing import ImageInfo


@dataclass(frozen=True)
class Places:
    """The tracings `folder`, and the `root` of the images that it mirrors, if known."""

    folder: Path | None = None
    root: Path | None = None

    @property
    def home(self) -> Path | None:
        """The top of the tree of tracing files."""
        return self.folder or self.root

    def file_for(self, image: Path, info: ImageInfo) -> Path:
        known = self.certain_file_for(image)
        return known or _file_for_lone_image(
            self.folder or Path(), image.absolute(), info
        )

    def certain_file_for(self, image: Path) -> Path | None:
        image = image.absolute()
        if self.folder is None:
            return tracing_path(image)
        if self.root is not None and image.is_relative_to(self.root):
            return tracing_path(self.folder / image.relative_to(self.root))
        return None


def _file_for_lone_image(folder: Path, image: Path, info: ImageInfo) -> Path:
    """An image opened by itself keeps as much of its path as tells it from others."""
    parts = image.parts[1:]
    files = [tracing_path(folder.joinpath(*parts[i:])) for i in range(len(parts))]
    for file in files:
        if file.is_file() and _may_be_of(file, info):
            return file
    if len(files) > 1 and (files[-2].parent.is_dir() or _has_namesake(image, folder)):
        files.pop()
    return next((file for file in reversed(files) if not file.is_file()), files[0])


def _may_be_of(file: Path, info: ImageInfo) -> bool:
    try:
        return mismatch(read_tracing(file).image, info) is None
    except CephError:  # The user has to hear of a damaged file.
        return True


def _has_namesake(image: Path, folder: Path) -> bool:
    """Whether the folders beside the image's own, other patients', use its name too."""
    if folder.is_relative_to(image.parent):
        return False
    namesakes = image.parent.parent.glob(f"*/{glob.escape(image.name)}")
    return any(other != image for other in namesakes)
