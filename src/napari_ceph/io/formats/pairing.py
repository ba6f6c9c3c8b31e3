"""Which image a name in a file of many images means."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from napari_ceph.io.folders import ImageFile
from napari_ceph.io.images import IMAGE_SUFFIXES

Parts = tuple[str, ...]
_DEEPEST = 16


def stem(name: str) -> str:
    """The name without its extension. The end of a dotted number is none."""
    before, dot, after = name.rpartition(".")
    return (
        before if dot and before and after.isalnum() and not after.isdigit() else name
    )


def without_extension(path: str) -> str:
    folder, slash, last = path.rpartition("/")
    return folder + slash + stem(last)


def file_name(path: str) -> str:
    """The last part of a path, whichever system it was written on."""
    return path.replace("\\", "/").rpartition("/")[2]


def folded(name: str) -> str:
    """A name as the file systems of Windows and macOS compare it."""
    return unicodedata.normalize("NFC", name).casefold()


class ImageIndex:
    """Images by their names, however another computer or a spreadsheet wrote those."""

    def __init__(self, images: Sequence[ImageFile]) -> None:
        self._images = images
        self._by_name: dict[tuple[int, Parts], list[ImageFile]] = defaultdict(list)
        self._by_ending: dict[tuple[int, Parts], list[ImageFile]] = defaultdict(list)
        here = Path.cwd()
        for image in images:
            depth = len(image.name.parts)
            whole = _parts(str(here / image.path))
            for rank, parts in enumerate(_spellings(whole, stem(whole[-1]))):
                self._by_name[rank, parts[-depth:]].append(image)
                for length in range(1, len(parts) + 1):
                    self._by_ending[rank, parts[-length:]].append(image)

    def find(self, name: str, below: Parts = ()) -> tuple[int, list[ImageFile]]:
        """How loosely the best match fits, and the images that fit as well as that.

        `below` is the folder of the file that holds the name, under the labels' own.
        """
        whole = _parts(name)
        if not whole:
            return 0, []
        last = whole[-1]
        bare = stem(last) if last.endswith((*IMAGE_SUFFIXES, ".jp2", ".mha")) else last
        for rank, parts in enumerate(_spellings(whole, bare)):
            for index, key in (
                (self._by_name, (*map(folded, below), *parts)),
                (self._by_name, parts),
                # A bare name in a subfolder means no image in some other subfolder.
                (self._by_ending, () if below and len(parts) == 1 else parts),
            ):
                if found := index.get((rank, key)):
                    return rank, found
            # The path may be the one that the image had on another computer.
            for start in range(1, len(parts)):
                found = self._by_name.get((rank, parts[start:]))
                if found and not _is_neighbour(found[0], parts[start - 1]):
                    return rank, found
        return 0, []

    def ends_with(self, name: str) -> bool:
        """Whether all of `name` is the end of an image's path."""
        return (0, _parts(name)) in self._by_ending

    def counted(self, count: int) -> list[ImageFile] | None:
        """The images in order, if only that can tell which one a number means."""
        stems = [stem(image.name.name) for image in self._images]
        if all(each.isdigit() and each.strip("0") for each in stems):
            return None
        if len(stems) != count:
            return []
        return sorted(self._images, key=lambda image: _natural(image.name.as_posix()))


def _parts(name: str) -> Parts:
    parts = re.split(r"[\\/]", folded(name))
    return tuple(part for part in parts if part not in ("", ".", ".."))[-_DEEPEST:]


def _spellings(parts: Parts, bare: str) -> Iterator[Parts]:
    yield parts
    yield (*parts[:-1], bare)
    # A spreadsheet turns 007 into 7.
    yield (*parts[:-1], bare.lstrip("0") if bare.isdigit() else bare)


def _is_neighbour(image: ImageFile, folder: str) -> bool:
    """Whether `folder` lies beside the images' own, and so is another patient's."""
    root = image.path.absolute().parents[len(image.name.parts) - 1]
    if folded(root.name) == folder:
        return False
    try:
        spellings = {folder, folder.upper(), folder.title()}
        return any((root.parent / each).is_dir() for each in spellings)
    except OSError:
        return False


def _natural(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), folded(name))
