"""The median, for the thousands of short arrays that one search looks at."""

import numpy as np
from numpy.typing import NDArray


def median(values: NDArray) -> NDArray:
    """Down the first axis. `np.median` takes five times as long to get going."""
    ordered, count = np.sort(values, axis=0), len(values)
    return (ordered[(count - 1) // 2] + ordered[count // 2]) / 2
