"""Images with the points that people placed on them, to train and to score."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from napari_ceph.cephalogram import Cephalogram
from napari_ceph.errors import FileError
from napari_ceph.io.folders import ImageFile, find_images
from napari_ceph.io.formats.placing import check_inside
from napari_ceph.io.images import read_image
from napari_ceph.io.label_set import LabelSet, most_trusted
from napari_ceph.io.tracing_file import as_traced
from napari_ceph.tracing import Landmark, Scale, Tracing

Reading = dict[str, tuple[float, float]]


@dataclass(frozen=True)
class Example:
    """An image, each reader's points on it, and its scale if one is known.

    `not_visible` has the landmarks that a reader listed without a place, and
    `only_detected` those that nobody checked. `readers` says whose each reading is.
    """

    image: Cephalogram
    readings: Sequence[Reading]
    scale: Scale | None = None
    not_visible: frozenset[str] = frozenset()
    patient: str | None = None
    readers: Sequence[str] = ()
    only_detected: frozenset[str] = frozenset()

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
    readers: Sequence[LabelSet]

    def load(self) -> Example:
        """Read the image and its labels. Detections are no labels."""
        image = read_image(self.image.path)
        readings, names, scales = [], [], []
        checked: set[str] = set()
        absent: set[str] = set()
        detected: set[str] = set()
        for reader, files in zip(self.readers, self.label_files, strict=True):
            tracing = reader.read(self.image, files, image.info, image.scale)
            image = as_traced(image, tracing)
            scales.append(tracing.scale)
            checked |= tracing.checked.keys()
            absent |= tracing.checked.keys() - tracing.checked_points.keys()
            detected |= {name for name, e in tracing.landmarks.items() if e.xy}
            if points := tracing.checked_points:
                check_inside(points, image.info.size, files[0])
                readings.append(points)
                names.append(str(reader.labels or ""))
        return Example(
            image,
            readings,
            most_trusted(scales),
            frozenset(absent),
            readers=names,
            only_detected=frozenset(detected - checked),
        )


def find_labelled(
    folder: Path | str,
    labels: Sequence[Path | str] = (),
    mm_per_pixel: float | None = None,
) -> list[LabelledFile]:
    """The images in `folder` that have labels.

    Each of `labels` is one reader's folder or file. Without any, the labels are the
    tracing files beside the images. `mm_per_pixel` overrides every stored scale.
    """
    images = find_images(Path(folder))
    readers = [LabelSet(images, each, mm_per_pixel) for each in labels]
    readers = readers or [LabelSet(images, None, mm_per_pixel)]
    files = [[reader.files(image) for reader in readers] for image in images]
    # A file that cannot be read is reported once, by an image that it may have held.
    for column, reader in enumerate(readers):
        lacking = sorted((row for row in files if not row[column]), key=any)
        for row, path in zip(lacking, reader.unreadable, strict=False):
            row[column] = [path]
    found = [
        LabelledFile(image, row, readers)
        for image, row in zip(images, files, strict=True)
        if any(row)
    ]
    if not found:
        where = " or ".join(map(str, labels)) or "a tracing file beside it"
        if labels and any(len(image.name.parts) > 1 for image in images):
            where += ", whose subfolders must mirror those of the images"
        raise FileError(folder, f"no image here has labels in {where}")
    return found
