"""What a model saw in one image: everything needed to solve it, again and again."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from napari_ceph.cephalogram import Cephalogram, with_square_pixels
from napari_ceph.landmarks.border import Box, content_box, without_glare
from napari_ceph.landmarks.finder import Finder
from napari_ceph.landmarks.geometry import Floats, Points, transform
from napari_ceph.landmarks.maps import Maps
from napari_ceph.landmarks.orientation import Orientation
from napari_ceph.landmarks.second_look import SecondLook
from napari_ceph.tracing import ImageInfo


@dataclass(frozen=True)
class Appearance:
    """Maps in the upright image with square pixels, and the way back to the user's.

    `overview` has the overview's points, and `match` is as in `Fit`.
    """

    image: ImageInfo
    maps: Maps
    second_look: SecondLook | None
    overview: Points
    overview_score: float
    match: float
    orientation: Orientation
    to_upright: Floats
    content: Box

    @classmethod
    def of(cls, image: Cephalogram, finder: Finder, enough: float) -> "Appearance":
        pixels, to_square = with_square_pixels(image)
        pixels = without_glare(pixels)
        content = content_box(pixels)
        glance = finder.search(pixels, content, enough)
        fit = finder.close_up(glance)
        turn = glance.orientation.matrix(pixels.shape)
        a, b = transform(turn, np.array([content.low, content.high]))
        xs, ys = sorted((a.real, b.real)), sorted((a.imag, b.imag))
        return cls(
            image=image.info,
            maps=fit.maps,
            second_look=finder.engine.second_look(glance.pixels, fit.pose, fit.maps),
            overview=glance.fit.maps.peaks[0],
            overview_score=glance.score,
            match=fit.match,
            orientation=glance.orientation,
            to_upright=turn @ to_square,
            content=Box(complex(xs[0], ys[0]), complex(xs[1], ys[1])),
        )

    @property
    def to_image(self) -> Floats:
        return np.linalg.inv(self.to_upright)

    def visible(self, points: Points, margin: float) -> NDArray[np.bool_]:
        """Which upright points lie in the image, and not deep in a plain border."""
        frame = Box(
            -0.5 - 0.5j, complex(self.image.width - 0.5, self.image.height - 0.5)
        )
        in_frame = frame.holds(transform(self.to_image, points))
        return in_frame & self.content.holds(points, margin)
