"""The landmark names that the product knows."""

import json
from functools import cache
from pathlib import Path
from typing import Any

DATA_FOLDER = Path(__file__).parent / "data"
# The marks that files and word processors use for the soft-tissue apostrophe.
_APOSTROPHES = str.maketrans(dict.fromkeys("`\u00b4\u2018\u2019\u2032", "'"))


@cache
def _table() -> dict[str, Any]:
    return json.loads((DATA_FOLDER / "landmarks.json").read_bytes())


def isbi_names() -> list[str]:
    """The 19 landmarks of ISBI 2015, in the order of its files."""
    return list(_table()["isbi"])


def title(name: str) -> str | None:
    """The full name behind a symbol, where there is one."""
    return _table()["titles"].get(name)


def standard_name(name: str) -> str:
    return name.strip().translate(_APOSTROPHES)
