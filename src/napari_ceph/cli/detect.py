"""`napari-ceph detect`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from napari_ceph.cli import options
from napari_ceph.cli.reporting import Batch, counted, say
from napari_ceph.errors import FileError, NotRecognisedError

if TYPE_CHECKING:
    from napari_ceph.io.folders import ImageFile
    from napari_ceph.io.tables import Cell
    from napari_ceph.landmarks.model import Model
    from napari_ceph.tracing import Tracing


def detect(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="Images, or folders of them."),
    ],
    model: options.ModelFile = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            file_okay=False,
            help="Keep the tracing files and overlays here, not beside the images.",
        ),
    ] = None,
    csv: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            callback=options.output_file(".csv"),
            help="Also write a table with a row for each landmark.",
        ),
    ] = None,
    mm_per_pixel: options.MmPerPixel = None,
    overlay: Annotated[
        bool, typer.Option("--overlay", help="Also draw each tracing over its image.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Trace images that the model rejects.")
    ] = False,
) -> None:
    """Find landmarks, and update each image's tracing file.

    Points that a person placed, accepted or deleted stay as they are.
    """
    from napari_ceph.io.tables import LANDMARK_COLUMNS, landmark_rows, write_csv
    from napari_ceph.landmarks.model_file import load_model

    batch = Batch()
    images = _images(paths, batch, need_distinct_names=bool(out or csv))
    loaded = load_model(model)
    totals: Counter[str] = Counter()

    def work(image: "ImageFile") -> tuple[str, "Tracing"]:
        tracing = _trace_file(image, loaded, out, mm_per_pixel, overlay, force)
        return image.name.as_posix(), tracing

    def rows() -> Iterator[list["Cell"]]:
        for name, tracing in batch.map(work, images, "Detecting"):
            flagged = sum(each.flagged for each in tracing.landmarks.values())
            totals.update(images=1, flagged=flagged, unscaled=tracing.scale is None)
            yield from landmark_rows(name, tracing)

    if csv:
        write_csv(csv, LANDMARK_COLUMNS, rows())
    else:
        for _ in rows():
            pass
    if totals["images"]:
        say(
            f"Traced {counted(totals['images'], 'image')}, with "
            f"{counted(totals['flagged'], 'point')} worth a second look. The tracing "
            f"files are {f'in {out}' if out else 'beside the images'}."
        )
    if csv and totals["unscaled"]:
        unscaled = counted(totals["unscaled"], "image")
        say(f"The table has no millimetres for {unscaled} without a scale.")
    batch.finish()


def _images(
    paths: list[Path], batch: Batch, *, need_distinct_names: bool
) -> list["ImageFile"]:
    from napari_ceph.io.folders import find_images, without_repeats

    found = batch.map(find_images, paths, "Searching")
    images = without_repeats(image for images in found for image in images)
    first: dict[Path, ImageFile] = {}
    for image in images if need_distinct_names else ():
        if (other := first.setdefault(image.name, image)) is not image:
            raise typer.BadParameter(
                f"{other.path} and {image.path} would both be called {image.name}; "
                "give the folder that holds them both."
            )
    return images


def _trace_file(
    file: "ImageFile",
    model: "Model",
    out: Path | None,
    mm_per_pixel: float | None,
    overlay: bool,
    force: bool,
) -> "Tracing":
    from napari_ceph.io.folders import OVERLAY_SUFFIX
    from napari_ceph.io.images import read_image
    from napari_ceph.io.tracing_file import tracing_path, write_tracing
    from napari_ceph.overlay import write_overlay
    from napari_ceph.pipeline import trace

    image = read_image(file.path)
    place = file.placed_in(out)
    path = tracing_path(place)
    try:
        tracing = trace(
            image, model, tracing_file=path, mm_per_pixel=mm_per_pixel, force=force
        )
    except NotRecognisedError as error:
        raise FileError(file.path, f"{error.args[1]} (--force traces it)") from error
    # Nothing here is a person's new work, so whatever the file holds of that wins.
    stored = write_tracing(tracing, path, since=tracing)
    if overlay:
        write_overlay(image, stored, place.with_name(place.name + OVERLAY_SUFFIX))
    return stored.replace(scale=tracing.scale)
