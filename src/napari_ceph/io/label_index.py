"""Which of a reader's files, and which part of each, holds an image's labels."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from napari_ceph.errors import FileError
from napari_ceph.io import formats
from napari_ceph.io.folders import ImageFile, visible_files
from napari_ceph.io.formats.pairing import ImageIndex, stem, without_extension
from napari_ceph.io.formats.record import Labels, Source
from napari_ceph.io.tracing_file import is_tracing_path

# The start of a file that holds one image, and so need not be parsed until its turn.
_ONE_IMAGE = re.compile(rb'"(shapes|markups|symbol)"\s*:|\A\d+,\d+\r?\n\d+,\d+\r?\n')
_SHARED = "several images have this name, so it is unclear which it labels"


class Entry(NamedTuple):
    """A file; and the image's part of it, if it has been parsed already."""

    file: Path
    labels: Labels | None = None


class LabelIndex:
    """A folder or a file of labels, in which a file of many images is parsed once."""

    def __init__(
        self, images: Sequence[ImageFile], root: Path, *, else_table: bool = False
    ) -> None:
        self.unreadable: dict[Path, FileError] = {}
        self.unmatched: list[str] = []
        self._images = images
        self._entries: dict[Path, list[Entry]] = defaultdict(list)
        self._by_key: dict[str, list[ImageFile]] = defaultdict(list)
        for image in images:
            name = _composed(image.name.as_posix())
            for key in {name, without_extension(name)}:
                self._by_key[key].append(image)
        if root.is_dir():
            depth = len(root.parts)
            for file in visible_files(root):
                if formats.label_suffix(file.name):
                    self._add(file, file.parts[depth:-1])
        else:
            self._add_only_file(formats.read_file(root, else_table=else_table))

    def entries(self, image: ImageFile) -> list[Entry]:
        return self._entries.get(image.path, [])

    @cached_property
    def _names(self) -> ImageIndex:
        return ImageIndex(self._images)

    def _namesakes(self, file: Path, below: tuple[str, ...]) -> list[ImageFile]:
        name = _composed("/".join((*below, file.name)))
        found = self._by_key.get(formats.bare_name(name))
        return found or self._by_key.get(stem(name), [])

    def _add(self, file: Path, below: tuple[str, ...]) -> None:
        namesakes = self._namesakes(file, below)
        try:
            if not _holds_one_image(file):
                source = Source(file)
                found = formats.identify(source)
                if found and found.many_images:
                    self._add_many(formats.parse(source, found), below, namesakes)
                    return
        except FileError as error:
            if not namesakes:
                self.unreadable[file] = error
        self._give(namesakes, file, None)

    def _add_only_file(self, file: formats.LabelFile) -> None:
        namesakes = self._names.find(formats.bare_name(file.path.name))[1]
        if len(self._images) == 1 and not (
            file.format.many_images and any(each.image for each in file.images)
        ):
            namesakes = list(self._images)
        if file.format.many_images:
            self._add_many(file, (), namesakes)
        else:
            (labels,) = file.images
            images = namesakes or self._names.find(labels.image)[1]
            self._give(
                images, file.path, None if is_tracing_path(file.path) else labels
            )
        if file.path in self.unreadable:
            raise self.unreadable[file.path]

    def _add_many(
        self,
        file: formats.LabelFile,
        below: tuple[str, ...],
        namesakes: list[ImageFile],
    ) -> None:
        if len(file.images) == 1 and namesakes:
            self._give(namesakes, file.path, file.images[0])
            return
        if file.format.counts_images and self._add_in_order(file):
            return
        # Each list of images stands once, however many rows fit all of it.
        claims: dict[int, tuple[list[ImageFile], int, list[Labels]]] = {}
        for labels in file.images:
            rank, images = self._names.find(labels.image, below)
            if images:
                claims.setdefault(id(images), (images, rank, []))[2].append(labels)
            else:
                self.unmatched.append(labels.image)
        closest: dict[Path, int] = {}
        for images, rank, parts in sorted(claims.values(), key=lambda each: each[1]):
            fitting = [e for e in images if closest.setdefault(e.path, rank) == rank]
            for labels in parts if len(images) == 1 else ():
                self._give(fitting, file.path, labels)
            if len(images) > 1:
                fault = Labels(image=parts[0].image, fault=_SHARED)
                self._give(fitting, file.path, fault)
        if file.images and not any(each.image for each in file.images):
            cause = "it names no image, so give it its image's name"
            self.unreadable[file.path] = FileError(file.path, cause)

    def _add_in_order(self, file: formats.LabelFile) -> bool:
        count = max((int(each.image) for each in file.images), default=0)
        order = self._names.counted(count)
        if order is None:
            return False
        if order:
            for labels in file.images:
                self._give([order[int(labels.image) - 1]], file.path, labels)
        else:
            self.unreadable[file.path] = FileError(
                file.path,
                f"it numbers {count} images, and there are {len(self._images)}; "
                "name the images by their numbers, from 1",
            )
        return True

    def _give(self, images: list[ImageFile], file: Path, part: Labels | None) -> None:
        if len(images) > 1 and not (part and part.fault):
            part = Labels(fault=_SHARED)
        for image in images:
            self._entries[image.path].append(Entry(file, part))


def _composed(name: str) -> str:
    """macOS spells an accented letter as two characters, and others as one."""
    return unicodedata.normalize("NFC", name)


def _holds_one_image(file: Path) -> bool:
    if is_tracing_path(file):
        return True
    with suppress(OSError), file.open("rb") as stream:
        return bool(_ONE_IMAGE.search(stream.read(1000)))
    return False
