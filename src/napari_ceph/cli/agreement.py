"""`napari-ceph agreement`."""

from itertools import groupby
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from napari_ceph.cli import options, study
from napari_ceph.cli.failures import Batch
from napari_ceph.cli.outputs import check_outputs, output
from napari_ceph.cli.terminal import print_table, say, warn
from napari_ceph.wording import counted

if TYPE_CHECKING:
    from napari_ceph.analysis.agreement import Agreement
    from napari_ceph.io.folders import ImageFile
    from napari_ceph.tracing import Tracing

_LANDMARK_FIGURES = {
    "x_error": "x error",
    "y_error": "y error",
    "radial_error": "Distance",
    "x_bias": "x bias",
    "y_bias": "y bias",
}


def agreement(
    folder: options.Folder,
    labels: Annotated[
        list[Path],
        typer.Option(
            metavar="DIR",
            exists=True,
            help="One reader's or one round's label files. Repeat it for each.",
        ),
    ],
    model: Annotated[
        str | None,
        typer.Option(
            metavar="bundled|FILE", help="Let this model trace too, as the last reader."
        ),
    ] = None,
    analyses: study.Analyses = None,
    mm_per_pixel: options.MmPerPixel = None,
    csv: options.Table = None,
    plots: Annotated[
        Path | None,
        output(".pdf", "Also draw Bland-Altman plots as a PDF file."),
    ] = None,
) -> None:
    """Compare two or more readers, two rounds, or a reader and a model."""
    from napari_ceph.analysis import agreement as comparing
    from napari_ceph.analysis.sources import Source, named_apart
    from napari_ceph.analysis.tables import write_table
    from napari_ceph.io.folders import find_images
    from napari_ceph.io.images import read_image

    if len({each.resolve() for each in labels}) < max(len(labels), 1 if model else 2):
        raise typer.BadParameter(
            "Give two different --labels, or --labels and --model."
        )
    chosen = study.chosen_analyses(analyses)
    check_outputs([csv, plots], labels)
    images = find_images(folder)
    sources = [Source(images, each, mm_per_pixel) for each in labels]
    names = [each.name.as_posix() for each in named_apart(labels)]
    if model:
        from napari_ceph.landmarks.model_file import load_model

        loaded = load_model(None if model == "bundled" else Path(model))
        names.append(f"the model ({Path(model).stem})")

    def read(image: "ImageFile") -> list["Tracing | None"]:
        tracings = [source.find(image) for source in sources]
        if model:  # Leaving out the images that the model rejects would flatter it.
            tracings.append(loaded.detect(read_image(image.path), force=True))
        return tracings

    batch = Batch()
    fewest = 1 if model else 2
    shared = [i for i in images if sum(each.has(i) for each in sources) >= fewest]
    decoding = attrgetter("path") if model else None
    by_image = list(batch.map(read, shared, "Reading", decoding=decoding))
    readers = {name: [each[i] for each in by_image] for i, name in enumerate(names)}
    result = comparing.agreement(readers, chosen)
    _print_figures(result)
    _print_summary(result, len(images), names[: len(labels)])
    if csv:
        write_table(csv, [result.table()])
    if plots:
        from napari_ceph.analysis.pdf.bland_altman import write_bland_altman

        warn(write_bland_altman(result, plots))
    else:
        say("--plots FILE would draw the Bland-Altman plots too.")
    batch.finish()


def _print_figures(result: "Agreement") -> None:
    from napari_ceph.analysis.wording import agreement_cells

    available = (row for row in result.measurement_rows if row["n"])
    for (readers, analysis), group in groupby(
        available, itemgetter("readers", "analysis")
    ):
        rows = [
            {"Measurement": row["measurement"], "Unit": row["unit"]}
            | agreement_cells(row)
            for row in group
        ]
        cells = (list(row.values()) for row in rows)
        print_table(f"{readers}: {analysis}", list(rows[0]), cells, range(2, 7))
    headings = ("Landmark", "Unit", "n", *_LANDMARK_FIGURES.values())
    for readers, group in groupby(result.landmark_rows, itemgetter("readers")):
        cells = (
            [row["landmark"], row["unit"], str(row["n"])]
            + [f"{row[name]:z.2f}" for name in _LANDMARK_FIGURES]
            for row in group
        )
        print_table(f"{readers}: landmarks", headings, cells, range(2, 8))


def _print_summary(result: "Agreement", images: int, readers: list[str]) -> None:
    say(
        f"\nCompared {result.images} of {counted(images, 'image')}. "
        "The ICC is ICC(2,1), with its 95 % interval. Bias is the second reader "
        "minus the first, and the limits hold 95 % of the differences."
    )
    if unmeasured := sum(not len(each.values) for each in result.comparisons):
        say(f"Left out for want of landmarks or a scale: {counted(unmeasured, 'row')}.")
    for reader in readers:
        if (count := result.left_out.get(reader)) is None:
            say(f"Nobody reviewed any point of {reader}, so it counts as a model.")
        elif count:
            say(f"Left out {counted(count, 'point')} that {reader} did not review.")
