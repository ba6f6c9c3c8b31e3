"""One run of the network's training, from its starting weights to an engine."""

import hashlib
from pathlib import Path

import numpy as np

from napari_ceph.landmarks.model import Model
from napari_ceph.landmarks.network.engine import NetworkEngine
from napari_ceph.landmarks.network.training import optimisation, weights
from napari_ceph.landmarks.recipe import Progress, Step
from napari_ceph.landmarks.training_set import TrainingSet

STEPS_FROM_IMAGENET = 8000
# Fine-tuning takes this many for one image, times the root of the images' number.
STEPS_FOR_ONE_IMAGE = 130
MOST_FINE_TUNING_STEPS = 1200
FEWEST_STEPS_FOR_NEW_LANDMARKS = 1000


class Run:
    """Fine-tunes `start`, or trains from ImageNet's weights without one."""

    def __init__(
        self, data: TrainingSet, start: Model | None, steps: int | None, seed: int
    ) -> None:
        self._data, self._seed = data, seed
        self._known = start.players if start else []
        engine = start and start.engine
        self._onnx = engine.onnx if isinstance(engine, NetworkEngine) else b""
        self.steps = steps or self._default_steps()

    @property
    def checkpoint_name(self) -> str:
        """A name that only the same run would choose again."""
        names = self._data.names
        digest = hashlib.sha256(repr((names, self.steps, self._seed)).encode())
        digest.update(self._onnx)
        for subject in self._data.fitted:
            digest.update(np.ascontiguousarray(subject.pixels).data)
            digest.update(subject.points(names).data)
        return f"{digest.hexdigest()[:16]}.checkpoint"

    def fit(self, checkpoint: Path | None, progress: Progress) -> NetworkEngine:
        data = self._data
        optimisation.seed_weights(self._seed)
        if self._onnx:
            network = weights.from_onnx(self._onnx, self._known, data.names)
        else:
            network = weights.from_imagenet(len(data.names))
        optimisation.optimise(
            network,
            [(s.pixels, s.points(data.names), data.pose(s)) for s in data.fitted],
            steps=self.steps,
            fine_tuning=bool(self._onnx),
            seed=self._seed,
            checkpoint=checkpoint,
            on_step=lambda done, loss: progress(
                Step("Training", done, self.steps, loss)
            ),
        )
        return NetworkEngine(weights.to_onnx(network))

    def _default_steps(self) -> int:
        if not self._onnx:
            return STEPS_FROM_IMAGENET
        steps = round(STEPS_FOR_ONE_IMAGE * len(self._data.fitted) ** 0.5)
        if not set(self._data.names) <= set(self._known):
            steps = max(steps, FEWEST_STEPS_FOR_NEW_LANDMARKS)
        return min(steps, MOST_FINE_TUNING_STEPS)
