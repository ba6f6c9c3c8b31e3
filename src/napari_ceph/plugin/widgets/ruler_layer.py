"""The Shapes layer on which a ruler is shown, dragged or drawn."""

from typing import Any

from napari.components import ViewerModel
from napari.layers import Image, Shapes
from qtpy.QtCore import QObject, QTimer, Signal

from napari_ceph.plugin import layers
from napari_ceph.tracing import XY, Ruler


class RulerLayers(QObject):
    """Reports the ends of a line once a person has `drawn` or `dragged` it."""

    drawn = Signal(object, object)
    dragged = Signal(object, object)

    def __init__(self, viewer: ViewerModel, parent: QObject) -> None:
        super().__init__(parent)
        self._viewer = viewer
        self._showing = False
        self._edit: tuple[Shapes, str] | None = None
        # The layer cannot be redrawn until napari has finished its own edit.
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self._report)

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
            layer = layers.empty_ruler_layer(image_layer)
            self._viewer.add_layer(layer)
        layer.events.data.connect(self._on_edit)
        self._showing = True
        try:
            layers.show_ruler(layer, ruler)
        finally:
            self._showing = False
        layer.visible = True
        return layer

    def ends(self, image_layer: Image) -> tuple[XY, XY] | None:
        layer = self.find(image_layer)
        return None if layer is None else layers.measuring_line(layer)

    def _on_edit(self, event: Any) -> None:
        if not self._showing and event.action in ("added", "changed"):
            # Drawing a line ends in both events, and stays a drawing.
            if event.action == "added" or self._edit is None:
                self._edit = event.source, event.action
            self._timer.start(0)

    def _report(self) -> None:
        edit, self._edit = self._edit, None
        if edit and (ends := layers.measuring_line(edit[0])):
            signal = self.drawn if edit[1] == "added" else self.dragged
            signal.emit(layers.owner(edit[0]), ends)
