"""A folder's tracings against a reference: another reader, other labels or a model."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from napari_ceph.errors import CephError
from napari_ceph.evaluation import Evaluation, Figures, PointError
from napari_ceph.io.folders import ImageFile
from napari_ceph.io.label_set import LabelSet
from napari_ceph.landmarks.model_file import load_model
from napari_ceph.pipeline import trace_over
from napari_ceph.review.edits import accepted
from napari_ceph.review.listing import Entry
from napari_ceph.tracing import XY, Scale, Tracing

Reference = Callable[[Entry], Tracing | None]

NO_REFERENCE = "without reference points"
NO_POINTS = "without points of their own"
NO_SCALE = "without a scale"
SAME_MODEL = "with only that model's points"
NOTHING_SHARED = "with no landmark in common"
_MOST_REASONS = 3


def labels_reference(images: Sequence[ImageFile], labels: Path | None) -> Reference:
    """A folder or file of labels, or the tracing files beside the images."""
    reader = cache(partial(LabelSet, images, labels))
    return lambda entry: reader().tracing(entry.image)


def model_reference(path: Path | None) -> Reference:
    model = cache(partial(load_model, path))

    def detect(entry: Entry) -> Tracing:
        """The ruler is read too, unless the image's own tracing has a scale."""
        return trace_over(entry.load(), model(), None, mm_per_pixel=entry.mm_per_pixel)

    return detect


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
    _detected_by: dict[str, str | None] = field(default_factory=dict)
    _unscaled: dict[str, Tracing] = field(default_factory=dict)
    _assumed: Scale | None = None

    def add(self, name: str, own: Tracing | None, reference: Tracing | None) -> None:
        if reference and not reference.checked_points:
            # Where no person has a say, the reference is a model's detections.
            reference = accepted(reference, reference.landmarks)
            self._detected_by[name] = reference.model
        if reference and reference.checked_points:
            self.references[name] = reference
        self.score(name, own)

    def score(self, name: str, own: Tracing | None) -> None:
        """Measure an image's points, or measure them again after an edit."""
        self._errors.pop(name, None)
        self._unscaled.pop(name, None)
        reference = self.references.get(name)
        # A model's agreement with itself would only water the figures down.
        same = bool(own and own.model and own.model == self._detected_by.get(name))
        own = own.with_detections_of(()) if own and same else own
        if own and own.landmarks and reference and not (own.scale or reference.scale):
            self._unscaled[name] = own
        if reference is None:
            self.left_out.setdefault(name, NO_REFERENCE)
        elif own is None or not own.landmarks:
            self.left_out[name] = SAME_MODEL if same else NO_POINTS
        elif not (scale := own.scale or reference.scale or self._assumed):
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

    def assume(self, mm_per_pixel: float) -> None:
        """Measure the images that have no scale with this one."""
        self._assumed = Scale(mm_per_pixel=mm_per_pixel, source="manual")
        for name, own in list(self._unscaled.items()):
            self.score(name, own)

    def points(self, name: str) -> dict[str, XY]:
        reference = self.references.get(name)
        return reference.checked_points if reference else {}

    @property
    def lacks_scales(self) -> bool:
        return bool(self._unscaled)

    @property
    def summary(self) -> str:
        lines = [f"Images compared: {len(self._errors)}."]
        if errors := self.errors:
            figures = Figures.of(errors)
            rates = ", ".join(f"{rate:.0f}" for rate in figures.sdr.values())
            mean = "" if figures.mre_mm is None else f"Mean {figures.mre_mm:.2f} mm. "
            lines.append(f"{mean}Within {', '.join(figures.sdr)} mm: {rates} %.")
        if reasons := Counter(self.left_out.values()).most_common(_MOST_REASONS):
            lines.append(f"Left out: {'; '.join(f'{n} {why}' for why, n in reasons)}.")
        return "\n".join(lines)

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
