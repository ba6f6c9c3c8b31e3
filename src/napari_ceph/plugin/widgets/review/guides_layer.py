"""The layer of uncertainty circles, highlights and error lines."""

from collections.abc import Iterator, Mapping

import numpy as np
from napari.components import ViewerModel
from napari.layers import Image, Vectors
from napari.utils.colormaps.standardize_color import transform_color
from numpy.typing import NDArray
from qtpy.QtCore import QObject

from napari_ceph import style
from napari_ceph.plugin import layers, staging
from napari_ceph.review import edits, guides
from napari_ceph.review.record import Record
from napari_ceph.tracing import XY

_SCREEN_WIDTH = 1.4
_WIDEST_CIRCLE = 20  # In units. A wider one crosses the whole head, and tells nothing.


class GuidesLayer(QObject):
    def __init__(self, viewer: ViewerModel, parent: QObject) -> None:
        super().__init__(parent)
        self.shows_uncertainty = self.shows_moves = True
        self._viewer = viewer
        self._layer: Vectors | None = None
        self._drawn: object = None
        viewer.scene.camera.events.zoom.connect(self._keep_thin)

    @property
    def layer(self) -> Vectors | None:
        return self._layer if self._layer in self._viewer.layers else None

    def draw(
        self,
        image: Image,
        record: Record,
        current: str | None,
        reference: Mapping[str, XY],
    ) -> None:
        parts = list(self._parts(record, current, reference))
        lines = np.concatenate([each for each, _ in parts])
        colours = np.repeat(
            transform_color([colour for _, colour in parts]),
            [len(each) for each, _ in parts],
            axis=0,
        )
        layer = self.layer
        if layer is None:
            if not len(lines):
                return
            layer = self._layer = Vectors(ndim=2, name="Guides", vector_style="line")
            # napari would draw every line into the layer's icon, at each change.
            layer._max_vectors_thumbnail = 4
            layers.place_on(layer, image)
            staging.insert_above(self._viewer, image, layer)
        elif layers.owner(layer) is not record.image:
            order = self._viewer.layers
            order.move(order.index(layer), order.index(image) + 1)
            layer.visible = True
        layer.metadata[layers.LIES_ON] = record.image
        layers.place_on(layer, image)
        drawn = (layer, lines.tobytes(), colours.tobytes())
        if drawn != self._drawn:
            self._drawn = drawn
            ends = layers.to_layer(lines)
            layer.data = np.stack([ends[:, 0], ends[:, 1] - ends[:, 0]], axis=1)
            if len(lines):
                layer.edge_color = colours
        self._keep_thin()

    def remove(self) -> None:
        if (layer := self.layer) is not None:
            self._viewer.layers.remove(layer)

    def _parts(
        self, record: Record, current: str | None, reference: Mapping[str, XY]
    ) -> Iterator[tuple[NDArray, str]]:
        tracing, unit = record.tracing, style.unit_of(record.tracing)
        aspect = tracing.image.pixel_aspect
        yield guides.links(reference, tracing, 0.9 * unit), style.REFERENCE_COLOUR
        moved = record.moved if self.shows_moves else {}
        yield guides.links(moved, tracing, 0.2 * unit), style.HIGHLIGHT_COLOUR
        # Error lines are short, and would be lost among the circles.
        circles = self.shows_uncertainty and not reference
        for name, each in tracing.landmarks.items():
            if each.xy and name in moved:
                yield guides.circle(each.xy, 2 * unit, aspect), style.HIGHLIGHT_COLOUR
            radius = 0 if each.checked or not circles else each.radius_px or 0
            if each.xy and 0 < radius < _WIDEST_CIRCLE * unit:
                circle = guides.circle(each.xy, radius, aspect)
                yield circle, style.look_of(each, unit).colour
        if xy := edits.position(tracing, current):
            yield guides.sight(xy, 2.5 * unit), style.HIGHLIGHT_COLOUR

    def _keep_thin(self) -> None:
        """A line's width is in image pixels, and should not grow with the zoom."""
        if (layer := self.layer) is not None:
            width = _SCREEN_WIDTH / self._viewer.scene.camera.zoom / abs(layer.scale[1])
            if not 0.8 < width / layer.edge_width < 1.25:
                layer.edge_width = width
