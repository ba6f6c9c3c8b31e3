"""Everything that is chosen on held-out images: the game's constants, the radii."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from napari_ceph.cephalogram import Cephalogram
from napari_ceph.landmarks.appearance import Appearance
from napari_ceph.landmarks.border import Box
from napari_ceph.landmarks.finder import Finder, Fit
from napari_ceph.landmarks.game import play
from napari_ceph.landmarks.geometry import Floats, Points, Pose, transform
from napari_ceph.landmarks.graph import sparse_graph
from napari_ceph.landmarks.maps import Engine
from napari_ceph.landmarks.model import Model, TypicalScores
from napari_ceph.landmarks.recipe import Progress, Recipe, Step
from napari_ceph.landmarks.refinement import Refinement
from napari_ceph.landmarks.shape import GameConstants, ShapeModel
from napari_ceph.landmarks.solution import Solution
from napari_ceph.landmarks.subject import Subject
from napari_ceph.landmarks.training_set import TrainingSet
from napari_ceph.landmarks.uncertainty import Uncertainty

_MOST_IMAGES = 30
_ENOUGH_TO_CHOOSE = 6  # Held-out images.
_DISTURBED_COPIES = 2
_DISTURBED_WEIGHT = 0.1  # Most real images are good ones.
_WORTH_CHANGING = 0.99  # On so few images, a smaller gain is chance.
_REFINEMENT_STRENGTHS = (1.0, 2.0, 4.0)
# A forest's windows hold it to the shape already, so the game needs less of a say.
_FIRST_CONSTANTS = {
    "network": GameConstants(),
    "forest": GameConstants(shape_weight=0.2),
}
# The quantile of a weak match. A forest's vary more, so its worst is no freak.
_WEAK_MATCH = {"network": 0.1, "forest": 0}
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
    engine: Engine, data: TrainingSet, recipe: Recipe, progress: Progress
) -> tuple[ShapeModel, Uncertainty, TypicalScores, Refinement | None]:
    enough = len(data.held_out) >= _ENOUGH_TO_CHOOSE
    # A fine-tuned model is better off with its base's choices than with chance ones.
    start = None if enough else recipe.start
    subjects = (data.held_out or data.fitted)[:_MOST_IMAGES]
    finder, rng = Finder(engine, data.mean), np.random.default_rng(recipe.seed)
    trials = []
    for done, subject in enumerate(subjects, 1):
        trials += _trials(finder, data, subject, 0 if start else _DISTURBED_COPIES, rng)
        progress(Step("Trying held-out images", done, len(subjects)))

    shapes = data.aligned_shapes
    shape_with = partial(ShapeModel.fit, data.mean, shapes, sparse_graph(shapes))
    shape = shape_with(
        start.shape.constants if start else _FIRST_CONSTANTS[recipe.engine]
    )
    if enough:
        shape = _best_shape(shape, shape_with, trials, progress)
    refinement = None
    if enough or recipe.preset == "paper":
        refinement = _best_refinement(shapes, shape, trials, recipe, progress)

    solutions = [Solution.of(t.appearance, shape, refinement, {}) for t in trials]
    signs = np.array([each.symptoms for each in solutions])
    errors = [t.errors(each.points) for t, each in zip(trials, solutions, strict=True)]
    uncertainty = _uncertainty(data, recipe.start, trials, signs, np.array(errors))
    usual = [trial.appearance for trial in trials if trial.undisturbed]
    matches = [each.match for each in usual]
    typical = TypicalScores(
        overview=float(np.median([each.overview_score for each in usual])),
        match=float(np.median(matches)),
        least=float(np.quantile(matches, _WEAK_MATCH[recipe.engine])),
        chance=_chance_match(engine, data.mean, rng),
    )
    return shape, uncertainty, typical, refinement


def _uncertainty(
    data: TrainingSet,
    start: Model | None,
    trials: list[_Trial],
    signs: Floats,
    errors: Floats,
) -> Uncertainty:
    undisturbed = np.array([trial.undisturbed for trial in trials])
    if start is None:
        return Uncertainty.fit(signs, errors, undisturbed)
    rows = {name: row for row, name in enumerate(start.players)}
    base = start.uncertainty.for_landmarks([rows.get(name) for name in data.names])
    if not data.held_out:
        return base
    if len(data.held_out) < _ENOUGH_TO_CHOOSE:
        own = base.levelled(signs, errors)
    else:
        own = Uncertainty.fit(signs, errors, undisturbed)
    return own.no_surer_than(base, signs[undisturbed])


def _chance_match(engine: Engine, mean: Points, rng: Generator) -> float:
    """Forests search near the mean shape, and so find some of it in anything."""
    matches = []
    for blur in (1, 2, 3, 5, 7, 9):
        noise = cv2.GaussianBlur(rng.random((600, 600), np.float32), (0, 0), blur)
        maps = engine.close_up(noise, Pose(400, 300 + 300j))
        matches.append(Fit.of(maps, mean, Box.of(noise)).match)
    return max(matches)


def _trials(
    finder: Finder, data: TrainingSet, subject: Subject, copies: int, rng: Generator
) -> list[_Trial]:
    """An image as it is, and spoilt copies: good images alone show few misses."""
    pose, truth = data.pose(subject), subject.points(data.names)
    trials = []
    for copy in range(1 + copies):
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


def _mean_error(trials: list[_Trial], solutions: list[Points]) -> float:
    errors = [t.errors(points) for t, points in zip(trials, solutions, strict=True)]
    weights = [1 if trial.undisturbed else _DISTURBED_WEIGHT for trial in trials]
    return float(np.average(np.nanmean(errors, axis=1), weights=weights))


def _best_shape(
    best: ShapeModel,
    shape_with: Callable[[GameConstants], ShapeModel],
    trials: list[_Trial],
    progress: Progress,
) -> ShapeModel:
    """Try each constant in turn, keeping a value that clearly lowers the mean error."""

    def error_of(shape: ShapeModel) -> float:
        solutions = [play(trial.appearance.maps, shape, {})[0] for trial in trials]
        return _mean_error(trials, solutions)

    least = error_of(best)
    changes = [(name, value) for name, values in _CHOICES.items() for value in values]
    for done, (name, value) in enumerate(changes, 1):
        if value != getattr(best.constants, name):
            shape = shape_with(best.constants.model_copy(update={name: value}))
            if (error := error_of(shape)) < _WORTH_CHANGING * least:
                least, best = error, shape
        progress(Step("Tuning the shape", done, len(changes)))
    return best


def _best_refinement(
    shapes: Points,
    shape: ShapeModel,
    trials: list[_Trial],
    recipe: Recipe,
    progress: Progress,
) -> Refinement | None:
    """The paper's refinement for its preset, and otherwise one that clearly helps."""
    solutions = [play(trial.appearance.maps, shape, {}) for trial in trials]
    pairs = list(zip(trials, solutions, strict=True))
    errors = np.array([t.errors(points) for t, (points, _) in pairs if t.undisturbed])
    refinement = Refinement.fit(
        shapes,
        errors,
        recipe.seed,
        lambda done: progress(Step("Learning the refinement", done, shapes.shape[1])),
    )
    if recipe.preset == "paper":
        return refinement
    best = None
    least = _WORTH_CHANGING * _mean_error(trials, [points for points, _ in solutions])
    for strength in _REFINEMENT_STRENGTHS:
        tried = replace(refinement, strength=strength)
        refined = [tried.refine(t.appearance.maps, *found, ()) for t, found in pairs]
        if (error := _mean_error(trials, refined)) < least:
            least, best = error, tried
    return best
