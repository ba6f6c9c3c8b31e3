"""The forest engine's two recipes: the paper's, and ours."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    RandomForestClassifier,
)

from napari_ceph.landmarks.forest.haar import CELL, TYPES
from napari_ceph.landmarks.forest.plan import Pass, Plan
from napari_ceph.landmarks.geometry import Floats

PAPER_MM_PER_PIXEL = 0.3
_PAPER_TYPES = 5
_HEAD_MM = 125  # The extent that is assumed where no image has a scale.


@dataclass(frozen=True)
class Stage:
    """How one forest for each landmark is grown.

    Each view gives `samples` cells around the landmark, at `scatter` cells' standard
    deviation. A classifier takes a share of them from within `hit` cells instead.
    """

    features: NDArray[np.integer]
    estimator: Any
    samples: int
    scatter: float
    hit: float = 0


@dataclass(frozen=True)
class Preset:
    """`views` of the training images are drawn in all, `bent` or as they are."""

    plan: Plan
    stages: list[Stage]
    views: int
    bent: bool


def paper(extent_mm: float | None, reach: float) -> Preset:
    """Five types at three sizes and 121 places, for 40 classifiers of depth 10."""
    pixels = (extent_mm or _HEAD_MM) / PAPER_MM_PER_PIXEL
    extent = int(np.clip(round(pixels / CELL), 32, 400))
    sizes, near = [4, 8, 16], range(-5, 6)
    maps = [row * len(TYPES) + kind for row in range(3) for kind in range(_PAPER_TYPES)]
    plan = Plan(
        extent=extent,
        reach=round(reach * extent),
        margin=max(near),
        sizes=sizes,
        passes=[
            Pass(stage=0, spacing=3, places=400, blur=2.0, power=1, carry=0),
            Pass(stage=0, spacing=1, places=250, blur=1.0, power=3, carry=0),
        ],
    )
    stage = Stage(
        np.array(list(product(maps, near, near))),
        RandomForestClassifier(40, max_depth=10, max_features=20),
        samples=24,
        scatter=0.4 * plan.reach,
        hit=1.5,
    )
    return Preset(plan, [stage], views=260, bent=False)


def default(reach: float, rng: Generator) -> Preset:
    """Two forests whose patches vote for the landmark, then one that recognises it."""
    extent, sizes = 160, [4, 8, 16, 32]
    plan = Plan(
        extent=extent,
        reach=round(reach * extent),
        margin=32,
        sizes=sizes,
        passes=[
            Pass(stage=0, spacing=3, places=220, blur=1.5, power=3, carry=0),
            Pass(stage=1, spacing=2, places=90, blur=1.0, power=3, carry=0.4),
            Pass(stage=2, spacing=1, places=140, blur=0.7, power=3, carry=0.4),
        ],
    )
    coarse = Stage(
        scattered_features(500, sizes, [0.1, 0.3, 0.35, 0.25], 4, plan.margin, rng),
        ExtraTreesRegressor(12, max_depth=14, min_samples_leaf=6, max_features=30),
        samples=30,
        scatter=0.4 * plan.reach,
    )
    fine = Stage(
        scattered_features(400, sizes, [0.4, 0.35, 0.2, 0.05], 2, plan.margin, rng),
        ExtraTreesRegressor(10, max_depth=14, min_samples_leaf=6, max_features=30),
        samples=24,
        scatter=3.5,
    )
    judge = Stage(
        scattered_features(700, sizes, [0.45, 0.35, 0.15, 0.05], 2, plan.margin, rng),
        ExtraTreesClassifier(48, max_depth=14, min_samples_leaf=4, max_features=40),
        samples=36,
        scatter=4,
        hit=1.2,
    )
    return Preset(plan, [coarse, fine, judge], views=900, bent=True)


def scattered_features(
    count: int,
    sizes: list[int],
    shares: list[float] | Floats,
    scatter: float,
    margin: int,
    rng: Generator,
) -> NDArray[np.integer]:
    """Random features, of which the larger lie further out."""
    rows = rng.choice(len(sizes), count, p=shares)
    maps = rows * len(TYPES) + rng.integers(len(TYPES), size=count)
    deviations = scatter * (np.array(sizes)[rows, None] / sizes[0]) ** 0.7
    offsets = np.round(rng.normal(0, deviations, (count, 2))).clip(-margin, margin)
    return np.unique(np.column_stack([maps, offsets]).astype(int), axis=0)
