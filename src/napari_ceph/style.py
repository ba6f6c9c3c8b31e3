"""How landmarks look, in napari and in overlay pictures alike."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from napari_ceph.tracing import ImageInfo, Landmark, Ruler, Scale, Tracing


@dataclass(frozen=True)
class Look:
    """A level of confidence. Its shape differs too where it matters, for any eyes."""

    meaning: str
    colour: str
    on_white: str
    symbol: str = "disc"
    size: float = 1.0


CONFIDENT = Look("confident", "#3FC5FF", "#003C9E")
FAIR = Look("fair", "#F0E442", "#4A3B00")
DOUBTFUL = Look("doubtful", "#FF7A33", "#C21500", "diamond", 1.9)
CHECKED = Look("checked by a person", "#2EE6A0", "#004D2E", "square")
LOOKS = (CONFIDENT, FAIR, DOUBTFUL, CHECKED)

RULER_COLOUR = "#FF5FD2"
REFERENCE_COLOUR = RULER_COLOUR
PLOT_COLOUR = "#101014"  # Behind the bright colours, in either theme.
HIGHLIGHT_COLOUR = "#FFFFFF"
SCALE_SOURCES = {
    "ruler": "read from the ruler",
    "manual": "set by hand",
    "dicom": "from the DICOM header",
}

# In units; see `Layout.unit`.
POINT_SIZE = 1.5
TEXT_HEIGHT = 2.6
_FAIR_RADIUS = 1.5
_FEW_POINTS = 15
_LETTER_WIDTH = 0.68 * TEXT_HEIGHT

# Where a label can stand: -1, 0 or 1 to the right, plus i times the lines down.
BESIDE_OR_BELOW = np.array([1, -1, 1j, 1 + 1j, -1 + 1j])
ALL_AROUND = np.array([*BESIDE_OR_BELOW, -1j, 1 - 1j, -1 - 1j])


@dataclass(frozen=True)
class Layout:
    """Visible landmarks, ready to draw.

    `unit` is a hundredth of their extent in pixels: about a millimetre on a head.
    """

    landmarks: list[Landmark]
    xy: NDArray[np.float64]
    unit: float
    looks: list[Look]
    labels: list[str]
    label_sides: NDArray[np.complex128]

    @classmethod
    def of(
        cls,
        landmarks: Iterable[Landmark],
        pixel_aspect: float,
        sides: NDArray,
        least_extent: float = 0,
    ) -> "Layout":
        """Give each label the one of `sides` where it covers least."""
        visible = [landmark for landmark in landmarks if landmark.xy]
        xy = np.array([landmark.xy for landmark in visible], float).reshape(-1, 2)
        places = xy @ np.array([1, 1j * pixel_aspect])
        unit = _unit(places, least_extent)
        looks = [look_of(landmark, unit) for landmark in visible]
        labels = [
            each.name + ("?" if look is DOUBTFUL else "")
            for each, look in zip(visible, looks, strict=True)
        ]
        return cls(
            visible, xy, unit, looks, labels, _sides(places / unit, labels, sides)
        )


def least_extent(image: ImageInfo) -> float:
    """The size to draw for while too few points are placed to show the head's."""
    return min(image.width, image.height * image.pixel_aspect) / 2


def unit_of(tracing: Tracing) -> float:
    """The `Layout.unit` of a tracing."""
    xy = np.array([e.xy for e in tracing.landmarks.values() if e.xy]).reshape(-1, 2)
    places = xy @ np.array([1, 1j * tracing.image.pixel_aspect])
    return _unit(places, least_extent(tracing.image))


def label_offset(label: str, sides: NDArray) -> NDArray:
    """From a point to the centre of its label, in units."""
    gap = np.where(sides.imag == 0, POINT_SIZE, 0)
    return sides.real * (_half_box(label).real + gap) + 1j * sides.imag * TEXT_HEIGHT


def summary(tracing: Tracing) -> str:
    """What was found, and what is worth a second look."""
    landmarks = tracing.landmarks.values()
    lines = [f"{sum(bool(each.xy) for each in landmarks)} landmarks."]
    groups = {
        "Worth a second look": [e for e in landmarks if e.flagged and not e.checked],
        "Not visible": [e for e in landmarks if not e.xy and not e.checked],
        "Deleted": [e for e in landmarks if not e.xy and e.checked],
    }
    for heading, members in groups.items():
        if members:
            lines.append(f"{heading}: {', '.join(each.name for each in members)}.")
    return "\n".join(lines)


def describe_scale(scale: Scale | None) -> str:
    if scale is None:
        return "No scale."
    text = f"{scale.mm_per_pixel:.4f} mm per pixel, {SCALE_SOURCES[scale.source]}"
    if scale.ruler and scale.ruler.tick_mm and scale.error_percent is not None:
        marks = f"{len(scale.ruler.marks)} marks {scale.ruler.tick_mm:g} mm apart"
        text += f" ({marks}, \u00b1{max(scale.error_percent, 0.01):.2f} %)"
    return f"{text}."


def ruler_lines(ruler: Ruler) -> NDArray[np.float64]:
    """A stroke on each mark, then the line of known length, as (line, end, xy)."""
    first, last = (complex(*end) for end in ruler.ends)
    half = 1.2j * (last - first) / ruler.length_mm
    marks = (complex(*mark) for mark in ruler.marks)
    lines = np.array([*((at - half, at + half) for at in marks), (first, last)])
    return np.stack([lines.real, lines.imag], axis=-1)


def _unit(places: NDArray, least_extent: float) -> float:
    size = max(np.ptp(places.real), np.ptp(places.imag)) if len(places) else 0
    return max(size, least_extent if len(places) < _FEW_POINTS else 0, 100) / 100


def look_of(landmark: Landmark, unit: float) -> Look:
    if landmark.checked:
        return CHECKED
    if landmark.flagged:
        return DOUBTFUL
    return FAIR if (landmark.radius_px or 0) > _FAIR_RADIUS * unit else CONFIDENT


def _half_box(label: str) -> complex:
    return complex(_LETTER_WIDTH * len(label), TEXT_HEIGHT) / 2


def _sides(places: NDArray, labels: list[str], sides: NDArray) -> NDArray:
    halves = np.array([_half_box(label) for label in labels])
    chosen, centres = np.zeros_like(places), places.copy()
    dot = POINT_SIZE * (0.5 + 0.5j)
    offsets = np.array([label_offset(label, sides) for label in labels])
    options = places[:, None] + offsets.reshape(len(places), len(sides))
    others = 1 - np.eye(len(places))
    to_points, half = options[..., None] - places, halves[:, None, None]
    # A label beside someone else's point would be read as theirs.
    covered = 3 * _overlap(to_points, half + dot)
    covered += 0.01 * _overlap(to_points, half + 5 * dot)
    fixed_cost = (covered * others[:, None]).sum(axis=2)
    for index in list(range(len(places))) * 3:
        gaps = options[index, :, None] - centres
        crowding = _overlap(gaps, halves[index] + halves + 3) @ others[index]
        best = (fixed_cost[index] + crowding).argmin()
        chosen[index], centres[index] = sides[best], options[index, best]
    return chosen


def _overlap(gaps: NDArray, reach: NDArray) -> NDArray:
    across = np.maximum(reach.real - abs(gaps.real), 0)
    return across * np.maximum(reach.imag - abs(gaps.imag), 0)
