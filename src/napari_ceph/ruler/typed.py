"""The numbers that a person gives to set a scale, checked alike in every interface."""

import math

from napari_ceph.errors import CephError


def millimetres(given: float | str) -> float:
    """A length or a pixel's size. Text may have a decimal comma and the unit."""
    value = _number(given, "mm")
    if not 1e-6 <= value <= 1e3:
        raise CephError(
            f"\u201c{given}\u201d is not a positive number of millimetres, up to 1000."
        )
    return value


def magnification(given: float | str) -> float:
    """How many times larger the head is at the detector."""
    value = _number(given, "x")
    if not 1 <= value < 2:
        raise CephError(
            f"\u201c{given}\u201d is not a magnification between 1 and 2, such as 1.1."
        )
    return value


def _number(given: float | str, unit: str) -> float:
    try:
        return float(str(given).lower().strip().removesuffix(unit).replace(",", "."))
    except ValueError:
        return math.nan
