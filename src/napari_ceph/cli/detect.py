"""`napari-ceph detect`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from napari_ceph.cli import options
from napari_ceph.cli.images import TracingFile, gather_images
from napari_ceph.cli.reporting import Batch, say
from napari_ceph.errors import FileError, NotRecognisedError
from napari_ceph.wording import counted

if TYPE_CHECKING:
    from napari_ceph.io.folders import ImageFile
    from napari_ceph.io.tables import Cell
    from napari_ceph.landmarks.model import Model
    from napari_ceph.tracing import Tracing


def detect(
    paths: options.Paths,
    model: options.ModelFile = None,
    out: options.Out = None,
    csv: options.Table = None,
    mm_per_pixel: options.MmPerPixel = None,
    overlay: options.Overlay = False,
    force: Annotated[
        bool, typer.Option("--force", help="Trace images that the model rejects.")
    ] = False,
) -> None:
    """Find landmarks, read the ruler, and update each image's tracing file.

    Points that a person placed, accepted or deleted stay as they are.
    """
    from napari_ceph.io.tables import LANDMARK_COLUMNS, landmark_rows, write_csv

    batch = Batch()
    images = gather_images(paths, batch, need_distinct_names=bool(out or csv))
    loaded = None  # The bundled one waits for a good image, so that refusals are quick.
    if model is not None:
        from napari_ceph.landmarks.model_file import load_model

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

    write_csv(csv, LANDMARK_COLUMNS, rows())
    if totals["images"]:
        say(
            f"Traced {counted(totals['images'], 'image')}, with "
            f"{counted(totals['flagged'], 'point')} worth a second look. The tracing "
            f"files are {f'in {out}' if out else 'beside the images'}."
        )
    if totals["unscaled"]:
        unscaled = counted(totals["unscaled"], "image")
        say(f"No scale was found for {unscaled}; `napari-ceph calibrate` says why.")
    batch.finish()


def _trace_file(
    file: "ImageFile",
    model: "Model | None",
    out: Path | None,
    mm_per_pixel: float | None,
    overlay: bool,
    force: bool,
) -> "Tracing":
    from napari_ceph.io.images import read_image

    image = read_image(file.path)  # A refusal need not wait for the slow imports.

    from napari_ceph.calibration import scale_note, traced_head_size
    from napari_ceph.landmarks.model_file import load_model
    from napari_ceph.pipeline import trace_over
    from napari_ceph.style import describe_scale

    target = TracingFile(image, file.placed_in(out))
    image = target.image
    try:
        tracing = trace_over(
            image,
            model or load_model(),
            target.stored,
            mm_per_pixel=mm_per_pixel,
            force=force,
        )
    except NotRecognisedError as error:
        raise FileError(file.path, f"{error.args[1]} (--force traces it)") from error
    if note := scale_note(image, tracing.scale, traced_head_size(tracing)):
        say(f"{file.name.as_posix()}: {describe_scale(tracing.scale)} {note}")
    return target.update(tracing, overlay).replace(scale=tracing.scale)
