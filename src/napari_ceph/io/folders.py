"""Finding the images under the paths that a user gives."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from napari_ceph.errors import FileError, blaming
from napari_ceph.io.images import IMAGE_SUFFIXES, is_image

OVERLAY_SUFFIX = ".overlay.jpg"
# These crowd a folder of images, and are not worth opening to see what they hold.
_OTHER_ENDINGS = (OVERLAY_SUFFIX, ".json", ".csv", ".txt", ".tps", ".pdf", "dicomdir")


@dataclass(frozen=True)
class ImageFile:
    """An image, and the name it is known by: its path below the folder given."""

    path: Path
    name: Path

    def placed_in(self, folder: Path | None) -> Path:
        """Where it would lie in a `folder` that mirrors the images' tree."""
        return self.path if folder is None else folder / self.name


def find_images(path: Path) -> list[ImageFile]:
    """The image at `path`, or all of those in that folder and its subfolders."""
    with blaming(path, "it cannot be read"):
        is_folder = path.is_dir()
    if not is_folder:
        return [ImageFile(path, Path(path.name))]
    images = [
        ImageFile(path / below / entry.name, below / entry.name)
        for below, entry in _walk(path, Path())
        if _holds_image(entry)
    ]
    if not images:
        raise FileError(path, "this folder holds no JPEG, PNG, BMP, TIFF or DICOM file")
    return images


def visible_files(folder: Path) -> Iterator[Path]:
    """Every file below `folder` in order, but for hidden ones and their kin."""
    return (Path(entry.path) for _, entry in _walk(folder, Path()))


def without_repeats(images: Iterable[ImageFile]) -> list[ImageFile]:
    """Drop images that overlapping paths name a second time."""
    resolve = cache(Path.resolve)
    unique: dict[tuple[Path, str], ImageFile] = {}
    for image in images:
        unique.setdefault((resolve(image.path.parent), image.path.name), image)
    return list(unique.values())


def _walk(folder: Path, below: Path) -> Iterator[tuple[Path, os.DirEntry[str]]]:
    """Each file's entry, and its folder's path below the one where the walk began."""
    with blaming(folder, "it cannot be listed"), os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: os.path.normcase(entry.name))
    for entry in entries:
        if entry.name.startswith((".", "__MACOSX")):
            continue
        if not _is_folder(entry):
            yield below, entry
        elif not (entry.is_symlink() and _leads_back(folder / entry.name)):
            yield from _walk(folder / entry.name, below / entry.name)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    """What cannot be entered counts as a file, so that a batch names it and goes on."""
    try:
        return entry.is_dir() and os.access(entry, os.R_OK | os.X_OK)
    except OSError:
        return False


def _leads_back(link: Path) -> bool:
    target = link.resolve()
    return any(each.resolve() == target for each in link.absolute().parents)


def _holds_image(entry: os.DirEntry[str]) -> bool:
    name = entry.name.lower()
    if name.endswith(_OTHER_ENDINGS):
        return False
    if name.endswith(IMAGE_SUFFIXES) or is_image(entry.path):
        return True
    # Scanners name DICOM files by a counter or by a dotted number.
    return not Path(name).suffix.strip(".0123456789") and not os.access(entry, os.R_OK)
