"""The little that the checks keep of each example, and what they say about it."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

from napari_ceph.fingerprint import fingerprint
from napari_ceph.io.labels import Example


@dataclass(frozen=True)
class Finding:
    """One sentence for the user, and all the images that it is about.

    A `fault` stops training, a `doubt` is worth a look first, and a `note` says
    what training will leave out.
    """

    level: Literal["fault", "doubt", "note"]
    text: str
    images: Sequence[str] = ()


@dataclass(frozen=True)
class Entry:
    """An example without its pixels. Points are by reader, in square pixels."""

    image: str
    readings: dict[str, dict[str, complex]]
    not_visible: frozenset[str]
    only_detected: frozenset[str]
    mm_per_pixel: float | None
    patient: str | None
    fingerprint: str
    mirrored_fingerprint: str

    @classmethod
    def of(cls, example: Example, without: Collection[str]) -> "Entry":
        image = example.image
        readers = example.readers or [
            f"reader {number + 1}" for number in range(len(example.readings))
        ]
        readings = {
            reader: {
                name: complex(x, y * image.pixel_aspect)
                for name, (x, y) in reading.items()
                if name not in without
            }
            for reader, reading in zip(readers, example.readings, strict=True)
        }
        return cls(
            image.label,
            {reader: points for reader, points in readings.items() if points},
            example.not_visible,
            example.only_detected.difference(without),
            example.scale.mm_per_pixel if example.scale else None,
            example.patient,
            fingerprint(image.pixels),
            fingerprint(image.pixels[:, ::-1]),
        )

    @property
    def names(self) -> list[str]:
        return list({name: 0 for points in self.readings.values() for name in points})


def landmark_names(entries: Iterable[Entry]) -> list[str]:
    return list({name: 0 for entry in entries for name in entry.names})


def short_names(paths: Iterable[str]) -> dict[str, str]:
    """Each path's last part, with as many folders as tell it from the others."""
    left, short, depth = {path: PurePath(path).parts for path in paths}, {}, 1
    while left:
        tails = Counter(parts[-depth:] for parts in left.values())
        for path, parts in list(left.items()):
            if tails[parts[-depth:]] == 1 or depth >= len(parts):
                short[path] = str(PurePath(*left.pop(path)[-depth:]))
        depth += 1
    return short
