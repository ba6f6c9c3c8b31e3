"""Running the forests."""

import io
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_ceph.landmarks.forest.haar import CELL, HaarMaps, flat_offsets
from napari_ceph.landmarks.forest.locator import Locator
from napari_ceph.landmarks.forest.plan import Plan
from napari_ceph.landmarks.forest.voting import search
from napari_ceph.landmarks.geometry import Floats, Points, Pose
from napari_ceph.landmarks.maps import Maps, softmax
from napari_ceph.trees import Forest

_PLAN, _ARRAYS = "forest.json", "forest.npz"
_OUTSIDE_WINDOW = 1e-15


@dataclass(frozen=True)
class _VotedMaps(Maps):
    """Maps whose peaks count only as far as the classifiers recognise them.

    A window always has a best place, and that lies near the mean shape. In mere
    noise, a few landmarks would thus seem to be found.
    """

    evidence: float

    @cached_property
    def peaks(self) -> tuple[Points, Floats]:
        places, weights = super().peaks
        return places, weights * self.evidence

    def merged(self, other: Maps) -> Maps:
        both = super().merged(other)
        return _VotedMaps(both.likelihood, both.grid, self.evidence)


class ForestEngine:
    """The `Engine` whose maps are the votes of `forests[landmark][stage]`.

    `features[stage]` has a row of (Haar map, rows, columns) for each feature.
    """

    kind = "forest"

    def __init__(
        self,
        plan: Plan,
        mean: Points,
        locator: Locator,
        features: list[NDArray],
        forests: list[list[Forest]],
    ) -> None:
        self.plan, self.mean, self.locator = plan, mean, locator
        self.features, self.forests = features, forests
        self.landmarks = len(forests)
        offsets = [flat_offsets(each, plan.side) for each in features]
        self._readers = [list(map(Forest.reading, each, offsets)) for each in forests]
        # The first cell of each landmark's window, in the Haar maps.
        first = (plan.side // 2 - plan.reach) * (1 + 1j)
        self.corners = np.round(mean * plan.extent) + first

    @classmethod
    def load(cls, read: Callable[[str], bytes]) -> "ForestEngine":
        plan = Plan.model_validate_json(read(_PLAN))
        arrays = np.load(io.BytesIO(read(_ARRAYS)), allow_pickle=False)
        mean, stages = arrays["mean"], range(max(e.stage for e in plan.passes) + 1)
        locator = Locator(
            arrays["locator"],
            Forest.from_arrays(arrays, "poses"),
            Forest.from_arrays(arrays, "orientations"),
        )
        features = [arrays[f"features.{stage}"] for stage in stages]
        forests = [
            [Forest.from_arrays(arrays, f"{landmark}.{stage}") for stage in stages]
            for landmark in range(len(mean))
        ]
        return cls(plan, mean, locator, features, forests)

    def members(self) -> dict[str, bytes]:
        arrays = {"mean": self.mean, "locator": self.locator.features}
        arrays |= self.locator.poses.arrays("poses")
        arrays |= self.locator.orientations.arrays("orientations")
        for stage, features in enumerate(self.features):
            arrays[f"features.{stage}"] = features
            for landmark, forests in enumerate(self.forests):
                arrays |= forests[stage].arrays(f"{landmark}.{stage}")
        stream = io.BytesIO()
        np.savez(stream, allow_pickle=False, **arrays)
        return {_PLAN: self.plan.model_dump_json().encode(), _ARRAYS: stream.getvalue()}

    def overview(
        self, pixels: NDArray, centre: complex, span: complex
    ) -> tuple[Maps, Floats]:
        return self.locator.look(pixels, centre, span, self.mean)

    def second_look(self, pixels: NDArray, pose: Pose, maps: Maps) -> None:
        """A close-up's last pass has been one."""

    def close_up(self, pixels: NDArray, pose: Pose) -> Maps:
        plan = self.plan
        view = plan.view(pose)
        haar = HaarMaps.of(*view.render(pixels), plan.sizes)
        with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
            found = pool.map(
                lambda forests, corner: search(haar, forests, corner, plan),
                self._readers,
                self.corners,
            )
        windows, evidence = zip(*found, strict=True)
        side, margin = plan.side - 2 * plan.margin, plan.margin * (1 + 1j)
        likelihood = np.full((self.landmarks, side, side), _OUTSIDE_WINDOW, np.float32)
        for own, logs, at in zip(
            likelihood, windows, self.corners - margin, strict=True
        ):
            window = own[int(at.imag) :, int(at.real) :][: len(logs), : len(logs)]
            window += softmax(logs, (0, 1))
        grid = view.cells(CELL)
        grid = Pose(grid.factor, grid.centre + grid.factor * margin)
        return _VotedMaps(likelihood, grid, float(np.mean(evidence)))
