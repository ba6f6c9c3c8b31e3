"""Which scale an image gets: set by hand, else its ruler's, else its DICOM header's."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from napari_ceph.cephalogram import Cephalogram, with_square_pixels
from napari_ceph.errors import CephError, FileError
from napari_ceph.io.images import read_image
from napari_ceph.io.tracing_file import as_traced
from napari_ceph.landmarks.geometry import transform
from napari_ceph.landmarks.model_file import load_model
from napari_ceph.ruler import typed
from napari_ceph.ruler.methods import Method
from napari_ceph.ruler.panel import panel_around
from napari_ceph.ruler.search import read_ruler
from napari_ceph.ruler.verdict import NoRulerError
from napari_ceph.scale_notes import head_doubt, scale_note
from napari_ceph.tracing import XY, Ruler, Scale, Tracing

Head = tuple[XY, XY]  # Sella and nasion.

_SHORTEST_LINE = 10


@dataclass(frozen=True)
class Calibration:
    """The scale to use, what the ruler read, and a note on any doubt or refusal."""

    scale: Scale | None
    ruler: Scale | None
    note: str
    head_px: float | None


def calibrate(
    image: Cephalogram | Path | str,
    tracing: Tracing | None = None,
    *,
    method: Method | str = Method.AUTO,
    tick_mm: float | None = None,
    magnification: float | None = None,
) -> Scale | None:
    """The image's scale, or None. `explain_scale` also says why."""
    return explain_scale(
        image, tracing, method=method, tick_mm=tick_mm, magnification=magnification
    ).scale


def explain_scale(
    image: Cephalogram | Path | str,
    tracing: Tracing | None = None,
    *,
    method: Method | str = Method.AUTO,
    tick_mm: float | None = None,
    magnification: float | None = None,
) -> Calibration:
    """Read the ruler, and weigh it against the tracing's scale and the file's own.

    `tick_mm` is the distance between neighbouring marks, if the user knows it.
    With a `magnification`, an image that has no other scale gets its detector's.
    """
    if tick_mm is not None:
        tick_mm = typed.millimetres(tick_mm)
    if magnification is not None:
        magnification = typed.magnification(magnification)
    if not isinstance(image, Cephalogram):
        image = read_image(image)
    image = as_traced(image, tracing)
    stored = tracing.scale if tracing else None
    if tick_mm is None and stored and stored.ruler and stored.ruler.tick_by_hand:
        tick_mm = stored.ruler.tick_mm
    head = _head(image, tracing)
    head_px = head and image.info.distance(*head)
    ruler, notes = None, []
    try:
        ruler = _ruler_scale(image, head, Method(method), tick_mm)
    except NoRulerError as error:
        notes.append(str(error))
    stated = (
        image.scale if image.scale and not head_doubt(image.scale, head_px) else None
    )
    by_hand = stored if stored and stored.source == "manual" else None
    earlier = stored if stored and stored.source == "ruler" else None
    scale = by_hand or ruler or earlier or stated
    if not scale and magnification and image.detector:
        scale = scale_of_detector(image, magnification)
    notes.append(scale_note(image, scale, head_px, ruler))
    return Calibration(scale, ruler, " ".join(filter(None, notes)), head_px)


def scale_of_detector(image: Cephalogram, magnification: float | str) -> Scale:
    """The scale that a person sets by saying how much the device enlarges."""
    if image.detector is None:
        raise CephError("This image's file does not state a detector spacing.")
    size = image.detector.mm_per_pixel / typed.magnification(magnification)
    return Scale(mm_per_pixel=size, source="manual")


def scale_of_line(line: Ruler, image: Cephalogram) -> Scale:
    """The scale that a person sets with a line of known length."""
    pixels = image.info.distance(*line.ends)
    if pixels < _SHORTEST_LINE:
        raise CephError(
            f"The line is too short to measure: under {_SHORTEST_LINE} pixels."
        )
    return Scale(mm_per_pixel=line.length_mm / pixels, source="manual", ruler=line)


def head_size(image: Cephalogram, tracing: Tracing | None) -> float | None:
    """Sella to nasion in pixel widths, from the tracing or else the bundled model."""
    head = _head(image, tracing)
    return head and image.info.distance(*head)


def traced_head_size(tracing: Tracing) -> float | None:
    head = _traced_head(tracing)
    return head and tracing.image.distance(*head)


def _head(image: Cephalogram, tracing: Tracing | None) -> Head | None:
    if tracing and (head := _traced_head(tracing)):
        return head
    ends = [tracing.landmarks.get(name) if tracing else None for name in "SN"]
    if all(end and not end.checked for end in ends):  # A model has already tried.
        return None
    with suppress(FileError):  # The image shows no head.
        return _traced_head(load_model().detect(image))
    return None


def _traced_head(tracing: Tracing) -> Head | None:
    points = {name: each for name, each in tracing.landmarks.items() if each.xy}
    # A tracing that was forced on an unrecognised image is flagged throughout.
    if all(each.flagged and not each.checked for each in points.values()):
        return None
    sella, nasion = (points[name].xy if name in points else None for name in "SN")
    return (sella, nasion) if sella and nasion and sella != nasion else None


def _ruler_scale(
    image: Cephalogram, head: Head | None, method: Method, tick_mm: float | None
) -> Scale:
    pixels, to_square = with_square_pixels(image)
    head_px = head and image.info.distance(*head)
    if head:
        ends = transform(to_square, np.array([complex(*end) for end in head]))
        rows, columns = panel_around(pixels, ends)
        pixels = pixels[rows, columns]
        to_square[:2, 2] -= columns.start, rows.start
    reading = read_ruler(pixels, head_px, method, tick_mm)
    run = reading.run
    # The ends lie on the fitted line, so that their distance gives the scale exactly.
    half = run.direction * run.length / 2
    middle = (run.marks[0] + run.marks[-1]) / 2
    places = np.array([middle - half, middle + half, *run.marks])
    first, last, *marks = (
        (round(at.real, 2), round(at.imag, 2))
        for at in transform(np.linalg.inv(to_square), places).tolist()
    )
    return Scale(
        mm_per_pixel=reading.mm_per_pixel,
        source="ruler",
        error_percent=round(100 * run.fit.error, 4),
        ruler=Ruler(
            ends=(first, last),
            length_mm=float(np.ptp(run.numbers)) * reading.tick_mm,
            marks=marks,
            tick_mm=reading.tick_mm,
            tick_by_hand=tick_mm is not None,
        ),
    )
