"""Failures that the user can act on."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


# Not a ValueError, which napari swallows when a writer raises it.
class CephError(Exception):
    """A failure whose message is one sentence for the user."""


class FileError(CephError):
    """A failure that names the file at fault, and the cause."""

    def __init__(self, path: Path | str, cause: str) -> None:
        super().__init__(path, cause)

    def __str__(self) -> str:
        path, cause = self.args
        return f"{path}: {cause.rstrip('.')}."


class NotRecognisedError(FileError):
    """The image is not of the kind that the model was trained on."""


@contextmanager
def blaming(path: Path, problem: str, *kinds: type[Exception]) -> Iterator[None]:
    """Report the system's errors, and a parser's `kinds`, as a fault of `path`."""
    caught: tuple[type[Exception], ...] = (OSError, *kinds)
    try:
        yield
    except CephError:
        raise
    except caught as error:
        if isinstance(error, OSError) and error.strerror:
            raise FileError(path, error.strerror.lower()) from error
        raise FileError(path, f"{problem} ({_detail(error)})") from error


def _detail(error: BaseException) -> str:
    if hasattr(error, "errors"):  # pydantic lists every fault; the first is enough.
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        message = first["msg"].removeprefix("Value error, ")
        return f"{place}: {message}" if place else message
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
