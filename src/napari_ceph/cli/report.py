"""`napari-ceph report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from napari_ceph.cli import options, study
from napari_ceph.cli.failures import Batch
from napari_ceph.cli.images import gather_images
from napari_ceph.cli.terminal import say, warn
from napari_ceph.wording import counted

if TYPE_CHECKING:
    from napari_ceph.io.folders import ImageFile
    from napari_ceph.io.study import Visit


def report(
    paths: options.Paths,
    readers: options.OneReader = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Write the reports here, not beside the images. For one image, it "
            "may be a .pdf file.",
        ),
    ] = None,
    analyses: study.Analyses = None,
    mm_per_pixel: options.MmPerPixel = None,
    study_file: study.StudyFile = None,
    patient: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A name or number to print on the report."),
    ] = None,
    age: study.Age = None,
    sex: study.Sex = None,
) -> None:
    """Write a PDF report for each image, as <image file name>.report.pdf."""
    from napari_ceph.analysis.pdf.report import report_path, write_report
    from napari_ceph.analysis.sources import Source
    from napari_ceph.io.images import read_image

    labels = options.one_reader(readers)
    chosen = study.chosen_analyses(analyses)
    typed = study.typed_visit(patient, age, sex)
    batch = Batch()
    distinct = bool(out or labels or study_file)
    images = gather_images(paths, batch, need_distinct_names=distinct)
    one_file = _one_file(out, len(images))
    source = Source(images, labels, mm_per_pixel)

    def write(item: tuple["Visit", "ImageFile"]) -> Path:
        visit, file = item
        image = read_image(file.path)
        path = one_file or report_path(file.placed_in(out))
        tracing = source.tracing(file, image)
        warn(write_report(image, tracing, visit, chosen, path))
        return path

    visits = study.with_visits(images, study_file, typed)
    written = list(batch.map(write, visits, "Reporting"))
    if len(written) == 1:
        say(f"Wrote {written[0]}.")
    elif written:
        where = f"in {out}" if out else "beside the images"
        say(f"Wrote {counted(len(written), 'report')} {where}.")
    batch.finish()


def _one_file(out: Path | None, images: int) -> Path | None:
    """`out`, if it names the report itself and not a folder."""
    if out is None or out.is_dir():
        return None
    is_pdf = out.suffix.lower() == ".pdf"
    if images > 1 if is_pdf else out.exists():
        cause = "name a folder, or for one image a .pdf file"
        raise typer.BadParameter(cause, param_hint="--out")
    return out if is_pdf else None
