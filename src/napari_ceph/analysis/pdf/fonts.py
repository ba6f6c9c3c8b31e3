"""Fonts for any script: matplotlib's own, and then whichever installed one can help."""

import re
import unicodedata
from contextlib import suppress
from functools import cache
from importlib.util import find_spec

from matplotlib import font_manager
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.ft2font import FT2Font, LoadFlags

MM_PER_POINT = 25.4 / 72
_USUAL = "DejaVu Sans"


def properties(text: str, size: float, bold: bool) -> FontProperties:
    others = () if text.isascii() else filter(None, map(_family, text))
    return _properties(tuple(dict.fromkeys([_USUAL, *others])), size, bold)


def unprintable(text: str) -> set[str]:
    """The characters that no font on this computer has."""
    return set() if text.isascii() else {c for c in text if _family(c) is None}


def printable(text: str) -> str:
    """One line of text, without a file name's control characters or stray bytes."""
    text = unicodedata.normalize("NFC", text.encode(errors="backslashreplace").decode())
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def width(text: str, size: float, bold: bool = False) -> float:
    """In millimetres, without kerning. Laying text out costs as much as drawing it."""
    return sum(_advance(character, bold) for character in text) * size * MM_PER_POINT


def wrap(text: str, room: float, size: float, bold: bool = False) -> list[str]:
    """Break between words, and within a word that is longer than a line."""
    text = printable(text).strip()
    if width(text, size, bold) <= room:
        return [text]
    lines = [""]
    for word in re.findall(r"\s*\S+", text):
        fits = width(word, size, bold) <= room
        for piece in [word] if fits else word:
            if lines[-1] and width(lines[-1] + piece, size, bold) > room:
                lines.append("")
            lines[-1] = (lines[-1] + piece).lstrip()
    return lines


@cache
def _properties(families: tuple[str, ...], size: float, bold: bool) -> FontProperties:
    # Few fonts for other scripts come in bold.
    weight = "bold" if bold and len(families) == 1 else "normal"
    return FontProperties(
        family=list(families), style="normal", weight=weight, size=size
    )


@cache
def _font(family: str, bold: bool) -> FT2Font:
    path = font_manager.findfont(_properties((family,), 10, bold))
    return FT2Font(path, face_index=path.face_index)


@cache
def _advance(character: str, bold: bool) -> float:
    family = _family(character)
    if family is None:
        return 1.2
    font = _font(family, bold and family == _USUAL)
    glyph = font.load_char(ord(character), LoadFlags.NO_SCALE)
    return glyph.horiAdvance / font.units_per_EM


@cache
def _family(character: str) -> str | None:
    if _font(_USUAL, False).get_char_index(ord(character)):
        return _USUAL
    for family, path, face in _installed():
        # Opened one at a time, since there may be more than a process can hold open.
        with suppress(OSError, RuntimeError):
            if FT2Font(path, face_index=face).get_char_index(ord(character)):
                return family
    return None


@cache
def _installed() -> list[tuple[str, str, int]]:
    """The family, file and face of each upright font, the plainest first."""
    # matplotlib lists the system's fonts once, and so misses any installed since.
    listed = {entry.fname for entry in fontManager.ttflist}
    shipped = _shipped()
    for path in {*font_manager.findSystemFonts(), *shipped} - listed:
        with suppress(OSError, RuntimeError, ValueError):
            fontManager.addfont(path)
    upright = [
        entry
        for entry in fontManager.ttflist
        if entry.style == "normal"
        and "lastresort" not in entry.name.lower().replace(" ", "")
    ]
    # One installed font for a whole name looks better than the shipped one for a part.
    upright.sort(
        key=lambda e: (
            e.fname in shipped,
            e.weight != 400,
            "Sans" not in e.name,
            e.name,
        )
    )
    return list(dict.fromkeys((e.name, e.fname, e.index) for e in upright))


def _shipped() -> list[str]:
    """The fonts that come with napari, which have kana and some 5,000 kanji."""
    spec = find_spec("napari_resources")
    folders = spec and spec.submodule_search_locations
    return font_manager.findSystemFonts(list(folders)) if folders else []
