"""What napari calls to open an image, a tracing, a label file or the sample."""

from collections.abc import Callable
from pathlib import Path

import napari
from napari.utils.notifications import show_warning

from napari_ceph.errors import CephError
from napari_ceph.io import tracing_file
from napari_ceph.io.images import read_image
from napari_ceph.io.labels import READERS
from napari_ceph.plugin import layers
from napari_ceph.plugin.layers import LayerData, Record
from napari_ceph.sample import SAMPLE_TITLE, sample_image

Paths = str | list[str]


def get_reader(path: Paths) -> Callable[[Paths], list[LayerData]] | None:
    return None if any(each.is_dir() for each in _listed(path)) else read


def read(paths: Paths) -> list[LayerData]:
    return [layer for path in _listed(paths) for layer in _read_one(path)]


def read_sample() -> list[LayerData]:
    return [layers.image_layer(sample_image(), SAMPLE_TITLE)]


def _listed(paths: Paths) -> list[Path]:
    return [
        Path(each).absolute()
        for each in (paths if isinstance(paths, list) else [paths])
    ]


def _read_one(path: Path) -> list[LayerData]:
    if tracing_file.is_tracing_path(path):
        tracing = tracing_file.read_tracing(path)
        if (image := tracing_file.image_path(path)).is_file():
            return _read_image(image)
        record = Record(tracing, file=path, saved=tracing)
        return [_on_top_image(layers.tracing_layer(record, image.name))]
    if read_labels := READERS.get(path.suffix.lower()):
        return [
            _on_top_image(layers.labels_layer(read_labels(path), f"{path.stem} labels"))
        ]
    return _read_image(path)


def _on_top_image(points: LayerData) -> LayerData:
    """Points opened by themselves are in the pixels of the image on show."""
    viewer = napari.current_viewer()
    for layer in reversed(viewer.layers) if viewer else ():
        if layer.visible and layer.ndim == 2 and layers.is_radiograph(layer):
            data, options, kind = points
            return data, options | layers.placement(layer), kind
    return points


def _read_image(path: Path) -> list[LayerData]:
    image = read_image(path)
    file = tracing_file.tracing_path(path)
    try:
        stored = tracing_file.read_stored(file, image.info)
    except CephError as error:  # The image is still worth seeing.
        show_warning(str(error))
        stored = None
    if stored is None:
        return [layers.image_layer(image, path.name)]
    record = Record(stored.replace(image=image.info), image, file, stored)
    points = [layers.tracing_layer(record, path.name)] if stored.landmarks else []
    return [layers.image_layer(image, path.name, record), *points]
