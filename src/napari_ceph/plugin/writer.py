"""What napari calls to save a Points layer as a tracing file."""

from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from napari_ceph.errors import FileError
from napari_ceph.io import tracing_file
from napari_ceph.io.images import read_image
from napari_ceph.plugin import layers
from napari_ceph.tracing import Tracing


def write_points(path: str, data: NDArray, attributes: dict[str, Any]) -> list[str]:
    file = Path(path).absolute()
    if not tracing_file.is_tracing_path(file):
        file = tracing_file.tracing_path(file)
    record = attributes["metadata"].get(layers.RECORD) or _record_for(file)
    tracing = layers.edited(record.tracing, data, attributes["features"])
    own_file = file == record.file
    tracing_file.write_tracing(tracing, file, since=record.saved if own_file else None)
    if own_file:
        record.saved = tracing
    return [str(file)]


def _record_for(file: Path) -> layers.Record:
    """Points from elsewhere belong to the image that the file is named after."""
    image = tracing_file.image_path(file)
    if not image.is_file():
        raise FileError(
            file,
            "these points belong to no image, so save them beside theirs, "
            f"as its file name followed by {tracing_file.SUFFIX}",
        )
    return layers.Record(Tracing(image=read_image(image).info))
