"""Labelled images checked, turned upright and brought into arrays for training."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from napari_ceph.errors import CephError
from napari_ceph.io.labels import Example
from napari_ceph.landmark_sets import standard_name
from napari_ceph.landmarks import split
from napari_ceph.landmarks.geometry import (
    Points,
    Pose,
    extent,
    fit_pose,
    mean_shape,
    transform,
)
from napari_ceph.landmarks.model import FEWEST_LANDMARKS, Model
from napari_ceph.landmarks.orientation import ORIENTATIONS, UPRIGHT, Orientation
from napari_ceph.landmarks.recipe import Recipe
from napari_ceph.landmarks.subject import Subject
from napari_ceph.landmarks.view import View
from napari_ceph.wording import listed

FEWEST_IMAGES = 3
# A reader this far from the readers' mean, in extents, marked something else,
# unless they differ about that landmark as a habit.
_DISPUTED = 0.04
_BEYOND_HABIT = 2.5
_SMALLEST_SHARE = 0.2  # Of the image that the shape's box is taken to cover.
_TURNS = [each for each in ORIENTATIONS if not each.negative]


@dataclass(frozen=True)
class TrainingSet:
    """Upright subjects, split into those to fit and those held out.

    The `auxiliary` landmarks end `names`. `skipped` images have too few points.
    """

    names: list[str]
    auxiliary: list[str]
    fitted: list[Subject]
    held_out: list[Subject]
    skipped: list[str]
    mean: Points

    @classmethod
    def of(cls, examples: Iterable[Example], recipe: Recipe) -> "TrainingSet":
        start = recipe.start
        without = {*recipe.without, *map(standard_name, recipe.without)}
        subjects, skipped = _read(examples, without)
        by_count = sorted(subjects, key=lambda subject: -len(subject.labelled))
        names = list(dict.fromkeys(n for each in by_count for n in each.labelled))
        auxiliary = list(
            dict.fromkeys(
                n if n in names else standard_name(n) for n in recipe.auxiliary
            )
        )
        _check_enough(subjects, skipped, start)
        _check_overlap(by_count)
        _check_auxiliary(auxiliary, names, subjects)
        names = [name for name in names if name not in auxiliary] + auxiliary

        upright = (
            dict(zip(start.players, start.shape.mean, strict=True)) if start else {}
        )
        if len(upright.keys() & set(names)) < FEWEST_LANDMARKS:
            upright = _usual_shape(by_count)
        subjects = [each.turned(_turn_towards(upright, each)) for each in subjects]
        held = split.held_out(subjects)
        mean = _mean(
            [s for index, s in enumerate(subjects) if index not in held], names
        )
        negatives = _odd_polarity(subjects, names, mean)
        subjects = [
            each.turned(Orientation(negative=True)) if negative else each
            for each, negative in zip(subjects, negatives, strict=True)
        ]
        fitted = [each for index, each in enumerate(subjects) if index not in held]
        held_out = [subjects[index] for index in sorted(held)]
        return cls(names, auxiliary, fitted, held_out, skipped, mean)

    def pose(self, subject: Subject) -> Pose:
        return fit_pose(self.mean, subject.points(self.names))

    @property
    def aligned_shapes(self) -> Points:
        return np.array([self.pose(s).undo(s.points(self.names)) for s in self.fitted])


def _read(
    examples: Iterable[Example], without: set[str]
) -> tuple[list[Subject], list[str]]:
    """The usable examples, and the names of those with too few points."""
    subjects, skipped, faults = [], [], []
    unplaced: dict[str, list[str]] = {}
    placed: set[str] = set()
    for example in examples:
        placed.update(*example.readings)
        for name in example.not_visible - without:
            unplaced.setdefault(name, []).append(example.image.label)
        try:
            subject = Subject.of(example, without)
        except CephError as error:
            faults.append(str(error))
            continue
        if subject is not None:
            subjects.append(subject)
        elif example.readings:
            skipped.append(example.image.label)
    faults += [
        f"{name} is never labelled: it has no place on {listed(files)}. "
        "Label it, or train without it."
        for name, files in sorted(unplaced.items())
        if name not in placed
    ]
    if faults:
        raise CephError("\n".join(faults))
    return _without_disputes(subjects), skipped


def _without_disputes(subjects: list[Subject]) -> list[Subject]:
    disputes = defaultdict(list)
    for subject in subjects:
        for name, gap in subject.disputes.items():
            disputes[name].append(gap)
    limits = {
        name: max(_DISPUTED, _BEYOND_HABIT * float(np.median(gaps)))
        for name, gaps in disputes.items()
    }
    kept = []
    for each in subjects:
        agreed = {
            n: z for n, z in each.labelled.items() if each.disputes[n] <= limits[n]
        }
        enough = len(set(agreed.values())) >= FEWEST_LANDMARKS
        kept.append(replace(each, labelled=agreed) if enough else each)
    return kept


def _check_enough(
    subjects: list[Subject], skipped: list[str], start: Model | None
) -> None:
    """One image can adjust a model's own landmarks. New ones take more."""
    counts = Counter(name for subject in subjects for name in subject.labelled)
    new = [name for name in counts if start is None or name not in start.players]
    fewest = FEWEST_IMAGES if new or start is None else 1
    if len(subjects) < fewest:
        usable = listed([subject.label for subject in subjects]) or "none"
        short = f" Too few points are on {listed(skipped)}." if skipped else ""
        raise CephError(
            f"Training needs {fewest} or more images, each with at least "
            f"{FEWEST_LANDMARKS} points that a person placed or accepted, and found "
            f"{'only ' if subjects else ''}{usable}.{short}"
        )
    for name in new:
        if counts[name] < split.FEWEST_EXAMPLES_OF_A_LANDMARK:
            file = next(each.label for each in subjects if name in each.labelled)
            raise CephError(
                f"{name} is labelled only on {file}. Label it on more images, or "
                "train without it."
            )


