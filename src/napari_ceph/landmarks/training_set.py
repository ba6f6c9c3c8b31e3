"""Labelled images checked, turned upright and brought into arrays for training."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from napari_ceph.cephalogram import with_square_pixels
from napari_ceph.errors import CephError, FileError
from napari_ceph.io.labels import Example
from napari_ceph.landmarks.geometry import (
    MISSING,
    Points,
    Pose,
    extent,
    fit_pose,
    mean_shape,
    transform,
)
from napari_ceph.landmarks.model import FEWEST_LANDMARKS
from napari_ceph.landmarks.orientation import ORIENTATIONS, UPRIGHT, Orientation
from napari_ceph.landmarks.view import View, shrink

FEWEST_IMAGES = 3
# A reader this far from the readers' mean, in extents, marked something else.
_DISPUTED = 0.04
_KEPT_EXTENT = 600  # Pixels across the landmarks; more would only take memory.
_SMALLEST_SHARE = 0.2  # Of the image that the shape's box is taken to cover.
_TURNS = [each for each in ORIENTATIONS if not each.negative]


@dataclass(frozen=True)
class Subject:
    """An image with square pixels, and its labelled points by name."""

    pixels: NDArray
    labelled: dict[str, complex]
    mm_per_pixel: float | None

    @classmethod
    def of(cls, example: Example) -> "Subject":
        pixels, to_square = with_square_pixels(example.image)
        truth = {n: complex(*xy) for n, xy in example.truth.checked_points.items()}
        size = extent(np.array(list(truth.values())))
        for reading in example.readings:
            for name, xy in reading.items():
                if abs(complex(*xy) - truth.get(name, MISSING)) > _DISPUTED * size:
                    del truth[name]
        if len(set(truth.values())) < FEWEST_LANDMARKS:
            cause = f"training needs {FEWEST_LANDMARKS} separate points on each image"
            raise FileError(example.image.label, cause)
        factor = max(1, int(size // _KEPT_EXTENT))
        points = transform(to_square, np.array(list(truth.values())))
        points = (points + 0.5 + 0.5j) / factor - 0.5 - 0.5j
        return cls(
            shrink(pixels, factor),
            dict(zip(truth, points, strict=True)),
            example.scale.mm_per_pixel * factor if example.scale else None,
        )

    def points(self, names: Sequence[str]) -> Points:
        return np.array([self.labelled.get(name, MISSING) for name in names])

    def turned(self, orientation: Orientation) -> "Subject":
        matrix = orientation.matrix(self.pixels.shape)
        points = transform(matrix, np.array(list(self.labelled.values())))
        labelled = dict(zip(self.labelled, points, strict=True))
        return replace(self, pixels=orientation.apply(self.pixels), labelled=labelled)


@dataclass(frozen=True)
class TrainingSet:
    """Upright subjects, split into those to fit and those held out."""

    names: list[str]
    fitted: list[Subject]
    held_out: list[Subject]
    mean: Points

    @classmethod
    def of(
        cls, subjects: list[Subject], upright: dict[str, complex], seed: int
    ) -> "TrainingSet":
        """`upright` is a shape that shows which way up to train, and may be empty."""
        if len(subjects) < FEWEST_IMAGES:
            raise CephError(
                f"Training needs at least {FEWEST_IMAGES} images with points that a "
                f"person placed or accepted, and there are {len(subjects)}."
            )
        by_count = sorted(subjects, key=lambda subject: -len(subject.labelled))
        names = list(dict.fromkeys(n for each in by_count for n in each.labelled))
        _check_overlap(by_count)
        if len(upright.keys() & set(names)) < FEWEST_LANDMARKS:
            upright = _usual_shape(by_count)
        subjects = [each.turned(_turn_towards(upright, each)) for each in subjects]
        held = _held_out(subjects, seed)
        fitted = [each for index, each in enumerate(subjects) if index not in held]
        mean = _mean(fitted, names)
        negatives = _odd_polarity(subjects, names, mean)
        subjects = [
            each.turned(Orientation(negative=True)) if negative else each
            for each, negative in zip(subjects, negatives, strict=True)
        ]
        fitted = [each for index, each in enumerate(subjects) if index not in held]
        return cls(names, fitted, [subjects[index] for index in held], mean)

    def pose(self, subject: Subject) -> Pose:
        return fit_pose(self.mean, subject.points(self.names))

    @property
    def aligned_shapes(self) -> Points:
        return np.array([self.pose(s).undo(s.points(self.names)) for s in self.fitted])


def _check_overlap(by_count: list[Subject]) -> None:
    """Shapes are compared through the landmarks of the most complete one."""
    fullest = by_count[0].labelled.keys()
    for subject in by_count:
        if len(fullest & subject.labelled.keys()) < FEWEST_LANDMARKS:
            raise CephError(
                f"The images must share at least {FEWEST_LANDMARKS} landmarks, but one "
                f"has {', '.join(subject.labelled)} and another {', '.join(fullest)}."
            )


def _held_out(subjects: list[Subject], seed: int) -> list[int]:
    """A random few, never including the last images that show some landmark."""
    wanted = min(30, max(1, round(0.15 * len(subjects))))
    remaining = Counter(name for subject in subjects for name in subject.labelled)
    held: list[int] = []
    for index in np.random.default_rng(seed).permutation(len(subjects)):
        names = subjects[index].labelled
        if len(held) < wanted and all(remaining[name] > 2 for name in names):
            held.append(int(index))
            remaining.subtract(names.keys())
    rare = [name for name, count in remaining.items() if count < 2 + (not held)]
    if rare:
        raise CephError(f"Too few images are labelled with {', '.join(rare)}.")
    return held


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
