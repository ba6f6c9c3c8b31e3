"""Everything that is chosen on held-out images: the game's constants, the radii."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from napari_ceph.cephalogram import Cephalogram
from napari_ceph.landmarks.appearance import Appearance
from napari_ceph.landmarks.finder import Finder
from napari_ceph.landmarks.game import play
from napari_ceph.landmarks.geometry import Floats, Points, Pose, transform
from napari_ceph.landmarks.graph import sparse_graph
from napari_ceph.landmarks.maps import Engine
from napari_ceph.landmarks.model import TypicalScores
from napari_ceph.landmarks.shape import GameConstants, ShapeModel
from napari_ceph.landmarks.training_set import TrainingSet
from napari_ceph.landmarks.uncertainty import Uncertainty, symptoms

_DISTURBED_COPIES = 2
_DISTURBED_WEIGHT = 0.1  # Most real images are good ones.
_WORTH_CHANGING = 0.99  # On so few images, a smaller gain is chance.
_CHOICES = {
    "shape_weight": (0.2, 0.35, 0.5, 0.65, 0.8),
    "distance_weight": (0.5, 0.75, 0.9),
    "distance_width": (0.01, 0.02, 0.04),
    "angle_width": (0.1, 0.2, 0.3),
}


@dataclass(frozen=True)
class _Trial:
    appearance: Appearance
    truth: Points
    size: float
    undisturbed: bool

    def errors(self, points: Points) -> Floats:
        found = transform(self.appearance.to_image, points)
        return np.abs(found - self.truth) / self.size


def tune(
    engine: Engine, data: TrainingSet, seed: int
) -> tuple[ShapeModel, Uncertainty, TypicalScores]:
    trials = _trials(Finder(engine, data.mean), data, np.random.default_rng(seed))
    shape = _best_shape(data, trials)
    signs, errors = [], []
    for trial in trials:
        points, pose = play(trial.appearance.maps, shape, {})
        signs.append(symptoms(trial.appearance, shape, points, pose))
        errors.append(trial.errors(points))
    undisturbed = np.array([trial.undisturbed for trial in trials])
    usual = [trial.appearance for trial in trials if trial.undisturbed]
    typical = TypicalScores(
        overview=float(np.median([each.overview_score for each in usual])),
        match=float(np.median([each.match for each in usual])),
    )
    return (
        shape,
        Uncertainty.fit(np.array(signs), np.array(errors), undisturbed),
        typical,
    )


def _trials(finder: Finder, data: TrainingSet, rng: Generator) -> list[_Trial]:
    """Each held-out image as it is, and spoilt: good images alone show few misses."""
    trials = []
    for subject in data.held_out:
        pose, truth = data.pose(subject), subject.points(data.names)
        for copy in range(1 + _DISTURBED_COPIES):
            pixels = _disturbed(subject.pixels, pose, rng) if copy else subject.pixels
            # The subjects are upright, so the first glance is the one to keep.
            appearance = Appearance.of(Cephalogram(pixels), finder, enough=0)
            trials.append(_Trial(appearance, truth, pose.size, not copy))
    return trials


def _disturbed(pixels: NDArray, pose: Pose, rng: Generator) -> NDArray:
    """A blurred, grainy, badly exposed copy, with a few tags over it."""
    grey = pixels.astype(np.float32)
    grey = (grey - grey.min()) / (np.ptp(grey) + 1e-6)
    grey = cv2.GaussianBlur(grey, (0, 0), pose.size * rng.uniform(0.001, 0.005))
    grey = np.clip(grey * rng.uniform(1, 1.5) - rng.uniform(0, 0.2), 0, 1)
    grey += rng.uniform(0, 0.05) * rng.standard_normal(grey.shape, np.float32)
    for tag in pose.apply(rng.uniform(-0.5, 0.5, 4).view(np.complex128)):
        radius = round(pose.size * rng.uniform(0.02, 0.07))
        cv2.circle(grey, (round(tag.real), round(tag.imag)), radius, rng.random(), -1)
    return grey


def _best_shape(data: TrainingSet, trials: list[_Trial]) -> ShapeModel:
    """Try each constant in turn, keeping a value that clearly lowers the mean error."""
    shapes = data.aligned_shapes
    graph = sparse_graph(shapes)
    weights = [1 if trial.undisturbed else _DISTURBED_WEIGHT for trial in trials]

    def scored(constants: GameConstants) -> tuple[float, ShapeModel]:
        shape = ShapeModel.fit(data.mean, shapes, graph, constants)
        errors = [t.errors(play(t.appearance.maps, shape, {})[0]) for t in trials]
        return float(np.average(np.nanmean(errors, axis=1), weights=weights)), shape

    least, best = scored(GameConstants())
    for name, values in _CHOICES.items():
        start = best.constants
        for value in values:
            if value != getattr(start, name):
                error, shape = scored(start.model_copy(update={name: value}))
                if error < _WORTH_CHANGING * least:
                    least, best = error, shape
    return best
