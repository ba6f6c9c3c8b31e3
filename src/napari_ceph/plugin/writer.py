"""What napari calls to save a Points layer, in each format that can be written."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from napari.utils.notifications import show_warning
from numpy.typing import NDArray

from napari_ceph.errors import CephError, FileError
from napari_ceph.io import formats, tracing_file
from napari_ceph.io.export import Export
from napari_ceph.io.formats.record import Format, Labels
from napari_ceph.io.images import read_image
from napari_ceph.landmark_sets import standard_name, title
from napari_ceph.plugin import layers
from napari_ceph.plugin.imported import LABELS, image_on_show, target_of
from napari_ceph.review.record import Record
from napari_ceph.tracing import ImageInfo, Landmark

Attributes = dict[str, Any]
_HOW_TO_ASK = "Accept them first, or use `napari-ceph convert --all`."


def __getattr__(name: str) -> Callable[[str, NDArray, Attributes], list[str]]:
    """The manifest's `write_coco` and its kin, one for each row of the table."""
    format = formats.WRITABLE.get(name.removeprefix("write_").replace("_", "-"))
    if format is None:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return partial(_export, format)


def write_points(path: str, data: NDArray, attributes: Attributes) -> list[str]:
    file = Path(path).absolute()
    if not tracing_file.is_tracing_path(file):
        file = tracing_file.tracing_path(file)
    record = attributes["metadata"].get(layers.RECORD)
    if record is None:
        labels, _ = _labels(data, attributes)
        record = Record(labels.tracing(_image_of(file)))
    tracing = layers.edited(record.tracing, data, attributes["features"])
    own_file = file == record.file
    tracing_file.write_tracing(tracing, file, since=record.saved if own_file else None)
    if own_file:
        record.saved = tracing
    return [str(file)]


def _export(
    format: Format, path: str, data: NDArray, attributes: Attributes
) -> list[str]:
    if format.name == "csv" and not _holds_landmarks(attributes):
        # napari may pick this writer for any layer that is saved as a CSV.
        from napari_builtins.io import napari_write_points

        return [napari_write_points(path, data, attributes)]
    file = Path(path).absolute()
    if not file.name.lower().endswith(format.suffixes):
        file = file.with_name(file.name + format.suffixes[0])
    _check_holds_one_image(file)
    labels, image = _labels(data, attributes)
    labels = labels.replace(image=labels.image or formats.bare_name(file.name))
    # The dialog has asked whether to replace the file.
    export = Export(format, file, [labels.image], replace=True)
    export.add(labels, image)
    outcome = export.finish()
    notes = " ".join(outcome.notes(format, _HOW_TO_ASK))
    if not outcome.files:
        raise CephError(f"Nothing was saved. {notes or 'The layer has no points.'}")
    if notes:
        show_warning(notes)
    return [str(file)]


def _holds_landmarks(attributes: Attributes) -> bool:
    names = attributes["features"].get("name", [])
    return bool(attributes["metadata"].keys() & {layers.RECORD, LABELS}) or any(
        title(standard_name(str(name))) for name in names
    )


def _check_holds_one_image(file: Path) -> None:
    count = 0
    with suppress(CephError):
        count = len(formats.read_file(file).images)
    if count > 1:
        cause = f"it holds the labels of {count} images, which saving one would lose"
        raise FileError(file, cause)


def _labels(data: NDArray, attributes: Attributes) -> tuple[Labels, Path | None]:
    """The layer's points with what is known of their image, and that image's file."""
    metadata, features = attributes["metadata"], attributes["features"]
    if record := metadata.get(layers.RECORD):
        labels, image = Labels.from_tracing(record.tracing), record.image
        path = image and image.path
    else:
        labels, path = metadata.get(LABELS) or (_detections(data, features), None)
    if labels.size is None and (shown := image_on_show()) is not None:
        target = target_of(layers.cephalogram_of(shown), shown.metadata)
        labels, path = labels.replace(size=target.size), target.path
    unknown = ImageInfo(name="", width=1, height=1)
    landmarks = layers.edited(labels.tracing(unknown), data, features).landmarks
    name = path.name if path else labels.image
    return labels.replace(landmarks=landmarks, image=name), path


def _detections(data: NDArray, features: Any) -> Labels:
    """A layer that napari's own reader opened has only its features to go by."""
    if data.shape[1] != 2 or not {"name", "source"} <= set(features):
        return Labels()
    rows = zip(layers.to_layer(data), features["name"], features["source"], strict=True)
    return Labels(
        {
            str(name): Landmark(name=str(name), x=x, y=y, source="detected")
            for (x, y), name, source in rows
            if name and source == "detected"
        }
    )


def _image_of(file: Path) -> ImageInfo:
    """Points from elsewhere belong to the image that the file is named after."""
    image = tracing_file.image_path(file)
    if not image.is_file():
        raise FileError(
            file,
            "these points belong to no image, so save them beside theirs, "
            f"as its file name followed by {tracing_file.SUFFIX}",
        )
    return read_image(image).info
