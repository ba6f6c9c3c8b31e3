"""How landmarks look, in napari and in overlay pictures alike."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from napari_ceph.tracing import Landmark, Tracing


@dataclass(frozen=True)
class Look:
    """A level of confidence. Its shape differs too where it matters, for any eyes."""

    meaning: str
    colour: str
    symbol: str = "disc"
    size: float = 1.0


CONFIDENT = Look("confident", "#3FC5FF")
FAIR = Look("fair", "#F0E442")
DOUBTFUL = Look("doubtful", "#FF5A1F", "diamond", 1.9)
CHECKED = Look("checked by a person", "#2EE6A0", "square")
LOOKS = (CONFIDENT, FAIR, DOUBTFUL, CHECKED)

# In units; see `Layout.unit`.
POINT_SIZE = 1.5
TEXT_HEIGHT = 2.6
_FAIR_RADIUS = 1.5
_LETTER_WIDTH = 0.68 * TEXT_HEIGHT
_DIRECTIONS = np.exp(-2j * np.pi * np.arange(16) / 16)


@dataclass(frozen=True)
class Layout:
    """A tracing's visible landmarks, ready to draw.

    `unit` is a hundredth of their extent in pixels: about a millimetre on a head.
    `label_offsets` lead from each point to the centre of its label, as (x, y).
    """

    landmarks: list[Landmark]
    xy: NDArray[np.float64]
    unit: float
    looks: list[Look]
    labels: list[str]
    label_offsets: NDArray[np.float64]

    @classmethod
    def of(cls, landmarks: list[Landmark], pixel_aspect: float = 1.0) -> "Layout":
        visible = [landmark for landmark in landmarks if landmark.xy]
        xy = np.array([landmark.xy for landmark in visible], float).reshape(-1, 2)
        places = xy @ np.array([1, 1j * pixel_aspect])
        size = max(np.ptp(places.real), np.ptp(places.imag)) if visible else 0
        unit = max(size, 100) / 100
        looks = [_look(landmark, unit) for landmark in visible]
        labels = [
            each.name + ("?" if look is DOUBTFUL else "")
            for each, look in zip(visible, looks, strict=True)
        ]
        offsets = _label_offsets(places / unit, labels) * unit
        offsets_xy = np.column_stack([offsets.real, offsets.imag / pixel_aspect])
        return cls(visible, xy, unit, looks, labels, offsets_xy)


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


def _look(landmark: Landmark, unit: float) -> Look:
    if landmark.checked:
        return CHECKED
    if landmark.flagged:
        return DOUBTFUL
    return FAIR if (landmark.radius_px or 0) > _FAIR_RADIUS * unit else CONFIDENT


def _label_offsets(places: NDArray, labels: list[str]) -> NDArray:
    """Move each label in turn to the side of its point where it covers least."""
    halves = np.array([_LETTER_WIDTH * len(s) + 1j * TEXT_HEIGHT for s in labels]) / 2
    centres = places.copy()
    dot = POINT_SIZE * (0.7 + 0.7j)
    for _ in range(3):
        for index, (place, half) in enumerate(zip(places, halves, strict=True)):
            reach = half + dot
            # Scaled so that the label's box just clears the point, in any direction.
            clear = np.maximum(
                abs(_DIRECTIONS.real) / reach.real, abs(_DIRECTIONS.imag) / reach.imag
            )
            options = place + _DIRECTIONS / clear
            others = np.arange(len(places)) != index
            cost = _overlap(options, centres[others], half + halves[others] + 0.3)
            cost += 3 * _overlap(options, places[others], half + dot)
            # A label beside someone else's point would be read as theirs.
            cost += 0.01 * _overlap(options, places[others], half + 4 * dot)
            centres[index] = options[cost.argmin()]
    return centres - places


def _overlap(options: NDArray, obstacles: NDArray, reach: NDArray) -> NDArray:
    gaps = options[:, None] - obstacles
    across = np.maximum(reach.real - abs(gaps.real), 0)
    return (across * np.maximum(reach.imag - abs(gaps.imag), 0)).sum(axis=1)
