"""The `napari-ceph` command. Each subcommand imports what it needs when it runs."""

from typing import Annotated

import typer

from napari_ceph.cli.agreement import agreement
from napari_ceph.cli.calibrate import calibrate
from napari_ceph.cli.convert import convert
from napari_ceph.cli.detect import detect
from napari_ceph.cli.evaluate import evaluate
from napari_ceph.cli.measure import measure
from napari_ceph.cli.report import report
from napari_ceph.cli.reporting import reporting_errors, say
from napari_ceph.cli.superimpose import superimpose
from napari_ceph.cli.train import train
from napari_ceph.cli.view import view

app = typer.Typer(
    help="Find the landmarks of lateral cephalograms, on your own computer.",
    no_args_is_help=True,
    add_completion=False,
    # A traceback's local variables could show a patient's details.
    pretty_exceptions_enable=False,
)


def _say_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"napari-ceph {version('napari-ceph')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_say_version, help="Show the version."),
    ] = False,
) -> None:
    pass


_COMMANDS = (
    view,
    detect,
    calibrate,
    train,
    evaluate,
    measure,
    agreement,
    report,
    superimpose,
    convert,
)
for command in _COMMANDS:
    app.command()(reporting_errors(command))
