"""What a measurement is compared with: norms by age and sex, and classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, model_validator

from napari_ceph.io.study import OLDEST

# Rounding must not push a value that lies on a limit over it.
_SLACK = 1e-9


class Entry(BaseModel):
    """A part of an analysis file, where a misspelt key must not pass unnoticed."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Norm(Entry):
    """A mean with its SD, or a range, for the people of one sex or age, or for all.

    The norm holds from the first of `ages` until the second. It stands for the
    first, and moves by `per_year` up to the age of `grows_until`.
    """

    mean: float | None = None
    sd: PositiveFloat | None = None
    range: tuple[float, float] | None = None
    sex: Literal["f", "m"] | None = None
    ages: tuple[float, float] | None = None
    per_year: float = 0.0
    grows_until: PositiveFloat = OLDEST
    origin: str = Field(min_length=1)
    enlargement: float = Field(1.0, ge=1, le=1.5)

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        given = [each is not None for each in (self.mean, self.sd, self.range)]
        if given not in ([True, True, False], [False, False, True]):
            raise ValueError("a norm has either a mean and an sd, or a range")
        if any(pair and pair[0] >= pair[1] for pair in (self.range, self.ages)):
            raise ValueError("the lower limit goes first")
        if self.per_year and not self.ages:
            raise ValueError("per_year needs ages, to say at which age it starts")
        return self

    @property
    def credit(self) -> str:
        if self.enlargement == 1:
            return self.origin
        return f"{self.origin} (lengths divided by {self.enlargement:g})"


class Class(Entry):
    """A type that holds the values in `range`, both limits included, or beyond one."""

    number: int
    words: str = ""
    range: tuple[float, float] = (-np.inf, np.inf)
    above: float = -np.inf
    below: float = np.inf

    def holds(self, values: NDArray) -> NDArray:
        beyond = (values > self.above + _SLACK) & (values < self.below - _SLACK)
        return beyond & (side(values, *self.range) == 0)


@dataclass(frozen=True)
class Expected:
    """The life-size norm for each of several people, NaN where there is none.

    `low` and `high` are the ends of its range, or one SD to each side of its mean.
    """

    mean: NDArray
    sd: NDArray
    low: NDArray
    high: NDArray
    origin: NDArray
    why_none: NDArray


def expected(
    norms: Sequence[Norm], ages: NDArray, sexes: NDArray, *, is_length: bool
) -> Expected:
    """The first norm that fits each person. An unknown age is NaN, and a sex ''."""
    mean, sd, low, high = np.full((4, len(ages)), np.nan)
    origin = np.full(len(ages), "", object)
    for norm in reversed(norms):
        fits, growth = np.ones(len(ages), bool), np.zeros(len(ages))
        if norm.sex:
            fits &= sexes == norm.sex
        if norm.ages:
            fits &= (norm.ages[0] <= ages) & (ages < norm.ages[1])
            years = np.minimum(ages, norm.grows_until) - norm.ages[0]
            growth = norm.per_year * np.maximum(years, 0)
        film = norm.enlargement if is_length else 1
        if norm.range:
            mean[fits] = sd[fits] = np.nan
            low[fits], high[fits] = ((end + growth[fits]) / film for end in norm.range)
        elif norm.mean is not None and norm.sd is not None:
            mean[fits], sd[fits] = (norm.mean + growth[fits]) / film, norm.sd / film
            low[fits], high[fits] = mean[fits] - sd[fits], mean[fits] + sd[fits]
        origin[fits] = norm.credit
    why_none = np.where(np.isnan(low), _why_none(norms, ages, sexes), "")
    return Expected(mean, sd, low, high, origin, why_none)


def side(values: NDArray, low: NDArray | float, high: NDArray | float) -> NDArray:
    """-1 below, 0 within and 1 above the limits; NaN if anything is unknown."""
    outside = 1.0 * (values > high + _SLACK) - (values < low - _SLACK)
    return np.where(np.isnan(values) | np.isnan(low), np.nan, outside)


def classify(classes: Sequence[Class], values: NDArray) -> NDArray:
    """The index of the first class that holds each value, or -1."""
    indices = np.full(values.shape, -1)
    for index, each in reversed(list(enumerate(classes))):
        indices[each.holds(values)] = index
    return indices


def _why_none(norms: Sequence[Norm], ages: NDArray, sexes: NDArray) -> NDArray:
    by_age, by_sex = any(n.ages for n in norms), any(n.sex for n in norms)
    group = " and ".join(["age"] * by_age + ["sex"] * by_sex)
    reasons = [
        f"no norm for this {group}" if norms else "",
        "norm needs the age",
        "norm needs the sex",
        "norm needs age and sex",
    ]
    lacking = 1 * (by_age & np.isnan(ages)) + 2 * (by_sex & (sexes == ""))
    return np.array(reasons, object)[lacking]
