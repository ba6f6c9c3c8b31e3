"""Reading the text files that hold labels."""

import json
from pathlib import Path
from typing import Any

from napari_ceph.errors import FileError, blaming

MAX_BYTES = 64_000_000
MAX_LINES = 2_000_000


def read_text(path: Path) -> str:
    with blaming(path, "it is not UTF-8 text, so save it as that", UnicodeError):
        content = _read_bytes(path)
        if content.count(b"\n") > MAX_LINES or content.count(b"\r") > MAX_LINES:
            raise FileError(path, f"it is over the limit of {MAX_LINES:,} lines")
        return content.decode("utf-8-sig")


def read_json(path: Path) -> Any:
    with blaming(path, "it is not valid JSON", ValueError, RecursionError):
        return json.loads(_read_bytes(path))


def _read_bytes(path: Path) -> bytes:
    size = path.stat().st_size
    if size > MAX_BYTES:
        limit = f"{MAX_BYTES // 10**6} MB"
        raise FileError(path, f"it is over the limit of {limit} for a label file")
    if not size:
        raise FileError(path, "the file is empty")
    return path.read_bytes()
