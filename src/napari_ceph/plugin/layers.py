"""Images, tracings and maps as napari layers.

Only here are (x, y) and napari's (row, column) turned into each other.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
from napari.layers import Image, Layer, Points
from numpy.typing import NDArray

from napari_ceph import style
from napari_ceph.cephalogram import Cephalogram, mismatch
from napari_ceph.errors import CephError, FileError
from napari_ceph.io.images import read_image
from napari_ceph.plugin.point_style import FIXED_STYLE, point_options
from napari_ceph.review.naming import with_points
from napari_ceph.review.record import Record
from napari_ceph.tracing import Landmark, Scale, Tracing

if TYPE_CHECKING:
    from napari_ceph.landmarks.appearance import Appearance

LayerData = tuple[NDArray, dict[str, Any], str]

# Keys of the layers' metadata.
IMAGE = "cephalogram"
RECORD = "ceph_record"
IS_MAP = "ceph_likelihood_map"
IS_SAMPLE = "ceph_sample"
SCALE = "ceph_scale"
OWN_UNITS = "ceph_own_units"
LIES_ON = "ceph_lies_on"
_SHOWN = "ceph_shown"
SOURCE_DATA = "ceph_source_data"

_PLACEMENT = ("scale", "translate", "rotate", "shear", "affine", "units")
_SWAP_AXES = np.eye(3)[[1, 0, 2]]


def scale_options(scale: Scale | None, pixel_aspect: float) -> dict[str, Any]:
    """The attributes that put a layer in millimetres, or in pixels without a scale."""
    width = scale.mm_per_pixel if scale else 1
    stated = scale and scale.model_dump(include={"mm_per_pixel", "source"})
    return {
        "scale": (width * pixel_aspect, width),
        "units": ("mm" if scale else "pixel",) * 2,
        "metadata": {SCALE: stated},
    }


def image_layer(
    image: Cephalogram, name: str, record: Record | None = None
) -> LayerData:
    options = scale_options(
        record.tracing.scale if record else None, image.pixel_aspect
    )
    options |= {"name": name, "rgb": False, "interpolation2d": "linear"}
    options["metadata"] |= {IMAGE: image, SOURCE_DATA: image.pixels, RECORD: record}
    return image.pixels, options, "image"


def is_radiograph(layer: Layer) -> bool:
    return isinstance(layer, Image) and IS_MAP not in layer.metadata


def owner(layer: Layer) -> Cephalogram | None:
    """The image that one of our layers shows, or lies on."""
    metadata = layer.metadata
    record = metadata.get(RECORD)
    return metadata.get(IMAGE) or metadata.get(LIES_ON) or (record and record.image)


def cephalogram_of(layer: Image) -> Cephalogram:
    """The image that a layer shows now, whichever reader made the layer."""
    data = layer.data[0] if layer.multiscale else layer.data
    if layer.metadata.get(SOURCE_DATA) is not data:
        if layer.ndim != 2:
            raise FileError(layer.name, "it is a stack rather than a single 2-D image")
        height, width = np.abs(layer.scale)
        image = Cephalogram(data, pixel_aspect=float(height / width))
        # It is the file's image only if it shows what our own loader would.
        with suppress(CephError):
            on_disk = layer.source.path and read_image(layer.source.path)
            if on_disk and not mismatch(on_disk.info, image.info):
                image = on_disk
        layer.metadata.update({IMAGE: image, SOURCE_DATA: data, RECORD: None})
    return layer.metadata[IMAGE]


def labels_layer(landmarks: Iterable[Landmark], name: str) -> LayerData:
    """Points from another tool's file, which belong to no image yet."""
    data, options = point_options(landmarks, 1, None)
    return to_layer(data), options | FIXED_STYLE | {"name": name}, "points"


def tracing_layer(record: Record, image_name: str) -> LayerData:
    data, options = _points(record)
    options |= FIXED_STYLE | {"name": f"{image_name} landmarks"}
    options |= scale_options(record.tracing.scale, record.tracing.image.pixel_aspect)
    options["metadata"][RECORD] = record
    return data, options, "points"


