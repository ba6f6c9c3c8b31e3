"""Pages that fill from the top with paragraphs and tables."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import matplotlib
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from napari_ceph.analysis.pdf import fonts
from napari_ceph.analysis.pdf.lettering import Lettering
from napari_ceph.analysis.pdf.page import (
    GREY,
    HEIGHT,
    INK,
    LEFT,
    RIGHT,
    RULE,
    WIDTH,
    Page,
)
from napari_ceph.files import write_atomically

MARGIN = 14.0
ROOM = WIDTH - 2 * MARGIN
BOTTOM = HEIGHT - 18
ROW = 4.5

_DISCLAIMER = (
    "Made by napari-ceph, which is research software and not a medical device."
)
_LEADING = 1.35 * fonts.MM_PER_POINT
_CELL_SIZE = 7.5
_GAP = 1.5
# A user's own matplotlibrc must not change the page.
_SETTINGS = {
    "pdf.fonttype": 3,
    "pdf.use14corefonts": False,
    "savefig.bbox": None,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
}


@dataclass(frozen=True)
class Column:
    heading: str
    width: float
    align: float = LEFT
    colour: str = INK


class Document:
    """`top` is how far down the last `page` is filled."""

    def __init__(self, title: str, subject: str) -> None:
        self._title, self._subject = title, subject
        self._lettering = Lettering()
        self._pages = [Page(self._lettering)]
        self.top = MARGIN
        today = date.today().isoformat()
        self.page.text(complex(WIDTH - MARGIN, MARGIN + 4), today, 9, GREY, align=RIGHT)
        self.paragraph(title, 16, bold=True)
        self.paragraph(subject, 11)
        self.page.text(complex(MARGIN, HEIGHT - 11), _DISCLAIMER, 7, GREY)
        self.top += 1.5

    @property
    def page(self) -> Page:
        return self._pages[-1]

    def make_room(self, height: float) -> bool:
        """Start a new page unless this one has the room, and say whether it did."""
        if self.top + height <= BOTTOM or self.top == MARGIN:
            return False
        self._pages.append(Page(self._lettering))
        self.top = MARGIN
        subject = fonts.wrap(self._subject, ROOM - 20, 7)[0]
        self.page.text(complex(MARGIN, HEIGHT - 11), subject, 7, GREY)
        return True

    def paragraph(
        self, text: str, size: float = 8.5, colour: str = INK, *, bold: bool = False
    ) -> None:
        height = size * _LEADING
        for line in fonts.wrap(text, ROOM, size, bold) if text else ():
            self.make_room(height)
            at = complex(MARGIN, self.top + height / 2)
            self.page.text(at, line, size, colour, bold=bold)
            self.top += height

    def heading(self, text: str, rows: int) -> None:
        """A heading that stays with the table of so many `rows` below it."""
        self.top += 4
        self.make_room(16 + ROW * min(rows, 20))
        self.paragraph(text, 11, bold=True)

    def header(self, columns: Sequence[Column]) -> None:
        self._cells(columns, [[each.heading] for each in columns], GREY)
        self.top += ROW
        self._rule(GREY)

    def row(
        self,
        columns: Sequence[Column],
        cells: Sequence[str],
        own_columns: Sequence[Column] | None = None,
    ) -> tuple[float, float]:
        """Add a table's row, and give its top and bottom."""
        own_columns = own_columns or columns
        lines = [
            fonts.wrap(cell, column.width - _GAP, _CELL_SIZE)
            for column, cell in zip(own_columns, cells, strict=True)
        ]
        height = ROW + (max(map(len, lines)) - 1) * _CELL_SIZE * _LEADING
        if self.make_room(height):
            self.header(columns)
        self._cells(own_columns, lines, None)
        self.top += height
        self._rule(RULE)
        return self.top - height, self.top

    def save(self, path: Path | str) -> str:
        """Write the file. The result is a warning, or nothing if all is well."""
        metadata = {"Title": self._title, "Creator": "napari-ceph"}
        with (
            write_atomically(Path(path)) as stream,
            matplotlib.rc_context(_SETTINGS),  # type: ignore[arg-type]
            warnings.catch_warnings(),
            PdfPages(stream, metadata=metadata) as pdf,
        ):
            warnings.filterwarnings("ignore", "Glyph .* missing")
            for number, page in enumerate(self._pages, 1):
                corner = complex(WIDTH - MARGIN, HEIGHT - 11)
                page.text(
                    corner, f"{number} / {len(self._pages)}", 7, GREY, align=RIGHT
                )
                figure = Figure((WIDTH / 25.4, HEIGHT / 25.4), frameon=False)
                figure.add_artist(page)
                pdf.savefig(figure)
        lacking = "".join(sorted(set().union(*(p.unprintable for p in self._pages))))
        return lacking and (
            f"No font on this computer has {lacking[:20]}, so the PDF shows boxes. "
            "Install one that does, such as Noto Sans for that script."
        )

    def _cells(
        self, columns: Sequence[Column], cells: Sequence[list[str]], colour: str | None
    ) -> None:
        left = MARGIN
        for column, lines in zip(columns, cells, strict=True):
            x = left + column.align * (column.width - _GAP)
            for number, line in enumerate(lines):
                at = complex(x, self.top + ROW / 2 + number * _CELL_SIZE * _LEADING)
                ink = colour or column.colour
                self.page.text(at, line, _CELL_SIZE, ink, align=column.align)
            left += column.width

    def _rule(self, colour: str) -> None:
        ends = (complex(x, self.top) for x in (MARGIN, WIDTH - MARGIN))
        self.page.line(ends, colour, 0.3)
