"""What every format reads into and writes from."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from napari_ceph.errors import CephError, FileError
from napari_ceph.io.formats.frame import PIXELS, Frame
from napari_ceph.io.text import read_json, read_text
from napari_ceph.landmark_sets import aariz_names, isbi_names, likeness, standard_names
from napari_ceph.tracing import XY, ImageInfo, Landmark, Scale, Tracing

MAX_LANDMARKS = 1000
_FARTHEST = 1e7
_SURELY_A_HEAD = 0.9


class Point(NamedTuple):
    """A point as a file gives it. The name may be empty, and the place unknown."""

    name: str
    xy: XY | None
    source: Any = "placed"
    radius_px: float | None = None
    flagged: bool = False


@dataclass(frozen=True)
class Labels:
    """What a label file says about one image. What it does not say is left empty.

    The landmarks are in `frame`, which a format fixes, or leaves to custom or to the
    user. A `fault` spoils these labels, but not those of the file's other images.
    `whole` is the tracing that they were taken from, if any.
    """

    landmarks: dict[str, Landmark] = field(default_factory=dict)
    image: str = ""
    size: tuple[int, int] | None = None
    scale: Scale | None = None
    pixel_aspect: float = 1.0
    frame: Frame = PIXELS
    frame_is: Literal["fixed", "customary", "unknown"] = "fixed"
    units_per_pixel: float | None = None
    depth: float = 0.0
    fault: str = ""
    whole: Tracing | None = None

    @classmethod
    def of(cls, points: Sequence[Point], **details: Any) -> "Labels":
        """Labels under their standard names, without the points that are missing."""
        try:
            if not all(0 < side < _FARTHEST for side in details.get("size") or ()):
                raise CephError("the size that it gives its image is impossible")
            return cls(_landmarks(points), **details)
        except CephError as error:
            return cls(**details).replace(fault=str(error))

    @classmethod
    def from_tracing(cls, tracing: Tracing, image: str = "") -> "Labels":
        info = tracing.image
        about = (image or info.name, info.size, tracing.scale, info.pixel_aspect)
        return cls(tracing.landmarks, *about, whole=tracing)

    @property
    def points(self) -> dict[str, XY]:
        return {name: each.xy for name, each in self.landmarks.items() if each.xy}

    def replace(self, **changes: Any) -> "Labels":
        return replace(self, **changes)

    def tracing(self, image: ImageInfo) -> Tracing:
        return Tracing(image=image, scale=self.scale, landmarks=self.landmarks)


class Source:
    """A file that is read and parsed once, however many formats look at it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def text(self) -> str:
        return read_text(self.path)

    @cached_property
    def json(self) -> dict[str, Any]:
        content = read_json(self.path)
        return content if isinstance(content, dict) else {}

    def lists(self, key: str, *fields: str) -> bool:
        """Whether the JSON has a list at `key`, whose first entry has the `fields`."""
        entries = self.json.get(key)
        return isinstance(entries, list) and all(
            isinstance(first, dict) and first.keys() >= set(fields)
            for first in entries[:1]
        )

    def fault(self, cause: str) -> FileError:
        return FileError(self.path, cause)


@dataclass(frozen=True)
class Format:
    """One row of the table of formats. The first suffix is the one written."""

    name: str
    title: str
    suffixes: tuple[str, ...]
    claims: Callable[[Source], bool]
    read: Callable[[Source], list[Labels]]
    write: Callable[[Sequence[Labels]], str] | None = None
    frame: Frame = PIXELS
    many_images: bool = False
    keeps_source: bool = False
    links_image: bool = False
    counts_images: bool = False
    only_names: Sequence[str] = ()


def all_names(images: Iterable[Labels]) -> list[str]:
    """The columns of a format that gives every image the same landmarks."""
    names = list(dict.fromkeys(name for each in images for name in each.landmarks))
    _check_count(len(names))
    return names


def json_text(content: Any) -> str:
    return json.dumps(content, indent=1) + "\n"


def _check_count(count: int) -> None:
    if count > MAX_LANDMARKS:
        raise CephError(f"{count} landmarks are over the limit of {MAX_LANDMARKS}")


def _landmarks(points: Sequence[Point]) -> dict[str, Landmark]:
    _check_count(len(points))
    landmarks: dict[str, Landmark] = {}
    for name, (_, xy, source, radius, flagged) in zip(
        _names(points), points, strict=True
    ):
        if xy is None and source is None:
            continue
        if xy and not (abs(xy[0]) < _FARTHEST and abs(xy[1]) < _FARTHEST):
            raise CephError(f"{name} is at ({xy[0]:g}, {xy[1]:g}), which is no place")
        x, y = xy or (None, None)
        landmark = Landmark(
            name=name, x=x, y=y, source=source, radius_px=radius, flagged=flagged
        )
        first = landmarks.setdefault(name, landmark)
        if first is not landmark and first != landmark:
            raise CephError(f"{name} is listed twice")
    return landmarks


def _names(points: Sequence[Point]) -> list[str]:
    """Unnamed points are numbered, unless they form a head in a published order."""
    given = standard_names(point.name for point in points)
    for order in () if any(given) else (isbi_names(), aariz_names()):
        if len(order) == len(points):
            placed = {n: p.xy for n, p in zip(order, points, strict=True) if p.xy}
            fit = likeness(placed) if 2 * len(placed) > len(order) else None
            if fit and min(map(abs, fit)) > _SURELY_A_HEAD:
                return order
    return [name or str(number) for number, name in enumerate(given, 1)]


def point(name: str, xy: XY | None) -> Point:
    """A person's point. A gap is no point at all: nobody said that it is invisible."""
    return Point(name, xy, "placed" if xy else None)
