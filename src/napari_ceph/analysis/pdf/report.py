"""One image's report: its tracing, and a table and a chart for each analysis."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path

from napari_ceph.analysis import wording
from napari_ceph.analysis.api import person
from napari_ceph.analysis.definitions import Analysis, Choice, load_analyses
from napari_ceph.analysis.drawing import Drawing
from napari_ceph.analysis.findings import Results
from napari_ceph.analysis.pdf.document import MARGIN, ROOM, Column, Document
from napari_ceph.analysis.pdf.page import CENTRE, GREY, INK, RIGHT, WIDTH, Page
from napari_ceph.analysis.pdf.picture import draw_tracing
from napari_ceph.analysis.wording import CHART_REACH, Mark, Row
from napari_ceph.cephalogram import Cephalogram, mismatch
from napari_ceph.errors import FileError
from napari_ceph.io.images import read_image
from napari_ceph.io.study import Visit
from napari_ceph.io.tracing_file import with_aspect_of
from napari_ceph.tracing import Tracing

_CHART = 30.0
_COLUMNS = (
    Column("Measurement", 42),
    Column("Value", 17, RIGHT),
    Column("", 14, colour=GREY),
    Column("Norm", 21),
    Column("Deviation", 20),
    Column("Reading", ROOM - _CHART - 114),
    Column(wording.CHART_HEADING, _CHART, CENTRE),
)
# A row without a mark lends the chart's room to its words.
_UNCHARTED = (*_COLUMNS[:-2], Column("Reading", ROOM - 114), Column("", 0))
_BAND, _INSIDE, _OUTSIDE = "#5B9BD540", "#1F4E79", "#D55E00"
_CAVEAT = (
    "The bundled norms are quoted at second hand, and most come from small groups of "
    "white people."
)


def report(
    image: Cephalogram | Path | str,
    tracing: Tracing,
    path: Path | str,
    analysis: Choice | Iterable[Choice] | None = None,
    *,
    patient: str | None = None,
    age: float | None = None,
    sex: str | None = None,
) -> str:
    """Write a PDF report. The result is a warning, or nothing if all is well."""
    if not isinstance(image, Cephalogram):
        image = read_image(image)
    visit = replace(person(patient, age, sex), image=image.info.name)
    return write_report(image, tracing, visit, load_analyses(analysis), Path(path))


def report_path(image: Path) -> Path:
    return image.with_name(f"{image.name}.report.pdf")


def write_report(
    image: Cephalogram,
    tracing: Tracing,
    visit: Visit,
    analyses: list[Analysis],
    path: Path,
) -> str:
    if cause := mismatch(tracing.image, image.info):
        raise FileError(image.label, f"the tracing is not this image's: {cause}")
    tracing = with_aspect_of(tracing, image.info)
    results = Results.of([(visit, tracing)], analyses)
    document = Document("Cephalometric report", visit.image)
    document.paragraph(wording.describe_visit(visit), 10)
    document.paragraph(wording.describe_scale(tracing))
    document.paragraph(wording.describe_review(tracing))
    draw_tracing(document, image, tracing, Drawing(results.heads).planes(analyses))
    rows = (row for row in wording.rows(results) if not row.lacks_scale)
    for analysis, own in groupby(rows, lambda row: row.finding.analysis):
        _draw_analysis(document, analysis, list(own))
    document.top += 5
    document.paragraph(f"{wording.KEY} {wording.CHART_KEY} {_CAVEAT}", 7, GREY)
    return document.save(path)


def _draw_analysis(document: Document, analysis: Analysis, rows: list[Row]) -> None:
    document.heading(analysis.title, len(rows) + 1)
    document.header(_COLUMNS)
    marks = []
    for row in rows:
        figures = (row.value, row.error, row.norm, row.deviation)
        cells = [row.name, *figures, row.marked_words, ""]
        top, bottom = document.row(_COLUMNS, cells, None if row.mark else _UNCHARTED)
        if row.mark:
            band = complex(_chart_x(-1), top), complex(_chart_x(1), bottom)
            document.page.box(*band, _BAND)
            document.page.line(
                [complex(_chart_x(0), y) for y in (top, bottom)], GREY, 0.3
            )
            marks.append((document.page, row.mark, (top + bottom) / 2))
    _draw_chart(marks)
    document.top += 1
    document.paragraph(" ".join(_footnotes(analysis, rows)), 6.5, GREY)


def _draw_chart(marks: list[tuple[Page, Mark, float]]) -> None:
    places = [(page, complex(_chart_x(mark.at), y)) for page, mark, y in marks]
    for (page, above), (next_page, below) in pairwise(places):
        if page is next_page:
            page.line([above, below], INK, 0.5)
    for page, mark, y in marks:
        colour = _OUTSIDE if mark.outside else _INSIDE
        page.line(
            [complex(_chart_x(end), y) for end in (mark.low, mark.high)], colour, 1
        )
        fill = "white" if mark.off_chart else colour
        page.dot(complex(_chart_x(mark.at), y), 0.85, fill, mark.symbol, colour)


def _chart_x(sds: float) -> float:
    return WIDTH - MARGIN - _CHART / 2 + sds / CHART_REACH * (_CHART / 2 - 1.5)


def _footnotes(analysis: Analysis, rows: list[Row]) -> list[str]:
    remarks = defaultdict(list)
    for row in rows:
        if remark := row.finding.measurement.remark:
            remarks[remark].append(row.name)
    notes = (f"{', '.join(names)}: {text}" for text, names in remarks.items())
    return [wording.describe_origins(rows), analysis.about, *notes]
