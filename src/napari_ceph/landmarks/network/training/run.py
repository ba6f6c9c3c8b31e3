"""One run of the networks' training, from their starting weights to an engine."""

import hashlib
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from napari_ceph.landmarks.model import Model
from napari_ceph.landmarks.network.engine import NetworkEngine
from napari_ceph.landmarks.network.training import weights
from napari_ceph.landmarks.network.training.architecture import (
    FoveaNetwork,
    HeatmapNetwork,
)
from napari_ceph.landmarks.network.training.backbone import Backbone
from napari_ceph.landmarks.network.training.fovea_lessons import FoveaLessons
from napari_ceph.landmarks.network.training.map_lessons import MapLessons
from napari_ceph.landmarks.network.training.optimisation import (
    Lessons,
    Schedule,
    optimise,
)
from napari_ceph.landmarks.recipe import Progress, Step
from napari_ceph.landmarks.training_set import TrainingSet

_STEPS_PER_IMAGE_FROM_IMAGENET = 15
_STEPS_FROM_IMAGENET = (2500, 5000)
# Fine-tuning takes this many for one image, times the root of the images' number.
_STEPS_FOR_ONE_IMAGE = 100
_MOST_FINE_TUNING_STEPS = 1200
_FEWEST_STEPS_FOR_NEW_LANDMARKS = 1000
_SECOND_STEPS_PER_STEP = 4
_MOST_SECOND_STEPS = 16_000
_FIRST, _SECOND = "Training the first of two networks", "Training the second network"


class Run:
    """Fine-tunes `start`, or trains from ImageNet's weights without one."""

    def __init__(
        self,
        data: TrainingSet,
        start: Model | None,
        steps: int | None,
        seed: int,
        checkpoints: Path | None,
    ) -> None:
        self._data, self._seed, self._checkpoints = data, seed, checkpoints
        self._known = start.players if start else []
        engine = start and start.engine
        self._base = engine if isinstance(engine, NetworkEngine) else None
        self.steps = steps or self._default_steps()

    def fit(self, progress: Progress) -> NetworkEngine:
        data, base, seed = self._data, self._base, self._seed
        subjects = [(s.pixels, s.points(data.names), data.pose(s)) for s in data.fitted]
        first_schedule, second_schedule = self._schedules()

        def train(
            activity: str, network: Backbone, lessons: Lessons, schedule: Schedule
        ) -> None:
            def report(done: int, loss: float | None) -> None:
                progress(Step(activity, done, schedule.steps, loss))

            optimise(network, lessons, schedule, self._checkpoint(activity), report)

        torch.manual_seed(seed)
        if base:
            first = weights.from_onnx(
                HeatmapNetwork, base.first, self._known, data.names
            )
        else:
            first = weights.from_imagenet(len(data.names))
        train(_FIRST, first, MapLessons(subjects, seed), first_schedule)
        torch.manual_seed(seed)
        if base:
            second = weights.from_onnx(
                FoveaNetwork, base.second, self._known, data.names
            )
        else:
            second = FoveaNetwork(len(data.names))
            second.start_from(first)
        train(_SECOND, second, FoveaLessons(subjects, seed), second_schedule)
        return NetworkEngine(weights.to_onnx(first), weights.to_onnx(second))

    def remove_checkpoints(self) -> None:
        for activity in (_FIRST, _SECOND):
            if path := self._checkpoint(activity):
                path.unlink(missing_ok=True)

    def _checkpoint(self, activity: str) -> Path | None:
        part = 1 if activity == _FIRST else 2
        folder = self._checkpoints
        return folder and folder / f"{self._digest}.{part}.checkpoint"

    @cached_property
    def _digest(self) -> str:
        """A name that only the same run would choose again."""
        names = self._data.names
        digest = hashlib.sha256(repr((names, self.steps, self._seed)).encode())
        for content in self._base.members().values() if self._base else ():
            digest.update(content)
        for subject in self._data.fitted:
            digest.update(np.ascontiguousarray(subject.pixels).data)
            digest.update(subject.points(names).data)
        return digest.hexdigest()[:16]

    def _schedules(self) -> tuple[Schedule, Schedule]:
        steps = self.steps
        if self._base:
            # A few images would teach the second network's backbone them by heart.
            return (
                Schedule(steps, peak_rate=6e-4, frozen_blocks=6, statistics_until=0),
                Schedule(steps, peak_rate=1e-3, frozen_blocks=12, statistics_until=0),
            )
        more = min(_SECOND_STEPS_PER_STEP * steps, max(steps, _MOST_SECOND_STEPS))
        # Overviews and close-ups differ in their batch statistics, so the last steps
        # use the shared ones that detection will.
        return (
            Schedule(steps, peak_rate=1.5e-3, frozen_blocks=3, statistics_until=0.7),
            Schedule(more, peak_rate=2e-3, frozen_blocks=3, statistics_until=0.7),
        )

    def _default_steps(self) -> int:
        images = len(self._data.fitted)
        if not self._base:
            wanted = _STEPS_PER_IMAGE_FROM_IMAGENET * images
            return int(np.clip(wanted, *_STEPS_FROM_IMAGENET))
        steps = round(_STEPS_FOR_ONE_IMAGE * images**0.5)
        if not set(self._data.names) <= set(self._known):
            steps = max(steps, _FEWEST_STEPS_FOR_NEW_LANDMARKS)
        return min(steps, _MOST_FINE_TUNING_STEPS)
