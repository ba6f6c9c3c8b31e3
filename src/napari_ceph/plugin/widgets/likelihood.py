"""The layer that shows where the model thinks one landmark could be."""

from typing import TYPE_CHECKING

from napari.components import ViewerModel
from napari.layers import Image, Layer

from napari_ceph.plugin import layers, staging

if TYPE_CHECKING:
    from napari_ceph.landmarks.appearance import Appearance


def show_map(
    viewer: ViewerModel, image: Image, appearance: "Appearance", index: int, name: str
) -> None:
    data, options, kind = layers.map_layer(appearance, index, image)
    layer = _map_layer(viewer)
    if layer is None:
        layer = Layer.create(data, options, kind)
        staging.insert_above(viewer, image, layer)
    else:
        layer.data, layer.affine = data, options["affine"]
        layer.units = options["units"]
        above = viewer.layers.index(image) + 1
        viewer.layers.move(viewer.layers.index(layer), above)
    layer.name = f"Likelihood of {name}"
    layer.visible = True


def hide_map(viewer: ViewerModel) -> None:
    if (layer := _map_layer(viewer)) is not None:
        layer.visible = False


def remove_map(viewer: ViewerModel) -> None:
    if (layer := _map_layer(viewer)) is not None:
        viewer.layers.remove(layer)


def _map_layer(viewer: ViewerModel) -> Image | None:
    return next(
        (each for each in viewer.layers if layers.IS_MAP in each.metadata), None
    )
