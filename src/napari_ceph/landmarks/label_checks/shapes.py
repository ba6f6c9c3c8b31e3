"""What the shapes of all the readings say about their labels."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from napari_ceph.landmarks.geometry import MISSING, Points
from napari_ceph.landmarks.label_checks import offsets
from napari_ceph.landmarks.label_checks.alignment import median, poses_onto, usual_shape
from napari_ceph.landmarks.label_checks.entries import Entry, Finding, landmark_names
from napari_ceph.landmarks.label_checks.swaps import Norm
from napari_ceph.landmarks.model import FEWEST_LANDMARKS, Model
from napari_ceph.wording import listed

_FEWEST_TO_RECOGNISE = 8  # Fewer shared names may be another subject's A, B and S.
_MOST_STRAYS = 1 / 3  # Of a shape's points. Beyond it, the whole list is at fault.


class Shapes:
    """Every reading with enough points for a shape, laid on the usual one."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._names = landmark_names(entries)
        self._rows = [
            (entry, reader)
            for entry in entries
            for reader, points in entry.readings.items()
            if len(set(points.values())) >= FEWEST_LANDMARKS
        ]
        self._points: Points = np.array(
            [
                [entry.readings[reader].get(name, MISSING) for name in self._names]
                for entry, reader in self._rows
            ]
        )
        if self._rows:
            self._usual = usual_shape(self._points)
            self._poses = poses_onto(self._usual, self._points)

    def misplaced(self) -> Iterator[Finding]:
        """Readings that are unlike the rest."""
        if not self._rows:
            return
        norm = Norm.learnt(self._usual, self._points)
        several = len({reader for _, reader in self._rows}) > 1
        images = defaultdict(list)
        for (entry, reader), shape in zip(self._rows, self._points, strict=True):
            for sentence in self._oddities(norm, shape):
                images[sentence, reader].append(entry.image)
        for (sentence, reader), each in images.items():
            whose = f" (labels: {reader})" if several else ""
            yield Finding("doubt", f"{sentence} on {listed(each)}{whose}.", each)

    def swapped_throughout(self, model: Model) -> Iterator[Finding]:
        """An exchange on most images looks usual, except beside a model's shape."""
        theirs = dict(zip(model.players, model.shape.mean, strict=True))
        shared = np.array([theirs.get(name, MISSING) for name in self._names])
        if self._rows and np.isfinite(shared).sum() >= _FEWEST_TO_RECOGNISE:
            verdict = Norm.assumed(shared).judge(self._usual)
            for pair in () if verdict.strays else verdict.swaps:
                text = f"{self._listed(pair)} seem swapped on most images"
                yield Finding("doubt", f"{text}, going by {model.card.name}.")

    def placed_apart(self) -> Iterator[Finding]:
        """Landmarks that two sources seem to define differently."""
        by_reader: dict[str, dict[str, int]] = defaultdict(dict)
        for row, (entry, reader) in enumerate(self._rows):
            by_reader[reader][entry.image] = row
        for first, second in combinations(by_reader, 2):
            found = self._offsets(by_reader[first], by_reader[second])
            if found:
                gaps = [
                    f"{self._names[index]} by {self._length(found[index])}"
                    for index in sorted(found, key=lambda index: -found[index])
                ]
                yield Finding(
                    "doubt",
                    f"The labels of {first} and of {second} lie systematically "
                    f"apart: {listed(gaps, len(gaps))}.",
                )

    def _oddities(self, norm: Norm, shape: Points) -> Iterator[str]:
        verdict = norm.judge(shape)
        if len(verdict.strays) > max(1, _MOST_STRAYS * np.isfinite(shape).sum()):
            yield "The points seem named in another order"
            return
        for pair in verdict.swaps:
            yield f"{self._listed(pair)} seem swapped"
        for index in verdict.strays:
            yield f"{self._names[index]} is far from its usual place"

    def _offsets(self, one: dict[str, int], other: dict[str, int]) -> dict[int, float]:
        both = [image for image in one if image in other]
        if len(both) >= offsets.FEWEST_IMAGES:
            ours, theirs = ([rows[image] for image in both] for rows in (one, other))
            poses = self._poses[ours]
            return offsets.on_same_images(
                poses.apply(self._points[ours]), poses.apply(self._points[theirs])
            )
        laid = self._poses.apply(self._points)
        return offsets.on_other_images(
            laid[list(one.values())], laid[list(other.values())], self._usual
        )

    def _length(self, extents: float) -> str:
        scales = np.array([entry.mm_per_pixel or np.nan for entry, _ in self._rows])
        mm = extents * median(scales / abs(self._poses.factor[:, 0]))
        return f"{mm:.1f} mm" if mm > 0 else f"{100 * extents:.1f} % of the shape"

    def _listed(self, indices: Sequence[int]) -> str:
        return listed([self._names[index] for index in indices])
