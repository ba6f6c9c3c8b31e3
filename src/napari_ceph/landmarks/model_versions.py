"""Training again never costs an earlier model."""

from itertools import count
from pathlib import Path

from napari_ceph.errors import blaming
from napari_ceph.files import write_atomically


def unused_path(path: Path) -> Path:
    """`path`, or if that is taken, the first free one of name-2, name-3 and so on."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    with blaming(path, "it cannot be used"):
        return next(p for p in numbered if not p.exists()) if path.exists() else path


def keep_a_copy(path: Path) -> Path | None:
    """Copy a model that is about to be replaced, and say where to."""
    if not (path.is_file() and path.stat().st_size):
        return None
    copy = unused_path(path.with_stem(f"{path.stem}-earlier"))
    with blaming(path, "it cannot be read"):
        content = path.read_bytes()
    with write_atomically(copy) as stream:
        stream.write(content)
    return copy
