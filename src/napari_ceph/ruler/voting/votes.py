"""Section II.A: SIFT patches vote, through regression trees, for two points."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from napari_ceph.trees import Forest

SCALES = (0.125, 0.25, 0.5, 1.0)
# The paper's images are 1960 pixels wide, with about this many from sella to nasion.
_PAPER_WIDTH, _PAPER_HEAD = 1960, 650
_PATCH_HALF_WIDTH = 20  # Like the next, in pixels at each scale.
_NEIGHBOURHOOD = 36
_PATCHES = 250

Points = NDArray[np.complex128]


@dataclass(frozen=True)
class Normalised:
    """An image, and the factor that brings it to the paper's size."""

    pixels: NDArray
    factor: float

    @classmethod
    def of(cls, pixels: NDArray, head_px: float | None) -> "Normalised":
        factor = _PAPER_HEAD / head_px if head_px else _PAPER_WIDTH / max(pixels.shape)
        return cls(pixels, min(factor, 3 * _PAPER_WIDTH / max(pixels.shape)))

    def at(self, scale: float) -> NDArray[np.uint8]:
        zoom = scale * self.factor
        size = [max(1, round(side * zoom)) for side in self.pixels.shape[::-1]]
        resized = cv2.resize(self.pixels, size, interpolation=cv2.INTER_AREA)
        return cv2.normalize(resized, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)


def describe(pixels: NDArray[np.uint8], places: Points, half_width: float) -> NDArray:
    """The upright SIFT descriptor of the square around each of `places`."""
    # OpenCV's descriptor spans six times a keypoint's size.
    points = [cv2.KeyPoint(at.real, at.imag, half_width / 3, 0) for at in places]
    return cv2.SIFT_create().compute(pixels, points)[1]


def vote(trees: Sequence[Forest], image: Normalised) -> Points:
    """The two points, in the image's own pixels, from one tree for each scale."""
    rng, points = np.random.default_rng(0), None
    for tree, scale in zip(trees, SCALES, strict=False):
        pixels, zoom = image.at(scale), scale * image.factor
        places = _patches(pixels, None if points is None else points * zoom, rng)
        shifts = tree.predict(describe(pixels, places, _PATCH_HALF_WIDTH))
        votes = places[:, None] + shifts[:, ::2] + 1j * shifts[:, 1::2]
        # After the first scale, each point hears only the patches around it.
        every = 1 if points is None else 2
        # Equation 1 takes the mean; the median lets no blank patch pull on it.
        points = np.array([_median(votes[end::every, end]) for end in range(2)]) / zoom
    assert points is not None
    return points


def fit_trees(
    examples: Sequence[tuple[Normalised, Points]], scales: int, seed: int = 0
) -> list[Forest]:
    """A tree for each of the first `scales`, from images and their two points."""
    from sklearn.tree import DecisionTreeRegressor  # Slow to import.

    rng, trees = np.random.default_rng(seed), []
    for scale in SCALES[:scales]:
        features, shifts = [], []
        for image, points in examples:
            pixels, targets = image.at(scale), points * scale * image.factor
            places = _patches(pixels, None if scale == SCALES[0] else targets, rng)
            features.append(describe(pixels, places, _PATCH_HALF_WIDTH))
            shifts.append((targets - places[:, None]).view(np.float64))
        tree = DecisionTreeRegressor(
            min_samples_leaf=4, max_features=0.5, random_state=seed
        )
        trees.append(Forest.of([tree.fit(np.vstack(features), np.vstack(shifts))]))
    return trees


def _patches(pixels: NDArray, around: Points | None, rng: Generator) -> Points:
    """Random places: anywhere, or around each of two points in turn."""
    corner = np.array(pixels.shape[::-1]) - 1
    if around is None:
        xy = rng.uniform(0, corner, (_PATCHES, 2))
    else:
        centres = np.clip(around.view(np.float64).reshape(2, 2), 0, corner)
        centres = np.tile(centres, (_PATCHES // 2, 1))
        low, high = centres - _NEIGHBOURHOOD, centres + _NEIGHBOURHOOD
        xy = rng.uniform(np.maximum(low, 0), np.minimum(high, corner))
    return xy.view(np.complex128).ravel()


def _median(points: Points) -> complex:
    return complex(np.median(points.real), np.median(points.imag))
