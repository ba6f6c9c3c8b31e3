"""What a user chooses about a training run, and what the run reports back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from napari_ceph.errors import CephError
from napari_ceph.landmarks.model import Model
from napari_ceph.landmarks.model_file import load_model


@dataclass(frozen=True)
class Recipe:
    """`base` and `steps` are the network's, and `preset` is the forest's.

    `auxiliary` landmarks help to find the others, and stay out of the results.
    Those named in `without` are not learnt at all.
    """

    engine: Literal["network", "forest"] = "network"
    preset: Literal["default", "paper"] = "default"
    base: Model | Literal["bundled", "imagenet"] = "bundled"
    auxiliary: Sequence[str] = ()
    without: Sequence[str] = ()
    steps: int | None = None
    seed: int = 0
    name: str = "custom"
    description: str = ""

    def __post_init__(self) -> None:
        if self.engine not in ("network", "forest"):
            raise CephError(f"The engine is network or forest, not {self.engine}.")
        if self.preset not in ("default", "paper"):
            raise CephError(f"The preset is default or paper, not {self.preset}.")

    @cached_property
    def start(self) -> Model | None:
        """The model that is fine-tuned, if any."""
        if self.engine == "forest" or self.base == "imagenet":
            return None
        if isinstance(self.base, Model):
            return self.base
        return load_model(None if self.base == "bundled" else self.base)


@dataclass(frozen=True)
class Step:
    """How far an activity has come. `loss` is a point on its curve, if it has one."""

    activity: str
    done: int
    total: int
    loss: float | None = None


# Raising an exception from it cancels the run.
Progress = Callable[[Step], None]
