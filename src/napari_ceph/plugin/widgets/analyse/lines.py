"""The Shapes layer that shows an analysis's planes and lines."""

from dataclasses import dataclass

import numpy as np
from napari.components import ViewerModel
from napari.layers import Image, Points, Shapes
from numpy.typing import NDArray

from napari_ceph.plugin import layers

NAME = "Analysis lines"
PLANE, DIMMED, HIGHLIGHT = "#FFFFFFD0", "#FFFFFF60", "#FFB000"
# The custom is black before treatment, which would not show on a radiograph.
EARLIER, LATER = "#3FC5FF", "#FF7A33"
_WIDTHS_IN_AN_IMAGE = 550


@dataclass(frozen=True)
class Line:
    """Straight lines through `xy`, in the image's pixels, labelled in the middle."""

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
        self._looks: list[tuple[str, float]] = []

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
        data = [layers.to_layer(line.xy) for line in lines]
        looks = [(line.colour, line.width * thin) for line in lines]
        labels = [_beside(line.label) for line in lines]
        if looks != self._looks:
            colours, widths = map(list, zip(*looks, strict=True))
            layer.data = []
            layer.add_paths(data, edge_color=colours, edge_width=widths)
            layer.text = {"string": {"array": labels}, "color": colours, "size": 9}
        elif not all(map(np.array_equal, data, self._drawn)):
            # Each of its events would have napari work out the whole scene again.
            with layer.events.blocker_all(), layer.block_thumbnail_update():
                layer.data = data
                if labels != list(layer.text.values):
                    layer.text.string = {"array": labels}
            layer.events.set_data()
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


def _beside(label: str) -> str:
    """napari centres a label on its line, so white space moves it up and right."""
    return label and f"{'  ' * (len(label) + 1)}{label}\n "
