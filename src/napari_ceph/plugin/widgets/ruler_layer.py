"""The Shapes layer on which a ruler is shown, dragged or drawn."""

from typing import Any

from napari.components import ViewerModel
from napari.layers import Image, Shapes
from qtpy.QtCore import QObject, Signal

from napari_ceph import style
from napari_ceph.plugin import layers, staging
from napari_ceph.plugin.jobs import Later
from napari_ceph.tracing import XY, Ruler

_SHOWN, _REDRAWING = "ceph_ruler", "redrawing"


class RulerLayers(QObject):
    """Reports the ends of a line once a person has `drawn` or `dragged` it."""

    drawn = Signal(object, object)
    dragged = Signal(object, object)

    def __init__(self, viewer: ViewerModel, parent: QObject) -> None:
        super().__init__(parent)
        self._viewer = viewer
        self._edit: tuple[Shapes, str] | None = None
        self._later = Later(self, self._report)

    def find(self, image_layer: Image) -> Shapes | None:
        image = image_layer.metadata.get(layers.IMAGE)
        own = (
            layer
            for layer in self._viewer.layers
            if isinstance(layer, Shapes) and image and layers.owner(layer) is image
        )
        return next(own, None)

    def show(self, image_layer: Image, ruler: Ruler | None) -> Shapes:
        """The image's ruler layer, showing `ruler` alone."""
        layer = self.find(image_layer)
        if layer is None:
            layer = _empty_layer(image_layer)
            self._viewer.add_layer(layer)
        layer.events.data.connect(self._on_edit)
        layer.metadata[_SHOWN] = _REDRAWING
        try:
            _draw(layer, ruler)
        finally:
            layer.metadata[_SHOWN] = ruler
        staging.reveal(layer)
        return layer

    def follow(self, image_layer: Image, ruler: Ruler | None) -> None:
        """Redraw a layer that is on show, after an undo has brought another scale."""
        layer = self.find(image_layer)
        if layer is not None and layer.visible and layer.metadata.get(_SHOWN) != ruler:
            self.show(image_layer, ruler)

    def ends(self, image_layer: Image) -> tuple[XY, XY] | None:
        layer = self.find(image_layer)
        return None if layer is None else _measuring_line(layer)

    def _on_edit(self, event: Any) -> None:
        ours = event.source.metadata.get(_SHOWN) is _REDRAWING
        if not ours and event.action in ("added", "changed"):
            # Drawing a line ends in both events, and stays a drawing.
            if event.action == "added" or self._edit is None:
                self._edit = event.source, event.action
            self._later.ask()

    def _report(self) -> None:
        edit, self._edit = self._edit, None
        if edit and (ends := _measuring_line(edit[0])):
            signal = self.drawn if edit[1] == "added" else self.dragged
            signal.emit(layers.owner(edit[0]), ends)


def _empty_layer(image_layer: Image) -> Shapes:
    image = image_layer.metadata[layers.IMAGE]
    layer = Shapes(
        ndim=2,
        name=f"{image_layer.name} ruler",
        edge_color=style.RULER_COLOUR,
        edge_width=max(image.pixels.shape) / 900,
        opacity=0.9,
        metadata={layers.LIES_ON: image},
    )
    layers.place_on(layer, image_layer)
    return layer


def _draw(layer: Shapes, ruler: Ruler | None) -> None:
    """The line of known length goes last, and so on top, where a drag finds it."""
    layer.selected_data = set()
    layer.data = []
    if ruler is not None:
        lines = layers.to_layer(style.ruler_lines(ruler))
        layer.add_lines(list(lines))
        labels = [""] * len(ruler.marks) + [f"{ruler.length_mm:g} mm"]
        layer.features = {"label": labels}
        layer.feature_defaults = {"label": ""}
        layer.text = {
            "string": "    {label}",
            "anchor": "lower_left",
            "color": style.RULER_COLOUR,
            "size": 9,
        }
        layer.selected_data = {len(lines) - 1}


def _measuring_line(layer: Shapes) -> tuple[XY, XY] | None:
    """The ends of the layer's last shape, if that is a line."""
    if not layer.nshapes or len(layer.data[-1]) != 2:
        return None
    (x0, y0), (x1, y1) = layers.to_layer(layer.data[-1]).tolist()
    return (x0, y0), (x1, y1)
