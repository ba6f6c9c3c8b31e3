"""Growing the forests."""

import cmath
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from sklearn.base import clone, is_classifier
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

from napari_ceph.cores import side_by_side
from napari_ceph.landmarks import distortions
from napari_ceph.landmarks.border import content_box
from napari_ceph.landmarks.forest import locator, presets
from napari_ceph.landmarks.forest.engine import ForestEngine
from napari_ceph.landmarks.forest.haar import CELL, HaarMaps, flat_offsets
from napari_ceph.landmarks.forest.presets import Preset, Stage
from napari_ceph.landmarks.geometry import Points, Pose
from napari_ceph.landmarks.orientation import ORIENTATIONS
from napari_ceph.landmarks.recipe import Progress, Recipe, Step
from napari_ceph.landmarks.subject import Subject
from napari_ceph.landmarks.training_set import TrainingSet
from napari_ceph.trees import Forest

_CLOSE_UPS_OF_AN_IMAGE = 8
_OVERVIEWS_OF_AN_IMAGE = 24
_OVERVIEWS = 1200
_OVERVIEW_SAMPLES = 60
_BEND = 0.011
_HIT_SHARE = 4  # One sample in so many is a classifier's positive.


def grow_forests(data: TrainingSet, recipe: Recipe, progress: Progress) -> ForestEngine:
    rng = np.random.default_rng(recipe.seed)
    if recipe.preset == "paper":
        preset = presets.paper(_extent_mm(data), _reach(data))
    else:
        preset = presets.default(_reach(data), rng)
    finder = _grow_locator(data, rng, progress)
    forests = grow_stages(data, preset, rng, progress)
    features = [stage.features for stage in preset.stages]
    return ForestEngine(preset.plan, data.mean, finder, features, forests)


def grow_stages(
    data: TrainingSet, preset: Preset, rng: Generator, progress: Progress
) -> list[list[Forest]]:
    """Each landmark's forests, from the images that have that landmark."""
    views = _drawn(
        lambda subject, rng: _sample_close_up(subject, data, preset, rng),
        data,
        min(preset.views, _CLOSE_UPS_OF_AN_IMAGE * len(data.fitted)),
        rng,
        lambda done, total: progress(Step("Measuring features", done, total)),
    )
    forests = []
    for landmark in range(len(data.names)):
        own = [view[landmark] for view in views if view[landmark]]
        forests.append(
            [
                _grow_stage(stage, samples, rng)
                for stage, *samples in zip(preset.stages, *own, strict=True)
            ]
        )
        progress(Step("Growing forests", landmark + 1, len(data.names)))
    return forests


def _extent_mm(data: TrainingSet) -> float | None:
    sizes = [data.pose(s).size * s.mm_per_pixel for s in data.fitted if s.mm_per_pixel]
    return float(np.median(sizes)) if sizes else None


def _reach(data: TrainingSet) -> float:
    """How far from the mean shape a landmark is sought, in extents."""
    strays = np.nanquantile(np.abs(data.aligned_shapes - data.mean), 0.95, axis=0)
    return float(np.clip(strays.max() + 0.06, 0.15, 0.35))


def _drawn(
    draw: Callable[[Subject, Generator], Any],
    data: TrainingSet,
    total: int,
    rng: Generator,
    on_view: Callable[[int, int], None],
) -> list[Any]:
    """Draw from the subjects in turn, on every core. Rare landmarks come first."""
    labelled = np.isfinite(data.aligned_shapes)
    rarity = (labelled / labelled.sum(axis=0)).max(axis=1)
    order = np.lexsort((rng.random(len(rarity)), -rarity))
    subjects = [data.fitted[index] for index in np.resize(order, total)]
    views = []
    jobs = zip(subjects, rng.spawn(total), strict=True)
    for view in side_by_side(lambda job: draw(*job), jobs):
        views.append(view)
        on_view(len(views), total)
    return views


def _sample_close_up(
    subject: Subject, data: TrainingSet, preset: Preset, rng: Generator
) -> list[list[tuple[NDArray, Points]]]:
    """For each landmark and stage: (feature, sample) values, and ways to the point."""
    plan, pose = preset.plan, data.pose(subject)
    jitter = cmath.exp(complex(*rng.normal(0, 0.04, 2)))
    shift = pose.size * complex(*rng.normal(0, 0.01, 2))
    view = plan.view(Pose(pose.factor * jitter, pose.centre + shift))
    grey, inside = view.render(subject.pixels)
    points = view.pose.undo(subject.points(data.names))
    if preset.bent:
        grey, inside, points = distortions.bend(grey, inside, points, rng, _BEND)
        if rng.random() < 0.25:
            grey = distortions.expose(grey, rng)
    haar = HaarMaps.of(grey, inside, plan.sizes)
    cells = (points + 0.5 + 0.5j) / CELL - 0.5 - 0.5j
    offsets = [flat_offsets(stage.features, plan.side) for stage in preset.stages]

    def sample(cell: complex, stage: Stage, offsets: NDArray) -> tuple[NDArray, Points]:
        xy = rng.normal(0, stage.scatter, (stage.samples, 2))
        if stage.hit:
            xy[::_HIT_SHARE] *= 0.4 * stage.hit / stage.scatter
        xy += [cell.real, cell.imag]
        at = xy.round().clip(plan.margin, plan.side - plan.margin - 1) @ [1, 1j]
        return haar.values.take(offsets[:, None] + haar.starts(at)), cell - at

    return [
        [sample(cell, *each) for each in zip(preset.stages, offsets, strict=True)]
        if np.isfinite(cell)
        else []
        for cell in cells
    ]


