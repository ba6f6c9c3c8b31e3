"""Reading the small text files that hold labels."""

import json
from pathlib import Path
from typing import Any

from napari_ceph.errors import FileError, blaming

_MAX_BYTES = 10_000_000


def read_text(path: Path) -> str:
    with blaming(path, "it is not UTF-8 text", UnicodeError):
        return _read_bytes(path).decode("utf-8-sig")


def read_json(path: Path) -> Any:
    with blaming(path, "it is not valid JSON", ValueError, RecursionError):
        return json.loads(_read_bytes(path))


def _read_bytes(path: Path) -> bytes:
    if path.stat().st_size > _MAX_BYTES:
        limit = f"{_MAX_BYTES // 10**6} MB"
        raise FileError(path, f"it is over the limit of {limit} for a label file")
    return path.read_bytes()
