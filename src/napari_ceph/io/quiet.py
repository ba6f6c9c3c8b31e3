"""Keeping a library from repeating what it finds in a patient's file."""

import logging
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

# Warning filters and loggers belong to the whole process.
_TURN = threading.RLock()


@contextmanager
def hushed(library: str) -> Iterator[None]:
    """Drop the library's warnings and log records, which quote doubtful values."""
    logger = logging.getLogger(library)
    with _TURN, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=rf"{library}\b|napari_ceph\.io\b")
        level = logger.level
        logger.setLevel(logging.CRITICAL + 1)
        try:
            yield
        finally:
            logger.setLevel(level)
