"""Giving all of an image's layers its scale, without moving one against another."""

import numpy as np
from napari.components import ViewerModel
from napari.layers import Image, Layer

from napari_ceph.plugin import layers
from napari_ceph.tracing import Scale


def apply_scale(viewer: ViewerModel, image_layer: Image, scale: Scale | None) -> None:
    if scale is None and image_layer.metadata.get(layers.SCALE) is None:
        return
    image = image_layer.metadata[layers.IMAGE]
    options = layers.scale_options(scale, image.pixel_aspect)
    ratio = np.array(options["scale"]) / np.abs(image_layer.scale)
    # Layers change together, or napari would meet mixed units at its next draw.
    for layer in _layers_of(viewer, image_layer):
        layer.metadata.update(options["metadata"])
        if not np.allclose(ratio, 1, rtol=1e-12, atol=0):
            layer.scale, layer.translate = layer.scale * ratio, layer.translate * ratio
        layer.units = options["units"]
    if viewer.dims.ndim == 2 and not np.allclose(ratio, 1):
        camera = viewer.scene.camera
        camera.center = np.array(camera.center[1:]) * ratio
        camera.zoom /= ratio[1]
    viewer.canvas.overlays.scale_bar.visible = scale is not None


def _layers_of(viewer: ViewerModel, image_layer: Image) -> list[Layer]:
    """The image, our layers on it, and the user's own if they can be on no other."""
    image = image_layer.metadata[layers.IMAGE]
    alike = [
        layer
        for layer in viewer.layers
        if layer.ndim == 2 and np.allclose(layer.scale, image_layer.scale)
    ]
    alone = sum(map(layers.is_radiograph, alike)) == 1
    return [
        layer
        for layer in viewer.layers
        if layers.owner(layer) is image
        or (alone and layer in alike and layers.owner(layer) is None)
    ]
