"""ISBI 2015 label files: 19 lines of `x,y`, and then perhaps eight class numbers."""

import re
from pathlib import Path

from napari_ceph.errors import FileError
from napari_ceph.io.text import read_text
from napari_ceph.landmark_sets import isbi_names
from napari_ceph.tracing import Landmark

_NUMBER = re.compile(r"[-+]?(\d{1,9}([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?")


def read_isbi(path: Path) -> list[Landmark]:
    names = isbi_names()
    points: list[list[float]] = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        cells = _cells(line)
        numeric = all(_NUMBER.fullmatch(cell) for cell in cells)
        if numeric and len(cells) == 2:
            points.append([float(cell.replace(",", ".")) for cell in cells])
        # Titles may come before the points, and class numbers after them.
        elif cells and (numeric or points) and len(points) < len(names):
            raise FileError(path, f"line {number} is not an x,y pair: {line[:40]!r}")
    if len(points) != len(names):
        cause = f"it has {len(points)} points, and an ISBI label file has {len(names)}"
        raise FileError(path, cause)
    return [Landmark.placed(*each) for each in zip(names, points, strict=True)]


def _cells(line: str) -> list[str]:
    line = re.sub("[\"']", " ", line).strip(" \t,;|")
    # Beside any other separator, a comma between digits is a decimal comma.
    cells = re.split(r"\s*[;|]\s*|\s+,\s*|,\s+|\s+", line)
    if len(cells) == 1:
        cells = line.split(",")
    return [cell for cell in cells if cell]
