"""The Shapes layer that shows an analysis's planes and lines."""

from dataclasses import dataclass

import numpy as np
from napari.components import ViewerModel
from napari.layers import Image, Points, Shapes
from numpy.typing import NDArray

from napari_ceph.plugin import layers

NAME = "Analysis lines"
PLANE, DIMMED, HIGHLIGHT = "#FFFFFFD0", "#FFFFFF48", "#FFB000"
# The custom is black before treatment, which would not show on a radiograph.
EARLIER, LATER = "#3FC5FF", "#FF7A33"
_WIDTHS_IN_AN_IMAGE = 750


@dataclass(frozen=True)
class Line:
    """Straight lines through `xy`, in the image's pixels, with a label at their end."""

    xy: NDArray
    colour: str
    width: float = 1.0
    label: str = ""


class LinesLayer:
    """One layer, which lies on whichever image is analysed."""

    def __init__(self, viewer: ViewerModel) -> None:
        self._viewer = viewer
        self.layer: Shapes | None = None
        self._drawn: list[NDArray] = []
        self._looks: list[tuple[str, float, str]] = []

    @property
    def was_deleted(self) -> bool:
        return self.layer is not None and self.layer not in self._viewer.layers

    def remove(self) -> None:
        layer, self.layer = self.layer, None
        self._drawn, self._looks = [], []
        if layer is not None and layer in self._viewer.layers:
            self._viewer.layers.remove(layer)

    def show(self, lines: list[Line], image: Image, points: Points | None) -> None:
        if not lines:
            self.remove()
            return
        if self.layer is None:
            self.layer = self._add_layer(image, points)
        layer = self.layer
        layers.place_on(layer, image)
        thin = max(image.metadata[layers.IMAGE].pixels.shape) / _WIDTHS_IN_AN_IMAGE
        data, looks = _shapes(lines, thin)
        if looks != self._looks:
            colours, widths, labels = map(list, zip(*looks, strict=True))
            layer.data = []
            layer.add_paths(data, edge_color=colours, edge_width=widths)
            layer.features = {"label": labels}
            inks = [colour[:7] if colour != DIMMED else colour for colour in colours]
            layer.text = {"string": "{label}", "color": inks, "size": 9}
        elif not all(map(np.array_equal, data, self._drawn)):
            layer.data = data
        self._drawn, self._looks = data, looks
        layer.editable = False

    def _add_layer(self, image: Image, points: Points | None) -> Shapes:
        """Under the landmarks, which stay selected so that they can be dragged."""
        everything = self._viewer.layers
        active = everything.selection.active
        layer = Shapes(ndim=2, name=NAME, opacity=1, blending="translucent_no_depth")
        layers.place_on(layer, image)
        everything.append(layer)
        if points is not None and everything.index(points) > everything.index(image):
            everything.move(len(everything) - 1, everything.index(points))
        everything.selection.active = active
        return layer


def _shapes(
    lines: list[Line], thin: float
) -> tuple[list[NDArray], list[tuple[str, float, str]]]:
    return (
        [layers.to_layer(line.xy) for line in lines],
        [(line.colour, line.width * thin, line.label) for line in lines],
    )
