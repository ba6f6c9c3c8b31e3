"""From labelled images to a model."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

import numpy as np

from napari_ceph.cephalogram import Cephalogram
from napari_ceph.errors import CephError
from napari_ceph.evaluation import Evaluation, Figures
from napari_ceph.io.labels import Example
from napari_ceph.landmarks.model import Card, Model
from napari_ceph.landmarks.model_file import load_model
from napari_ceph.landmarks.network.engine import NetworkEngine
from napari_ceph.landmarks.training_set import Subject, TrainingSet
from napari_ceph.landmarks.tuning import tune
from napari_ceph.tracing import Scale

STEPS_FROM_IMAGENET = 8000
STEPS_FOR_KNOWN_LANDMARKS = 400
STEPS_FOR_NEW_LANDMARKS = 1000
_TRAINING_PACKAGES = ("torch", "onnx", "safetensors", "huggingface_hub")

Progress = Callable[[int, int], None]


def train(
    examples: Iterable[Example],
    *,
    base: Model | Literal["bundled", "imagenet"] = "bundled",
    name: str = "custom",
    description: str = "",
    steps: int | None = None,
    seed: int = 0,
    checkpoints: Path | None = None,
    progress: Progress = lambda done, steps: None,
) -> Model:
    """Train a network on the examples' landmarks, whatever their names.

    A few images are held out, to choose the game's constants and calibrate the
    radii. With a `checkpoints` folder, an interrupted run resumes when repeated.
    """
    if not all(map(find_spec, _TRAINING_PACKAGES)):
        raise CephError("Training needs PyTorch: install napari-ceph's [train] extra.")
    start = None if base == "imagenet" else load_model() if base == "bundled" else base
    assert not isinstance(start, str)
    subjects = [Subject.of(example) for example in examples if example.readings]
    upright = dict(zip(start.names, start.shape.mean, strict=True)) if start else {}
    data = TrainingSet.of(subjects, upright, seed)
    card = Card(
        name=name,
        landmarks=data.names,
        training_set=description,
        training_images=len(data.fitted),
        held_out_images=len(data.held_out),
        base=start.card.name if start else "imagenet",
        steps=steps or _default_steps(start, data.names),
        seed=seed,
    )
    checkpoint = checkpoints and checkpoints / _checkpoint_name(data, start, card)
    engine = _fit_network(data, start, card, checkpoint, progress)
    model = Model(card, engine, *tune(engine, data, seed))
    if checkpoint:
        checkpoint.unlink(missing_ok=True)
    validation = _validate(model, data)
    return replace(model, card=card.model_copy(update={"validation": validation}))


def _default_steps(start: Model | None, names: list[str]) -> int:
    if start is None:
        return STEPS_FROM_IMAGENET
    known = set(names) <= set(start.names)
    return STEPS_FOR_KNOWN_LANDMARKS if known else STEPS_FOR_NEW_LANDMARKS


def _fit_network(
    data: TrainingSet,
    start: Model | None,
    card: Card,
    checkpoint: Path | None,
    progress: Progress,
) -> NetworkEngine:
    from napari_ceph.landmarks.network.training import optimisation, weights

    optimisation.seed_weights(card.seed)
    if start is None:
        network = weights.from_imagenet(len(data.names))
    else:
        network = weights.from_onnx(start.engine.onnx, start.names, data.names)
    optimisation.optimise(
        network,
        [(s.pixels, s.points(data.names), data.pose(s)) for s in data.fitted],
        steps=card.steps,
        fine_tuning=start is not None,
        seed=card.seed,
        checkpoint=checkpoint,
        on_step=lambda done: progress(done, card.steps),
    )
    return NetworkEngine(weights.to_onnx(network))


def _checkpoint_name(data: TrainingSet, start: Model | None, card: Card) -> str:
    """A name that only the same training run would choose again."""
    digest = hashlib.sha256(repr((card.landmarks, card.steps, card.seed)).encode())
    digest.update(start.engine.onnx if start else b"")
    for subject in data.fitted:
        digest.update(np.ascontiguousarray(subject.pixels).data)
        digest.update(subject.points(data.names).data)
    return f"{digest.hexdigest()[:16]}.checkpoint"


def _validate(model: Model, data: TrainingSet) -> Figures | None:
    """Figures for the held-out images that have a scale."""
    evaluation = Evaluation()
    for subject in data.held_out:
        if subject.mm_per_pixel is not None:
            image = Cephalogram(subject.pixels)
            points = {name: (z.real, z.imag) for name, z in subject.labelled.items()}
            scale = Scale(mm_per_pixel=subject.mm_per_pixel, source="manual")
            truth = Example(image, [points], scale).truth
            evaluation.add(model.detect(image, force=True), truth)
    return evaluation.overall if evaluation.errors else None