def _grow_stage(
    stage: Stage, samples: list[tuple[NDArray, Points]], rng: Generator
) -> Forest:
    values, ways = map(np.hstack, zip(*samples, strict=True))
    if is_classifier(stage.estimator):
        forest = _grow(stage.estimator, values, np.abs(ways) <= stage.hit, rng)
        votes = np.zeros((len(forest.value), 3), np.float32)
        votes[:, 2] = forest.value[:, 1]
        return replace(forest, value=votes)
    forest = _grow(stage.estimator, values, _xy(ways), rng)
    x, y, variance = forest.value.T
    weights = 1 / (variance + 0.1 * stage.scatter**2)
    return replace(forest, value=np.column_stack([x, y, weights]).astype(np.float16))


def _grow(estimator: Any, values: NDArray, targets: NDArray, rng: Generator) -> Forest:
    seed = int(rng.integers(2**31))
    estimator = clone(estimator).set_params(n_jobs=-1, random_state=seed)
    return Forest.of(
        estimator.fit(values.T, targets).estimators_,
        np.int8,
        impurity=not is_classifier(estimator),
    )


def _grow_locator(
    data: TrainingSet, rng: Generator, progress: Progress
) -> locator.Locator:
    features = presets.scattered_features(
        400, locator.SIZES, [0.3, 0.4, 0.3], 3, locator.MARGIN, rng
    )
    offsets = flat_offsets(features, locator.SIDE)
    views = _drawn(
        lambda subject, rng: _sample_overview(subject, data, offsets, rng),
        data,
        min(_OVERVIEWS, _OVERVIEWS_OF_AN_IMAGE * len(data.fitted)),
        rng,
        lambda done, total: progress(Step("Learning the whole shape", done, total)),
    )
    upright, poses, turned, turns = map(np.hstack, zip(*views, strict=True))
    # Every orientation must be a class, even one that no view happened to draw.
    turns[: len(ORIENTATIONS)] = range(len(ORIENTATIONS))
    shape = {"max_depth": 20, "max_features": 30}
    regressor = ExtraTreesRegressor(16, min_samples_leaf=6, **shape)
    classifier = ExtraTreesClassifier(10, min_samples_leaf=8, **shape)
    return locator.Locator(
        features,
        _grow(regressor, upright, np.hstack([_xy(row) for row in poses]), rng),
        _grow(classifier, turned, turns, rng),
    )


def _sample_overview(
    subject: Subject, data: TrainingSet, offsets: NDArray, rng: Generator
) -> tuple[NDArray, Points, NDArray, NDArray]:
    """Upright samples with the shape's pose, and turned ones with their turn."""
    pose, content = data.pose(subject), content_box(subject.pixels)
    centre, span = content.centre, complex(content.longer_side)
    if rng.random() < 0.6:  # As another device would frame it, or the finder.
        span = pose.factor * np.exp(rng.uniform(np.log(1.6), np.log(3.2)))
        centre = pose.centre + span * complex(*rng.normal(0, 0.08, 2))
    span *= cmath.exp(complex(*rng.normal(0, 0.11, 2)))
    view = locator.view(centre + span * complex(*rng.normal(0, 0.03, 2)), span)
    grey, inside = view.render(subject.pixels)
    grey = distortions.expose(grey, rng)
    if rng.random() < 0.3:
        inside = distortions.add_margins(grey, inside, rng)
    grid = view.cells(CELL)
    shape_centre = complex(grid.undo(np.array(pose.centre)))

    def sample(grey: NDArray, inside: NDArray) -> tuple[NDArray, Points]:
        haar = HaarMaps.of(grey, inside, locator.SIZES)
        xy = rng.integers(locator.SPAN, size=(_OVERVIEW_SAMPLES, 2)) + locator.MARGIN
        at = xy @ np.array([1, 1j])
        return haar.values.take(offsets[:, None] + haar.starts(at)), at

    upright, at = sample(grey, inside)
    poses = np.array([shape_centre - at, np.full(len(at), pose.factor / grid.factor)])
    turn = int(rng.integers(len(ORIENTATIONS)))
    moved = replace(ORIENTATIONS[turn], negative=False).undo(inside.view(np.uint8))
    turned, at = sample(ORIENTATIONS[turn].undo(grey), moved.view(bool))
    return upright, poses, turned, np.full(len(at), turn)


def _xy(points: Points) -> NDArray:
    return np.column_stack([points.real, points.imag])
