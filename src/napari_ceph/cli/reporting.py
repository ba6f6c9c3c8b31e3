"""Progress and failures on the terminal."""

from collections.abc import Callable, Iterator, Sequence
from functools import wraps
from typing import TypeVar

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from napari_ceph.errors import CephError, FileError

Item = TypeVar("Item")
Result = TypeVar("Result")


def console(*, stderr: bool = False) -> Console:
    """A console that prints users' text as it is, whatever brackets it holds."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def say(message: object, *, stderr: bool = False) -> None:
    # A file's name may hold bytes that are no text.
    text = str(message).encode(errors="backslashreplace").decode()
    console(stderr=stderr).print(text, soft_wrap=True)


def progress_bar() -> Progress:
    terminal = console(stderr=True)
    return Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=terminal,
        transient=True,
        disable=not terminal.is_terminal,
    )


def reporting_errors(command: Callable[..., None]) -> Callable[..., None]:
    """End the command with one sentence and status 1 on an error of the user's."""

    @wraps(command)
    def run(**arguments: object) -> None:
        try:
            command(**arguments)
        except CephError as error:
            say(error, stderr=True)
            raise typer.Exit(1) from error
        except OSError as error:
            if not (error.filename and error.strerror):
                raise
            say(FileError(error.filename, error.strerror.lower()), stderr=True)
            raise typer.Exit(1) from error

    return run


class Batch:
    """Works through files, naming each bad one and carrying on."""

    def __init__(self) -> None:
        self.failures = 0

    def map(
        self, work: Callable[[Item], Result], items: Sequence[Item], activity: str
    ) -> Iterator[Result]:
        with progress_bar() as bar:
            for item in bar.track(items, description=activity):
                try:
                    result = work(item)
                except CephError as error:
                    self.failures += 1
                    say(error, stderr=True)
                else:
                    yield result

    def finish(self) -> None:
        if self.failures:
            raise typer.Exit(1)
