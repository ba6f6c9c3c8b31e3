"""The `napari-ceph` command. Each subcommand imports what it needs when it runs."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated, Any

import typer

from napari_ceph.cli.agreement import agreement
from napari_ceph.cli.calibrate import calibrate
from napari_ceph.cli.convert import convert
from napari_ceph.cli.detect import detect
from napari_ceph.cli.evaluate import evaluate
from napari_ceph.cli.failures import reporting_errors
from napari_ceph.cli.help import PlainCommand
from napari_ceph.cli.measure import measure
from napari_ceph.cli.report import report
from napari_ceph.cli.superimpose import superimpose
from napari_ceph.cli.terminal import say
from napari_ceph.cli.train import train
from napari_ceph.cli.view import view


class _Program(typer.Typer):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Set up the process, which is the command's own."""
        if isinstance(sys.stdout, io.TextIOWrapper):
            # A pipe may have an encoding that lacks a letter of some file's name.
            sys.stdout.reconfigure(errors="backslashreplace")
        # Looking for plugins reads every installed package's metadata.
        os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "true")
        # Collecting all that the libraries made would add a tenth to a short run.
        atexit.register(gc.freeze)
        if sys.argv[1:2] not in (["view"], ["train"]):
            gc.set_threshold(50_000)
            # Our matrices are small, and its idle threads would spin on a core.
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        return super().__call__(*args, **kwargs)


app = _Program(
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
        typer.Option(
            "--version", metavar="", callback=_say_version, help="Show the version."
        ),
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
    app.command(cls=PlainCommand)(reporting_errors(command))
