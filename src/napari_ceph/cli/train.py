"""`napari-ceph train`."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from napari_ceph.cli import options
from napari_ceph.cli.outputs import output_file
from napari_ceph.cli.study import StudyFile
from napari_ceph.cli.terminal import print_table, progress_bar, say, warn
from napari_ceph.errors import CephError
from napari_ceph.files import check_writable
from napari_ceph.wording import counted

if TYPE_CHECKING:
    from napari_ceph.landmarks import recipe
    from napari_ceph.landmarks.comparison import Comparison

_PREFIXES = {"fault": "", "doubt": "Check: ", "note": "Note: "}
_LINES_FOR_AN_ACTIVITY = 10
_SUFFIX = ".cephmodel"


class Engine(StrEnum):
    NETWORK = "network"
    FOREST = "forest"


class Preset(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"


def _names(purpose: str) -> Any:
    return typer.Option(metavar="NAME", help=f"{purpose} Repeat it for several.")


def _model_file(path: Path | None) -> Path | None:
    """File dialogs show a model only by its ending."""
    check = output_file(_SUFFIX)
    if path and check(path) and path.suffix.lower() != _SUFFIX:
        return check(path.with_name(path.name + _SUFFIX))
    return path


def train(
    folder: options.Folder,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            callback=_model_file,
            help="The .cephmodel file to write. A copy of an earlier one is kept.",
        ),
    ] = None,
    labels: options.Labels = None,
    engine: Annotated[
        Engine, typer.Option(help="The kind of model. The forest needs no PyTorch.")
    ] = Engine.NETWORK,
    base: Annotated[
        str | None,
        typer.Option(
            metavar="bundled|imagenet|FILE",
            show_default="bundled",
            help="The network's first weights. Only imagenet needs a download.",
        ),
    ] = None,
    steps: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="The network's steps. The base sets the default."
        ),
    ] = None,
    preset: Annotated[
        Preset | None,
        typer.Option(show_default="default", help="The forest's settings."),
    ] = None,
    auxiliary: Annotated[
        list[str] | None, _names("A landmark that only helps to find the others.")
    ] = None,
    without: Annotated[list[str] | None, _names("A landmark to leave out.")] = None,
    study: StudyFile = None,
    compare: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="The model to score beside the new one, if not the base or bundled.",
        ),
    ] = None,
    mm_per_pixel: options.MmPerPixel = None,
    seed: Annotated[
        int, typer.Option(metavar="N", min=0, max=2**32 - 1, help="The random seed.")
    ] = 0,
    description: Annotated[
        str, typer.Option(help="A note on the training set, for the model's card.")
    ] = "",
    check: Annotated[
        bool, typer.Option("--check", help="Check the labels, and do not train.")
    ] = False,
) -> None:
    """Check the points that people placed, and train a model on them.

    A network's interrupted run resumes when the same command is repeated.
    """
    if not (out or check):
        raise typer.BadParameter("name the model's file", param_hint="--out")
    _refuse_options_of_other_engine(engine, base=base, steps=steps, preset=preset)

    from napari_ceph.landmarks import comparison, model_versions, sources, training
    from napari_ceph.landmarks.label_checks.inspection import inspect
    from napari_ceph.landmarks.model_file import load_model, save_model

    start: Any = base or "bundled"
    recipe = training.Recipe(
        engine=engine.value,
        preset=(preset or Preset.DEFAULT).value,
        base=start if start in ("bundled", "imagenet") else load_model(start),
        auxiliary=auxiliary or (),
        without=without or (),
        steps=steps,
        seed=seed,
        name=out.stem if out else "",
        description=description,
    )
    current = load_model(compare) if compare else recipe.start or load_model()
    found = sources.folder_sources(folder, labels or (), mm_per_pixel)
    if out and not check:
        check_writable(out)
    with _progress() as progress:
        inspection = inspect(sources.loaders(found, study), recipe, progress)
    say(inspection.summary)
    for finding in inspection.findings:
        warn(_PREFIXES[finding.level] + finding.text)
    if (data := inspection.data) is None:
        raise CephError("Training has not started.")
    if check or out is None:
        return
    with _progress() as progress:
        model = training.fit(data, recipe, out.parent, progress)
    earlier = model_versions.keep_a_copy(out)
    save_model(model, out)
    say(
        f"Wrote {out}: {counted(len(model.names), 'landmark')}, learnt from "
        f"{counted(len(data.fitted), 'image')}."
    )
    if earlier:
        say(f"The earlier model is kept as {earlier}.")
    _print_errors(comparison.compare(model, current, data))


def _refuse_options_of_other_engine(engine: Engine, **given: object) -> None:
    for name in ("base", "steps") if engine is Engine.FOREST else ("preset",):
        if given[name] is not None:
            cause = f"it does not apply to --engine {engine}"
            raise typer.BadParameter(cause, param_hint=f"--{name}")


@contextmanager
def _progress() -> Iterator["recipe.Progress"]:
    """A bar on a terminal, and a few lines for each long activity in a log."""
    from rich.progress import BarColumn

    from napari_ceph.landmarks.time_left import TimeLeft

    bar, time_left = progress_bar(BarColumn(20), "{task.description}"), TimeLeft()
    task = bar.add_task("", total=None)
    logged = set()

    def report(step: "recipe.Step") -> None:
        text = time_left.describe(step)
        text += "" if step.loss is None else f" (loss {step.loss:.2f})"
        bar.update(task, description=text, completed=step.done, total=step.total)
        stage = step.activity, _LINES_FOR_AN_ACTIVITY * step.done // max(step.total, 1)
        worth_a_line = step.done == step.total or time_left.has_settled
        if bar.disable and worth_a_line and stage not in logged:
            logged.add(stage)
            warn(text)

    with bar:
        yield report


def _print_errors(comparison: "Comparison | None") -> None:
    from napari_ceph.landmarks.comparison import NOTHING_HELD_OUT

    if comparison is None:
        say(NOTHING_HELD_OUT)
        return
    headings = ("Landmark", f"New\n{comparison.unit}", f"Current\n{comparison.unit}")
    rows = (row.cells for row in comparison.landmarks)
    print_table("", headings, rows, range(1, 3), comparison.overall.cells)
    say(comparison.verdict)
