"""`<image file name>.ceph.json`: a tracing on disk."""

import json
from dataclasses import replace
from pathlib import Path

from napari_ceph.cephalogram import Cephalogram, mismatch
from napari_ceph.errors import FileError, blaming
from napari_ceph.files import write_atomically
from napari_ceph.io.text import read_json
from napari_ceph.tracing import ImageInfo, Tracing

SUFFIX = ".ceph.json"
_FORMAT = "napari-ceph"
_VERSION = 1


def tracing_path(image: Path) -> Path:
    return image.with_name(image.name + SUFFIX)


def image_path(tracing: Path) -> Path:
    return tracing.with_name(tracing.name[: -len(SUFFIX)] or tracing.name)


def is_tracing_path(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIX)


def read_tracing(path: Path | str) -> Tracing:
    """Read a tracing file."""
    path = Path(path)
    content = read_json(path)
    if not isinstance(content, dict) or content.pop("format", None) != _FORMAT:
        raise FileError(path, "it is not a napari-ceph tracing file")
    version = content.pop("version", None)
    if version != _VERSION:
        cause = f"it has format version {version!r}, and this release reads {_VERSION}"
        if isinstance(version, int) and version > _VERSION:
            cause += "; update napari-ceph"
        raise FileError(path, cause)
    with blaming(path, "the tracing is not valid", ValueError):
        return Tracing.model_validate(content)


def read_stored(path: Path, image: ImageInfo) -> Tracing | None:
    """The tracing that `path` holds for `image`, if any.

    One that was made for another image is ignored if it holds only detections,
    and refused if it holds a person's work.
    """
    with blaming(path, "it cannot be read"):
        if not path.exists():
            return None
    stored = read_tracing(path)
    cause = mismatch(stored.image, image)
    if cause is None:
        return with_aspect_of(stored, image)
    if stored.checked or stored.has_manual_scale:
        raise FileError(path, f"{cause}; restore that image or move this file away")
    return None


def with_stored(image: Cephalogram, path: Path) -> tuple[Cephalogram, Tracing | None]:
    """The image and its `read_stored` tracing, which then agree on the aspect."""
    stored = read_stored(path, image.info)
    return as_traced(image, stored), stored


def with_aspect_of(tracing: Tracing, image: ImageInfo) -> Tracing:
    """A tracing that leaves the aspect out must not make the image's pixels square."""
    if image.pixel_aspect in (1, tracing.image.pixel_aspect):
        return tracing
    aspect = {"pixel_aspect": image.pixel_aspect}
    return tracing.replace(image=tracing.image.model_copy(update=aspect))


def as_traced(image: Cephalogram, tracing: Tracing | None) -> Cephalogram:
    """The image with the aspect that only its tracing states, as beside a PNG."""
    if tracing is None or image.pixel_aspect != 1 or tracing.image.pixel_aspect == 1:
        return image
    return replace(image, pixel_aspect=tracing.image.pixel_aspect)


def write_tracing(
    tracing: Tracing, path: Path | str, *, since: Tracing | None = None
) -> Tracing:
    """Lay `tracing` over what `path` holds (see `Tracing.over`), and return that."""
    path = Path(path)
    tracing = tracing.over(read_stored(path, tracing.image), since)
    replace_tracing(tracing, path)
    return tracing


def replace_tracing(tracing: Tracing, path: Path) -> None:
    """Write `tracing` as it is, for a caller that has merged it with the file."""
    content = {"format": _FORMAT, "version": _VERSION, "image": None, "scale": None}
    content |= {"landmarks": []} | tracing.model_dump(exclude_defaults=True)
    with write_atomically(path) as stream:
        stream.write(json.dumps(content, indent=1).encode() + b"\n")
