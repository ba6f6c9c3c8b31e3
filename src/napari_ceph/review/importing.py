"""Taking another tool's labels into a folder's tracings. A person's points all stay."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from napari_ceph.errors import CephError
from napari_ceph.io.export import disagreements, with_labels
from napari_ceph.io.folders import ImageFile
from napari_ceph.io.formats.record import Labels
from napari_ceph.io.label_set import LabelSet
from napari_ceph.io.tracing_file import read_stored, replace_tracing
from napari_ceph.review.listing import Entry
from napari_ceph.review.record import Record
from napari_ceph.tracing import Tracing
from napari_ceph.wording import counted


class Import:
    """`read` may run in any thread, and `add` takes what it gave or raised."""

    def __init__(self, images: Sequence[ImageFile], labels: Path) -> None:
        self._labels = cache(partial(LabelSet, images, labels))
        self.images = self.locked = self.kept = 0
        self.failures: list[CephError] = []

    def read(self, entry: Entry) -> Tracing | None:
        return self._labels().tracing(entry.image)

    def add(
        self,
        entry: Entry,
        found: Tracing | CephError | None,
        record: Record | None = None,
    ) -> None:
        """The image on show takes them through its `record`, which can undo them."""
        if isinstance(found, CephError):
            self.failures.append(found)
        elif found and found.landmarks:
            try:
                self._merge(entry, found, record)
            except CephError as error:
                self.failures.append(error)

    @property
    def summary(self) -> str:
        text = f"Imported the labels of {counted(self.images, 'image')}."
        if not (self.images or self.locked or self.failures):
            text = "Nothing there is named after one of these images."
        if self.kept:
            text += f" Kept {counted(self.kept, 'point')} that a person put elsewhere."
        if self.locked:
            text += f" Left {counted(self.locked, 'reviewed image')} unchanged."
        if self.failures:
            text += f" {len(self.failures)} failed, such as {self.failures[0]}"
        elif self.images:
            text += " The Compare tab finds where a model disagrees."
        return text

    def _merge(self, entry: Entry, theirs: Tracing, record: Record | None) -> None:
        own = record.tracing if record else read_stored(entry.file, theirs.image)
        own, labels = own or Tracing(image=theirs.image), Labels.from_tracing(theirs)
        if own.reviewed:
            self.locked += 1
            return
        both = with_labels(own, labels)
        if record:
            record.put(both)
        else:
            replace_tracing(both, entry.file)
            entry.describe(both)
        self.images += 1
        self.kept += len(disagreements(own, labels))
