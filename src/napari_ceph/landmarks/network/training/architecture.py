"""EfficientNet-Lite0 under a feature pyramid, with a map for each landmark."""

import torch
from torch import Tensor, nn
from torch.nn import functional

IMAGENET_WEIGHTS = "timm/efficientnet_lite0.ra_in1k"
# Channels, kernel, stride and depth of each stage. Lite0's seventh is left out.
_STAGES = (
    (16, 3, 1, 1),
    (24, 3, 2, 2),
    (40, 5, 2, 2),
    (80, 3, 2, 3),
    (112, 5, 1, 3),
    (192, 5, 2, 4),
)
_PYRAMID_STAGES = (1, 2, 4, 5)
_PYRAMID_WIDTH = 64
_GENERAL_STAGES = 3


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
    """An inverted residual block."""

    def __init__(self, inputs: int, outputs: int, kernel: int, stride: int) -> None:
        super().__init__()
        wide = inputs if outputs == _STAGES[0][0] else 6 * inputs
        self.units = nn.Sequential(
            *([Unit(inputs, wide)] if wide != inputs else []),
            Unit(wide, wide, kernel, stride, groups=wide),
            Unit(wide, outputs, linear=True),
        )
        self.residual = stride == 1 and inputs == outputs

    def forward(self, x: Tensor) -> Tensor:
        return x + self.units(x) if self.residual else self.units(x)


class HeatmapNetwork(nn.Module):
    """Gives each landmark's map, and a score for each orientation, as logits."""

    def __init__(self, landmarks: int) -> None:
        super().__init__()
        channels = 32
        self.stem = Unit(2, channels, 3, 2)
        self.stages = nn.ModuleList()
        for width, kernel, stride, depth in _STAGES:
            rest = (Block(width, width, kernel, 1) for _ in range(depth - 1))
            first = Block(channels, width, kernel, stride)
            self.stages.append(nn.Sequential(first, *rest))
            channels = width
        width = _PYRAMID_WIDTH
        self.laterals = nn.ModuleList(
            Unit(_STAGES[stage][0], width, linear=True) for stage in _PYRAMID_STAGES
        )
        self.merges = nn.ModuleList(Unit(width, width, 3) for _ in _PYRAMID_STAGES[1:])
        self.maps = nn.Conv2d(width, landmarks, 1, bias=False)
        self.orientation_features = nn.Conv2d(channels, 128, 1)
        self.orientation = nn.Linear(128, 16)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        x = self.stem(x)
        features = []
        for index, stage in enumerate(self.stages):
            x = stage(x)
            if index in _PYRAMID_STAGES:
                features.append(x)
        merged = self.laterals[-1](x)
        for level in reversed(range(len(self.merges))):
            coarser = functional.interpolate(merged, scale_factor=2.0)
            merged = self.merges[level](self.laterals[level](features[level]) + coarser)
        pooled = self.orientation_features(x).relu().mean(dim=(2, 3))
        return self.maps(merged), self.orientation(pooled)

    def freeze_statistics(self) -> None:
        """Normalise with the running statistics from now on, as detection does."""
        for module in self.modules():
            if isinstance(module, nn.BatchNorm2d):
                module.eval()

    def freeze_first_stages(self) -> None:
        """They cost the most to train, and a few new images teach them nothing."""
        for module in (self.stem, self.stages[:_GENERAL_STAGES]):
            module.requires_grad_(False)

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


def _load_unit(
    unit: nn.Module, weights: dict[str, Tensor], conv: str, norm: str
) -> None:
    unit.load_state_dict(
        {
            key: weights[key.replace("conv", conv).replace("norm", norm)]
            for key in unit.state_dict()
        }
    )
