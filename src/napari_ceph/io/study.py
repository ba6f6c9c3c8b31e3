"""A study's table: who each image shows, at which visit, and in which group."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from napari_ceph.errors import FileError
from napari_ceph.io.spreadsheet import Sheet, header_key, read_sheet

OLDEST = 120
_HEADINGS = {
    "image": ("image", "image name", "image file", "file", "file name", "path"),
    "patient": ("patient", "patient id", "subject", "subject id"),
    "visit": ("visit", "time point"),
    "age": ("age", "age years", "age in years", "age yrs", "age yr", "age y"),
    "sex": ("sex", "gender", "sex f/m", "sex m/f"),
    "group": ("group",),
}
_SEXES = {
    **dict.fromkeys(("f", "female", "w", "woman", "girl"), "f"),
    **dict.fromkeys(("m", "male", "man", "boy"), "m"),
    **dict.fromkeys(("", "na", "nan", "u", "unknown", "o", "other", "x", "d"), None),
}
_UNKNOWN = ("", "-", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan")
_YEARS_AND_MONTHS = re.compile(
    r"([\d.,]+)\s*y(?:ears?|rs?)?\.?,?\s*(?:(\d+)\s*m(?:onths?|os?)?\.?)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Visit:
    """What is known of one image. The age is in years, and the sex `f` or `m`."""

    image: str = ""
    patient: str | None = None
    visit: str | None = None
    age: float | None = None
    sex: str | None = None
    group: str | None = None


@dataclass(frozen=True)
class Study:
    """The rows of a study's table, in its order."""

    path: Path
    visits: Sequence[Visit]

    def match(
        self, names: Sequence[PurePath | str], paths: Sequence[Path] = ()
    ) -> list[Visit | None]:
        """Each image's row, if it has one.

        A row may leave out the extension or leading folders, or add more of the
        folders in the images' `paths`, as long as it can mean one image only.
        """
        whole, endings = defaultdict(list), defaultdict(list)
        for index, name in enumerate(names):
            for key in _spellings(name):
                whole[key].append(index)
            for key in _spellings(paths[index].absolute() if paths else name):
                for start in range(len(key)):
                    endings[key[start:]].append(index)
        rows: list[Visit | None] = [None] * len(names)
        for visit in self.visits:
            key = _key(visit.image)
            found = whole.get(key) or endings.get(key, [])
            if len(found) > 1:
                exact = [
                    i for i in found if PurePath(names[i]) == PurePath(visit.image)
                ]
                if not exact:
                    both = " or ".join(str(names[index]) for index in found[:2])
                    raise FileError(self.path, f"{visit.image} could be {both}")
                found = exact
            for index in found:
                if other := rows[index]:
                    both = f"{other.image} and {visit.image}"
                    raise FileError(self.path, f"{both} both mean {names[index]}")
                rows[index] = visit
        return rows


def read_study(path: Path | str) -> Study:
    """Read a CSV file with the column `image`, and any of the other fields of Visit."""
    path = Path(path)
    image_keys = set(map(header_key, _HEADINGS["image"]))
    sheet = read_sheet(
        path, lambda keys: len(keys) > 1 and not image_keys.isdisjoint(keys)
    )
    columns = {field: sheet.column(*names) for field, names in _HEADINGS.items()}
    if sum(column is not None for column in columns.values()) < 2:
        others = ", ".join(list(_HEADINGS)[1:])
        raise FileError(path, f"it needs the column image, and some of {others}")
    by_image: dict[str, Visit] = {}
    for line, cells in sheet.rows:
        row = {f: "" if at is None else cells[at] for f, at in columns.items()}
        if not row["image"]:  # A visit without a radiograph.
            continue
        visit = Visit(
            row["image"],
            _text(row["patient"]),
            _text(row["visit"]),
            _age(row["age"], sheet, line),
            _sex(row["sex"], sheet, line),
            _text(row["group"]),
        )
        if by_image.setdefault(visit.image, visit) != visit:
            raise FileError(path, f"line {line}: {visit.image} is listed a second time")
    if not by_image:
        raise FileError(path, "it lists no image")
    return Study(path, list(by_image.values()))


def standard_sex(text: str) -> str | None:
    """`f`, `m`, or None if the text says neither. Raises ValueError if unclear."""
    key = header_key(text.replace("\u2640", "f").replace("\u2642", "m"))
    if key not in _SEXES:
        raise ValueError(f"the sex must be f or m, not {text[:40]!r}")
    return _SEXES[key]


def checked_age(years: float | None) -> float | None:
    if years is not None and not 0 <= years <= OLDEST:
        raise ValueError(f"the age must be from 0 to {OLDEST} years, not {years:g}")
    return years


def _text(cell: str) -> str | None:
    """Otherwise all the unknown patients would be taken for one."""
    return None if cell in _UNKNOWN else cell


def _age(cell: str, sheet: Sheet, line: int) -> float | None:
    spelt = _YEARS_AND_MONTHS.fullmatch(cell)
    years = sheet.number(spelt[1] if spelt else cell, line)
    if spelt and spelt[2] and years is not None:
        years += int(spelt[2]) / 12
    try:
        return checked_age(years)
    except ValueError as error:
        raise FileError(sheet.path, f"line {line}: {error}") from error


def _sex(cell: str, sheet: Sheet, line: int) -> str | None:
    try:
        return standard_sex(cell)
    except ValueError as error:
        raise FileError(sheet.path, f"line {line}: {error}") from error


def _key(name: str) -> tuple[str, ...]:
    """A path's parts, whichever system it was typed on."""
    parts = re.split(r"[/\\]", unicodedata.normalize("NFC", name).casefold())
    # A spreadsheet saves the name 001 as 1.
    return tuple(re.sub(r"^0+(?=\d+(\.|$))", "", p) for p in parts if p.strip("."))


def _spellings(name: PurePath | str) -> set[tuple[str, ...]]:
    *folders, file = _key(str(name)) or ("",)
    return {(*folders, file), (*folders, file.rpartition(".")[0] or file)}
