"""The loop that fits the network's weights."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from napari_ceph.files import write_atomically
from napari_ceph.landmarks.geometry import Points, Pose
from napari_ceph.landmarks.network import inputs
from napari_ceph.landmarks.network.training import augmentation
from napari_ceph.landmarks.network.training.architecture import HeatmapNetwork
from napari_ceph.landmarks.orientation import ORIENTATIONS

Subject = tuple[NDArray, Points, Pose]

_CLOSE_UP_BATCH = 2
_OVERVIEW_BATCH = 6
_OVERVIEW_EVERY = 5
_TARGET_SIGMA = 0.7  # In cells.
_CHECKPOINT_EVERY = 200


def seed_weights(seed: int) -> None:
    """Fix the random weights of the networks made from now on."""
    torch.manual_seed(seed)


def optimise(
    network: HeatmapNetwork,
    subjects: Sequence[Subject],
    *,
    steps: int,
    fine_tuning: bool,
    seed: int,
    checkpoint: Path | None,
    on_step: Callable[[int, float | None], None],
) -> None:
    """Train `network` in place, resuming from `checkpoint` if that file exists."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    peak_rate = 6e-4 if fine_tuning else 1.5e-3
    if fine_tuning:
        network.freeze_first_stages()
    # Overviews and close-ups differ in their batch statistics, so the last steps
    # use the shared ones that detection will.
    frozen_from = 0 if fine_tuning else round(0.7 * steps)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02, fused=True)
    first = 0
    if checkpoint is not None and checkpoint.exists():
        state = torch.load(checkpoint, map_location=device, weights_only=True)
        network.load_state_dict(state["network"])
        optimiser.load_state_dict(state["optimiser"])
        first = state["step"]
    for step in range(first, steps):
        if step == max(first, frozen_from):
            network.freeze_statistics()
        optimiser.param_groups[0]["lr"] = peak_rate * _schedule(step / steps)
        images, points, orientations = (
            part.to(device) for part in _batch(subjects, step, seed)
        )
        maps, scores = network(images.contiguous(memory_format=torch.channels_last))
        loss = _map_loss(maps, points)
        if _is_overview(step):
            loss = 0.5 * (loss + functional.cross_entropy(scores, orientations))
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 3.0, foreach=True)
        optimiser.step()
        done = step + 1
        if checkpoint is not None and (done % _CHECKPOINT_EVERY == 0 or done == steps):
            state = {
                "network": network.state_dict(),
                "optimiser": optimiser.state_dict(),
                "step": done,
            }
            with write_atomically(checkpoint) as stream:
                torch.save(state, stream)
        on_step(done, None if _is_overview(step) else loss.item())
    network.to("cpu", memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]


def _schedule(progress: float) -> float:
    """A short warm-up, then half a cosine."""
    return min(1.0, 0.02 + progress / 0.04) * (1 + math.cos(math.pi * progress)) / 2


def _is_overview(step: int) -> bool:
    return step % _OVERVIEW_EVERY == 0


def _batch(
    subjects: Sequence[Subject], step: int, seed: int
) -> tuple[Tensor, Tensor, Tensor]:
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
    images, points = (np.stack(part) for part in zip(*samples, strict=True))
    cells = (points + 0.5 + 0.5j) / inputs.STRIDE - 0.5 - 0.5j
    cells[orientations != 0] = np.nan
    return (
        torch.from_numpy(images),
        torch.view_as_real(torch.from_numpy(cells)).float(),
        torch.from_numpy(orientations),
    )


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
