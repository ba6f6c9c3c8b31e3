"""Writing a file whole or not at all."""

import errno
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from napari_ceph.errors import FileError


class UnwritableError(FileError):
    """The disk or the folder does not take the file."""


@contextmanager
def write_atomically(path: Path) -> Iterator[BinaryIO]:
    """Give a stream whose bytes replace `path` only once all of them are on disk."""
    target = path.resolve()  # A link keeps pointing at the new content.
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    with _writing(path):
        stream = draft.open("xb")
        try:
            with stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """Fail now, rather than after the long work whose result goes to `path`."""
    with _writing(path):
        tempfile.TemporaryFile(dir=path.parent).close()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Replacing a file asks only its folder, and would ignore that it is read-only.
        if path.exists() and not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, "the file is read-only")
        yield
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        raise UnwritableError(path, f"it cannot be written ({cause})") from error
