"""The image that points from another tool's file lie on."""

from typing import Any

import napari
from napari.layers import Image

from napari_ceph.cephalogram import Cephalogram
from napari_ceph.io.formats.placing import Target
from napari_ceph.plugin import layers
from napari_ceph.tracing import Tracing

# A Points layer's metadata: the labels that it was opened from, and their image's path.
LABELS = "ceph_labels"


def image_on_show() -> Image | None:
    viewer = napari.current_viewer()
    for layer in reversed(viewer.layers) if viewer else ():
        if layer.visible and layer.ndim == 2 and layers.is_radiograph(layer):
            return layer
    return None


def target_of(image: Cephalogram, metadata: dict[str, Any]) -> Target:
    record = metadata.get(layers.RECORD)
    tracing = record.tracing if record else Tracing(image=image.info)
    return Target.of(tracing.replace(scale=tracing.scale or image.scale), image.path)
