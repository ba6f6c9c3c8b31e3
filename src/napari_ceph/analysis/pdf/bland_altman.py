"""A Bland-Altman plot for each measurement and each pair of readers."""

from itertools import groupby
from pathlib import Path

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from napari_ceph.analysis import statistics, wording
from napari_ceph.analysis.agreement import Agreement, Comparison
from napari_ceph.analysis.pdf import fonts
from napari_ceph.analysis.pdf.document import MARGIN, ROOM, Document
from napari_ceph.analysis.pdf.page import CENTRE, GREY, RIGHT, Page

_ACROSS = 3
_CELL = complex(ROOM / _ACROSS, 57)
_AXES = complex(_CELL.real - 14, 35)
_DOT, _LIMIT = "#1F4E79A0", "#D55E00"
_KEY = (
    "Each dot is an image. The solid line is the mean difference (bias), and the "
    "dashed ones are the 95 % limits of agreement. The ICC is ICC(2,1), with its 95 % "
    "interval."
)


def write_bland_altman(agreement: Agreement, path: Path | str) -> str:
    """Write a PDF file. The result is a warning, or nothing if all is well."""
    document = Document("Bland-Altman plots", f"Images in common: {agreement.images}")
    document.paragraph(_KEY, 7.5, GREY)
    # Analyses share measurements, and one plot of each is enough.
    distinct = {
        (each.readers, each.finding.measurement.formula): each
        for each in agreement.comparisons
        if len(each.readers) == 2 and len(each.values)
    }
    for (first, second), group in groupby(distinct.values(), lambda each: each.readers):
        document.heading(f"{second} minus {first}, against their mean", 14)
        plots = list(group)
        for start in range(0, len(plots), _ACROSS):
            document.make_room(_CELL.imag)
            for column, comparison in enumerate(plots[start : start + _ACROSS]):
                corner = complex(MARGIN + column * _CELL.real, document.top)
                _plot(document.page, corner, comparison)
            document.top += _CELL.imag
    return document.save(path)


def _plot(page: Page, corner: complex, comparison: Comparison) -> None:
    measurement, values = comparison.finding.measurement, comparison.values
    row = wording.agreement_cells(comparison.row())
    title = fonts.wrap(
        f"{measurement.name} ({measurement.unit})", _CELL.real, 7.5, True
    )
    page.text(corner + 4j, title[0], 7.5, bold=True)
    page.text(corner + 7.5j, f"n {row['n']}, ICC {row['ICC'] or 'unknown'}", 6, GREY)
    limits = row["Limits"] and f" ({row['Limits']})"
    figures = f"Dahlberg {row['Dahlberg']}, bias {row['Bias']}{limits}"
    page.text(corner + 10.3j, figures, 6, GREY)

    means, differences = values.mean(axis=1), values[:, 1] - values[:, 0]
    levels = np.array(statistics.bland_altman(values))
    levels = levels[np.isfinite(levels)]
    origin = corner + complex(9, 14 + _AXES.imag)
    xs, ys = _ticks(means), _ticks(np.array([0, *differences, *levels]))

    def place(x: float, y: float) -> complex:
        across, up = (x - xs[0]) / np.ptp(xs), (y - ys[0]) / np.ptp(ys)
        return origin + complex(across * _AXES.real, -up * _AXES.imag)

    page.line([place(xs[0], ys[-1]), origin, place(xs[-1], ys[0])], GREY, 0.4)
    for x in xs:
        page.line([place(x, ys[0]), place(x, ys[0]) + 0.8j], GREY, 0.4)
        page.text(place(x, ys[0]) + 2.5j, f"{x:z.5g}", 6, GREY, align=CENTRE)
    for y in ys:
        page.line([place(xs[0], y), place(xs[0], y) - 0.8], GREY, 0.4)
        page.text(place(xs[0], y) - 1.3, f"{y:z.3g}", 6, GREY, align=RIGHT)
    page.dots(list(map(place, means, differences)), 0.5, _DOT)
    for number, level in enumerate(levels):
        page.line(
            [place(xs[0], level), place(xs[-1], level)], _LIMIT, 0.6, dashed=number > 0
        )


def _ticks(values: NDArray) -> NDArray:
    """Round numbers, the first and last of which lie beyond all the values."""
    margin = 0.02 * np.ptp(values) if np.ptp(values) > 1e-6 else 1
    locator = MaxNLocator(5, steps=[1, 2, 5, 10])
    return np.array(locator.tick_values(values.min() - margin, values.max() + margin))
