"""An A4 page to draw on, in millimetres from its top left corner.

Places are complex. Everything goes straight to matplotlib's renderer, which is
several times quicker than making artists, and takes no `$` for mathematics.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from napari_ceph.analysis.pdf import fonts
from napari_ceph.analysis.pdf.lettering import Lettering

WIDTH, HEIGHT = 210.0, 297.0
INK, GREY, RULE = "#1A1A1A", "#5F6368", "#D0D3D8"
LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0

_TO_POINTS = Affine2D().scale(1, -1).translate(0, HEIGHT).scale(1 / fonts.MM_PER_POINT)
_CORNERS = {"disc": (12, 0.0), "diamond": (4, 0.0), "square": (4, np.pi / 4)}


class Page(Artist):
    def __init__(self, lettering: Lettering) -> None:
        super().__init__()
        self._lettering = lettering
        self.unprintable: set[str] = set()
        self._steps: list[Callable[[Any, Any], None]] = []

    def text(
        self,
        at: complex,
        text: str,
        size: float = 8,
        colour: str = INK,
        *,
        align: float = LEFT,
        bold: bool = False,
    ) -> None:
        """One line, whose middle is level with `at`."""
        if not (text := fonts.printable(text)):
            return
        self.unprintable |= fonts.unprintable(text)
        left = at.real - align * fonts.width(text, size, bold)
        start = complex(left, HEIGHT - at.imag) / fonts.MM_PER_POINT - 0.35j * size

        def step(renderer: Any, pen: Any) -> None:
            pen.set_foreground(colour)
            self._lettering.draw(renderer, pen, start, text, size, bold)

        self._steps.append(step)

    def line(
        self,
        places: Iterable[complex],
        colour: str = INK,
        width: float = 0.5,
        *,
        dashed: bool = False,
        fill: str | None = None,
    ) -> None:
        """`width` is in points."""
        path = Path([(place.real, place.imag) for place in places])

        def step(renderer: Any, pen: Any) -> None:
            pen.set_foreground(colour)
            pen.set_linewidth(width)
            pen.set_dashes(0, [3, 2] if dashed else None)
            renderer.draw_path(pen, path, _TO_POINTS, fill and to_rgba(fill))

        self._steps.append(step)

    def box(self, first: complex, last: complex, fill: str) -> None:
        others = complex(last.real, first.imag), complex(first.real, last.imag)
        self.line([first, others[0], last, others[1], first], fill, 0, fill=fill)

    def dot(
        self,
        at: complex,
        radius: float,
        fill: str,
        symbol: str = "disc",
        edge: str | None = None,
    ) -> None:
        corners, start = _CORNERS[symbol]
        angles = start + np.linspace(0, 2 * np.pi, corners + 1)
        outline = at + radius * np.exp(1j * angles)
        self.line(outline.tolist(), edge or fill, 0.3, fill=fill)

    def dots(self, places: Iterable[complex], radius: float, fill: str) -> None:
        """Many discs, for the cost of one."""
        path = Path([(place.real, place.imag) for place in places])
        size = Affine2D().scale(radius / fonts.MM_PER_POINT)

        def step(renderer: Any, pen: Any) -> None:
            pen.set_linewidth(0)
            disc = Path.unit_circle()
            renderer.draw_markers(pen, disc, size, path, _TO_POINTS, to_rgba(fill))

        self._steps.append(step)

    def picture(self, grey: NDArray, first: complex, last: complex) -> None:
        x, y = _TO_POINTS.transform((first.real, last.imag))
        size = (last - first) / fonts.MM_PER_POINT
        stretch = Affine2D().scale(size.real, size.imag)
        # The renderer takes the bottom row first.
        rows = grey[::-1, :, None]
        self._steps.append(
            lambda renderer, pen: renderer.draw_image(pen, x, y, rows, stretch)
        )

    def scale_bar(self, start: complex, per_mm: float, colour: str) -> None:
        """A bar of a round length, some 5 cm long on the page."""
        step = 10 ** np.floor(np.log10(60 / per_mm))
        steps = min(int(60 / per_mm / step), 5)
        marks = start + per_mm * step * np.arange(steps + 1)
        self.line([marks[0], marks[-1]], colour, 1)
        for mark in marks:
            self.line([mark - 1j, mark + 1j], colour, 0.7)
        self.text(marks[-1] + 2, f"{steps * step:g} mm", 8, colour)

    def draw(self, renderer: Any) -> None:
        for step in self._steps:
            pen = renderer.new_gc()
            step(renderer, pen)
            pen.restore()
