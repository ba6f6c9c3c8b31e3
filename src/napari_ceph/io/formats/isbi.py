"""ISBI 2015 label files: 19 lines of `x,y`, and then perhaps eight class numbers."""

import re
from collections.abc import Sequence

from napari_ceph.errors import CephError, FileError
from napari_ceph.io.formats.record import Format, Labels, Source, point
from napari_ceph.landmark_sets import isbi_names

_NUMBER = re.compile(r"[-+]?(\d{1,9}([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?")
_THOUSANDS = re.compile(r"[1-9]\d?[.,]\d{3}")
_LONGEST = 10_000


def _claims(source: Source) -> bool:
    try:
        return bool(_pairs(source))
    except FileError:
        return False


def _pairs(source: Source) -> list[list[str]]:
    path, names = source.path, isbi_names()
    if len(source.text) > _LONGEST:
        raise FileError(path, "it is far too long for an ISBI label file")
    pairs: list[list[str]] = []
    title = ""
    for number, line in enumerate(source.text.splitlines(), 1):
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
    return pairs


def _read(source: Source) -> list[Labels]:
    pairs = _pairs(source)
    broken = [cell for pair in pairs for cell in pair if not cell.isdigit()]
    if broken and all(map(_THOUSANDS.fullmatch, broken)):
        cause = f"{broken[0]} may be a fraction or thousands; save it without grouping"
        raise source.fault(cause)
    places = (
        (float(x.replace(",", ".")), float(y.replace(",", "."))) for x, y in pairs
    )
    return [Labels.of(list(map(point, isbi_names(), places)))]


def _cells(line: str) -> list[str]:
    line = re.sub(r"[\"'\s]+", " ", line).strip(" ,;|")
    # Beside any other separator, a comma between digits is a decimal comma.
    cells = re.split(r"\s*[;|]\s*|\s+,\s*|,\s+|\s+", line)
    if len(cells) == 1:
        cells = line.split(",")
    return [cell for cell in cells if cell]


def _write(images: Sequence[Labels]) -> str:
    points = images[0].points
    if missing := [name for name in isbi_names() if name not in points]:
        raise CephError(f"an ISBI file needs all 19, and lacks {', '.join(missing)}")
    return "".join("{},{}\n".format(*map(_plain, points[n])) for n in isbi_names())


def _plain(value: float) -> str:
    """Whole where it can be, and never with three decimals, which look grouped."""
    return f"{value:.4f}".removesuffix(".0000")


FORMAT = Format(
    "isbi", "ISBI 2015", (".txt",), _claims, _read, _write, only_names=isbi_names()
)
