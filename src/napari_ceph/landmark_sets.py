"""The landmark names that the product knows."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from statistics import StatisticsError, correlation
from typing import Any

DATA_FOLDER = Path(__file__).parent / "data"
# The marks that files and word processors use for the soft-tissue apostrophe.
_APOSTROPHES = str.maketrans(dict.fromkeys("`\u00b4\u2018\u2019\u2032", "'"))
_LONGEST_ABBREVIATION = 3
_SURELY_A_HEAD = 5  # Known names.


@cache
def _table() -> dict[str, Any]:
    return json.loads((DATA_FOLDER / "landmarks.json").read_bytes())


def aariz_names() -> list[str]:
    """The 29 landmarks of the Aariz set, in the order of its files."""
    return list(_table()["landmarks"])


def isbi_names() -> list[str]:
    """The 19 landmarks of ISBI 2015, in the order of its files."""
    return list(_table()["isbi"])


def title(name: str) -> str | None:
    """The full name behind a symbol, where there is one."""
    return _table()["landmarks"].get(name, {}).get("title")


def definition(name: str) -> str | None:
    """A sentence on where the landmark with this symbol goes, where there is one."""
    return _table()["landmarks"].get(name, {}).get("definition")


def typical_place(name: str) -> tuple[float, float] | None:
    """Roughly where the landmark lies: millimetres in front of and below sella."""
    entry = _table()["landmarks"].get(name)
    return entry and tuple(entry["typical_mm"])


@lru_cache(maxsize=4096)
def standard_name(name: str) -> str:
    """The symbol for a landmark's title or alias. An unknown name is kept.

    Case does not matter, except where capitals mean something else: the line SN.
    """
    name = _tidy(name)
    if name in _table()["never_aliases"]:
        return name
    # "Sella (S)" says the same twice, whereas "Gonion (left)" is a point of its own.
    meanings = {_symbols().get(_key(part)) for part in name.rstrip(")").split("(")}
    return (meanings.pop() if len(meanings) == 1 else None) or name


def standard_names(names: Iterable[str]) -> list[str]:
    """`standard_name` for the names of one list, which throw light on each other.

    Beside Po, a P is some other point; and beside L2 and L3, L1 is only a number. Among
    names that are not a head's, no abbreviation is ours.
    """
    given = [_tidy(name) for name in names]
    if not _is_of_a_head(given):
        return given
    present = set(given)
    counting = {"L2", "L3"} <= {name.upper() for name in present}

    def resolve(name: str) -> str:
        symbol = standard_name(name)
        taken = symbol in present and len(name) <= _LONGEST_ABBREVIATION
        return name if taken or (counting and name[1:].isdigit()) else symbol

    return [resolve(name) for name in given]


def likeness(points: Mapping[str, tuple[float, float]]) -> tuple[float, float] | None:
    """How x and y correlate with a typical head's, if enough names are known.

    Both are near 1 for an upright head that faces right, with y down.
    """
    rows = [(*xy, *at) for name, xy in points.items() if (at := typical_place(name))]
    if len(rows) < 3:
        return None
    x, y, typical_x, typical_y = zip(*rows, strict=True)
    try:
        return correlation(x, typical_x), correlation(y, typical_y)
    except StatisticsError:
        return None


def _is_of_a_head(names: list[str]) -> bool:
    known = [name for name in names if title(standard_name(name))]
    longest = max(map(len, known), default=0)
    return (
        len(known) >= min(len(names), _SURELY_A_HEAD)
        or longest > _LONGEST_ABBREVIATION
        or (longest > 1 and len(known) > len(names) / 2)
    )


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip()).translate(_APOSTROPHES)


def _key(name: str) -> str:
    # Between abbreviations a hyphen makes a line: S-N is no more Sn than SN is.
    joined = re.sub(r"[\s_-]", "", name)
    return (joined if len(joined) > _LONGEST_ABBREVIATION else name.strip()).casefold()


@cache
def _symbols() -> dict[str, str]:
    return {
        _key(alias): symbol
        for symbol, entry in _table()["landmarks"].items()
        for alias in (symbol, entry["title"], *entry["aliases"])
    }
