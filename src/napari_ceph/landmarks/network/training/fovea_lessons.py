"""What the second network is shown at each step, and how its answer is marked."""

import cmath
from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from napari_ceph.landmarks.distortions import expose
from napari_ceph.landmarks.geometry import Floats
from napari_ceph.landmarks.network import fovea, inputs
from napari_ceph.landmarks.network.fovea import Fovea
from napari_ceph.landmarks.network.training.augmentation import Subject, add_tag
from napari_ceph.landmarks.network.training.optimisation import as_images
from napari_ceph.landmarks.view import Pixels

_MOST_VIEWS = 30
_MOST_VIEWS_OF_A_LANDMARK = 3
# Deviations of a view's aim, in extents of the shape. Were they as small as the
# first network's misses, this one would learn to repeat its answer.
_AIMS = (0.008, 0.015, 0.023)
_TARGET_SIGMA = 0.7 * inputs.STRIDE
_MISS_WEIGHT = 0.25  # For each step of the fovea.


class FoveaLessons:
    """Views aimed near a landmark, with each landmark in turn."""

    def __init__(self, subjects: Sequence[Subject], seed: int) -> None:
        self._subjects, self._seed = subjects, seed
        self._foveas = [Fovea.on(pixels, pose.size) for pixels, _, pose in subjects]
        labelled = np.isfinite([points for _, points, _ in subjects])
        self._showing = [np.flatnonzero(column) for column in labelled.T]

    def loss(self, network: torch.nn.Module, step: int, device: torch.device) -> Tensor:
        rng = np.random.default_rng([self._seed, step, 2])
        count = len(self._showing)
        views = min(_MOST_VIEWS, _MOST_VIEWS_OF_A_LANDMARK * count)
        landmarks = (step * views + np.arange(views)) % count
        images, offsets = zip(*(self.view(int(p), rng) for p in landmarks), strict=True)
        maps = network(as_images(images, device), torch.from_numpy(landmarks))
        return _loss(maps, np.array(offsets))

    def is_plotted(self, step: int) -> bool:
        return True

    def view(self, landmark: int, rng: Generator) -> tuple[Pixels, Floats]:
        """An input, and how many steps right of its middle and down the point is."""
        index = rng.choice(self._showing[landmark])
        _, points, pose = self._subjects[index]
        jitter = cmath.exp(complex(rng.normal(0, 0.08), rng.normal(0, 0.06)))
        skewed = np.array([1, 1j]) + rng.normal(0, 0.05, 4).view(np.complex128)
        axes = skewed * jitter * pose.factor / fovea.STEPS_IN_SHAPE
        offset = rng.normal(0, rng.choice(_AIMS) * fovea.STEPS_IN_SHAPE, 2)
        grey = self._foveas[index].render(points[landmark] - offset @ axes, *axes)
        grey = expose(grey, rng)
        if rng.random() < 0.1:
            add_tag(grey, fovea.SIDE // 2, rng)
        return fovea.to_input(grey), offset


def _loss(maps: Tensor, offsets: Floats) -> Tensor:
    """Cross-entropy against a Gaussian, plus the miss of the map's mean."""
    gaps = maps.new_tensor(fovea.CELL_PIXELS - fovea.to_pixels(offsets)[..., None])
    x, y = (-0.5 * (gaps / _TARGET_SIGMA) ** 2).softmax(dim=-1).unbind(dim=1)
    log_likelihood = maps.flatten(1).log_softmax(dim=1).view_as(maps)
    entropy = -(y[:, :, None] * x[:, None] * log_likelihood).sum(dim=(1, 2))
    likelihood = log_likelihood.exp()
    margins = torch.stack([likelihood.sum(dim=1), likelihood.sum(dim=2)], dim=1)
    miss = margins @ maps.new_tensor(fovea.CELL_STEPS) - maps.new_tensor(offsets)
    return (entropy + _MISS_WEIGHT * (miss.square().sum(dim=1) + 0.1).sqrt()).mean()
