"""Putting a line of text into a PDF file, quickly."""

import re
from collections import defaultdict
from typing import Any

from matplotlib.backends.backend_pdf import Op
from matplotlib.text import Text

from napari_ceph.analysis.pdf import fonts

# Without kerning and ligatures, text is quicker to draw, and is found as typed.
_PLAIN = Text(fontfeatures=["-kern", "-liga"])
_NEEDS_NO_SHAPING = re.compile(r"[ -~°±]+").fullmatch


class Lettering:
    """The text of one file.

    matplotlib shapes a line and embeds its glyphs one by one, which would take half
    of a report's time. Plain text whose glyphs the file has already needs neither.
    """

    def __init__(self) -> None:
        self._embedded: dict[bool, set[str]] = defaultdict(set)

    def draw(
        self, renderer: Any, pen: Any, at: complex, text: str, size: float, bold: bool
    ) -> None:
        """`at` is the start of the baseline, in the file's points."""
        font = fonts.properties(text, size, bold)
        if not self._embedded[bold].issuperset(text):
            renderer.draw_text(pen, at.real, at.imag, text, font, 0, mtext=_PLAIN)
            if _NEEDS_NO_SHAPING(text):
                self._embedded[bold].update(text)
            return
        renderer.check_gc(pen, pen.get_rgb())
        renderer.file.output(
            *(Op.begin_text, renderer.file.fontName(font), size, Op.selectfont),
            *(at.real, at.imag, Op.textpos),
            *(text.encode("latin-1"), Op.show, Op.end_text),
        )
