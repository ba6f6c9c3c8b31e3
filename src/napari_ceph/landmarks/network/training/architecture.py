"""The two networks: one finds all the landmarks, and one looks again at each."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from napari_ceph.landmarks.network import fovea, inputs
from napari_ceph.landmarks.network.training.backbone import STAGES, Backbone, Unit

_CODE_GAIN = 3  # The codes start from nothing, and so must learn faster.


class _Pyramid(Backbone):
    """Merges the backbone's `levels`, from the coarsest to the finest."""

    def add_pyramid(self, levels: tuple[int, ...], width: int) -> None:
        self.levels = levels
        self.laterals = nn.ModuleList(
            Unit(STAGES[stage].width, width, linear=True) for stage in levels
        )
        self.merges = nn.ModuleList(Unit(width, width, 3) for _ in levels[1:])

    def merge(self, level: int, features: list[Tensor], coarser: Tensor) -> Tensor:
        enlarged = functional.interpolate(coarser, scale_factor=2.0)
        return self.merges[level](self.laterals[level](features[level]) + enlarged)


class HeatmapNetwork(_Pyramid):
    """Gives each landmark's map, and a score for each orientation, as logits."""

    def __init__(self, landmarks: int) -> None:
        super().__init__(STAGES)
        self.add_pyramid((1, 2, 4, 5), width=64)
        self.maps = nn.Conv2d(64, landmarks, 1, bias=False)
        self.orientation_features = nn.Conv2d(STAGES[-1].width, 128, 1)
        self.orientation = nn.Linear(128, 16)

    @staticmethod
    def example() -> Tensor:
        return torch.zeros(1, 2, inputs.OVERVIEW_SIDE, inputs.OVERVIEW_SIDE)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        x = self.stem(x)
        features = []
        for index, stage in enumerate(self.stages):
            x = stage(x)
            if index in self.levels:
                features.append(x)
        merged = self.laterals[-1](x)
        for level in reversed(range(len(self.merges))):
            merged = self.merge(level, features, merged)
        pooled = self.orientation_features(x).relu().mean(dim=(2, 3))
        return self.maps(merged), self.orientation(pooled)


class FoveaNetwork(_Pyramid):
    """Gives, for each view, the map of the one landmark that it is asked for.

    A landmark's code rescales and shifts the features at four depths, and its row
    of `maps` weighs the last ones.
    """

    def __init__(self, landmarks: int) -> None:
        # The last stage's maps are four cells wide, so wider kernels only cost time.
        super().__init__((*STAGES[:4], STAGES[4]._replace(kernel=3)))
        self.add_pyramid((1, 2, 4), width=48)
        widths = (*(STAGES[stage].width for stage in self.levels), 48)
        self.codes = nn.ModuleList(nn.Embedding(landmarks, 2 * each) for each in widths)
        self.maps = nn.Embedding(landmarks, 48)
        nn.init.normal_(self.maps.weight, std=0.1)
        for code in self.codes.parameters():
            nn.init.zeros_(code)

    def example(self) -> Tensor:
        return torch.zeros(self.maps.num_embeddings, 2, fovea.SIDE, fovea.SIDE)

    def forward(self, x: Tensor, landmarks: Tensor | None = None) -> Tensor:
        """Without `landmarks`, there is one view of each, in their order."""

        def asked(table: nn.Module) -> Tensor:
            rows = table.get_parameter("weight")
            return (rows if landmarks is None else rows[landmarks])[:, :, None, None]

        def coded(features: Tensor, depth: int) -> Tensor:
            gain, shift = (_CODE_GAIN * asked(self.codes[depth])).chunk(2, dim=1)
            return features * (1 + gain) + shift

        x = self.stem(x)
        features: list[Tensor] = []
        for index, stage in enumerate(self.stages):
            x = stage(x)
            if index in self.levels:
                x = coded(x, len(features))
                features.append(x)
        merged = coded(self.merge(1, features, self.laterals[-1](x)), len(features))
        return (self.merge(0, features, merged) * asked(self.maps)).sum(dim=1)

    def start_from(self, first: HeatmapNetwork) -> None:
        """Take the backbone of a network that has learnt these images already."""
        learnt = first.state_dict()
        for key, own in self.state_dict().items():
            if key.startswith(("stem.", "stages.")):
                narrower = own.shape != learnt[key].shape
                own.copy_(learnt[key][..., 1:-1, 1:-1] if narrower else learnt[key])
