"""One reader's tracings, from files in any format, without decoding an image."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from napari_ceph.errors import FileError
from napari_ceph.io import formats
from napari_ceph.io.folders import ImageFile
from napari_ceph.io.formats.frame import Frame
from napari_ceph.io.formats.placing import Target, check_inside, in_pixels
from napari_ceph.io.images import read_header
from napari_ceph.io.label_index import Entry, LabelIndex
from napari_ceph.io.tracing_file import is_tracing_path, read_stored, tracing_path
from napari_ceph.tracing import ImageInfo, Landmark, Scale, Tracing

_TRUST = ("manual", "ruler", "dicom")
_ROUNDING = 0.01  # Pixels that a point may move by passing through another format.


class LabelSet:
    """The labels of `images` in a folder or file, or else in the tracings beside them.

    `mm_per_pixel` overrides every stored scale. `frame` is for coordinate tables.
    """

    def __init__(
        self,
        images: Sequence[ImageFile],
        labels: Path | str | None = None,
        mm_per_pixel: float | None = None,
        frame: Frame | None = None,
    ) -> None:
        self.labels = None if labels is None else Path(labels)
        self._frame = frame
        self._scale = Scale.given(mm_per_pixel)
        self._index = None
        if self.labels is not None:
            self._index = LabelIndex(images, self.labels, else_table=bool(frame))

    @property
    def unreadable(self) -> dict[Path, FileError]:
        """Files that may hold any image's labels, for all that can be told."""
        return self._index.unreadable if self._index else {}

    @property
    def unmatched(self) -> list[str]:
        """The names, in files of many images, that fit none of the images."""
        return self._index.unmatched if self._index else []

    def files(self, image: ImageFile) -> list[Path]:
        return list(dict.fromkeys(entry.file for entry in self._entries(image)))

    def has(self, image: ImageFile) -> bool:
        return bool(self.unreadable or self._entries(image))

    def tracing(self, image: ImageFile, *, strict: bool = True) -> Tracing | None:
        """All that the reader has for the image, or None without a file for it.

        Unless `strict`, points may lie outside the image.
        """
        files = self.files(image) or list(self.unreadable)[:1]
        if not files:
            return None
        return self.read(image, files, *read_header(image.path), strict=strict)

    def read(
        self,
        image: ImageFile,
        files: Sequence[Path],
        info: ImageInfo,
        own_scale: Scale | None,
        *,
        strict: bool = True,
    ) -> Tracing:
        """What `files` hold for an image whose header has been read already."""
        for file in files:
            if file in self.unreadable:
                raise FileError(*self.unreadable[file].args)
        beside = self._beside(image, info) if self._index or not files else None
        if beside:  # It may be all that says that the pixels are not square.
            info = info.model_copy(update={"pixel_aspect": beside.image.pixel_aspect})
        beside = beside or Tracing(image=info)
        scale = self._scale or most_trusted([beside.scale, own_scale])
        target = Target.of(beside.replace(image=info, scale=scale), image.path)
        found, foreign = [], None
        for entry in (each for each in self._entries(image) if each.file in files):
            try:
                tracing = self._read_entry(entry, info, target, strict)
            except formats.NotLabelsError as error:
                foreign = error  # Notes on a patient may well have the image's name.
            else:
                found.append((entry.file, tracing))
        if foreign and not any(tracing.checked for _, tracing in found):
            raise foreign
        merged = _merged(found, image) or Tracing(image=info)
        scales = [*(tracing.scale for _, tracing in found), scale]
        return merged.replace(scale=self._scale or most_trusted(scales))

    def _entries(self, image: ImageFile) -> list[Entry]:
        if self._index:
            return self._index.entries(image)
        beside = tracing_path(image.path)
        return [Entry(beside)] if beside.exists() else []

    def _beside(self, image: ImageFile, info: ImageInfo) -> Tracing | None:
        """The tracing beside the image, which lends other labels its scale."""
        try:
            return read_stored(tracing_path(image.path), info)
        except FileError:
            if self._scale is None:
                raise
            return None

    def _read_entry(
        self, entry: Entry, info: ImageInfo, target: Target, strict: bool
    ) -> Tracing:
        file, labels = entry
        if labels is None:
            if is_tracing_path(file):
                return read_stored(file, info) or Tracing(image=info)
            parts = formats.read_file(file, else_table=bool(self._frame)).images
            if len(parts) != 1:
                raise FileError(file, f"it holds {len(parts)} images, rather than one")
            labels = parts[0]
        labels = in_pixels(labels, target, file, self._frame, strict=strict)
        tracing = labels.tracing(info)
        if strict:
            check_inside(tracing.checked_points, info.size, file)
        return tracing


def most_trusted(scales: Iterable[Scale | None]) -> Scale | None:
    known = filter(None, scales)
    return min(known, key=lambda scale: _TRUST.index(scale.source), default=None)


def agree(first: Landmark, second: Landmark) -> bool:
    if first.xy and second.xy:
        return math.dist(first.xy, second.xy) <= _ROUNDING
    return first.xy == second.xy


def _merged(found: list[tuple[Path, Tracing]], image: ImageFile) -> Tracing | None:
    """A person's point beats a detection. Two that differ are refused."""
    if len(found) < 2:
        return found[0][1] if found else None
    found = sorted(found, key=lambda each: not is_tracing_path(each[0]))
    landmarks: dict[str, Landmark] = {}
    origins = {}
    for file, tracing in found:
        for name, new in tracing.landmarks.items():
            old = landmarks.get(name)
            if old is None or (new.checked and not old.checked):
                landmarks[name], origins[name] = new, file
            elif new.checked and not agree(old, new):
                both = f"in both {origins[name]} and {file}"
                where = f"twice in {file}" if origins[name] == file else both
                raise FileError(image.path, f"it has labels {where}, and they differ")
    return found[0][1].replace(landmarks=landmarks)
