"""EfficientNet-Lite0, on which both networks are built."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

IMAGENET_WEIGHTS = "timm/efficientnet_lite0.ra_in1k"
_DEEPEST_SKIP_RATE = 0.3


class Stage(NamedTuple):
    width: int
    kernel: int
    stride: int
    depth: int


# Lite0's seventh is left out.
STAGES = (
    Stage(16, 3, 1, 1),
    Stage(24, 3, 2, 2),
    Stage(40, 5, 2, 2),
    Stage(80, 3, 2, 3),
    Stage(112, 5, 1, 3),
    Stage(192, 5, 2, 4),
)


class Unit(nn.Module):
    """Convolution, batch normalisation and, unless `linear`, ReLU6."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: int = 1,
        stride: int = 1,
        *,
        groups: int = 1,
        linear: bool = False,
    ) -> None:
        super().__init__()
        self.conv = nn.Conv2d(
            inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False
        )
        self.norm = nn.BatchNorm2d(outputs, momentum=0.03)
        self.linear = linear

    def forward(self, x: Tensor) -> Tensor:
        conv, norm = self.conv, self.norm
        if self.training and not norm.training:
            # Frozen statistics fold into the kernel, which saves a pass over x.
            assert norm.running_mean is not None
            assert norm.running_var is not None
            gain = norm.weight * torch.rsqrt(norm.running_var + norm.eps)
            x = conv._conv_forward(
                x,
                conv.weight * gain[:, None, None, None],
                norm.bias - norm.running_mean * gain,
            )
        else:
            x = norm(conv(x))
        return x if self.linear else functional.relu6(x, inplace=True)


class Block(nn.Module):
    """An inverted residual block, which a share of the training views skip."""

    skip_rate = 0.0

    def __init__(self, inputs: int, outputs: int, kernel: int, stride: int) -> None:
        super().__init__()
        wide = inputs if outputs == STAGES[0].width else 6 * inputs
        self.units = nn.Sequential(
            *([Unit(inputs, wide)] if wide != inputs else []),
            Unit(wide, wide, kernel, stride, groups=wide),
            Unit(wide, outputs, linear=True),
        )
        self.residual = stride == 1 and inputs == outputs

    def forward(self, x: Tensor) -> Tensor:
        if not self.residual:
            return self.units(x)
        if not self.training:
            return x + self.units(x)
        kept = functional.dropout(x.new_ones(len(x), 1, 1, 1), self.skip_rate)
        return x + kept * self.units(x)


class Backbone(nn.Module):
    def __init__(self, stages: Sequence[Stage]) -> None:
        super().__init__()
        channels = 32
        self.stem = Unit(2, channels, 3, 2)
        self.stages = nn.ModuleList()
        for width, kernel, stride, depth in stages:
            rest = (Block(width, width, kernel, 1) for _ in range(depth - 1))
            first = Block(channels, width, kernel, stride)
            self.stages.append(nn.Sequential(first, *rest))
            channels = width
        # With all its blocks in every step, a network learns its labels' slips too.
        for depth, block in enumerate(self._blocks, 1):
            block.skip_rate = _DEEPEST_SKIP_RATE * depth / len(self._blocks)

    @property
    def _blocks(self) -> list[Block]:
        return [each for each in self.modules() if isinstance(each, Block)]

    def freeze_blocks(self, count: int) -> None:
        """The first ones cost the most to train, and what they know is general."""
        for block in [self.stem, *self._blocks][:count]:
            freeze_statistics(block.requires_grad_(False))

    def load_imagenet(self, weights: dict[str, Tensor]) -> None:
        """Fill the backbone from the state of timm's `efficientnet_lite0`."""
        # The stem saw red, green and blue; each of our channels gets half their sum.
        stem = weights["conv_stem.weight"].sum(1, keepdim=True).repeat(1, 2, 1, 1) / 2
        _load_unit(self.stem, {**weights, "stem.weight": stem}, "stem", "bn1")
        for stage_index, stage in enumerate(self.stages):
            names = ("dw", "pw") if stage_index == 0 else ("pw", "dw", "pwl")
            for block_index, block in enumerate(stage.children()):
                prefix = f"blocks.{stage_index}.{block_index}"
                for index, name in enumerate(names):
                    unit = block.get_submodule(f"units.{index}")
                    conv, norm = f"{prefix}.conv_{name}", f"{prefix}.bn{index + 1}"
                    _load_unit(unit, weights, conv, norm)


def freeze_statistics(network: nn.Module) -> None:
    """Normalise with the running statistics from now on, as detection does."""
    for module in network.modules():
        if isinstance(module, nn.BatchNorm2d):
            module.eval()


def _load_unit(
    unit: nn.Module, weights: dict[str, Tensor], conv: str, norm: str
) -> None:
    unit.load_state_dict(
        {
            key: weights[key.replace("conv", conv).replace("norm", norm)]
            for key in unit.state_dict()
        }
    )
