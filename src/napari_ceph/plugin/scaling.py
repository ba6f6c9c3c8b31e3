"""Giving all of an image's layers its scale, without moving one against another."""

from typing import Any

import numpy as np
from napari.components import ViewerModel
from napari.layers import Image, Layer

from napari_ceph.plugin import layers
from napari_ceph.plugin.layers import OWN_UNITS, SCALE
from napari_ceph.tracing import Scale

_UNITS_TO_COME = "ceph_units_to_come"


def apply_scale(viewer: ViewerModel, image_layer: Image, scale: Scale | None) -> None:
    if scale is None and image_layer.metadata.get(SCALE) is None:
        return
    image = image_layer.metadata[layers.IMAGE]
    options = layers.scale_options(scale, image.pixel_aspect)
    ratio = np.array(options["scale"]) / np.abs(image_layer.scale)
    is_new = not np.allclose(ratio, 1, rtol=1e-12, atol=0)
    if not is_new and image_layer.metadata.get(SCALE) == options["metadata"][SCALE]:
        return
    # Layers change together, or napari would meet mixed units at its next draw.
    for layer in _layers_of(viewer, image_layer):
        layer.metadata.update(options["metadata"])
        layer.metadata.pop(OWN_UNITS, None)
        if is_new:
            layer.scale = layer.scale * ratio
            if layer.translate.any():
                layer.translate = layer.translate * ratio
        layer.units = options["units"]
    if viewer.dims.ndim == 2 and not np.allclose(ratio, 1):
        camera = viewer.scene.camera
        camera.center = np.array(camera.center[1:]) * ratio
        camera.zoom /= ratio[1]
    agree_on_units(viewer)


def agree_on_units(viewer: ViewerModel) -> None:
    """Lend the front image's units to layers that have others, as napari has one set.

    The scale bar is on only while that image has a scale.
    """
    flat = [layer for layer in viewer.layers if layer.ndim == 2]
    for layer in flat:
        _return_units(layer)
    shown = [layer for layer in flat if layer.visible and layers.is_radiograph(layer)]
    if not shown:
        return
    front = shown[-1]
    any_scaled = any(layer.metadata.get(SCALE) for layer in flat)
    common = front.metadata.get(OWN_UNITS, front.units)
    for layer in flat:
        own = layer.metadata.pop(OWN_UNITS, layer.units)
        clashes = any_scaled and own[0].dimensionality != common[0].dimensionality
        if clashes:
            layer.metadata[OWN_UNITS] = own
        layer.units = common if clashes else own
    if any_scaled or layers.IMAGE in front.metadata:
        viewer.canvas.overlays.scale_bar.visible = bool(front.metadata.get(SCALE))


def borrow_units(viewer: ViewerModel, own: Any, metadata: dict[str, Any]) -> Any:
    """The units to add a layer with. It gets its `own` back once it is in the list.

    napari draws a new layer, and warns of mixed units, before a plugin hears of it.
    """
    if not viewer.layers:
        return own
    metadata[_UNITS_TO_COME] = own
    viewer.layers.events.inserted.connect(_on_inserted)
    return viewer.layers[-1].units[-2:]


def _on_inserted(event: Any) -> None:
    _return_units(event.value)


def _return_units(layer: Layer) -> None:
    if own := layer.metadata.pop(_UNITS_TO_COME, None):
        layer.units = own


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
