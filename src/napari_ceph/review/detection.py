"""What a model saw in an image, kept so that every edit can be solved again at once."""

from dataclasses import dataclass

from napari_ceph.cephalogram import Cephalogram
from napari_ceph.landmarks.appearance import Appearance
from napari_ceph.landmarks.model import Model
from napari_ceph.pipeline import retrace, settled_scale
from napari_ceph.tracing import Scale, Tracing


@dataclass(frozen=True)
class Detection:
    """`first` is the image as solved around the points known then, with its scale."""

    model: Model
    appearance: Appearance
    first: Tracing

    @classmethod
    def of(
        cls, model: Model, image: Cephalogram, known: Tracing, force: bool = False
    ) -> "Detection":
        """The slow part, which may run in any thread."""
        appearance = model.look(image, force=force)
        first = retrace(model, appearance, known.replace(reviewed=False))
        return cls(model, appearance, first.replace(scale=settled_scale(image, first)))

    def solve(self, tracing: Tracing) -> Tracing:
        """`tracing` with new detections around the points that a person checked."""
        if tracing.reviewed:
            return tracing
        solved = self.first
        if tracing.checked != solved.checked:
            solved = retrace(self.model, self.appearance, tracing)
        return tracing.replace(landmarks=solved.landmarks, model=solved.model)


# What a look at an image gives: with a model, without one, and if it is reviewed.
Finding = Detection | Scale | None
