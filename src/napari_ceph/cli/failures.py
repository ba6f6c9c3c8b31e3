"""How a command ends on a user's error, and how a batch goes on after one."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import wraps
from pathlib import Path
from typing import TypeVar

import typer

from napari_ceph.cli.terminal import warn, with_progress
from napari_ceph.errors import CephError, FileError

Item = TypeVar("Item")
Result = TypeVar("Result")


def reporting_errors(command: Callable[..., None]) -> Callable[..., None]:
    """End the command with one sentence and status 1 on an error of the user's."""

    @wraps(command)
    def run(**arguments: object) -> None:
        try:
            command(**arguments)
        except CephError as error:
            warn(error)
            raise typer.Exit(1) from error
        except OSError as error:
            if not (error.filename and error.strerror):
                raise
            warn(FileError(error.filename, error.strerror.lower()))
            raise typer.Exit(1) from error

    return run


class Batch:
    """Works through files, naming each bad one and carrying on."""

    def __init__(self) -> None:
        self.failures = 0

    def map(
        self,
        work: Callable[[Item], Result],
        items: Sequence[Item],
        activity: str,
        *,
        decoding: Callable[[Item], Path] | None = None,
    ) -> Iterator[Result]:
        """The results and the failures, in the order of the items.

        `decoding` gives the image that `work` reads for an item. With it, `work` runs
        on several threads, so it must print nothing and change nothing that is shared.
        """

        def attempt(item: Item) -> Result | CephError:
            try:
                return work(item)
            except CephError as error:
                return CephError(str(error))  # Its traceback would keep the image.

        outcomes = (attempt(item) for item in items)
        if decoding and len(items) > 1:
            from napari_ceph.cores import side_by_side
            from napari_ceph.io.images import is_large

            outcomes = side_by_side(attempt, items, lambda i: is_large(decoding(i)))
        with closing(outcomes):
            for outcome in with_progress(outcomes, len(items), activity):
                if isinstance(outcome, CephError):
                    self.fail(outcome)
                else:
                    yield outcome

    def fail(self, error: CephError) -> None:
        self.failures += 1
        warn(error)

    def finish(self) -> None:
        if self.failures:
            raise typer.Exit(1)
