"""Two visits on paper: the figure on white, and the tables of changes."""

from itertools import groupby
from pathlib import Path

import numpy as np

from napari_ceph.analysis import wording
from napari_ceph.analysis.pdf.document import MARGIN, Column, Document
from napari_ceph.analysis.pdf.page import GREY, RIGHT, WIDTH
from napari_ceph.analysis.pdf.picture import bounds, describe_size, magnification
from napari_ceph.analysis.superimposition import Superimposition, outlines

# The custom is black before treatment and red after. Dashes serve any eyes.
_EARLIER, _LATER = "black", "#D12B00"
_MOVES = (
    Column("Landmark", 50),
    *(Column(heading, 25, RIGHT) for heading in wording.MOVE_HEADINGS[1:]),
)
_CHANGES = (
    Column("Measurement", 50),
    *(Column(heading, 25, RIGHT) for heading in ("Earlier", "Later", "Change")),
    Column("", 57, colour=GREY),
)


def write_superimposition(laid: Superimposition, path: Path | str) -> str:
    """Write a PDF file. The result is a warning, or nothing if all is well."""
    document = Document("Changes between two visits", laid.title)
    visits = zip(("Earlier", "Later"), laid.results.visits, laid.tracings, strict=True)
    for which, visit, tracing in visits:
        facts = (wording.describe_scale(tracing), wording.describe_review(tracing))
        document.paragraph(f"{which}: {visit.image}", bold=True)
        document.paragraph(" ".join(facts))
    document.paragraph(laid.warning, colour=_LATER, bold=True)
    _draw_figure(document, laid)
    moves = wording.move_rows(laid.landmark_table())
    document.heading("Landmarks", len(moves))
    document.paragraph(f"Forward is along {laid.horizontal}.", 7, GREY)
    document.header(_MOVES)
    for cells in moves:
        document.row(_MOVES, cells)
    changes = wording.change_rows(laid.measurement_table())
    rows = zip(laid.results.findings, changes, strict=True)
    for analysis, group in groupby(rows, lambda row: row[0].analysis):
        own = [cells for _, cells in group]
        document.heading(analysis.title, len(own))
        document.header(_CHANGES)
        for cells in own:
            document.row(_CHANGES, cells)
    return document.save(path)


def _draw_figure(document: Document, laid: Superimposition) -> None:
    low, high = bounds(np.array([*laid.before.values(), *laid.after.values()]))
    zoom = magnification(high - low, scaled=True)
    size = (high - low) * zoom
    document.make_room(size.imag + 30)
    page = document.page
    shift = complex((WIDTH - size.real) / 2, document.top + 10) - low * zoom
    key = complex(MARGIN + 75, document.top + size.imag + 22)
    visits = (("earlier", laid.before, _EARLIER), ("later", laid.after, _LATER))
    for number, (which, places, colour) in enumerate(visits):
        sample = key + 25 * number + np.array([0, 8])
        for run in [*(each * zoom + shift for each in outlines(places)), sample]:
            page.line(run, colour, 0.8, dashed=colour == _LATER)
        page.text(sample[-1] + 2, which, 8, colour)
        for place in places.values():
            page.dot(place * zoom + shift, 0.5, colour)
    for name, place in laid.before.items():
        page.text(place * zoom + shift - 1 - 1.6j, name, 6, GREY, align=RIGHT)
    page.scale_bar(complex(MARGIN, key.imag), zoom, "black")
    document.top = key.imag + 3
    remark = "The lines are schematic: they join landmarks, and follow no outline."
    document.paragraph(f"{describe_size(zoom)} {remark}", 7, GREY)
