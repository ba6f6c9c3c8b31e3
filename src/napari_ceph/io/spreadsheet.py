"""Tables as spreadsheets save them: any delimiter, titles, gaps and decimal commas."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from napari_ceph.errors import FileError, blaming
from napari_ceph.io.tables import plain_text
from napari_ceph.io.text import read_text

_DELIMITERS = "\t;|,"  # The comma is last, since it may be a decimal one.
_MOST_TITLE_ROWS = 50
_UNKNOWN = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "none", "-", "--"])
_SUMMARIES = frozenset(["total", "grandtotal", "sum", "mean", "average"])
_PLAIN = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?", re.ASCII)
_GROUPED = re.compile(r"[-+]?\d{1,3}([.,' \xa0\u202f\u2019])\d{3}(?:(?!\1)[.,]\d+)?")
# No length or coordinate reaches 100,000, so 835.125 is a fraction.
_EITHER = re.compile(r"[-+]?[1-9]\d?([.,])\d{3}")
_SIMPLE = re.compile(r"-?\d{1,9}(?:\.(?:\d\d?|\d{4,}))?", re.ASCII).fullmatch


class Row(NamedTuple):
    """A row's line in the file, and its cells: stripped, and one for each column."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    """The header as it was typed (empty if there is none), and the rows below it."""

    path: Path
    header: list[str]
    rows: list[Row]
    delimiter: str = ","

    def column(self, *names: str) -> int | None:
        """The index of the first of `names` in the header, compared by `header_key`."""
        keys = [header_key(cell) for cell in self.header]
        for key in map(header_key, names):
            if keys.count(key) > 1:
                twice = self.header[keys.index(key)]
                raise FileError(self.path, f"two columns are headed {twice!r}")
            if key in keys:
                return keys.index(key)
        return None

    def number(self, cell: str, line: int) -> float | None:
        """The number in a cell, or None if it is empty or says that there is none."""
        if _SIMPLE(cell):
            return float(cell)
        text = cell.replace("\u2212", "-")
        if either := _EITHER.fullmatch(text):
            if self._groups_thousands(either[1], f"line {line}: {cell}"):
                text = text.replace(either[1], "")
        elif not _PLAIN.fullmatch(text):
            if text.casefold() in _UNKNOWN:
                return None
            grouped = _GROUPED.fullmatch(text)
            text = text.replace(grouped[1], "") if grouped else "nan"
        value = float(text.replace(",", "."))
        if not math.isfinite(value):
            raise FileError(self.path, f"line {line}: {cell[:40]!r} is not a number")
        return value

    def _groups_thousands(self, mark: str, where: str) -> bool:
        if mark in self._decimal_marks:
            return False
        if self._decimal_marks:
            return True
        if (mark, self.delimiter) == (".", ","):
            return False
        cause = "may be a fraction or thousands; save it without grouping"
        raise FileError(self.path, f"{where} {cause}, or with another decimal place")

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """The marks that some number in the sheet shows to be decimal."""
        return {
            max(".,", key=cell.rfind)
            for row in self.rows
            for cell in row.cells
            if ("." in cell or "," in cell)
            and is_number(cell)
            and not _EITHER.fullmatch(cell)
        }


def header_key(cell: str) -> str:
    """A heading without its case, spaces and punctuation: `X (px)` gives `xpx`."""
    return re.sub(r"[\W_]", "", cell.casefold())


def is_number(cell: str) -> bool:
    text = cell.replace("\u2212", "-")
    return bool(_PLAIN.fullmatch(text) or _GROUPED.fullmatch(text))


def read_sheet(path: Path, is_header: Callable[[list[str]], bool]) -> Sheet:
    """Read a table. `is_header` is asked of the top rows, as their `header_key`s.

    What lies above the header is dropped, and so are totals at the foot. If no row
    is a header, all rows are kept.
    """
    return parse_sheet(read_text(path), path, is_header)


def parse_sheet(text: str, path: Path, is_header: Callable[[list[str]], bool]) -> Sheet:
    with blaming(path, "it is not a valid table", csv.Error):
        delimiter, header = find_header(text, is_header)
        rows = [
            row
            for row in _rows(text, delimiter)
            if not header or (row.line > header.line and row.cells != header.cells)
        ]
    while rows and header_key(next(filter(None, rows[-1].cells))) in _SUMMARIES:
        rows.pop()
    if not header:
        return Sheet(path, [], rows, delimiter)
    width = len(header.cells)
    if width * len(rows) > 20 * len(text):
        raise FileError(path, "its rows are far shorter than its header")
    for line, cells in rows:
        if len(cells) > width:
            cause = f"line {line} has {len(cells)} cells under {width} headings"
            hint = "; are its commas both decimal and between cells?"
            raise FileError(path, cause + hint * (delimiter == ","))
        cells += [""] * (width - len(cells))
    return Sheet(path, header.cells, rows, delimiter)


def find_header(
    text: str, is_header: Callable[[list[str]], bool]
) -> tuple[str, Row | None]:
    """The delimiter and the header, from the top of the text alone."""
    top = text[:200_000]
    best: tuple[int, int] = (-1, -1)
    found: tuple[str, Row | None] = (",", None)
    for delimiter in (each for each in _DELIMITERS if each in top or each == ","):
        try:
            rows = list(islice(_rows(top, delimiter), _MOST_TITLE_ROWS))
        except csv.Error:
            continue
        headers = (row for row in rows if is_header([*map(header_key, row.cells)]))
        header = next(headers, None)
        split = sum(len(row.cells) > 1 for row in rows)
        merit = (len(header.cells) if header else 0, 2 * split >= len(rows))
        if merit > best:
            best, found = merit, (delimiter, header)
    return found


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    stream = io.StringIO(text, newline="")
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        cells = [plain_text(c) if "'" in c else c for c in map(str.strip, row)]
        while cells and not cells[-1]:
            cells.pop()
        if cells and not (reader.line_num == 1 and cells[0].startswith("sep=")):
            yield Row(reader.line_num, cells)
