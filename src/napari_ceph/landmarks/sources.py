"""Labels from several places, brought together as one example for each image."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from napari_ceph.errors import FileError
from napari_ceph.io.labels import Example, Reading, find_labelled
from napari_ceph.io.study import read_study

Loader = Callable[[], Example]


@dataclass(frozen=True)
class Source:
    """One image's labels from one place. Sources of one image have the same `key`.

    `name` is what a study's table calls the image. `folder` is set for labels on
    disk, and `edited_file` for labels on screen that came from a file.
    """

    key: Hashable
    name: Path
    load: Loader
    folder: Path | None = None
    edited_file: Path | None = None


def folder_sources(
    folder: Path, labels: Sequence[Path] = (), mm_per_pixel: float | None = None
) -> list[Source]:
    return [
        Source(file.image.path.resolve(), file.image.name, file.load, folder)
        for file in find_labelled(folder, labels, mm_per_pixel)
    ]


def loaders(sources: Iterable[Source], study: Path | None = None) -> list[Loader]:
    """A loader for each image, which knows its patient if `study` names one."""
    by_image = defaultdict(list)
    for source in sources:
        by_image[source.key].append(source)
    groups = [sorted(each, key=lambda s: not s.folder) for each in by_image.values()]
    firsts = [group[0] for group in groups]
    patients = _patients(study, firsts) if study else [None] * len(groups)
    return [partial(_merged, *each) for each in zip(groups, patients, strict=True)]


def _patients(study: Path, sources: list[Source]) -> list[str | None]:
    names = [source.name for source in sources]
    paths = [s.key if isinstance(s.key, Path) else s.name for s in sources]
    if len(set(names)) < len(names):  # Two folders may each have a 001.jpg.
        names = paths
    visits = read_study(study).match(names, paths)
    patients = [visit.patient if visit else None for visit in visits]
    if not any(patients):
        raise FileError(study, "it gives the patient of none of the labelled images")
    return patients


def _merged(sources: list[Source], patient: str | None) -> Example:
    examples = [source.load() for source in sources]
    readings: dict[str, Reading] = {}
    for source, example in zip(sources, examples, strict=True):
        for reader, points in zip(example.readers, example.readings, strict=True):
            if source.folder:
                readings[reader or str(source.folder)] = points
            elif stale := _reader_of(source, sources, readings):
                readings[stale] = points
            elif points not in readings.values():
                _add(readings, reader, points)
    scales = [example.scale for example in examples if example.scale]
    only_detected = frozenset().union(*(each.only_detected for each in examples))
    return replace(
        examples[0],
        readings=list(readings.values()),
        readers=list(readings),
        scale=min(scales, key=lambda scale: scale.source != "manual", default=None),
        not_visible=frozenset().union(*(each.not_visible for each in examples)),
        only_detected=only_detected.difference(*readings.values()),
        patient=patient,
    )


def _reader_of(
    shown: Source, sources: list[Source], readers: Iterable[str]
) -> str | None:
    """The reader whose file is on screen, where it may be newer than on disk."""
    if shown.edited_file is None or not isinstance(shown.key, Path):
        return None
    file = shown.edited_file.resolve()
    beside = {str(source.folder) for source in sources if source.folder}
    for reader in readers:
        if reader in beside:
            if file.parent == shown.key.parent:
                return reader
        elif file.is_relative_to(Path(reader).resolve()):
            return reader
    return None


def _add(readings: dict[str, Reading], reader: str, points: Reading) -> None:
    """Layers with different landmarks are one reading; with the same ones, two."""
    if readings.get(reader, {}).keys() & points.keys():
        reader = f"{reader} ({len(readings) + 1})"
    readings[reader] = readings.get(reader, {}) | points
