"""`napari-ceph detect`."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from napari_ceph.cli import options
from napari_ceph.cli.failures import Batch
from napari_ceph.cli.images import TracingFile, gather_images
from napari_ceph.cli.terminal import say
from napari_ceph.errors import FileError, NotRecognisedError
from napari_ceph.wording import counted

if TYPE_CHECKING:
    from napari_ceph.io.folders import ImageFile
    from napari_ceph.io.tables import Cell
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
    from napari_ceph.cores import in_background
    from napari_ceph.landmarks.model_file import load_model

    loading = in_background(lambda: load_model(model))  # While the rest is imported.

    from napari_ceph.calibration import traced_head_size
    from napari_ceph.io.images import read_image
    from napari_ceph.io.tables import LANDMARK_COLUMNS, landmark_rows, write_csv
    from napari_ceph.pipeline import trace_over
    from napari_ceph.scale_notes import scale_note
    from napari_ceph.style import describe_scale

    batch = Batch()
    images = gather_images(paths, batch, need_distinct_names=bool(out or csv))
    if model:
        loading.result()  # A bad one is named once, and not for every image.
    totals: Counter[str] = Counter()

    def work(file: "ImageFile") -> tuple[str, "Tracing", str]:
        target = TracingFile(read_image(file.path), file.placed_in(out))
        image, stored = target.image, target.stored
        with _offering_force():
            tracing = trace_over(
                image, loading.result(), stored, mm_per_pixel=mm_per_pixel, force=force
            )
        note = scale_note(image, tracing.scale, traced_head_size(tracing))
        merged = target.update(tracing, overlay).replace(scale=tracing.scale)
        return file.name.as_posix(), merged, note

    def rows() -> Iterator[list["Cell"]]:
        traced = batch.map(work, images, "Detecting", decoding=attrgetter("path"))
        for name, tracing, note in traced:
            if note:
                say(f"{name}: {describe_scale(tracing.scale)} {note}")
            flagged = sum(each.flagged for each in tracing.landmarks.values())
            totals.update(images=1, flagged=flagged, unscaled=tracing.scale is None)
            yield from landmark_rows(name, tracing)

    write_csv(csv, LANDMARK_COLUMNS, rows())
    if totals["images"]:
        flagged = totals["flagged"]
        say(
            f"Traced {counted(totals['images'], 'image')}, with "
            f"{counted(flagged, 'point') if flagged else 'no point'} worth a second "
            f"look. {_where(images, out)}"
        )
    if totals["unscaled"]:
        unscaled = counted(totals["unscaled"], "image")
        say(f"No scale was found for {unscaled}; `napari-ceph calibrate` says why.")
    batch.finish()


def _where(images: list["ImageFile"], out: Path | None) -> str:
    from napari_ceph.io.tracing_file import tracing_path

    if len(images) == 1:
        return f"Its tracing is {tracing_path(images[0].placed_in(out))}."
    return f"The tracing files are {f'in {out}' if out else 'beside the images'}."


@contextmanager
def _offering_force() -> Iterator[None]:
    try:
        yield
    except NotRecognisedError as error:
        path, cause = error.args
        raise FileError(path, f"{cause} (--force traces it)") from error
