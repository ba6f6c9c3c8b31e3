"""Which open image a Points layer lies on."""

import re
from collections.abc import Sequence

from napari.layers import Image, Layer, Points

from napari_ceph.cephalogram import mismatch
from napari_ceph.plugin import layers

_EXTENSION = re.compile(r"\.[a-z]{3,5}$", re.IGNORECASE)


def likely_image(points: Points, stack: Sequence[Layer]) -> Image | None:
    """By fingerprint, by name or by place in the layer list. None if unclear."""
    images = list(filter(layers.is_radiograph, stack))
    if record := points.metadata.get(layers.RECORD):
        images = [
            each
            for each in images
            if (known := each.metadata.get(layers.IMAGE)) is None
            or not mismatch(record.tracing.image, known.info)
        ]
    if len(images) == 1:
        return images[0]
    named = [each for each in images if _mentions(points.name, each.name)]
    # A layer for "case 1 after" also mentions "case 1".
    longest = max((len(_words(each.name)) for each in named), default=0)
    named = [each for each in named if len(_words(each.name)) == longest]
    if named:
        return named[0] if len(named) == 1 else None
    return next((each for each in _added_after(points, stack) if each in images), None)


def _words(image_name: str) -> list[str]:
    return re.findall(r"[^\W_]+", _EXTENSION.sub("", image_name).casefold())


def _mentions(points_name: str, image_name: str) -> bool:
    """napari's own numbering, as in Points [1], says nothing about an image 1."""
    words = _words(image_name)
    said = re.findall(r"[^\W_]+", re.sub(r" \[\d+\]$", "", points_name).casefold())
    return bool(words) and f" {' '.join(words)} " in f" {' '.join(said)} "


def _added_after(points: Points, stack: Sequence[Layer]) -> list[Layer]:
    """The layer just below, if images and points take turns there."""
    order = [e for e in stack if isinstance(e, Points) or layers.is_radiograph(e)]
    below = order[: order.index(points)]
    return below[-1:] if all(isinstance(e, Points) for e in below[-2:-1]) else []
