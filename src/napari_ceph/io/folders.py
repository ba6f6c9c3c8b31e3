"""Finding the images under the paths that a user gives."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from napari_ceph.errors import FileError, blaming
from napari_ceph.io.images import IMAGE_SUFFIXES, is_dicom

OVERLAY_SUFFIX = ".overlay.jpg"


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
    if not path.is_dir():
        return [ImageFile(path, Path(path.name))]
    images = [
        ImageFile(file, file.relative_to(path))
        for file in visible_files(path)
        if _is_image(file)
    ]
    if not images:
        raise FileError(path, "this folder holds no JPEG, PNG, BMP, TIFF or DICOM file")
    return images


def visible_files(folder: Path) -> Iterator[Path]:
    """Every file below `folder` in order, but for hidden ones and their kin."""
    with blaming(folder, "it cannot be listed"):
        entries = sorted(folder.iterdir())
    for entry in entries:
        if entry.name.startswith((".", "__MACOSX")):
            continue
        if not entry.is_dir():
            yield entry
        elif not (entry.is_symlink() and _leads_back(entry)):
            yield from visible_files(entry)


def without_repeats(images: Iterable[ImageFile]) -> list[ImageFile]:
    """Drop images that overlapping paths name a second time."""
    unique: dict[Path, ImageFile] = {}
    for image in images:
        unique.setdefault(image.path.parent.resolve() / image.path.name, image)
    return list(unique.values())


def _leads_back(link: Path) -> bool:
    target = link.resolve()
    return any(each.resolve() == target for each in link.absolute().parents)


def _is_image(path: Path) -> bool:
    name = path.name.lower()
    if name.endswith(IMAGE_SUFFIXES):
        return not name.endswith(OVERLAY_SUFFIX)
    # Scanners name DICOM files by a counter or by a dotted number.
    if name == "dicomdir" or path.suffix.strip(".0123456789") or not path.is_file():
        return False
    with blaming(path, "it cannot be read"), path.open("rb") as stream:
        return is_dicom(stream)
