"""From labelled images to a model."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from napari_ceph.cephalogram import Cephalogram
from napari_ceph.errors import CephError
from napari_ceph.evaluation import Evaluation
from napari_ceph.io.labels import Example
from napari_ceph.landmarks.model import Card, Model, StoredEngine
from napari_ceph.landmarks.recipe import Progress, Recipe, Step
from napari_ceph.landmarks.training_set import TrainingSet
from napari_ceph.landmarks.tuning import tune
from napari_ceph.tracing import Scale

__all__ = [
    "HeldOutErrors",
    "Recipe",
    "Step",
    "can_train_network",
    "fit",
    "held_out_errors",
    "prepare",
    "train",
]

NO_PYTORCH = (
    'The network needs PyTorch: install the "train" extra, as the README shows, or '
    "choose the forest engine."
)
_MOST_FOREST_LANDMARKS = 120  # Their trees must fit in a model file.
_TRAINING_PACKAGES = ("torch", "onnx", "safetensors", "huggingface_hub")


@dataclass(frozen=True)
class HeldOutErrors:
    """The evaluation's lengths are in `unit`: "mm", or "% of the shape"."""

    evaluation: Evaluation
    unit: str


def can_train_network() -> bool:
    return all(map(find_spec, _TRAINING_PACKAGES))


def train(
    examples: Iterable[Example],
    *,
    checkpoints: Path | None = None,
    progress: Progress = lambda step: None,
    **choices: Any,
) -> Model:
    """Train on the examples' landmarks, whatever their names.

    `choices` are the fields of `Recipe`. With a `checkpoints` folder, a network's
    interrupted run resumes when it is repeated.
    """
    recipe = Recipe(**choices)
    return fit(prepare(examples, recipe), recipe, checkpoints, progress)


def prepare(examples: Iterable[Example], recipe: Recipe) -> TrainingSet:
    """Read and split the examples, and raise on anything that stops training."""
    if recipe.engine == "network" and not can_train_network():
        raise CephError(NO_PYTORCH)
    if (start := recipe.start) and start.engine.kind != "network":
        raise CephError(f"{start.card.name} is a forest, so no network starts from it.")
    data = TrainingSet.of(examples, recipe)
    if recipe.engine == "forest" and len(data.names) > _MOST_FOREST_LANDMARKS:
        raise CephError(
            f"A forest takes up to {_MOST_FOREST_LANDMARKS} landmarks, and these "
            f"labels have {len(data.names)}."
        )
    return data


def fit(
    data: TrainingSet,
    recipe: Recipe,
    checkpoints: Path | None = None,
    progress: Progress = lambda step: None,
) -> Model:
    """Fit the engine, then choose the rest on the held-out images."""
    start, run = recipe.start, None
    engine: StoredEngine
    base: str
    if recipe.engine == "forest":
        from napari_ceph.landmarks.forest.training import grow_forests

        engine, base, steps = grow_forests(data, recipe, progress), recipe.preset, 0
    else:
        from napari_ceph.landmarks.network.training.run import Run

        run = Run(data, start, recipe.steps, recipe.seed, checkpoints)
        engine = run.fit(progress)
        base, steps = start.card.name if start else "imagenet", run.steps
    card = Card(
        name=recipe.name,
        landmarks=[name for name in data.names if name not in data.auxiliary],
        auxiliary=data.auxiliary,
        training_set=recipe.description,
        training_images=len(data.fitted),
        held_out_images=len(data.held_out),
        base=base,
        steps=steps,
        seed=recipe.seed,
    )
    model = Model(card, engine, *tune(engine, data, recipe, progress))
    errors = held_out_errors(model, data, progress)
    if run:
        run.remove_checkpoints()
    if errors.unit != "mm" or not errors.evaluation.errors:
        return model
    validation = errors.evaluation.overall
    return replace(model, card=card.model_copy(update={"validation": validation}))


def held_out_errors(
    model: Model, data: TrainingSet, progress: Progress = lambda step: None
) -> HeldOutErrors:
    """How any model does on the held-out images, for the landmarks that it has."""
    scaled = [subject for subject in data.held_out if subject.mm_per_pixel]
    subjects = scaled or data.held_out
    evaluation = Evaluation()
    for done, subject in enumerate(subjects, 1):
        if subject.labelled.keys() & set(model.names):
            image = Cephalogram(subject.pixels)
            points = {name: (z.real, z.imag) for name, z in subject.labelled.items()}
            width = subject.mm_per_pixel or 100 / data.pose(subject).size
            scale = Scale(mm_per_pixel=width, source="manual")
            truth = Example(image, [points], scale).truth
            evaluation.add(model.detect(image, force=True), truth, subject.label)
        progress(Step("Scoring", done, len(subjects)))
    return HeldOutErrors(evaluation, "mm" if scaled else "% of the shape")
