"""Writing labels in any format, without writing over anyone's work."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from napari_ceph.errors import CephError, FileError, blaming
from napari_ceph.files import write_atomically
from napari_ceph.io import formats
from napari_ceph.io.formats.pairing import file_name, folded, without_extension
from napari_ceph.io.formats.placing import in_frame
from napari_ceph.io.formats.record import Format, Labels
from napari_ceph.io.label_set import agree, most_trusted
from napari_ceph.io.tracing_file import is_tracing_path, read_stored, write_tracing
from napari_ceph.tracing import ImageInfo, Tracing
from napari_ceph.wording import counted


@dataclass
class Outcome:
    """What an export wrote, and what it did not.

    `unchecked` counts the detections that the format could not have told from a
    person's points, `unfit` the points that it has no place for, and `kept` those
    that gave way to a person's in a tracing file.
    """

    files: list[Path] = field(default_factory=list)
    images: int = 0
    unchecked: int = 0
    unfit: int = 0
    kept: int = 0
    failures: list[CephError] = field(default_factory=list)

    def notes(self, format: Format, how_to_ask: str) -> list[str]:
        title = format.title
        unmarked = f": {title} cannot mark them as detections. {how_to_ask}"
        reasons = (
            (self.unchecked, "unchecked point", unmarked),
            (self.unfit, "point", f" that {title} has no place for."),
            (self.kept, "point", " that a person put elsewhere."),
        )
        return [f"Left out {counted(n, noun)}{why}" for n, noun, why in reasons if n]


class Export:
    """Writes the images called `names` to `out`, a file or a folder, one at a time."""

    def __init__(
        self,
        format: Format,
        out: Path,
        names: Sequence[str],
        *,
        unchecked: bool = False,
        replace: bool = False,
    ) -> None:
        self.outcome = Outcome()
        self.format, self._out = format, out
        self._unchecked = unchecked or format.keeps_source
        self._replace = replace
        self._stems = Counter(folded(without_extension(name)) for name in names)
        self._waiting: list[Labels] = []
        self._is_file = not out.is_dir() and (
            out.exists() or bool(formats.label_suffix(out.name))
        )
        if self._is_file:
            _check_name(out, format, len(names))

    def add(self, labels: Labels, image: Path | None = None) -> None:
        """Take one image's labels, which are in pixels."""
        format = self.format
        labels = self._fitting(labels)
        has_scale = format is formats.TRACING and labels.scale
        if not (labels.points or has_scale):
            return
        file = self._file(labels.image)
        try:
            if format is formats.TRACING:
                self._merge(labels, file)
            elif format.many_images:
                self._waiting.append(in_frame(labels, format.frame, image))
            else:
                if format.links_image and image:
                    labels = labels.replace(image=_link(file, image))
                self._write([in_frame(labels, format.frame, image)], file)
        except FileError:
            raise
        except CephError as error:
            raise FileError(image or labels.image or file, str(error)) from None
        self.outcome.images += 1

    def finish(self) -> Outcome:
        if self._waiting:
            self._write(self._waiting, self._file("landmarks"))
        return self.outcome

    def _fitting(self, labels: Labels) -> Labels:
        kept, only = {}, self.format.only_names
        for name, each in labels.landmarks.items():
            if only and name not in only:
                self.outcome.unfit += bool(each.xy)
            elif not (each.checked or self._unchecked):
                self.outcome.unchecked += bool(each.xy)
            elif each.xy or self.format.keeps_source:
                kept[name] = each
        return labels.replace(landmarks=kept)

    def _file(self, name: str) -> Path:
        if self._is_file:
            return self._out
        if self.format.many_images:
            name = "landmarks"
        elif self.format is not formats.TRACING:
            bare = without_extension(name)
            name = bare if self._stems[folded(bare)] < 2 else name
        # A name out of a label file must not lead out of the folder.
        parts = name.replace("\\", "/").split("/")
        if not parts[0] or ".." in parts or ":" in parts[0]:
            parts = [parts[-1].rpartition(":")[2]]
        return self._out.joinpath(*parts[:-1], parts[-1] + self.format.suffixes[0])

    def _write(self, images: list[Labels], file: Path) -> None:
        assert self.format.write
        content = self.format.write(images).encode(errors="backslashreplace")
        with blaming(file, "it cannot be written", ValueError):
            size = file.stat().st_size if file.exists() else 0
            is_there = size == len(content) and file.read_bytes() == content
            if size and not (is_there or self._replace):
                cause = "it exists, and may hold a person's work; move it away"
                raise FileError(file, f"{cause}, or write elsewhere")
            if not is_there:
                with write_atomically(file) as stream:
                    stream.write(content)
        self.outcome.files.append(file)

    def _merge(self, labels: Labels, file: Path) -> None:
        if labels.size is None:
            raise CephError("the image's size is needed: give the image, or its size")
        name, (width, height) = file_name(labels.image), labels.size
        info = ImageInfo(
            name=name, width=width, height=height, pixel_aspect=labels.pixel_aspect
        )
        tracing = (labels.whole or Tracing(image=info)).replace(
            landmarks=labels.landmarks, scale=labels.scale
        )
        with blaming(file, "it cannot be written", ValueError):
            stored = read_stored(file, tracing.image)
            if stored is not None:
                self.outcome.kept += len(disagreements(stored, labels))
                tracing = with_labels(stored, labels)
            write_tracing(tracing, file, since=stored)
        self.outcome.files.append(file)


def with_labels(tracing: Tracing, labels: Labels) -> Tracing:
    """The tracing with `labels` wherever no person has settled a point or the scale."""
    offered = {
        name: each
        for name, each in labels.landmarks.items()
        if each.checked or name not in tracing.landmarks
    }
    return tracing.replace(
        landmarks=tracing.landmarks | offered | tracing.checked,
        scale=tracing.scale
        if tracing.has_settled_scale
        else most_trusted([tracing.scale, labels.scale]),
    )


def disagreements(tracing: Tracing, labels: Labels) -> list[str]:
    """The landmarks of `labels` that a person has settled otherwise in `tracing`."""
    return [
        name
        for name, settled in tracing.checked.items()
        if name in labels.landmarks and not agree(settled, labels.landmarks[name])
    ]


def _check_name(file: Path, format: Format, count: int) -> None:
    is_tracing = format is formats.TRACING
    fits = file.name.lower().endswith(format.suffixes)
    if not fits or is_tracing_path(file) != is_tracing:
        ending = format.suffixes[0]
        raise FileError(file, f"name a folder, or a file that ends in {ending}")
    if count > 1 and not format.many_images:
        cause = f"a {format.title} file holds one image, so name a folder for {count}"
        raise FileError(file, cause)


def _link(file: Path, image: Path) -> str:
    """The image as seen from the file, unless they are on different drives."""
    with suppress(ValueError):
        return Path(os.path.relpath(image, file.parent)).as_posix()
    return image.name
