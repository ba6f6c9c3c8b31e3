"""What the first network is shown at each step, and how its answer is marked."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from napari_ceph.landmarks.geometry import Points
from napari_ceph.landmarks.network import inputs
from napari_ceph.landmarks.network.training import augmentation
from napari_ceph.landmarks.network.training.augmentation import Subject
from napari_ceph.landmarks.network.training.optimisation import as_images
from napari_ceph.landmarks.orientation import ORIENTATIONS
from napari_ceph.landmarks.view import Pixels

_CLOSE_UP_BATCH = 2
_OVERVIEW_BATCH = 6
_OVERVIEW_EVERY = 5
_TARGET_SIGMA = 0.7  # In cells.


@dataclass(frozen=True)
class MapLessons:
    """Close-ups, and at every few steps overviews in any orientation."""

    subjects: Sequence[Subject]
    seed: int

    def loss(self, network: torch.nn.Module, step: int, device: torch.device) -> Tensor:
        images, cells, orientations = _batch(self.subjects, step, self.seed)
        maps, scores = network(as_images(images, device))
        loss = _map_loss(maps, maps.new_tensor(np.stack([cells.real, cells.imag], -1)))
        if not _is_overview(step):
            return loss
        turns = torch.from_numpy(orientations).to(device)
        return 0.5 * (loss + functional.cross_entropy(scores, turns))

    def is_plotted(self, step: int) -> bool:
        return not _is_overview(step)


def _is_overview(step: int) -> bool:
    return step % _OVERVIEW_EVERY == 0


def _batch(
    subjects: Sequence[Subject], step: int, seed: int
) -> tuple[Sequence[Pixels], Points, NDArray]:
    """Inputs, points in cells (NaN where there is no target), and orientations."""
    rng = np.random.default_rng([seed, step])
    if _is_overview(step):
        orientations = rng.integers(len(ORIENTATIONS), size=_OVERVIEW_BATCH)
        orientations[: _OVERVIEW_BATCH // 2] = 0
        samples = [
            augmentation.overview(
                *subjects[int(rng.integers(len(subjects)))], ORIENTATIONS[index], rng
            )
            for index in orientations
        ]
    else:
        orientations = np.zeros(_CLOSE_UP_BATCH, int)
        # Every image is seen once before any is seen again.
        first = (step - step // _OVERVIEW_EVERY - 1) * _CLOSE_UP_BATCH
        samples = []
        for count in range(first, first + _CLOSE_UP_BATCH):
            epoch, place = divmod(count, len(subjects))
            order = np.random.default_rng([seed, epoch, 1]).permutation(len(subjects))
            samples.append(augmentation.close_up(*subjects[int(order[place])], rng))
    images, points = zip(*samples, strict=True)
    cells = (np.stack(points) + 0.5 + 0.5j) / inputs.STRIDE - 0.5 - 0.5j
    cells[orientations != 0] = np.nan
    return images, cells, orientations


def _map_loss(maps: Tensor, points: Tensor) -> Tensor:
    """Cross-entropy against a Gaussian, plus the miss of the mean near the target."""
    side = maps.shape[-1]
    known = ((points >= 0) & (points <= side - 1)).all(dim=-1)
    if not known.any():
        return maps.sum() * 0
    log_likelihood = maps[known].flatten(1).log_softmax(dim=1)
    # Only the cells near the target enter either term.
    reach = torch.arange(-4, 5, device=maps.device)
    cells = points[known].round().long()[:, None] + torch.cartesian_prod(reach, reach)
    on_map = ((cells >= 0) & (cells < side)).all(dim=-1)
    x, y = cells.clamp(0, side - 1).unbind(dim=-1)
    near = log_likelihood.gather(1, y * side + x)
    offsets = cells - points[known][:, None]
    closeness = -offsets.square().sum(dim=-1) / (2 * _TARGET_SIGMA**2)
    target = closeness.masked_fill(~on_map, -math.inf).softmax(dim=1)
    weights = near.masked_fill(~on_map, -math.inf).softmax(dim=1)
    miss = (weights[..., None] * offsets).sum(dim=1).square().sum(dim=-1)
    return (-(target * near).sum(dim=1) + 0.7 * (miss + 0.01).sqrt()).mean()
