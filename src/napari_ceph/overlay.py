"""A picture of a tracing over its image."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from napari_ceph import style
from napari_ceph.cephalogram import Cephalogram, eight_bits
from napari_ceph.files import write_atomically
from napari_ceph.tracing import Tracing

_UNIT_PIXELS = 7.5  # Resizing to this keeps the names legible on any image.
_LONGEST_SIDE = 2400
_THUMBNAIL_UNITS = 125


def write_overlay(image: Cephalogram, tracing: Tracing, path: Path) -> None:
    with write_atomically(path) as stream:
        draw_overlay(image, tracing).save(stream, "JPEG", quality=90, subsampling=0)


def draw_overlay(image: Cephalogram, tracing: Tracing) -> Image.Image:
    layout = style.Layout.of(
        tracing.landmarks.values(), image.pixel_aspect, style.ALL_AROUND
    )
    sides = np.array(image.pixels.shape[::-1])
    true_sides = sides * [1, image.pixel_aspect]
    unit = layout.unit if len(layout.xy) > 2 else true_sides.max() / 200
    zoom = min(_UNIT_PIXELS / unit, _LONGEST_SIDE / true_sides.max())
    size = np.maximum(np.round(true_sides * zoom), 1).astype(int)
    picture = _picture(image.pixels, size)

    pen = _Pen(picture, unit=max(unit * zoom, 4))
    if tracing.scale and tracing.scale.ruler:
        for line in (style.ruler_lines(tracing.scale.ruler) + 0.5) * size / sides - 0.5:
            pen.line(line)
    caption = style.describe_scale(tracing.scale)
    pen.text(2 * pen.unit, 3 * pen.unit, caption, style.RULER_COLOUR, "lm")
    places = (layout.xy + 0.5) * size / sides - 0.5
    marks = zip(places, layout.looks, layout.labels, layout.label_sides, strict=True)
    for (x, y), look, label, side in marks:
        offset = style.label_offset(label, side) * pen.unit
        pen.text(x + offset.real, y + offset.imag, label, look.colour, "mm")
    for (x, y), look in zip(places, layout.looks, strict=True):
        pen.point(x, y, look)
    shown = [look for look in style.LOOKS if look in layout.looks]
    for row, look in enumerate(reversed(shown)):
        y = picture.height - pen.unit * (4 + 4 * row)
        pen.point(4 * pen.unit, y, look)
        pen.text(7 * pen.unit, y, look.meaning, look.colour, "lm")
    return picture


def draw_thumbnail(image: Cephalogram, tracing: Tracing, side: int) -> Image.Image:
    """The points without their names, on the part of the image that holds them."""
    layout = style.Layout.of(
        tracing.landmarks.values(), image.pixel_aspect, style.ALL_AROUND
    )
    low, high = np.zeros(2, int), np.array(image.pixels.shape[::-1])
    if len(layout.xy) > 2:
        middle = (layout.xy.min(axis=0) + layout.xy.max(axis=0)) / 2
        reach = _THUMBNAIL_UNITS * layout.unit / np.array([2, 2 * image.pixel_aspect])
        low = np.clip(middle - reach, 0, high - 1).astype(int)
        high = np.clip(middle + reach, low + 1, high).astype(int)
    true_sides = (high - low) * [1, image.pixel_aspect]
    size = np.maximum(np.round(true_sides * side / true_sides.max()), 1).astype(int)
    picture = _picture(image.pixels[low[1] : high[1], low[0] : high[0]], size)
    pen = _Pen(picture, unit=4.5)
    places = (layout.xy - low + 0.5) * size / (high - low) - 0.5
    for (x, y), look in zip(places, layout.looks, strict=True):
        pen.point(x, y, look)
    return picture


def _picture(pixels: NDArray, size: NDArray) -> Image.Image:
    smoothing = cv2.INTER_AREA if size[0] < pixels.shape[1] / 2 else cv2.INTER_LINEAR
    grey = cv2.resize(pixels, tuple(size), interpolation=smoothing)
    return Image.fromarray(eight_bits(grey)).convert("RGB")


class _Pen:
    def __init__(self, picture: Image.Image, unit: float) -> None:
        self.unit = unit
        self._draw = ImageDraw.Draw(picture)
        self._font = ImageFont.load_default(style.TEXT_HEIGHT * unit)

    def line(self, ends: NDArray) -> None:
        self._draw.line(ends.round().ravel().tolist(), style.RULER_COLOUR, width=2)

    def point(self, x: float, y: float, look: style.Look) -> None:
        corners, turn = {"disc": (24, 0), "diamond": (4, 45), "square": (4, 0)}[
            look.symbol
        ]
        radius = style.POINT_SIZE * look.size * self.unit / 2
        circle = (float(x), float(y), float(radius))
        self._draw.regular_polygon(circle, corners, turn, look.colour, "black")

    def text(self, x: float, y: float, text: str, colour: str, anchor: str) -> None:
        self._draw.text(
            (x, y), text, colour, self._font, anchor, stroke_width=2, stroke_fill=0
        )
