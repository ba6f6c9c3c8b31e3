"""Reading a training set once, and saying what is in it and what is wrong with it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from napari_ceph.errors import CephError
from napari_ceph.io.labels import Example
from napari_ceph.landmark_sets import standard_name
from napari_ceph.landmarks import training
from napari_ceph.landmarks.label_checks import gaps
from napari_ceph.landmarks.label_checks.duplicates import repeated_images
from napari_ceph.landmarks.label_checks.entries import (
    Entry,
    Finding,
    landmark_names,
    short_names,
)
from napari_ceph.landmarks.label_checks.shapes import Shapes
from napari_ceph.landmarks.model import FEWEST_LANDMARKS, Model
from napari_ceph.landmarks.model_file import load_model
from napari_ceph.landmarks.recipe import Progress, Recipe, Step
from napari_ceph.landmarks.sources import Loader
from napari_ceph.landmarks.training_set import TrainingSet
from napari_ceph.wording import counted, listed

_LEVELS = ("fault", "doubt", "note")


@dataclass(frozen=True)
class Inspection:
    """What was found, worst first. There is no `data` where a fault stops training."""

    summary: str
    findings: list[Finding]
    data: TrainingSet | None


def check_labels(examples: Iterable[Example]) -> list[Finding]:
    """Missing points, likely swaps, repeated images, and sources that disagree."""
    entries = [
        replace(Entry.of(each, ()), image=str(each.image.path or f"image {number}"))
        for number, each in enumerate(examples, 1)
    ]
    return _check(_named(entries), load_model())


def inspect(
    loaders: Sequence[Loader], recipe: Recipe, progress: Progress = lambda step: None
) -> Inspection:
    """Check the examples while they are prepared. Every bad file is named."""
    without = set(map(standard_name, recipe.without))
    entries: list[Entry] = []
    faults: list[str] = []

    def examples() -> Iterator[Example]:
        for done, load in enumerate(loaders, 1):
            try:
                example = load()
            except CephError as error:
                faults.append(str(error))
            else:
                entries.append(Entry.of(example, without))
                yield example
            progress(Step("Reading", done, len(loaders)))

    data = None
    try:
        data = training.prepare(examples(), recipe)
    except CephError as error:
        # Too few images may only follow from the bad files.
        faults = faults or str(error).splitlines()
    findings = [Finding("fault", text) for text in dict.fromkeys(faults)]
    named = _named(entries)
    findings += _check(named, recipe.start or load_model())
    if data:
        findings += _left_out(
            data, {a.image: b for a, b in zip(entries, named, strict=True)}
        )
    data = None if faults else data
    findings.sort(key=lambda finding: _LEVELS.index(finding.level))
    return Inspection(_summary(named, data, recipe), findings, data)


def _check(entries: list[Entry], model: Model) -> list[Finding]:
    labelled = [entry for entry in entries if entry.readings]
    shapes = Shapes(labelled)
    return [
        *shapes.swapped_throughout(model),
        *shapes.placed_apart(),
        *shapes.misplaced(),
        *gaps.missing_points(labelled),
        *repeated_images(labelled),
        *gaps.detections(entries),
    ]


def _named(entries: list[Entry]) -> list[Entry]:
    """The entries with the short names that messages use."""
    images = short_names(entry.image for entry in entries)
    readers = short_names(reader for entry in entries for reader in entry.readings)
    readers[""] = "the tracing files"
    return [
        replace(
            entry,
            image=images[entry.image],
            readings={readers[r]: points for r, points in entry.readings.items()},
        )
        for entry in entries
    ]


def _left_out(data: TrainingSet, entries: dict[str, Entry]) -> Iterator[Finding]:
    if images := [entries[label].image for label in data.skipped]:
        text = f"Left out, with under {FEWEST_LANDMARKS} points to learn from"
        yield Finding("note", f"{text}: {listed(images)}.", images)
    disputed: dict[str, list[str]] = {}
    for subject in (*data.fitted, *data.held_out):
        entry = entries[subject.label]
        for name in entry.names:
            if name not in subject.labelled:
                disputed.setdefault(name, []).append(entry.image)
    if disputed:
        worst_first = sorted(disputed.items(), key=lambda item: -len(item[1]))
        counts = [f"{n} on {counted(len(each), 'image')}" for n, each in worst_first]
        images = sorted({image for each in disputed.values() for image in each})
        text = "Left out where the readers are far apart"
        yield Finding("note", f"{text}: {listed(counts)}.", images)


def _summary(entries: list[Entry], data: TrainingSet | None, recipe: Recipe) -> str:
    labelled = [entry for entry in entries if entry.readings]
    names = landmark_names(labelled)
    text = (
        f"Found {counted(len(labelled), 'labelled image')} "
        f"with {counted(len(names), 'landmark')}"
    )
    if (sources := len({reader for e in labelled for reader in e.readings})) > 1:
        text += f", from {sources} sources"
    if patients := len({entry.patient for entry in labelled} - {None}):
        text += f", of {counted(patients, 'known patient')}"
    text += "."
    if data is None:
        return text
    start = recipe.start
    if start and (new := [name for name in names if name not in start.players]):
        text += f" New to {start.card.name}: {listed(new)}."
    held = len(data.held_out) or "none"
    return f"{text} {len(data.fitted)} to learn from, and {held} held out."
