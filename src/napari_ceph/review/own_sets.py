"""A user's own list of landmarks, typed or read from a small file."""

import re
from collections.abc import Mapping
from pathlib import Path

from napari_ceph.errors import FileError
from napari_ceph.io.spreadsheet import parse_sheet
from napari_ceph.io.text import read_text
from napari_ceph.landmark_sets import standard_names

MOST_LANDMARKS = 500
_LONGEST_NAME = 40
_NAME_HEADINGS = ("name", "landmark", "symbol")
_TYPED = Path("The list")


def read_set(path: Path) -> dict[str, str]:
    return parse_set(read_text(path), path)


def parse_set(text: str, source: Path = _TYPED) -> dict[str, str]:
    """Definitions by name, from a table or from lines of `name: definition`."""
    sheet = parse_sheet(text, source, lambda keys: bool({*_NAME_HEADINGS} & {*keys}))
    if (column := sheet.column(*_NAME_HEADINGS)) is not None:
        note = sheet.column("definition", "description")
        rows = [
            (line, cells[column], "" if note is None else cells[note])
            for line, cells in sheet.rows
        ]
    else:
        lines = enumerate(text.splitlines(), 1)
        rows = [(number, *_split(line)) for number, line in lines]
    rows = [row for row in rows if row[1] or row[2]]
    if not 0 < len(rows) <= MOST_LANDMARKS:
        raise FileError(source, f"it must name 1 to {MOST_LANDMARKS} landmarks")
    found: dict[str, str] = {}
    names = standard_names(name for _, name, _ in rows)
    for name, (line, _, definition) in zip(names, rows, strict=True):
        if not 0 < len(name) <= _LONGEST_NAME:
            cause = f"line {line} needs a name of 1 to {_LONGEST_NAME} characters"
            raise FileError(source, cause)
        if name in found:
            raise FileError(source, f"line {line} names {name} a second time")
        found[name] = " ".join(definition.split())
    return found


def format_set(landmarks: Mapping[str, str]) -> str:
    return "\n".join(f"{n}: {note}" if note else n for n, note in landmarks.items())


def _split(line: str) -> tuple[str, str]:
    name, *rest = re.split("[:;,\t]", line.strip(), maxsplit=1)
    return name.strip(' "'), "".join(rest).strip(' ",;\t')
