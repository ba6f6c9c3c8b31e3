"""Arranging what the viewer shows: which image, which layers, and how close."""

import numpy as np
from napari.components import ViewerModel
from napari.layers import Image, Layer, Points, Shapes, Vectors

from napari_ceph.cephalogram import Cephalogram
from napari_ceph.plugin.layers import (
    IMAGE,
    IS_MAP,
    LIES_ON,
    OWN_UNITS,
    RECORD,
    SOURCE_DATA,
    is_radiograph,
    owner,
    scale_options,
    to_layer,
)
from napari_ceph.review.record import Record
from napari_ceph.tracing import XY

_MARGIN, _NAMES_MARGIN = 1.05, 1.3


def swap(
    viewer: ViewerModel, layer: Image, points: Points | None, record: Record
) -> None:
    """Give the layers to another record, which is far quicker than making new ones."""
    old, image = layer.metadata[IMAGE], record.image
    layer.metadata[RECORD] = record
    if points is not None:
        points.selected_data = set()
        points.metadata[RECORD] = record
    if image is None or image is old:
        return
    _clear_stage(viewer, layer, old, image)
    layer.metadata.update({IMAGE: image, SOURCE_DATA: image.pixels})
    low, high = float(image.pixels.min()), float(image.pixels.max())
    layer.data = image.pixels
    layer.contrast_limits_range = layer.contrast_limits = (low, max(high, low + 1e-6))
    options = scale_options(record.tracing.scale, image.pixel_aspect)
    for each in [each for each in viewer.layers if owner(each) is image]:
        each.metadata.update(options["metadata"])
        each.metadata.pop(OWN_UNITS, None)
        each.units = options["units"]
        if tuple(each.scale) != options["scale"]:
            each.scale = options["scale"]


def _clear_stage(
    viewer: ViewerModel, layer: Image, old: Cephalogram, new: Cephalogram
) -> None:
    """Leave nothing of one image to be taken for the next one's."""
    alone = sum(map(is_radiograph, viewer.layers)) == 1
    for other in [each for each in viewer.layers if each is not layer]:
        belongs = owner(other)
        if isinstance(other, Vectors) and belongs is old:
            other.metadata[LIES_ON] = new
        elif isinstance(other, Shapes) and belongs is old:
            # Emptied rather than removed: some drivers crash once its text is gone.
            other.metadata[LIES_ON], other.selected_data = new, set()
            other.data, other.name, other.visible = [], "Ruler", False
        elif isinstance(other, Points) and (belongs is old or (alone and not belongs)):
            other.metadata[LIES_ON], other.visible = old, False


def hide_earlier_points(viewer: ViewerModel) -> None:
    """Hide all that could tell a blind reader where a landmark was put before."""
    for layer in viewer.layers:
        record = layer.metadata.get(RECORD)
        tells = isinstance(layer, Points) or IS_MAP in layer.metadata
        if tells and layer.visible and not (record and record.blind):
            layer.visible = False


def reveal(layer: Layer) -> None:
    if not layer.visible:  # Setting it anew would put the layer's tool back to panning.
        layer.visible = True


def bring_forward(viewer: ViewerModel, image: Image) -> None:
    """Hide other images and their points, which would be taken for this one's."""
    reveal(image)
    for layer in () if viewer.canvas.grid.enabled else viewer.layers:
        other = owner(layer) not in (None, image.metadata[IMAGE])
        if layer.visible and (other or (is_radiograph(layer) and layer is not image)):
            layer.visible = False


def zoom_to(viewer: ViewerModel, *shown: Layer) -> None:
    """Fill the canvas with the layers. For landmarks, that spreads the names apart."""
    extents = [e.extent.world for e in shown if np.ptp(e.extent.data, axis=0).max() > 0]
    if extents and viewer.dims.ndim == viewer.dims.ndisplay == 2:
        low, high = np.min(extents, axis=(0, 1)), np.max(extents, axis=(0, 1))
        viewer.scene.camera.center = (low + high) / 2
        fit = np.array(viewer.canvas.size) / np.maximum(high - low, 1e-6)
        margin = _NAMES_MARGIN if isinstance(shown[0], Points) else _MARGIN
        viewer.scene.camera.zoom = fit.min() / margin


def zoom_to_point(viewer: ViewerModel, layer: Layer, xy: XY, width: float) -> None:
    """Centre on `xy`, with about `width` of the image's pixels across the canvas."""
    if viewer.dims.ndim == viewer.dims.ndisplay == 2:
        viewer.scene.camera.center = layer.data_to_world(to_layer(np.array(xy)))
        across = width * abs(layer.scale[1])
        viewer.scene.camera.zoom = min(viewer.canvas.size) / across


def insert_below_its_own(viewer: ViewerModel, image: Image) -> None:
    own = (at for at, each in enumerate(viewer.layers) if owner(each) is owner(image))
    viewer.layers.insert(next(own, len(viewer.layers)), image)


def insert_above(viewer: ViewerModel, image: Image, layer: Layer) -> None:
    # Inserting a layer selects it, which would end the drag of a point.
    selected = list(viewer.layers.selection)
    with viewer.layers.selection.events.blocker_all():
        viewer.layers.append(layer)
        viewer.layers.move(len(viewer.layers) - 1, viewer.layers.index(image) + 1)
        viewer.layers.selection = selected
