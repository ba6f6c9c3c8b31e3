"""A new model's errors beside the current one's, on the same held-out images."""

from dataclasses import dataclass

from napari_ceph.evaluation import Figures, PointError
from napari_ceph.landmarks.model import Model
from napari_ceph.landmarks.recipe import Progress
from napari_ceph.landmarks.training import held_out_errors
from napari_ceph.landmarks.training_set import TrainingSet
from napari_ceph.wording import counted

NOTHING_HELD_OUT = "No image could be held out, so the errors are unknown."
_TOO_FEW_IMAGES = 5
_SAME_POINT = 0.1  # Closer than anyone places a point by hand, but by chance.


@dataclass(frozen=True)
class Row:
    """Mean radial errors, or None for a model that lacks or missed the landmark."""

    name: str
    new: float | None
    current: float | None

    @property
    def cells(self) -> list[str]:
        errors = (self.new, self.current)
        return [self.name, *("\u2013" if e is None else f"{e:.2f}" for e in errors)]


@dataclass(frozen=True)
class Comparison:
    """`overall` is the mean over the landmarks that both models have, if any."""

    unit: str
    overall: Row
    landmarks: list[Row]
    verdict: str


def compare(
    new: Model, current: Model, data: TrainingSet, progress: Progress = lambda _: None
) -> Comparison | None:
    """None where there are too few images to hold any out."""
    ours, theirs = (held_out_errors(each, data, progress) for each in (new, current))
    errors = ours.evaluation.errors, theirs.evaluation.errors
    if not errors[0]:
        return None

    def row(title: str, names: set[str]) -> Row:
        chosen = ([e for e in each if e.landmark in names] for each in errors)
        return Row(title, *(Figures.of(e).mre_mm if e else None for e in chosen))

    names = list(ours.evaluation.by_landmark)
    shared = set(names) & set(current.names)
    title = f"The {len(shared)} in both" if 0 < len(shared) < len(names) else "All"
    overall = row(title, shared or set(names))
    verdict = _verdict(overall, ours.evaluation.images, ours.unit, current)
    verdict += _accepted(errors[1])
    verdict += _misses("new", errors[0])
    verdict += _misses("current", [e for e in errors[1] if e.landmark in shared])
    return Comparison(ours.unit, overall, [row(n, {n}) for n in names], verdict)


def _verdict(overall: Row, images: int, unit: str, current: Model) -> str:
    text = f"On {counted(images, 'held-out image')}, the new model "
    if overall.new is None:
        return f"{text}finds no point."
    text += f"is off by {overall.new:.2f} {unit} on average"
    if overall.current is not None:
        text += f", and the current one ({current.card.name}) by {overall.current:.2f}"
    rough = " So few images give only a rough idea." * (images < _TOO_FEW_IMAGES)
    return f"{text}.{rough}"


def _accepted(errors: list[PointError]) -> str:
    same = sum(error.mm < _SAME_POINT for error in errors)
    text = (
        f" {same} of the {len(errors)} points seem to be the current model's own, "
        "accepted as they were, which favours it."
    )
    return text if same > len(errors) / 5 else ""


def _misses(which: str, errors: list[PointError]) -> str:
    """A model must not look better for calling its hardest points not visible."""
    missed = Figures.of(errors).missed if errors else 0
    text = f" The {which} model missed {missed} of {len(errors)} points altogether."
    return text if missed else ""
