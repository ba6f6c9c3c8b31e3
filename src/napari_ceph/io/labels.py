"""Pairing images with the points that people placed on them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from napari_ceph.cephalogram import Cephalogram
from napari_ceph.errors import FileError
from napari_ceph.io.aariz import read_aariz
from napari_ceph.io.folders import ImageFile, find_images, visible_files
from napari_ceph.io.images import read_image
from napari_ceph.io.isbi import read_isbi
from napari_ceph.io.tracing_file import is_tracing_path, read_stored, tracing_path
from napari_ceph.tracing import Landmark, Scale, Tracing

# The formats of other tools, by suffix.
READERS: dict[str, Callable[[Path], list[Landmark]]] = {
    ".json": read_aariz,
    ".txt": read_isbi,
}

Reading = dict[str, tuple[float, float]]


@dataclass(frozen=True)
class Example:
    """An image, each reader's points on it, and its scale if one is known.

    `not_visible` has the landmarks that a reader listed without a place.
    """

    image: Cephalogram
    readings: Sequence[Reading]
    scale: Scale | None = None
    not_visible: frozenset[str] = frozenset()
    patient: str | None = None

    @property
    def truth(self) -> Tracing:
        """Each landmark at the mean of the readers who marked it."""
        marked = defaultdict(list)
        for reading in self.readings:
            for name, xy in reading.items():
                marked[name].append(xy)
        landmarks = {
            name: Landmark.placed(name, np.mean(points, axis=0))
            for name, points in marked.items()
        }
        return Tracing(image=self.image.info, scale=self.scale, landmarks=landmarks)


@dataclass(frozen=True)
class LabelledFile:
    """An image file, and for each reader the files that may hold its labels."""

    image: ImageFile
    label_files: Sequence[Sequence[Path]]
    stem_is_shared: bool
    mm_per_pixel: float | None

    def load(self) -> Example:
        """Read the image and its labels. Detections are no labels."""
        image = read_image(self.image.path)
        readings: list[Reading] = []
        scales = []
        absent: set[str] = set()
        for files in self.label_files:
            found = {}
            for path in files:
                tracing = self._read(path, image)
                scales.append(tracing.scale)
                absent |= tracing.checked.keys() - tracing.checked_points.keys()
                if points := tracing.checked_points:
                    _check_inside(points, image, path)
                    found[path] = points
            if len(found) > 1:
                both = " and ".join(map(str, found))
                raise FileError(image.label, f"it has labels in both {both}")
            readings += found.values()
        return Example(image, readings, self._scale(image, scales), frozenset(absent))

    def _read(self, path: Path, image: Cephalogram) -> Tracing:
        if is_tracing_path(path):
            return read_stored(path, image.info) or Tracing(image=image.info)
        if self.stem_is_shared:
            cause = "several images have this name, so it is unclear which it labels"
            raise FileError(path, cause)
        landmarks = READERS[path.suffix.lower()](path)
        return Tracing(image=image.info, landmarks={e.name: e for e in landmarks})

    def _scale(self, image: Cephalogram, scales: list[Scale | None]) -> Scale | None:
        if self.mm_per_pixel is not None:
            return Scale(mm_per_pixel=self.mm_per_pixel, source="manual")
        beside = read_stored(tracing_path(self.image.path), image.info)
        known = filter(None, [*scales, beside.scale if beside else None, image.scale])
        return min(known, key=lambda scale: scale.source != "manual", default=None)


def find_labelled(
    folder: Path | str,
    labels: Sequence[Path | str] = (),
    mm_per_pixel: float | None = None,
) -> list[LabelledFile]:
    """The images in `folder` that have a label file.

    Each of `labels` is one reader's folder. Without any, the labels are the
    tracing files beside the images. `mm_per_pixel` overrides every stored scale.
    """
    images = find_images(Path(folder))
    stems = Counter(_stem(image.name) for image in images)
    readers: list[tuple[Path | None, dict[Path, list[Path]]]] = [
        (Path(each), _files_by_stem(Path(each))) for each in labels
    ] or [(None, {})]
    found = []
    for image in images:
        stem = _stem(image.name)
        label_files = [
            [*_existing(tracing_path(image.placed_in(root))), *others.get(stem, [])]
            for root, others in readers
        ]
        if any(label_files):
            found.append(
                LabelledFile(image, label_files, stems[stem] > 1, mm_per_pixel)
            )
    if not found:
        where = " or ".join(map(str, labels)) or "a tracing file beside it"
        raise FileError(folder, f"no image here has labels in {where}")
    return found


def _stem(name: Path) -> Path:
    """The name without its extension. The end of a dotted number is none."""
    return name if name.suffix[1:].isdigit() else name.with_suffix("")


def _existing(path: Path) -> list[Path]:
    return [path] if path.exists() else []


def _files_by_stem(folder: Path) -> dict[Path, list[Path]]:
    files = defaultdict(list)
    for path in visible_files(folder):
        if path.suffix.lower() in READERS and not is_tracing_path(path):
            files[path.relative_to(folder).with_suffix("")].append(path)
    return files


def _check_inside(points: Reading, image: Cephalogram, path: Path) -> None:
    height, width = image.pixels.shape
    for name, (x, y) in points.items():
        if not (-1 <= x <= width and -1 <= y <= height):
            where = f"outside its image of {width} x {height} pixels"
            raise FileError(path, f"{name} is at ({x:g}, {y:g}), {where}")
