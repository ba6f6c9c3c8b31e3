"""Which scale an image gets: set by hand, else its ruler's, else its DICOM header's."""

import math
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from napari_ceph.cephalogram import Cephalogram, with_square_pixels
from napari_ceph.errors import CephError, FileError
from napari_ceph.io.images import read_image
from napari_ceph.landmarks.geometry import transform
from napari_ceph.landmarks.model_file import load_model
from napari_ceph.ruler.methods import Method
from napari_ceph.ruler.search import read_ruler
from napari_ceph.ruler.verdict import HEAD_MM, NoRulerError, fits_head
from napari_ceph.tracing import Ruler, Scale, Tracing

_SHORTEST_LINE = 10
_WORTH_MENTIONING = 0.01  # A disagreement between two sources.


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
) -> Scale | None:
    """The image's scale, or None. `explain_scale` also says why."""
    return explain_scale(image, tracing, method=method, tick_mm=tick_mm).scale


def explain_scale(
    image: Cephalogram | Path | str,
    tracing: Tracing | None = None,
    *,
    method: Method | str = Method.AUTO,
    tick_mm: float | None = None,
) -> Calibration:
    """Read the ruler, and weigh it against the tracing's scale and the file's own.

    `tick_mm` is the distance between neighbouring marks, if the user knows it.
    """
    if tick_mm is not None and not 0 < tick_mm < math.inf:
        raise CephError(f"The marks cannot be {tick_mm} mm apart.")
    if not isinstance(image, Cephalogram):
        image = read_image(image)
    stored = tracing.scale if tracing else None
    if tick_mm is None and stored and stored.ruler and stored.ruler.tick_by_hand:
        tick_mm = stored.ruler.tick_mm
    head_px = head_size(image, tracing)
    ruler, notes = None, []
    try:
        ruler = _ruler_scale(image, head_px, Method(method), tick_mm)
    except NoRulerError as error:
        notes.append(str(error))
    stated = image.scale
    if stated and (doubt := head_doubt(stated, head_px)):
        notes.append(f"The DICOM spacing is not used. {doubt}")
        stated = None
    by_hand = stored if stored and stored.source == "manual" else None
    earlier = stored if stored and stored.source == "ruler" else None
    scale = by_hand or ruler or earlier or stated
    if scale:
        notes.append(head_doubt(scale, head_px))
        for name, other in (("ruler", ruler), ("DICOM header", stated)):
            if (
                other
                and abs(other.mm_per_pixel / scale.mm_per_pixel - 1) > _WORTH_MENTIONING
            ):
                notes.append(f"The {name} gives {other.mm_per_pixel:.4f} mm per pixel.")
    return Calibration(scale, ruler, " ".join(filter(None, notes)), head_px)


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
    if size := tracing and traced_head_size(tracing):
        return size
    ends = [tracing.landmarks.get(name) if tracing else None for name in "SN"]
    if all(end and not end.checked for end in ends):  # A model has already tried.
        return None
    with suppress(FileError):  # The image shows no head.
        return traced_head_size(load_model().detect(image))
    return None


def traced_head_size(tracing: Tracing) -> float | None:
    points = {name: each for name, each in tracing.landmarks.items() if each.xy}
    # A tracing that was forced on an unrecognised image is flagged throughout.
    if all(each.flagged and not each.checked for each in points.values()):
        return None
    sella, nasion = (points[name].xy if name in points else None for name in "SN")
    return (sella and nasion and tracing.image.distance(sella, nasion)) or None


def head_doubt(scale: Scale, head_px: float | None) -> str:
    """A sentence if the scale makes the head an impossible size, else nothing."""
    if not head_px or fits_head(scale.mm_per_pixel, head_px):
        return ""
    return (
        f"At {scale.mm_per_pixel:.4f} mm per pixel, sella to nasion is "
        f"{scale.mm_per_pixel * head_px:.0f} mm; in people it is "
        f"{HEAD_MM[0]:.0f} to {HEAD_MM[1]:.0f}."
    )


def _ruler_scale(
    image: Cephalogram, head_px: float | None, method: Method, tick_mm: float | None
) -> Scale:
    pixels, to_square = with_square_pixels(image)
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
