"""One table of a folder's measurements or landmarks, as the commands write it."""

from collections.abc import Sequence
from pathlib import Path

from napari_ceph.analysis.api import visits_of
from napari_ceph.analysis.definitions import load_analyses
from napari_ceph.analysis.findings import Results
from napari_ceph.analysis.sources import Source
from napari_ceph.analysis.tables import measurement_table, write_table
from napari_ceph.errors import CephError, FileError
from napari_ceph.io import formats
from napari_ceph.io.export import Export
from napari_ceph.io.folders import ImageFile
from napari_ceph.io.formats.record import Labels
from napari_ceph.io.study import Visit, read_study
from napari_ceph.tracing import Tracing
from napari_ceph.wording import counted

Traced = dict[ImageFile, Tracing]


def write_measurements(
    images: Sequence[ImageFile], folder: Path | None, path: Path, study: Path | None
) -> str:
    """Write every bundled analysis, and say what the table holds and lacks."""
    if study and study.resolve() == path.resolve():
        raise FileError(path, "it is the study's table, so choose another name")
    table = read_study(study) if study else None
    names = [image.name.as_posix() for image in images]
    rows = table.match(names, [image.path for image in images]) if table else None
    traced, left_out = _read(images, folder)
    pairs = [
        (visit, traced[images[index]])
        for index, visit in visits_of(names, table, rows, Visit())
        if images[index] in traced
    ]
    write_table(path, measurement_table(Results.of(pairs, load_analyses(None))))
    unlisted = rows.count(None) if rows else 0
    lacking = f" The study's table lacks {counted(unlisted, 'image')}." * bool(unlisted)
    return _summary(path, traced) + left_out + lacking


def write_landmarks(
    images: Sequence[ImageFile], folder: Path | None, path: Path
) -> str:
    traced, left_out = _read(images, folder)
    names = [image.name.as_posix() for image in traced]
    export = Export(formats.WRITABLE["csv"], path, names, replace=True)
    for name, (image, tracing) in zip(names, traced.items(), strict=True):
        export.add(Labels.from_tracing(tracing, name), image.path)
    export.finish()
    return _summary(path, traced) + left_out


def _read(images: Sequence[ImageFile], folder: Path | None) -> tuple[Traced, str]:
    source, traced, failures = Source(images, folder), {}, []
    for image in images:
        try:
            if tracing := source.find(image):
                traced[image] = tracing
        except CephError as error:
            failures.append(error)
    if not traced:
        raise failures[0] if failures else CephError("No image has landmarks yet.")
    note = ""
    if empty := len(images) - len(traced) - len(failures):
        note += f" Left out {empty} without landmarks."
    if failures:
        note += f" Left out {len(failures)} with an error, such as {failures[0]}"
    return traced, note


def _summary(path: Path, traced: Traced) -> str:
    counts = {
        "not reviewed": sum(each.has_detections for each in traced.values()),
        "without a scale": sum(each.scale is None for each in traced.values()),
    }
    doubts = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
    saved = f"Saved {counted(len(traced), 'image')} in {path.name}"
    return f"{saved}: {doubts}." if doubts else f"{saved}."
