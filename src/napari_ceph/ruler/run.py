"""What the mark reader finds."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from napari_ceph.ruler.fit import MarkFit


@dataclass(frozen=True)
class Run:
    """A row of evenly spaced marks.

    `marks` are their centres, and `numbers` count them, skipping hidden ones.
    `width` is their length across the ruler, and `sway` how far they stray from a
    straight line, both in pitches. `likeness` is from `stroke_likeness`.
    """

    marks: NDArray[np.complex128]
    numbers: NDArray[np.int_]
    direction: complex
    fit: MarkFit
    width: float
    sway: float
    likeness: float
    long_every: int | None = None
    thin: bool = False

    @property
    def pitch(self) -> float:
        return self.fit.pitch

    @property
    def length(self) -> float:
        return float(np.ptp(self.numbers)) * self.pitch

    def distance(self, point: complex) -> float:
        return float(np.abs(self.marks - point).min())


def stroke_likeness(patches: NDArray) -> float:
    """How like one straight stroke most of the marks are. Letters and teeth are not."""
    along, _, across = np.linalg.svd(np.median(patches, axis=0))
    stroke = np.outer(along[:, 0], across[0])
    sizes = np.linalg.norm(patches, axis=(1, 2)) + 1e-12
    return float(np.quantile(np.abs((patches * stroke).sum(axis=(1, 2))) / sizes, 0.25))
