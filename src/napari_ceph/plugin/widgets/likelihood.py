"""The layer that shows where the model thinks one landmark could be."""

from typing import TYPE_CHECKING

from napari.components import ViewerModel
from napari.layers import Image, Layer

from napari_ceph.plugin import layers, staging

if TYPE_CHECKING:
    from napari_ceph.landmarks.appearance import Appearance


class LikelihoodLayer:
    def __init__(self, viewer: ViewerModel) -> None:
        self._viewer = viewer
        self._layer: Image | None = None

    def show(
        self, image: Image, appearance: "Appearance", index: int, name: str
    ) -> None:
        data, options, kind = layers.map_layer(appearance, index, image)
        stack, layer = self._viewer.layers, self._layer
        if layer is None or layer not in stack:
            layer = self._layer = Layer.create(data, options, kind)
            staging.insert_above(self._viewer, image, layer)
        else:
            layer.data, layer.affine = data, options["affine"]
            layer.units = options["units"]
            stack.move(stack.index(layer), stack.index(image) + 1)
        layer.name = f"Likelihood of {name}"
        layer.visible = True

    def hide(self) -> None:
        if self._layer is not None:
            self._layer.visible = False

    def remove(self) -> None:
        layer, self._layer = self._layer, None
        if layer in self._viewer.layers:
            self._viewer.layers.remove(layer)
