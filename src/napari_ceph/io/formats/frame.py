"""The origin, axes and unit in which a file gives its coordinates."""

import re
from dataclasses import dataclass
from typing import Literal

from napari_ceph.errors import CephError
from napari_ceph.tracing import XY

ORIGINS = ("top-left", "bottom-left", "centre")
MILLIMETRES = {"mm": 1.0, "cm": 10.0}
UNITS = ("px", *MILLIMETRES)
_NUMBER = r"-?\d{1,6}(?:\.\d+)?"


@dataclass(frozen=True)
class Frame:
    """`origin` is one of `ORIGINS`, a landmark's name, or a pixel's (x, y).

    `unit` is one of `UNITS`, or `spacing` for that of the image file's header.
    """

    origin: str | XY = "top-left"
    y: Literal["down", "up"] = "down"
    unit: str = "px"
    x: Literal["right", "left"] = "right"

    def __post_init__(self) -> None:
        for value, allowed in (
            (self.y, ("down", "up")),
            (self.x, ("right", "left")),
            (self.unit, (*UNITS, "spacing")),
        ):
            if value not in allowed:
                raise CephError(f"{value!r} is none of {', '.join(allowed)}.")


PIXELS = Frame()


def parse_origin(text: str) -> str | XY:
    """An origin as a person types it."""
    if pixel := re.fullmatch(rf"\s*({_NUMBER})\s*[,; ]\s*({_NUMBER})\s*", text):
        return float(pixel[1]), float(pixel[2])
    words = re.sub(r"[\s_]+", "-", text.strip().lower()).replace("center", "centre")
    return words if words in ORIGINS else text.strip()
