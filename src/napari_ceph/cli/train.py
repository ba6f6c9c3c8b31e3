"""`napari-ceph train`."""

from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from napari_ceph.cli import options
from napari_ceph.cli.reporting import Batch, counted, progress_bar, say
from napari_ceph.errors import CephError
from napari_ceph.files import check_writable

if TYPE_CHECKING:
    from napari_ceph.io.labels import Example


class Engine(StrEnum):
    NETWORK = "network"


def train(
    folder: options.Folder,
    out: Annotated[
        Path,
        typer.Option(
            metavar="FILE",
            callback=options.output_file(".cephmodel"),
            help="The .cephmodel file to write.",
        ),
    ],
    labels: options.Labels = None,
    engine: Annotated[Engine, typer.Option(help="The kind of model.")] = Engine.NETWORK,
    base: Annotated[
        str,
        typer.Option(
            metavar="bundled|imagenet|FILE",
            help="The weights to start from. Only imagenet needs a download.",
        ),
    ] = "bundled",
    mm_per_pixel: options.MmPerPixel = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="The random seed.")] = 0,
    steps: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="Training steps. The base sets the default."
        ),
    ] = None,
    description: Annotated[
        str, typer.Option(help="A note on the training set, for the model's card.")
    ] = "",
) -> None:
    """Train a model on the points that people placed.

    An interrupted run resumes when the same command is repeated.
    """
    from napari_ceph.io.labels import LabelledFile, find_labelled
    from napari_ceph.landmarks import training
    from napari_ceph.landmarks.model_file import load_model, save_model

    files = find_labelled(folder, labels or (), mm_per_pixel)
    check_writable(out)
    bar = progress_bar()
    task = bar.add_task("Training")

    def examples() -> Iterator["Example"]:
        batch = Batch()
        yield from batch.map(LabelledFile.load, files, "Reading")
        if batch.failures:
            bad = counted(batch.failures, "bad file")
            raise CephError(f"Training has not started, because of {bad}.")

    def advance(done: int, total: int) -> None:
        bar.start()
        activity = "Training" if done < total else "Calibrating"
        bar.update(task, completed=done, total=total, description=activity)
        if bar.disable and done % max(total // 10, 1) == 0:
            say(f"Step {done} of {total}", stderr=True)

    try:
        model = training.train(
            examples(),
            base=base if base == "bundled" or base == "imagenet" else load_model(base),  # type: ignore[arg-type]
            name=out.stem,
            description=description,
            steps=steps,
            seed=seed,
            checkpoints=out.parent,
            progress=advance,
        )
    finally:
        bar.stop()
    save_model(model, out)
    card = model.card
    say(
        f"Wrote {out}: {counted(len(card.landmarks), 'landmark')}, learnt from "
        f"{counted(card.training_images, 'image')}, "
        f"with {card.held_out_images} more held out."
    )
    if card.validation and card.validation.mre_mm is not None:
        say(
            f"Held out: MRE {card.validation.mre_mm:.2f} mm, and "
            f"{card.validation.sdr['2']:.1f} % within 2 mm."
        )
