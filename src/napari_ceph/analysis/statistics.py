"""How well readers agree on (subject, reader) values that have no gaps."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import fdtri

_UPPER_TAIL = 0.975
_SDS_IN_THE_LIMITS = 1.96


def icc(values: NDArray) -> tuple[float, float, float]:
    """ICC(2,1) of Shrout and Fleiss (1979), and its 95 % interval.

    That is the two-way model with random readers, for the absolute agreement of
    single readings.
    """
    n, k = values.shape
    if n < 2 or not np.ptp(values):
        return math.nan, math.nan, math.nan
    if not np.ptp(values, axis=1).any():
        return 1.0, 1.0, 1.0
    centred = values - values.mean()
    by_subject, by_reader = centred.mean(axis=1), centred.mean(axis=0)
    subjects = k * by_subject.var(ddof=1)
    readers = n * by_reader.var(ddof=1)
    freedom = (n - 1) * (k - 1)
    residual = ((centred - by_subject[:, None] - by_reader) ** 2).sum() / freedom
    noise = k * readers + (k * n - k - n) * residual

    def estimate(ratio: float) -> float:
        return n * (ratio * subjects - residual) / (noise + n * ratio * subjects)

    with np.errstate(all="ignore"):
        value = estimate(1)
        # Satterthwaite's degrees of freedom, for a sum of two mean squares.
        first = k * value * readers
        second = (n * (1 + (k - 1) * value) - k * value) * residual
        pooled = (first + second) ** 2 / (first**2 / (k - 1) + second**2 / freedom)
        low = estimate(1 / fdtri(n - 1, pooled, _UPPER_TAIL))
        high = estimate(fdtri(pooled, n - 1, _UPPER_TAIL))
    value, low, high = np.where(
        np.isfinite([value, low, high]), [value, low, high], np.nan
    )
    return value, low, high


def dahlberg(values: NDArray) -> float:
    """The error of one reading. For two readers it is sqrt(sum(d ** 2) / 2n)."""
    return math.sqrt(values.var(axis=1, ddof=1).mean()) if len(values) else math.nan


def bland_altman(values: NDArray) -> tuple[float, float, float]:
    """The second reader's mean difference from the first, and its 95 % limits."""
    if values.shape[1] != 2 or not len(values):
        return math.nan, math.nan, math.nan
    differences = values[:, 1] - values[:, 0]
    bias = differences.mean()
    sd = differences.std(ddof=1) if len(values) > 1 else math.nan
    return bias, bias - _SDS_IN_THE_LIMITS * sd, bias + _SDS_IN_THE_LIMITS * sd
