"""`napari-ceph measure`."""

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from napari_ceph.cli import options, study
from napari_ceph.cli.failures import Batch
from napari_ceph.cli.images import gather_images
from napari_ceph.cli.outputs import check_outputs, output
from napari_ceph.cli.terminal import print_table, say, warn
from napari_ceph.wording import counted

if TYPE_CHECKING:
    from napari_ceph.analysis.findings import Results

_HEADINGS = (
    "Measurement",
    "Value",
    "Error",
    "Norm",
    "Deviation",
    "Reviewed",
    "Reading",
)
_CHANGE_HEADINGS = ("Analysis", "Measurement", "Earlier", "Later", "Change", "")


def measure(
    paths: options.Paths,
    readers: options.OneReader = None,
    analyses: study.Analyses = None,
    mm_per_pixel: options.MmPerPixel = None,
    csv: Annotated[
        Path | None,
        output(".csv", "Write one table of all the images, and print none."),
    ] = None,
    study_file: study.StudyFile = None,
    changes: Annotated[
        Path | None,
        output(".csv", "Write the changes between visits. It needs --study."),
    ] = None,
    age: study.Age = None,
    sex: study.Sex = None,
) -> None:
    """Measure angles and distances on tracings, and compare them with norms."""
    from napari_ceph.analysis.changes import change_table, visit_pairs
    from napari_ceph.analysis.findings import Results
    from napari_ceph.analysis.sources import Source
    from napari_ceph.analysis.tables import measurement_table, write_table

    labels = options.one_reader(readers)
    if changes and not study_file:
        raise typer.BadParameter("--changes needs --study, to know the patients.")
    chosen, typed = study.chosen_analyses(analyses), study.typed_visit(None, age, sex)
    check_outputs([csv, changes], [study_file, labels])
    batch = Batch()
    distinct = bool(csv or labels or study_file)
    images = gather_images(paths, batch, need_distinct_names=distinct)
    source = Source(images, labels, mm_per_pixel)
    visits = study.with_visits(images, study_file, typed)
    traced = batch.map(
        lambda each: (each[0], source.tracing(each[1])), visits, "Reading"
    )
    results = Results.of(traced, chosen)
    pairs = visit_pairs(results.visits)
    if results.visits:
        if csv:
            write_table(csv, measurement_table(results))
            say(f"Measured {counted(len(results.visits), 'image')} into {csv}.")
        else:
            _print_measurements(results)
        if changes:
            write_table(changes, [change_table(results, pairs)])
            say(f"Compared {counted(len(pairs), 'pair')} of visits in {changes}.")
        elif pairs and csv:
            say("--changes FILE would write the changes between visits too.")
        else:
            _print_changes(results, pairs)
        _warn_of_scales(results, pairs)
    batch.finish()


def _print_measurements(results: "Results") -> None:
    from napari_ceph.analysis import wording

    for index, visit in enumerate(results.visits):
        scale = wording.describe_source(results.heads.scale_source[index])
        facts = filter(None, [wording.describe_visit(visit), scale])
        say(f"{visit.image}: {' '.join(facts)}")
        rows = wording.rows(results, index)
        for analysis, group in groupby(rows, lambda row: row.finding.analysis):
            own = list(group)
            cells = (
                [
                    *(row.name, row.value, row.error, row.norm, row.deviation),
                    "yes" if row.reviewed else "no",
                    row.marked_words,
                ]
                for row in own
            )
            print_table(analysis.title, _HEADINGS, cells, range(1, 5))
            if origins := wording.describe_origins(own):
                say(origins)
        say("")
    say(wording.KEY)


def _print_changes(results: "Results", pairs: list[tuple[int, int]]) -> None:
    from napari_ceph.analysis import wording
    from napari_ceph.analysis.changes import change_table

    for pair in pairs:
        first, last = (results.visits[index] for index in pair)
        span = f"{first.visit or first.image} to {last.visit or last.image}"
        title = f"Patient {first.patient}, from {span}"
        print_changes(
            title, results, wording.change_rows(change_table(results, [pair]))
        )


def print_changes(title: str, results: "Results", rows: list[list[str]]) -> None:
    names = (finding.analysis.name for finding in results.findings)
    cells = ([name, *row] for name, row in zip(names, rows, strict=True))
    print_table(title, _CHANGE_HEADINGS, cells, range(2, 5))


def _warn_of_scales(results: "Results", pairs: list[tuple[int, int]]) -> None:
    from napari_ceph.analysis.changes import scale_warning

    sources = results.heads.scale_source
    for first, last in pairs:
        if warning := scale_warning(sources[first], sources[last]):
            names = (results.visits[index].image for index in (first, last))
            warn(f"{' and '.join(names)}: {warning}")
    if unscaled := int((sources == "").sum()):
        say(
            f"No scale for {counted(unscaled, 'image')}, and so no lengths. "
            "Run `napari-ceph calibrate`, or give --mm-per-pixel."
        )
