"""The tracing file, as one format among the others."""

from napari_ceph.io.formats.record import Format, Labels, Source
from napari_ceph.io.tracing_file import SUFFIX, is_tracing_path, read_tracing


def _claims(source: Source) -> bool:
    return is_tracing_path(source.path) or source.json.get("format") == "napari-ceph"


def _read(source: Source) -> list[Labels]:
    return [Labels.from_tracing(read_tracing(source.path))]


# It has no `write`, since a tracing is merged into its file and never put in its place.
FORMAT = Format(
    "ceph",
    "Cephalometric tracing",
    (SUFFIX, ".json"),
    _claims,
    _read,
    keeps_source=True,
)
