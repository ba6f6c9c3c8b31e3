"""The Shapes layer that shows an analysis's planes and lines."""

from collections.abc import Iterator
from contextlib import contextmanager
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
_IS_OURS = "ceph_analysis_lines"
_WIDTHS_IN_AN_IMAGE = 550


@dataclass(frozen=True)
class Line:
    """Straight lines through `xy`, in the image's pixels, labelled in the middle."""

    xy: NDArray
    colour: str
    width: float = 1.0
    label: str = ""


class LinesLayer:
    """One layer, which lies on whichever image is analysed.

    It is emptied rather than removed: removing a layer is slow, and can crash some
    graphics drivers when only images are left to draw.
    """

    def __init__(self, viewer: ViewerModel) -> None:
        self._viewer = viewer
        self._drawn: list[NDArray] = []
        self._looks: list[tuple[str, float]] = []

    @property
    def layer(self) -> Shapes | None:
        own = (each for each in self._viewer.layers if _IS_OURS in each.metadata)
        return next(own, None)

    @property
    def was_deleted(self) -> bool:
        return bool(self._drawn) and self.layer is None

    def clear(self) -> None:
        self._drawn, self._looks = [], []
        if (layer := self.layer) is not None and layer.nshapes:
            layer.data = []

    def show(self, lines: list[Line], image: Image, points: Points | None) -> None:
        if not lines:
            self.clear()
            return
        if (layer := self.layer) is None:
            layer = self._add_layer(image)
        self._put_between(layer, image, points)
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

    def _add_layer(self, image: Image) -> Shapes:
        self.clear()
        layer = Shapes(
            ndim=2,
            name=NAME,
            opacity=1,
            blending="translucent_no_depth",
            metadata={_IS_OURS: True},
        )
        layers.place_on(layer, image)
        with self._keeping_selection():
            self._viewer.layers.append(layer)
        return layer

    def _put_between(self, layer: Shapes, image: Image, points: Points | None) -> None:
        """Over the image, and under its landmarks."""
        stack = self._viewer.layers
        at, bottom = stack.index(layer), stack.index(image)
        covers = points is not None and bottom < stack.index(points) < at
        if (at < bottom or covers) and not self._drawn:
            with self._keeping_selection():
                stack.move(at, bottom + 1)

    @contextmanager
    def _keeping_selection(self) -> Iterator[None]:
        """The landmarks stay selected, so that they can be dragged."""
        active = self._viewer.layers.selection.active
        yield
        self._viewer.layers.selection.active = active


def _beside(label: str) -> str:
    """napari centres a label on its line, so white space moves it up and right."""
    return label and f"{'  ' * (len(label) + 1)}{label}\n "
