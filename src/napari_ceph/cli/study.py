"""What the commands that measure share: their options, and how they are read."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from napari_ceph.cli.terminal import warn
from napari_ceph.errors import CephError
from napari_ceph.wording import counted, listed

if TYPE_CHECKING:
    from napari_ceph.analysis.definitions import Analysis
    from napari_ceph.io.folders import ImageFile
    from napari_ceph.io.study import Visit

Analyses = Annotated[
    list[str] | None,
    typer.Option(
        "--analysis",
        metavar="NAME",
        help="steiner, downs, tweed, mcnamara, wits, jarabak, ricketts, kim, "
        "soft-tissue, extras, isbi, or your own .toml file. Repeat it for several. "
        "Without it, all the bundled ones.",
    ),
]
StudyFile = Annotated[
    Path | None,
    typer.Option(
        "--study",
        metavar="FILE",
        exists=True,
        dir_okay=False,
        help="A CSV table of image, patient, visit, age, sex and group.",
    ),
]
Age = Annotated[
    float | None,
    typer.Option(metavar="YEARS", help="For the norms, where no study gives the age."),
]
Sex = Annotated[
    str | None,
    typer.Option(metavar="F|M", help="For the norms, where no study gives the sex."),
]


def chosen_analyses(names: list[str] | None) -> list["Analysis"]:
    from napari_ceph.analysis.definitions import UnknownAnalysisError, load_analyses

    try:
        return load_analyses(names)
    except UnknownAnalysisError as error:
        raise typer.BadParameter(str(error), param_hint="--analysis") from error


def typed_visit(patient: str | None, age: float | None, sex: str | None) -> "Visit":
    from napari_ceph.analysis.api import person

    try:
        return person(patient, age, sex)
    except CephError as error:
        raise typer.BadParameter(str(error)) from error


def with_visits(
    images: Sequence["ImageFile"], study_file: Path | None, default: "Visit"
) -> list[tuple["Visit", "ImageFile"]]:
    """The images in the study's order. Those that it does not list are named."""
    from napari_ceph.analysis.api import visits_of
    from napari_ceph.io.study import read_study

    names = [image.name.as_posix() for image in images]
    study = read_study(study_file) if study_file else None
    rows = study.match(names, [image.path for image in images]) if study else None
    if study and rows:
        unlisted = [name for name, row in zip(names, rows, strict=True) if not row]
        _name_some(f"{study.path} has no row for", unlisted)
        used = set(rows)
        unused = [row.image for row in study.visits if row not in used]
        _name_some(f"{study.path} also lists", unused if len(images) > 1 else [])
    return [(visit, images[i]) for i, visit in visits_of(names, study, rows, default)]


def _name_some(lead: str, names: Sequence[str]) -> None:
    if names:
        warn(f"{lead} {counted(len(names), 'image')}: {listed(names)}.")
