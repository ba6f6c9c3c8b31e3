"""One labelled image, as training keeps it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from napari_ceph.cephalogram import with_square_pixels
from napari_ceph.io.formats.placing import check_inside
from napari_ceph.io.labels import Example
from napari_ceph.landmarks.geometry import MISSING, Points, extent, transform
from napari_ceph.landmarks.model import FEWEST_LANDMARKS
from napari_ceph.landmarks.orientation import Orientation
from napari_ceph.landmarks.view import shrink

_KEPT_EXTENT = 600  # Pixels across the landmarks; more would only take memory.


@dataclass(frozen=True)
class Subject:
    """An image with square pixels, and its labelled points by name.

    `disputes` has how far a reader is from each point at most, in extents.
    """

    pixels: NDArray
    labelled: dict[str, complex]
    mm_per_pixel: float | None
    label: str
    fingerprint: str
    patient: str | None
    disputes: dict[str, float]

    @classmethod
    def of(cls, example: Example, without: Collection[str] = ()) -> "Subject | None":
        """None if the example has too few points to place a shape on."""
        image = example.image
        checked = example.truth.checked_points
        kept = {name: xy for name, xy in checked.items() if name not in without}
        check_inside(kept, image.info.size, image.label)
        truth = {name: complex(*xy) for name, xy in kept.items()}
        if len(set(truth.values())) < FEWEST_LANDMARKS:
            return None
        size = extent(np.array(list(truth.values())))
        disputes = {
            name: max(
                abs(complex(*r[name]) - at) for r in example.readings if name in r
            )
            / size
            for name, at in truth.items()
        }
        pixels, to_square = with_square_pixels(image)
        factor = max(1, int(size // _KEPT_EXTENT))
        points = transform(to_square, np.array(list(truth.values())))
        points = (points + 0.5 + 0.5j) / factor - 0.5 - 0.5j
        return cls(
            shrink(pixels, factor),
            dict(zip(truth, points, strict=True)),
            example.scale.mm_per_pixel * factor if example.scale else None,
            image.label,
            image.info.fingerprint or "",
            example.patient,
            disputes,
        )

    def points(self, names: Sequence[str]) -> Points:
        return np.array([self.labelled.get(name, MISSING) for name in names])

    def turned(self, orientation: Orientation) -> "Subject":
        matrix = orientation.matrix(self.pixels.shape)
        points = transform(matrix, np.array(list(self.labelled.values())))
        labelled = dict(zip(self.labelled, points, strict=True))
        return replace(self, pixels=orientation.apply(self.pixels), labelled=labelled)
