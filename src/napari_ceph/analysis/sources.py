"""The tracings to measure, read with as little of their images as is safe."""

import os
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from napari_ceph.cephalogram import Cephalogram
from napari_ceph.errors import FileError, blaming
from napari_ceph.io.folders import ImageFile
from napari_ceph.io.images import read_image
from napari_ceph.io.label_set import LabelSet
from napari_ceph.tracing import ImageInfo, Scale, Tracing

_FEW_IMAGES = 20
_COPYING_SECONDS = 60


class Source:
    """One reader's tracings of `images`: from `labels`, or from beside the images.

    An image's header shows most tracings that were made for another image. The
    pixels are decoded too if there are few images, or if there is cause for doubt.
    """

    def __init__(
        self,
        images: Sequence[ImageFile],
        labels: Path | None = None,
        mm_per_pixel: float | None = None,
    ) -> None:
        self._labels = LabelSet(images, labels, mm_per_pixel)
        self._thorough = len(images) <= _FEW_IMAGES
        self._decoded: dict[Path | tuple[int, int], tuple[ImageInfo, Scale | None]] = {}

    def has(self, image: ImageFile) -> bool:
        return self._labels.has(image)

    def find(
        self, image: ImageFile, decoded: Cephalogram | None = None
    ) -> Tracing | None:
        """The image's landmarks, if any. Raises FileError if they are another's."""
        if decoded is None:
            tracing = self._labels.tracing(image)
            if not (
                tracing and tracing.image.fingerprint and self._doubts(image, tracing)
            ):
                return tracing if tracing and tracing.landmarks else None
        known = (decoded.info, decoded.scale) if decoded else self._decode(image.path)
        files = self._labels.files(image) or list(self._labels.unreadable)[:1]
        tracing = self._labels.read(image, files, *known)
        return tracing if tracing.landmarks else None

    def tracing(self, image: ImageFile, decoded: Cephalogram | None = None) -> Tracing:
        """As `find`, where an image without landmarks is a fault too."""
        if tracing := self.find(image, decoded):
            return tracing
        with blaming(image.path, "it cannot be read"):
            image.path.stat()
        if folder := self._labels.labels:
            raise FileError(image.path, f"it has no landmarks in {folder}")
        cause = "it has no landmarks; run `napari-ceph detect`, or name their folder"
        raise FileError(image.path, f"{cause} with --labels")

    def _doubts(self, image: ImageFile, tracing: Tracing) -> bool:
        """Whether the tracing names another image, or the image changed after it."""
        if self._thorough or tracing.image.name != image.path.name:
            return True
        with blaming(image.path, "it cannot be read"):
            saved = max(file.stat().st_mtime for file in self._labels.files(image))
            return image.path.stat().st_mtime > saved + _COPYING_SECONDS

    def _decode(self, path: Path) -> tuple[ImageInfo, Scale | None]:
        """Links to one file are decoded once."""
        with blaming(path, "it cannot be read"):
            status = path.stat()
        key = (status.st_dev, status.st_ino) if status.st_ino else path
        if key not in self._decoded:
            image = read_image(path)
            self._decoded[key] = image.info, image.scale
        return self._decoded[key]


def named_apart(paths: Sequence[Path]) -> list[ImageFile]:
    """Each known by its name, with as many of its folders as tell them all apart."""
    parts = [Path(os.path.normpath(path.absolute())).parts for path in paths]
    depth = next(
        depth for depth in count(1) if len({p[-depth:] for p in parts}) == len({*parts})
    )
    return [
        ImageFile(path, Path(*own[-depth:]))
        for path, own in zip(paths, parts, strict=True)
    ]
