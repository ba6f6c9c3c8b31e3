"""A tracing in memory, kept in step with a file that others may change too."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from napari_ceph.cephalogram import Cephalogram, mismatch
from napari_ceph.errors import CephError, FileError
from napari_ceph.io.images import read_image
from napari_ceph.io.tracing_file import read_stored, replace_tracing
from napari_ceph.review.merging import merge
from napari_ceph.tracing import Tracing


class ConflictError(FileError):
    """The file and the memory hold different new versions of a person's point."""


@dataclass(eq=False)
class SavedTracing:
    """`saved` is what `file` held when last seen."""

    tracing: Tracing
    image: Cephalogram | None = None
    file: Path | None = None
    saved: Tracing | None = None
    # The tracings folder that `file` is in, and whether its round hides detections.
    folder: Path | None = None
    blind: bool = False
    # Why the file cannot be read or written, and what else the user should know.
    problem: CephError | None = None
    notice: str = ""

    def __post_init__(self) -> None:
        self.image_file = self.image.path if self.image else None
        self._image_stamp = stamp(self.image_file)
        self._rescued: Tracing | None = None

    @property
    def unsaved(self) -> bool:
        return self.problem is not None

    @property
    def has_unsaved_work(self) -> bool:
        """Whether closing now would lose something that a person did."""
        kept = (_work(self.saved), _work(self._rescued or self.saved))
        return self.unsaved and _work(self.tracing) not in kept

    def merged_with_file(self, tracing: Tracing) -> Tracing:
        return merge(self.saved, tracing, self._stored())[0]

    def load(self) -> None:
        """Take in what the file holds now."""
        try:
            self._pull()
        except CephError as error:
            self.problem = error
        else:
            if not self.has_unsaved_work:
                self.problem = None

    def save(self) -> None:
        """Write the file, unless that would destroy something: see `problem`."""
        if self.file is None:
            return
        try:
            self._check_image()
            self._pull()
            replace_tracing(self.tracing, self.file)
        except CephError as error:
            # A traceback would keep the frames, and their images, alive.
            self.problem = type(error)(*error.args)
        else:
            self.saved, self.problem = self.tracing, None

    def move_to(self, file: Path, folder: Path | None) -> None:
        """Save in another file from now on."""
        self.file, self.folder, self.saved = file, folder, None
        if folder is not None:  # Away from a replaced image, the work is worth keeping.
            self._image_stamp = stamp(self.image_file)
        self.save()

    def copy_to(self, file: Path) -> list[CephError]:
        """Add the work to another file, and return what stood in the way."""
        if file == self.file:
            self.save()
            return [self.problem] if self.problem else []
        copy = SavedTracing(self.tracing, file=file)
        copy.save()
        if copy.problem:
            return [copy.problem]
        self._rescued = self.tracing
        return []

    def yield_to_file(self) -> None:
        """Settle a conflict in the file's favour."""
        if stored := self._stored():
            merged = merge(self.saved, stored, self.tracing)[0]
            self.tracing, self.saved = merged, stored
        self.save()

    def _stored(self) -> Tracing | None:
        stored = read_stored(self.file, self.tracing.image) if self.file else None
        return stored.with_detections_of(()) if stored and self.blind else stored

    def _pull(self) -> None:
        stored = self._stored()
        merged, conflicts = merge(self.saved, self.tracing, stored)
        if conflicts and self.file:
            cause = f"another program has also changed {', '.join(conflicts)}"
            raise ConflictError(self.file, cause)
        if stored and self.saved and stored != self.saved:
            self.notice = (
                "Another program changed the tracing file. Its changes are in."
            )
        self.tracing, self.saved = merged, stored

    def _check_image(self) -> None:
        now = stamp(self.image_file)
        if self.image_file is None or now == self._image_stamp:
            return
        replaced = None
        with suppress(CephError):  # An image that is gone contradicts nothing.
            replaced = mismatch(self.tracing.image, read_image(self.image_file).info)
        if replaced:
            raise FileError(self.image_file, "it was replaced by another image")
        self._image_stamp = now


def stamp(path: Path | None) -> tuple[int, int] | None:
    """What changes when a file does."""
    try:
        status = path.stat() if path else None
    except OSError:
        return None
    return (status.st_mtime_ns, status.st_size) if status else None


def _work(tracing: Tracing | None) -> tuple[Any, ...]:
    if tracing is None:
        return {}, None, False
    scale = tracing.scale if tracing.has_manual_scale else None
    return tracing.checked, scale, tracing.reviewed
