"""ISBI 2015 label files: 19 lines of `x,y`, and then perhaps eight class numbers."""

import re
from pathlib import Path

from napari_ceph.errors import FileError
from napari_ceph.io.text import read_text
from napari_ceph.landmark_sets import isbi_names
from napari_ceph.tracing import Landmark

_NUMBER = re.compile(r"[-+]?(\d{1,9}([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?")
_THOUSANDS = re.compile(r"[1-9]\d?[.,]\d{3}")


def read_isbi(path: Path) -> list[Landmark]:
    names = isbi_names()
    pairs: list[list[str]] = []
    title = ""
    for number, line in enumerate(read_text(path).splitlines(), 1):
        cells = _cells(line)
        numeric = all(_NUMBER.fullmatch(cell) for cell in cells)
        fault = f"line {number} is not an x,y pair: {line[:40]!r}"
        if numeric and len(cells) == 2:
            pairs.append(cells)
        # Titles may come before the points, and class numbers after them.
        elif cells and len(pairs) < len(names):
            if numeric or pairs:
                raise FileError(path, fault)
            title = f"; {fault}"
    if len(pairs) != len(names):
        cause = f"it has {len(pairs)} points, and an ISBI label file has {len(names)}"
        raise FileError(path, cause + title)
    broken = [cell for pair in pairs for cell in pair if not cell.isdigit()]
    if broken and all(map(_THOUSANDS.fullmatch, broken)):
        cause = f"{broken[0]} may be a fraction or thousands; save it without grouping"
        raise FileError(path, cause)
    return [
        Landmark.placed(name, (float(cell.replace(",", ".")) for cell in pair))
        for name, pair in zip(names, pairs, strict=True)
    ]


def _cells(line: str) -> list[str]:
    line = re.sub("[\"']", " ", line).strip(" \t,;|")
    # Beside any other separator, a comma between digits is a decimal comma.
    cells = re.split(r"\s*[;|]\s*|\s+,\s*|,\s+|\s+", line)
    if len(cells) == 1:
        cells = line.split(",")
    return [cell for cell in cells if cell]