def _check_overlap(by_count: list[Subject]) -> None:
    """Shapes are compared through the landmarks of the most complete one."""
    fullest = by_count[0]
    for subject in by_count:
        if len(fullest.labelled.keys() & subject.labelled.keys()) < FEWEST_LANDMARKS:
            first, second = (
                f"{each.label} has {', '.join(each.labelled)}"
                for each in (subject, fullest)
            )
            raise CephError(
                f"The images must share at least {FEWEST_LANDMARKS} landmarks, but "
                f"{first} and {second}."
            )


def _check_auxiliary(
    auxiliary: list[str], names: list[str], subjects: list[Subject]
) -> None:
    if unknown := [name for name in auxiliary if name not in names]:
        files = listed([subject.label for subject in subjects])
        raise CephError(
            f"The auxiliary {', '.join(unknown)} is never labelled on {files}."
        )
    if len(auxiliary) == len(names):
        raise CephError("At least one landmark must not be auxiliary.")


def _mean(subjects: list[Subject], names: list[str]) -> Points:
    """The mean shape, in a box large enough to show what surrounds a tight group."""
    shapes = np.array([subject.points(names) for subject in subjects])
    shares = [extent(s.points(names)) / max(s.pixels.shape) for s in subjects]
    return mean_shape(shapes) * min(1, float(np.median(shares)) / _SMALLEST_SHARE)


def _turn_towards(upright: dict[str, complex], subject: Subject) -> Orientation:
    """The turn or mirroring that makes the subject's points most like `upright`."""
    shape = np.array(list(upright.values()))
    points = subject.points(list(upright))
    known = np.isfinite(points)
    if known.sum() < FEWEST_LANDMARKS:
        return UPRIGHT
    shape, points = (each[known] - each[known].mean() for each in (shape, points))

    def likeness(turn: Orientation) -> float:
        turned = transform(turn.matrix((1, 1)), points)
        return np.vdot(shape, turned).real * (1.05 if turn == UPRIGHT else 1)

    return max(_TURNS, key=likeness)


def _usual_shape(by_count: list[Subject]) -> dict[str, complex]:
    """A shape that lies the way most of them do."""
    turns = [_turn_towards(by_count[0].labelled, subject) for subject in by_count]
    return by_count[turns.index(Counter(turns).most_common(1)[0][0])].labelled


def _odd_polarity(
    subjects: list[Subject], names: list[str], mean: Points
) -> NDArray[np.bool_]:
    """Which subjects are negatives of the majority."""
    thumbnails = []
    for subject in subjects:
        pose = fit_pose(mean, subject.points(names))
        view = View.around(pose.centre, pose.factor / 24, 24)
        grey = view.render(subject.pixels)[0].ravel()
        thumbnails.append((grey - grey.mean()) / (grey.std() + 1e-6))
    stack = np.array(thumbnails)
    correlations = stack @ stack.T / stack.shape[1]
    return np.median(correlations, axis=1) < -0.3
