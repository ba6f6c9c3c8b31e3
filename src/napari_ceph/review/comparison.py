"""A folder's tracings against a reference: another reader, other labels or a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from napari_ceph.errors import CephError
from napari_ceph.evaluation import Evaluation, Figures, PointError
from napari_ceph.io.folders import ImageFile
from napari_ceph.io.images import read_image
from napari_ceph.io.label_set import LabelSet
from napari_ceph.landmarks.model_file import load_model
from napari_ceph.review.edits import accepted
from napari_ceph.tracing import XY, Tracing

Reference = Callable[[ImageFile], Tracing | None]

NO_REFERENCE = "without reference points"
NO_POINTS = "without points of their own"
NO_SCALE = "without a scale"
NOTHING_SHARED = "with no landmark in common"


def labels_reference(images: Sequence[ImageFile], labels: Path | None) -> Reference:
    """A folder or file of labels, or the tracing files beside the images."""
    reader = cache(partial(LabelSet, images, labels))
    return lambda image: reader().tracing(image)


def model_reference(path: Path | None) -> Reference:
    model = cache(partial(load_model, path))
    return lambda image: model().detect(read_image(image.path))


@dataclass(frozen=True)
class LandmarkErrors:
    name: str
    figures: Figures
    errors: list[PointError]

    @property
    def worst(self) -> PointError:
        return max(self.errors, key=lambda error: error.mm)


@dataclass
class Comparison:
    """Everything is by the image's name. `left_out` says why an image has no errors."""

    references: dict[str, Tracing] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    _errors: dict[str, list[PointError]] = field(default_factory=dict)

    def add(self, name: str, own: Tracing | None, reference: Tracing | None) -> None:
        if reference and not reference.checked_points:
            # Where no person has a say, the reference is a model's detections.
            reference = accepted(reference, reference.landmarks)
        if reference and reference.checked_points:
            self.references[name] = reference
        self.score(name, own)

    def score(self, name: str, own: Tracing | None) -> None:
        """Measure an image's points, or measure them again after an edit."""
        self._errors.pop(name, None)
        reference = self.references.get(name)
        if reference is None:
            self.left_out.setdefault(name, NO_REFERENCE)
        elif own is None or not own.landmarks:
            self.left_out[name] = NO_POINTS
        elif not (scale := own.scale or reference.scale):
            self.left_out[name] = NO_SCALE
        else:
            evaluation = Evaluation()
            try:
                evaluation.add(own, reference.replace(scale=scale), name)
            except CephError:
                self.left_out[name] = NOTHING_SHARED
            else:
                self._errors[name] = evaluation.errors
                self.left_out.pop(name, None)

    def points(self, name: str) -> dict[str, XY]:
        reference = self.references.get(name)
        return reference.checked_points if reference else {}

    @property
    def images(self) -> int:
        return len(self._errors)

    @property
    def errors(self) -> list[PointError]:
        """The largest first."""
        errors = (error for each in self._errors.values() for error in each)
        return sorted(errors, key=lambda error: -error.mm)

    @property
    def by_landmark(self) -> list[LandmarkErrors]:
        """The largest mean first."""
        groups: dict[str, list[PointError]] = {}
        for error in self.errors:
            groups.setdefault(error.landmark, []).append(error)
        rows = [LandmarkErrors(n, Figures.of(each), each) for n, each in groups.items()]
        return sorted(rows, key=lambda row: -(row.figures.mre_mm or 0))
