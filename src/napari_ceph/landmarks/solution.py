"""From an appearance to the landmarks' places, and the signs of a miss at each."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from napari_ceph.landmarks.appearance import Appearance
from napari_ceph.landmarks.game import play
from napari_ceph.landmarks.geometry import Floats, Points, Pose
from napari_ceph.landmarks.refinement import Refinement
from napari_ceph.landmarks.shape import ShapeModel

SYMPTOMS = 8
_LEAST_SPREAD = 1e-3  # In extents of the shape, as the next three are.
_FAR = 0.035
_USUAL_GAP_TO_OVERVIEW = 0.03
_USUAL_GAP_TO_SECOND_LOOK = 0.005


@dataclass(frozen=True)
class Solution:
    """Upright points. `symptoms` is (landmark, sign), the log spread first."""

    points: Points
    pose: Pose
    symptoms: Floats

    @classmethod
    def of(
        cls,
        appearance: Appearance,
        shape: ShapeModel,
        refinement: Refinement | None,
        pins: Mapping[int, complex],
    ) -> "Solution":
        maps, second = appearance.maps, appearance.second_look
        points, pose = play(maps, shape, pins)
        if refinement:
            points = refinement.refine(maps, points, pose, pins)

        def log(lengths: Floats, floor: float) -> Floats:
            return np.log(lengths / pose.size + floor)

        spreads, tails = maps.scatter(points, _FAR * pose.size)
        spread = log(spreads, _LEAST_SPREAD)
        symptoms = np.zeros((len(points), SYMPTOMS))
        symptoms[:, 0], symptoms[:, 1] = spread, spread.mean()
        symptoms[:, 2] = np.log(maps.likelihood.max(axis=(1, 2)))
        symptoms[:, 3] = log(abs(points - appearance.overview), _USUAL_GAP_TO_OVERVIEW)
        symptoms[:, 4] = shape.supports(pose.undo(points))
        symptoms[:, 5] = np.log(tails + 1e-4)
        if second:
            symptoms[:, 6] = log(second.spreads, _LEAST_SPREAD)
            symptoms[:, 7] = log(abs(points - second.points), _USUAL_GAP_TO_SECOND_LOOK)
            # Beyond the frame there is nothing to look at.
            seen = appearance.visible(points, margin=0)
            points = np.where(seen, second.blended(points, spreads, pose.size), points)
        return cls(points, pose, symptoms)
