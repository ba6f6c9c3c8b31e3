"""`napari-ceph superimpose`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from napari_ceph.cli import options, study
from napari_ceph.cli.measure import print_changes
from napari_ceph.cli.outputs import check_outputs, output
from napari_ceph.cli.terminal import print_table, say, warn


def _visit(which: str) -> Any:
    help = f"The {which} visit's image."
    return typer.Argument(metavar=which.upper(), dir_okay=False, help=help)


def superimpose(
    earlier: Annotated[Path, _visit("earlier")],
    later: Annotated[Path, _visit("later")],
    on: Annotated[
        tuple[str, str],
        typer.Option(
            metavar="AT TOWARDS",
            help="The landmark to meet at, and the one to line up with.",
        ),
    ] = ("S", "N"),
    readers: options.OneReader = None,
    analyses: study.Analyses = None,
    mm_per_pixel: options.MmPerPixel = None,
    csv: options.Table = None,
    pdf: Annotated[Path | None, output(".pdf", "Also draw it as a PDF file.")] = None,
) -> None:
    """Lay two visits over each other at life size, and list what changed."""
    from napari_ceph.analysis import superimposition, wording
    from napari_ceph.analysis.sources import Source, named_apart
    from napari_ceph.analysis.tables import stacked, write_table

    labels = options.one_reader(readers)
    chosen = study.chosen_analyses(analyses)
    check_outputs([csv, pdf], [labels])
    images = named_apart([earlier, later])
    source = Source(images, labels, mm_per_pixel)
    before, after = (source.tracing(image) for image in images)
    names = [image.name.as_posix() for image in images]
    laid = superimposition.superimpose(before, after, on, chosen, names=names)
    moves, changes = laid.landmark_table(), laid.measurement_table()
    say(f"{laid.title}, from {names[0]} to {names[1]}.")
    title = f"Landmarks (forward is along {laid.horizontal})"
    print_table(title, wording.MOVE_HEADINGS, wording.move_rows(moves), range(1, 4))
    print_changes("Measurements", laid.results, wording.change_rows(changes))
    warn(laid.warning)
    if csv:
        write_table(csv, [stacked([changes, moves])])
    if pdf:
        from napari_ceph.analysis.pdf.superimposition import write_superimposition

        warn(write_superimposition(laid, pdf))
