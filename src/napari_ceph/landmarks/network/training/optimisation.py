"""The loop that fits a network's weights."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from napari_ceph.files import write_atomically
from napari_ceph.landmarks.network.training.backbone import Backbone, freeze_statistics
from napari_ceph.landmarks.view import Pixels

_CHECKPOINT_EVERY = 200


class Lessons(Protocol):
    """A step's batch depends on its number alone, so that a run can resume."""

    def loss(
        self, network: torch.nn.Module, step: int, device: torch.device
    ) -> Tensor: ...

    def is_plotted(self, step: int) -> bool: ...


@dataclass(frozen=True)
class Schedule:
    """The first `frozen_blocks` of the backbone stay as they are.

    After the share `statistics_until` of the steps, so do all running statistics.
    """

    steps: int
    peak_rate: float
    frozen_blocks: int
    statistics_until: float

    def rate(self, step: int) -> float:
        """A short warm-up, then half a cosine."""
        done = step / self.steps
        shape = min(1.0, 0.02 + done / 0.04) * (1 + math.cos(math.pi * done)) / 2
        return self.peak_rate * shape


def as_images(inputs: Sequence[Pixels], device: torch.device) -> Tensor:
    images = torch.from_numpy(np.stack(inputs))
    return images.to(device, memory_format=torch.channels_last)


def optimise(
    network: Backbone,
    lessons: Lessons,
    schedule: Schedule,
    checkpoint: Path | None,
    on_step: Callable[[int, float | None], None],
) -> None:
    """Train `network` in place, resuming from `checkpoint` if that file exists."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    network.freeze_blocks(schedule.frozen_blocks)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    first, steps = 0, schedule.steps
    if checkpoint is not None and checkpoint.exists():
        state = torch.load(checkpoint, map_location=device, weights_only=True)
        network.load_state_dict(state["network"])
        optimiser.load_state_dict(state["optimiser"])
        first = state["step"]
    for step in range(first, steps):
        if step == max(first, round(schedule.statistics_until * steps)):
            freeze_statistics(network)
        optimiser.param_groups[0]["lr"] = schedule.rate(step)
        torch.manual_seed(step)  # So that a resumed run skips the same blocks.
        loss = lessons.loss(network, step, device)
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
        on_step(done, loss.item() if lessons.is_plotted(step) else None)
    network.to("cpu", memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]
