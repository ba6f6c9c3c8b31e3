"""`napari-ceph calibrate`."""

from collections.abc import Iterator
from operator import attrgetter
from typing import TYPE_CHECKING, Annotated

import typer

from napari_ceph.cli import options
from napari_ceph.cli.failures import Batch
from napari_ceph.cli.images import TracingFile, gather_images
from napari_ceph.cli.terminal import say
from napari_ceph.ruler import typed
from napari_ceph.ruler.methods import Method

if TYPE_CHECKING:
    from napari_ceph.calibration import Calibration
    from napari_ceph.io.folders import ImageFile
    from napari_ceph.io.tables import Cell


def calibrate(
    paths: options.Paths,
    method: Annotated[
        Method, typer.Option(help="How the ruler is located.")
    ] = Method.AUTO,
    tick_mm: Annotated[
        float | None,
        typer.Option(
            metavar="X",
            callback=options.millimetres,
            help="The distance between neighbouring marks, if you know it.",
        ),
    ] = None,
    magnification: Annotated[
        float | None,
        typer.Option(
            metavar="X",
            callback=options.checked_by(typed.magnification),
            help="How much the device enlarges, such as 1.1. A DICOM image with no "
            "other scale then gets its detector spacing divided by this.",
        ),
    ] = None,
    out: options.Out = None,
    csv: options.Table = None,
    overlay: options.Overlay = False,
) -> None:
    """Read each image's ruler, and put the scale in its tracing file.

    A scale that was set by hand stays as it is.
    """
    from napari_ceph.calibration import explain_scale
    from napari_ceph.io.images import read_image
    from napari_ceph.io.tables import SCALE_COLUMNS, scale_row, write_csv
    from napari_ceph.style import describe_scale
    from napari_ceph.tracing import Tracing

    def work(file: "ImageFile") -> tuple[str, "Calibration"]:
        target = TracingFile(read_image(file.path), file.placed_in(out))
        image = target.image
        tracing = (target.stored or Tracing(image=image.info)).replace(image=image.info)
        result = explain_scale(
            image, tracing, method=method, tick_mm=tick_mm, magnification=magnification
        )
        target.update(tracing.replace(scale=result.scale), overlay)
        return file.name.as_posix(), result

    def rows() -> Iterator[list["Cell"]]:
        read = batch.map(work, images, "Calibrating", decoding=attrgetter("path"))
        for name, result in read:
            say(f"{name}: {describe_scale(result.scale)} {result.note}".strip())
            yield scale_row(name, result.scale, result.note)

    batch = Batch()
    images = gather_images(paths, batch, need_distinct_names=bool(out or csv))
    write_csv(csv, SCALE_COLUMNS, rows())
    batch.finish()
