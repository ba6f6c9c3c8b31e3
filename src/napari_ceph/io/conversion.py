"""Reading, writing and converting labels: the Python API, and `convert`'s work."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from napari_ceph.errors import CephError, FileError
from napari_ceph.io import formats
from napari_ceph.io.export import Export, Outcome
from napari_ceph.io.folders import (
    ImageFile,
    find_images,
    visible_files,
    without_repeats,
)
from napari_ceph.io.formats.frame import Frame
from napari_ceph.io.formats.pairing import stem
from napari_ceph.io.formats.placing import Target, in_pixels
from napari_ceph.io.formats.record import Labels
from napari_ceph.io.images import is_image
from napari_ceph.io.label_set import LabelSet
from napari_ceph.io.tracing_file import image_path, is_tracing_path
from napari_ceph.tracing import Scale, Tracing

Location = Path | str


class Item(NamedTuple):
    """An image's name and file, if it has one, and how to get its labels in pixels."""

    name: str
    image: Path | None
    load: Callable[[], Labels]


@dataclass
class Inputs:
    """The labels that some paths lead to: those of images, or label files alone.

    `size` is for label files alone. Unless `strict`, points may lie off their image.
    """

    labels: Path | None = None
    frame: Frame | None = None
    mm_per_pixel: float | None = None
    size: tuple[int, int] | None = None
    strict: bool = True
    items: list[Item] = field(default_factory=list)
    failures: list[CephError] = field(default_factory=list)
    unlabelled: int = 0
    unmatched: list[str] = field(default_factory=list)

    def gather(self, paths: Iterable[Path]) -> "Inputs":
        images: list[ImageFile] = []
        for path in paths:
            try:
                images += self._images_at(path)
            except CephError as error:
                self.failures.append(error)
        if images:
            self._add_images(without_repeats(images))
        counts = Counter(item.name for item in self.items)
        clashing = {name for name, count in counts.items() if count > 1}
        cause = "several images or labels have this name; give the folder above them"
        self.failures += (FileError(name, cause) for name in sorted(clashing))
        self.items = [item for item in self.items if item.name not in clashing]
        return self

    def _images_at(self, path: Path) -> list[ImageFile]:
        if not path.exists():
            raise FileError(path, "there is no such file or folder")
        if path.is_file() and formats.label_suffix(path.name) and not is_image(path):
            if self.labels:
                raise FileError(path, "it is a label file, where images are expected")
            self._add_file(path, Path())
            return []
        try:
            return find_images(path)
        except FileError:
            files = [e for e in visible_files(path) if formats.label_suffix(e.name)]
            if self.labels or not files:
                raise
        for file in files:
            try:
                self._add_file(file, file.parent.relative_to(path))
            except CephError as error:
                self.failures.append(error)
        return []

    def _add_images(self, images: list[ImageFile]) -> None:
        reader = LabelSet(images, self.labels, self.mm_per_pixel, self.frame)

        def load(image: ImageFile) -> Labels:
            tracing = reader.tracing(image, strict=self.strict)
            assert tracing is not None
            return Labels.from_tracing(tracing, image.name.as_posix())

        labelled = [image for image in images if reader.files(image)]
        self.items += (
            Item(each.name.as_posix(), each.path, partial(load, each))
            for each in labelled
        )
        self.unlabelled = len(images) - len(labelled)
        self.unmatched = reader.unmatched
        if self.unlabelled:
            self.failures += reader.unreadable.values()

    def _add_file(self, path: Path, below: Path) -> None:
        file = formats.read_file(path, else_table=bool(self.frame))
        scale = Scale.given(self.mm_per_pixel)

        def load(labels: Labels, name: str) -> Labels:
            labels = labels.replace(scale=scale or labels.scale)
            size = self.size or labels.size
            target = Target(size, labels.pixel_aspect, labels.scale)
            labels = in_pixels(labels, target, path, self.frame, strict=self.strict)
            return labels.replace(image=name)

        bare = formats.bare_name(path.name)
        image = image_path(path) if is_tracing_path(path) else None
        image = image if image and image.is_file() else None
        for number, labels in enumerate(file.images, 1):
            own = file.format.many_images or stem(labels.image) == bare
            unnamed = f"{bare}-{number}" if len(file.images) > 1 else bare
            name = "/".join((*below.parts, (own and labels.image) or unnamed))
            self.items.append(Item(name, image, partial(load, labels, name)))

    def export(self, to: str, out: Path, unchecked: bool) -> Export:
        names = [item.name for item in self.items]
        return Export(formats.writable(to), out, names, unchecked=unchecked)

    def copy(self, item: Item, export: Export) -> None:
        labels = item.load()
        if self.mm_per_pixel is not None and export.format is formats.TRACING:
            labels = labels.replace(scale=None)  # It holds for one run.
        export.add(labels, item.image)


def read_labels(path: Location) -> list[Labels]:
    """What a label file says about each of its images, in the file's own frame."""
    file = formats.read_file(Path(path))
    for labels in file.images:
        if labels.fault:
            raise FileError(path, labels.fault)
    return file.images


def import_labels(
    labels: Location,
    image: Location,
    *,
    frame: Frame | None = None,
    mm_per_pixel: float | None = None,
) -> Tracing:
    """The image's tracing, from a label file or a folder of them."""
    file = ImageFile(Path(image), Path(Path(image).name))
    tracing = LabelSet([file], labels, mm_per_pixel, frame).tracing(file)
    if tracing is None:
        raise FileError(labels, f"it has no labels for {file.name}")
    return tracing


def write_labels(
    tracings: Tracing | Iterable[Tracing],
    out: Location,
    to: str,
    *,
    unchecked: bool = False,
    folder: Location | None = None,
) -> Outcome:
    """Write tracings to a file or a folder. `unchecked` is the command's `--all`.

    `folder` holds the images, for the formats that refer to them.
    """
    listed = [tracings] if isinstance(tracings, Tracing) else tracings
    images = [Labels.from_tracing(each) for each in listed]
    names = [each.image for each in images]
    if len(set(names)) < len(names):
        raise CephError("Several of the tracings have the same image name.")
    export = Export(formats.writable(to), Path(out), names, unchecked=unchecked)
    for labels in images:
        export.add(labels, Path(folder, labels.image) if folder else None)
    return export.finish()


def convert(
    paths: Location | Sequence[Location],
    out: Location,
    to: str,
    *,
    labels: Location | None = None,
    unchecked: bool = False,
    frame: Frame | None = None,
    mm_per_pixel: float | None = None,
    size: tuple[int, int] | None = None,
) -> Outcome:
    """Do what the command does. Bad files end up in the outcome's `failures`."""
    listed = [paths] if isinstance(paths, Path | str) else paths
    inputs = Inputs(Path(labels) if labels else None, frame, mm_per_pixel, size)
    export = inputs.gather(map(Path, listed)).export(to, Path(out), unchecked)
    export.outcome.failures += inputs.failures
    for item in inputs.items:
        try:
            inputs.copy(item, export)
        except CephError as error:
            export.outcome.failures.append(error)
    return export.finish()
