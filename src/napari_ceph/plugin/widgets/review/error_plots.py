"""Errors by landmark, and the curve of successful detection rates."""

import numpy as np
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from qtpy.QtCore import Qt

from napari_ceph import style
from napari_ceph.plugin.widgets.parts import ink
from napari_ceph.review.comparison import LandmarkErrors

_MOST_LANDMARKS = 30
_LONGEST_MM = 6
_FONT = 7


class ErrorPlots(FigureCanvasQTAgg):
    def __init__(self) -> None:
        super().__init__(Figure(layout="constrained", facecolor="none"))
        self.setStyleSheet("background: transparent")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumSize(240, 240)
        self.by_landmark, self.curve = self.figure.subplots(2)

    def plot(self, rows: list[LandmarkErrors], text_colour: str) -> None:
        for axes in self.figure.axes:
            axes.clear()
            axes.set_facecolor("none")
            axes.spines[["top", "right"]].set_visible(False)
            axes.spines[:].set_color(text_colour)
            axes.tick_params(colors=text_colour, labelsize=_FONT, length=2)
        words = {"color": text_colour, "fontsize": _FONT + 1}
        colour, shown = ink(style.CONFIDENT), rows[:_MOST_LANDMARKS]
        places = range(len(shown))
        means = [row.figures.mre_mm or 0 for row in shown]
        spreads = [np.zeros(len(shown)), [row.figures.sd_mm or 0 for row in shown]]
        self.by_landmark.bar(
            places,
            means,
            yerr=spreads,
            color=colour,
            error_kw={"ecolor": text_colour, "linewidth": 0.6},
        )
        names = [row.name for row in shown]
        self.by_landmark.set_xticks(places, names, rotation=90, parse_math=False)
        self.by_landmark.margins(x=0.01)
        self.by_landmark.set_ylabel("Mean and SD (mm)", **words)

        errors = np.sort([error.mm for row in rows for error in row.errors])
        radii = np.linspace(0, _LONGEST_MM, 200)
        rates = 100 * np.searchsorted(errors, radii, "right") / max(len(errors), 1)
        self.curve.plot(radii, rates, color=colour)
        self.curve.grid(color=text_colour, alpha=0.2)
        self.curve.set(xlim=(0, _LONGEST_MM), ylim=(0, 101))
        self.curve.set_xlabel("Within (mm)", **words)
        self.curve.set_ylabel("SDR (%)", **words)
        self.draw_idle()