def show(layer: Points, record: Record, *, restyle: bool = False) -> None:
    """Make the layer show the record, with the same landmarks selected."""
    landmarks = record.tracing.landmarks
    shown, before = layer.metadata.get(_SHOWN, (None, {}))
    if restyle or shown != (record, landmarks):
        selected = selected_names(layer)
        data, options = _points(record)
        layer.metadata[_SHOWN] = (record, landmarks), options
        names = list(options["features"]["name"])
        if list(layer.features.get("name", [])) != names or names != _names_in(before):
            layer.selected_data, before = set(), {}
        if not _is_set(layer, "data", data):
            layer.data = data
            if not layer.visible:  # napari would look up the old points' labels.
                layer.set_view_slice()
        for option, value in options.items():
            if option == "features" or before.get(option) != value:
                setattr(layer, option, value)
        select(layer, selected)
    layer.editable = not record.tracing.reviewed


def shows(layer: Points, tracing: Tracing) -> bool:
    """Whether the layer's points are the tracing's, and so hold no new edit."""
    visible = {name: each.xy for name, each in tracing.landmarks.items() if each.xy}
    return list(layer.features.get("name", [])) == list(visible) and np.array_equal(
        layer.data, to_layer(np.reshape(list(visible.values()), (-1, 2)))
    )


def to_layer(xy: NDArray) -> NDArray:
    """(x, y) in the last axis as a layer's coordinates, or the other way round."""
    return xy[..., ::-1].copy()


def selected_names(layer: Points) -> list[str]:
    names = list(layer.features.get("name", []))
    return [names[index] for index in layer.selected_data if index < len(names)]


def select(layer: Points, names: Sequence[str]) -> None:
    shown = enumerate(layer.features["name"])
    rows = {index for index, name in shown if name in names}
    if rows != set(layer.selected_data):
        layer.selected_data = rows


def edited(
    tracing: Tracing,
    data: NDArray,
    features: Mapping[str, Any],
    new_names: Sequence[str] = (),
) -> Tracing:
    """`tracing` with what a person has moved, added or deleted in its layer."""
    if data.shape[1] != 2 or not np.isfinite(data).all():
        raise CephError("A tracing holds only points with two finite coordinates.")
    labels = features.get("name", [""] * len(data))
    return with_points(tracing, to_layer(data), labels, new_names)


def placement(image: Image) -> dict[str, Any]:
    """What keeps a layer on its pixels, however the image layer is scaled or moved."""
    return {attribute: getattr(image, attribute) for attribute in _PLACEMENT}


def place_on(layer: Layer, image: Image) -> None:
    for attribute, value in placement(image).items():
        if not _is_set(layer, attribute, value):
            setattr(layer, attribute, value)
    layer.metadata[SCALE] = image.metadata.get(SCALE)
    layer.metadata.pop(OWN_UNITS, None)
    if OWN_UNITS in image.metadata:
        layer.metadata[OWN_UNITS] = image.metadata[OWN_UNITS]


def map_layer(appearance: "Appearance", index: int, image: Image) -> LayerData:
    """One landmark's likelihood map, laid over its image."""
    corners = np.array([image.data_to_world(at) for at in ((1, 0), (0, 1), (0, 0))])
    corners[:2] -= corners[2]
    to_world = np.vstack([corners.T, [0, 0, 1]])
    to_image = (
        _SWAP_AXES @ appearance.to_image @ appearance.maps.grid.matrix @ _SWAP_AXES
    )
    likelihood = appearance.maps.likelihood[index]
    options = {
        "affine": to_world @ to_image,
        "units": image.units,
        "colormap": {"name": "likelihood", "colors": [[1, 0, 1, 0], [1, 0, 1, 0.9]]},
        "blending": "translucent_no_depth",
        "contrast_limits": (0, 1),
        "gamma": 0.5,
        "interpolation2d": "linear",
        "metadata": {IS_MAP: True},
    }
    return likelihood / likelihood.max(), options, "image"


def _points(record: Record) -> tuple[NDArray, dict[str, Any]]:
    info = record.tracing.image
    xy, options = point_options(
        record.tracing.landmarks.values(),
        info.pixel_aspect,
        record.image,
        style.least_extent(info),
    )
    return to_layer(xy), options


def _names_in(options: dict[str, Any]) -> list[str] | None:
    return list(options["features"]["name"]) if options else None


def _is_set(layer: Layer, attribute: str, value: Any) -> bool:
    """Setting an attribute redraws the layer, even to the value that it has."""
    return np.array_equal(getattr(layer, attribute), value)
