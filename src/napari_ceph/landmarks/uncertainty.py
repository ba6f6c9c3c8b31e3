"""A radius that holds the true point nine times in ten, and the flag on large ones."""

import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat

from napari_ceph.landmarks.geometry import Floats
from napari_ceph.landmarks.solution import SYMPTOMS

COVERAGE = 0.9
_FLAGGED_SHARE = 0.12
# In extents of the shape; about 4 mm on a head. A weak model flags more for it.
_ALWAYS_FLAGGED = 0.035
_SMALLEST_ERROR = 1e-3
# A few held-out images have too few large errors to weigh the symptoms alone. These
# weights, of a map's spread and its far weight, count as so many points.
_USUAL_WEIGHTS = np.array([0.4, 0, 0, 0, 0, 0.2, 0, 0])
_USUAL_WEIGHTS_POINTS = 2000
_LANDMARK_FREEDOM = 8  # A landmark's own level is held far less firmly.
_MEAN_ERROR_IN_RADII = 0.54  # As for the bundled model on unseen images.
_SUREST = 0.9  # The least share of its base's radii that a fine-tuned model gets.


class Uncertainty(BaseModel):
    """The log of the radius, in extents of the shape, is linear in the symptoms."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    weights: Annotated[
        tuple[float, ...], Field(min_length=SYMPTOMS, max_length=SYMPTOMS)
    ]
    intercepts: list[float]
    flag_radius: PositiveFloat

    def radii(self, signs: Floats) -> Floats:
        return np.exp(np.minimum(signs @ self.weights + self.intercepts, 0))

    def for_landmarks(self, rows: Sequence[int | None]) -> "Uncertainty":
        """`rows` has each landmark's place in this model, or None for a new one."""
        usual = float(np.mean(self.intercepts))
        intercepts = [usual if row is None else self.intercepts[row] for row in rows]
        return self.model_copy(update={"intercepts": intercepts})

    def levelled(self, signs: Floats, errors: Floats) -> "Uncertainty":
        """Scaled to held-out errors that are too few to shape the regression.

        Their 90th percentile would be mostly chance, so their mean is used, and
        the present level counts as one more image.
        """
        levels = np.nanmean(errors / self.radii(signs), axis=1) / _MEAN_ERROR_IN_RADII
        return self._scaled(float(np.mean([*levels, 1])))

    def no_surer_than(self, base: "Uncertainty", signs: Floats) -> "Uncertainty":
        """Labels that are accepted detections make any model's errors look small."""
        shortfall = _SUREST * np.median(base.radii(signs) / self.radii(signs))
        return self._scaled(max(1, float(shortfall)))

    def _scaled(self, factor: float) -> "Uncertainty":
        return Uncertainty(
            weights=self.weights,
            intercepts=[each + math.log(factor) for each in self.intercepts],
            flag_radius=min(self.flag_radius * factor, _ALWAYS_FLAGGED),
        )

    @classmethod
    def fit(
        cls, signs: Floats, errors: Floats, undisturbed: NDArray[np.bool_]
    ) -> "Uncertainty":
        """Fit on held-out (image, landmark) `errors`, NaN where there is no label.

        All the images shape the regression. The `undisturbed` ones set its level.
        """
        from sklearn.linear_model import GammaRegressor  # Slow to import.

        known = np.isfinite(errors)
        landmark = _LANDMARK_FREEDOM * np.eye(errors.shape[1])[np.nonzero(known)[1]]
        deviations = signs[known].std(axis=0) + 1e-3
        features = np.hstack([signs[known] / deviations, landmark])
        expected = np.exp(signs[known] @ _USUAL_WEIGHTS)
        ratios = (errors[known] + _SMALLEST_ERROR) / expected
        penalty = _USUAL_WEIGHTS_POINTS / known.sum()
        regression = GammaRegressor(alpha=penalty, max_iter=1000).fit(features, ratios)
        weights = _USUAL_WEIGHTS + regression.coef_[:SYMPTOMS] / deviations
        intercepts = _LANDMARK_FREEDOM * regression.coef_[SYMPTOMS:]

        usual = known & undisturbed[:, None]
        unscaled = np.exp(signs @ weights + intercepts)[usual]
        level = _level(errors[usual], unscaled)
        flag_radius = np.quantile(unscaled * level, 1 - _FLAGGED_SHARE)
        return cls(
            weights=tuple(weights),
            intercepts=list(intercepts + np.log(level)),
            flag_radius=min(flag_radius, _ALWAYS_FLAGGED),
        )


def _level(errors: Floats, radii: Floats) -> float:
    """The factor on `radii` at the rank that split conformal prediction prescribes."""
    scores = np.sort((errors + 1e-9) / radii)
    return float(scores[min(math.ceil(COVERAGE * (len(scores) + 1)), len(scores)) - 1])
