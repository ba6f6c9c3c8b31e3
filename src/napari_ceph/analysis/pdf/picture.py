"""The tracing over its image: upright, looking right, and life size if it can be."""

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_ceph import style
from napari_ceph.analysis.drawing import Stroke
from napari_ceph.analysis.heads import Heads
from napari_ceph.analysis.pdf import fonts
from napari_ceph.analysis.pdf.document import MARGIN, ROOM, Document
from napari_ceph.analysis.pdf.page import CENTRE, GREY, WIDTH, Page
from napari_ceph.cephalogram import Cephalogram, eight_bits
from napari_ceph.tracing import Tracing

# On the page, in millimetres.
_TALLEST = 180.0
_SURROUND = 22.0
_USUAL_HEAD = 120.0
_DOTS_PER_MM = 7
_LABEL_SIZE = 6.5
_LINE, _SHADE = "white", "#00000080"


def magnification(size: complex, scaled: bool) -> float:
    """Page millimetres for each unit of a figure: 1 where life size suits the page."""
    fitting = min(
        (ROOM - 20) / max(size.real, 1e-9), (_TALLEST - 30) / max(size.imag, 1e-9)
    )
    if scaled and 1 <= fitting < 4:
        return 1
    return min(fitting, _USUAL_HEAD / max(size.real, size.imag, 1e-9))


def describe_size(zoom: float) -> str:
    return "Life size when printed at 100 %." if zoom == 1 else "Not at life size."


def bounds(places: NDArray) -> tuple[complex, complex]:
    return (
        complex(places.real.min(), places.imag.min()),
        complex(places.real.max(), places.imag.max()),
    )


def draw_tracing(
    document: Document,
    image: Cephalogram,
    tracing: Tracing,
    strokes: list[Stroke],
) -> None:
    heads = Heads.of([tracing], list(tracing.landmarks))
    quarters = round(np.angle(heads.forward[0]) / (np.pi / 2))
    upright = (-1j) ** quarters
    shown = [each for each in tracing.landmarks.values() if each.xy]
    places = np.array([heads.points[each.name][0] for each in shown]) * upright
    height, width = image.pixels.shape
    edges = heads.places(np.array([[0, 0], [width, height]]) - 0.5) * upright
    low, high = bounds(places if len(set(places)) > 2 else edges)
    zoom = magnification(high - low, tracing.scale is not None)
    room = complex(ROOM, _TALLEST) - (high - low) * zoom
    around = complex(min(room.real / 2, _SURROUND), min(room.imag / 2, _SURROUND))
    size = (high - low) * zoom + 2 * around
    document.make_room(size.imag + 16)
    corner = complex((WIDTH - size.real) / 2, document.top + 3)
    shift = corner + around - low * zoom

    page, mirrored = document.page, heads.facing[0] < 0
    pixels = np.rot90(image.pixels[:, ::-1] if mirrored else image.pixels, quarters)
    page.box(corner, corner + size, "black")
    _draw_image(page, pixels, bounds(edges * zoom + shift), (corner, corner + size))
    lines = [np.array(stroke.places) * upright * zoom + shift for stroke in strokes]
    _draw_lines(page, lines, [stroke.label for stroke in strokes])
    looks = _draw_landmarks(page, tracing, places, zoom, shift)

    document.top = corner.imag + size.imag + 4
    if tracing.scale:
        page.scale_bar(complex(corner.real, document.top), zoom, "black")
        document.top += 5
    x = corner.real if size.real > 120 else MARGIN
    for look in looks:
        page.dot(complex(x + 1, document.top), 1, look.colour, look.symbol, "black")
        page.text(complex(x + 3, document.top), look.meaning, 7, GREY)
        x += 8 + fonts.width(look.meaning, 7)
    remarks = [
        describe_size(zoom) * bool(tracing.scale),
        "Mirrored to face right." * bool(mirrored),
        "Turned upright." * bool(quarters),
    ]
    page.text(complex(x, document.top), " ".join(filter(None, remarks)), 7, GREY)
    document.top += 3


def _draw_image(
    page: Page,
    pixels: NDArray,
    edges: tuple[complex, complex],
    window: tuple[complex, complex],
) -> None:
    """The part of the image that lies in the window, cut along whole pixels."""
    origin, end, first, last = (np.array([z.imag, z.real]) for z in (*edges, *window))
    pitch = (end - origin) / pixels.shape
    start = np.clip(np.ceil((first - origin) / pitch), 0, pixels.shape).astype(int)
    stop = np.clip((last - origin) / pitch, 0, pixels.shape).astype(int)
    if (stop <= start).any():
        return
    part = np.ascontiguousarray(pixels[start[0] : stop[0], start[1] : stop[1]])
    dots = np.minimum(np.ceil(part.shape * pitch * _DOTS_PER_MM), part.shape)
    part = cv2.resize(part, dots.astype(int)[::-1], interpolation=cv2.INTER_AREA)
    grey = eight_bits(part)
    page.picture(grey, *(complex(*(origin + at * pitch)[::-1]) for at in (start, stop)))


def _draw_lines(page: Page, lines: list[NDArray], labels: list[str]) -> None:
    # The shade sets them off from bright bone.
    for colour, width in ((_SHADE, 1.1), (_LINE, 0.45)):
        for ends in lines:
            page.line(ends, colour, width)
    for (start, end), label in zip(lines, labels, strict=True):
        _label(page, end + 3 * (end - start) / abs(end - start), label, _LINE)


def _draw_landmarks(
    page: Page, tracing: Tracing, places: NDArray, zoom: float, shift: complex
) -> list[style.Look]:
    """Gives the looks that were used."""
    shown = (each for each in tracing.landmarks.values() if each.xy)
    # The layout judges radii in pixels, so it gets the turned places in pixels too.
    pixel = tracing.scale.mm_per_pixel if tracing.scale else 1
    turned = [
        each.model_copy(update={"x": at.real, "y": at.imag})
        for each, at in zip(shown, places / pixel, strict=True)
    ]
    layout = style.Layout.of(turned, 1, style.ALL_AROUND)
    on_page = places * zoom + shift
    marks = zip(on_page, layout.looks, layout.labels, layout.label_sides, strict=True)
    for at, look, label, side in marks:
        _label(page, at + complex(style.label_offset(label, side)), label, look.colour)
    for at, look in zip(on_page, layout.looks, strict=True):
        page.dot(at, 0.65 * look.size, look.colour, look.symbol, "black")
    return [look for look in style.LOOKS if look in layout.looks]


def _label(page: Page, at: complex, text: str, colour: str) -> None:
    if text:
        half = complex(fonts.width(text, _LABEL_SIZE) / 2 + 0.3, 1.2)
        page.box(at - half, at + half, _SHADE)
        page.text(at, text, _LABEL_SIZE, colour, align=CENTRE)
