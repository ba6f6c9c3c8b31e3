"""What napari calls to open an image, a tracing, a label file or the sample."""

from collections.abc import Callable
from pathlib import Path

import napari
from napari.utils.notifications import show_info, show_warning

from napari_ceph.errors import CephError
from napari_ceph.io import formats, tracing_file
from napari_ceph.io.formats.placing import FrameNeededError, Target, in_pixels
from napari_ceph.io.formats.record import Source
from napari_ceph.io.images import IMAGE_SUFFIXES, is_image, read_image
from napari_ceph.io.one_image import image_beside, labels_for
from napari_ceph.plugin import docks, layers, scaling
from napari_ceph.plugin.imported import LABELS, image_on_show, target_of
from napari_ceph.plugin.layers import LayerData
from napari_ceph.review.record import Record
from napari_ceph.sample import SAMPLE_TITLE, sample_image

Paths = str | list[str]


def get_reader(path: Paths) -> Callable[[Paths], list] | None:
    return read if all(map(_is_ours, _listed(path))) else None


def read(paths: Paths) -> list:
    found: list = [layer for path in _listed(paths) for layer in _read_one(path)]
    if found and found[0][2] == "image" and (viewer := napari.current_viewer()):
        options = found[0][1]
        options["units"] = scaling.borrow_units(
            viewer, options["units"], options["metadata"]
        )
    return found or [(None,)]  # napari's sign for a file that opened without layers.


def read_sample() -> list[LayerData]:
    sample = layers.image_layer(sample_image(), SAMPLE_TITLE)
    sample[1]["metadata"][layers.IS_SAMPLE] = True
    return [sample]


def _listed(paths: Paths) -> list[Path]:
    return [
        Path(each).absolute()
        for each in (paths if isinstance(paths, list) else [paths])
    ]


def _is_ours(path: Path) -> bool:
    if path.is_dir():
        return False
    if not formats.label_suffix(path.name):
        return path.name.lower().endswith(IMAGE_SUFFIXES) or is_image(path)
    source = Source(path)
    try:
        found = formats.identify(source)
    except CephError:
        # Only where the name leaves no doubt is a damaged file ours to explain.
        return path.name.lower().endswith((".mrk.json", ".tps", ".fcsv"))
    if found is None or found.many_images or found is formats.TRACING:
        return found is not None
    try:  # A file of outlines alone is another plugin's.
        return any(e.landmarks or e.fault for e in formats.parse(source, found).images)
    except CephError:
        return True


def _read_one(path: Path) -> list[LayerData]:
    if tracing_file.is_tracing_path(path):
        tracing = tracing_file.read_tracing(path)
        if (image := tracing_file.image_path(path)).is_file():
            return _read_image(image)
        record = Record(tracing, file=path, saved=tracing)
        return [_on_top_image(layers.tracing_layer(record, image.name))]
    if formats.label_suffix(path.name) and not is_image(path):
        return _read_labels(path)
    return _read_image(path)


def _read_labels(path: Path) -> list[LayerData]:
    """The labels of the image on show, or else of one that lies beside the file."""
    file = formats.read_file(path)
    opened: list[LayerData] = []
    if (shown := image_on_show()) is not None:
        image = layers.cephalogram_of(shown)
        target = target_of(image, shown.metadata)
    elif beside := image_beside(file):
        opened = _read_image(beside)
        metadata = opened[0][1]["metadata"]
        image = metadata[layers.IMAGE]
        target = target_of(image, metadata)
    else:
        image, target = None, Target()
    try:
        labels = in_pixels(labels_for(file, target.path), target, path)
    except FrameNeededError:
        if (viewer := napari.current_viewer()) is None:
            raise
        docks.show_widget(viewer, docks.IMPORT).file.choose(path)
        return opened
    if len(file.images) > 1:
        show_info(f"Of the {len(file.images)} images in it, {labels.image} is shown.")
    name = f"{path.stem} labels"
    data, options, kind = layers.labels_layer(labels.landmarks.values(), name)
    options["metadata"] = {LABELS: (labels, target.path), layers.LIES_ON: image}
    for _, image_options, _ in opened[:1]:
        options |= {key: image_options[key] for key in ("scale", "units")}
    return [*opened, _on_top_image((data, options, kind))]


def _on_top_image(points: LayerData) -> LayerData:
    """Points opened by themselves are in the pixels of the image on show."""
    data, options, kind = points
    image = image_on_show()
    return points if image is None else (data, options | layers.placement(image), kind)


def _read_image(path: Path) -> list[LayerData]:
    image = read_image(path)
    file = tracing_file.tracing_path(path)
    try:
        image, stored = tracing_file.with_stored(image, file)
    except CephError as error:  # The image is still worth seeing.
        show_warning(str(error))
        stored = None
    if stored is None:
        return [layers.image_layer(image, path.name)]
    record = Record(stored.replace(image=image.info), image, file, stored)
    points = [layers.tracing_layer(record, path.name)] if stored.landmarks else []
    return [layers.image_layer(image, path.name, record), *points]
