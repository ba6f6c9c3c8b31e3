"""Text, tables and progress on the terminal. Rich loads only for the last two."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, TextIO, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress, ProgressColumn

Item = TypeVar("Item")


def say(message: object, stream: TextIO | None = None) -> None:
    # A file's name may hold bytes that are no text.
    text = str(message).encode(errors="backslashreplace").decode()
    print(text, file=stream, flush=True)


def warn(message: object) -> None:
    if message:
        say(message, sys.stderr)


def print_table(
    title: str,
    headings: Sequence[str],
    rows: Iterable[Sequence[str]],
    figures: range,
    total: Sequence[str] = (),
) -> None:
    """The columns whose numbers are in `figures` are set to the right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=0)
    for number, heading in enumerate(headings):
        right = number in figures
        table.add_column(
            heading,
            justify="right" if right else "left",
            no_wrap=right,
            overflow="fold",
        )
    for row in rows:
        table.add_row(*map(Text, row))  # Users' text may hold brackets, as markup does.
    if total:
        table.add_row(*map(Text, total), style="bold")
    say(f"\n{title}".rstrip())
    console = Console()
    if not console.is_terminal:  # In a file or a pipe, a row stays on one line.
        console.width = 200
    console.print(table)


def progress_bar(*columns: "ProgressColumn | str") -> "Progress":
    """It shows only on a terminal, where what is said meanwhile goes above it."""
    from rich.console import Console
    from rich.progress import Progress

    return Progress(
        *columns,
        console=Console(stderr=True, soft_wrap=True, highlight=False),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not sys.stderr.isatty(),
    )


def with_progress(items: Iterable[Item], total: int, activity: str) -> Iterator[Item]:
    if total < 2 or not sys.stderr.isatty():
        yield from items
        return

    from rich.progress import MofNCompleteColumn, Progress

    with progress_bar(*Progress.get_default_columns(), MofNCompleteColumn()) as bar:
        yield from bar.track(items, total, description=activity)
