"""The records of recent images, which keep their undo history and any unsaved work."""

from pathlib import Path

from napari_ceph.cephalogram import Cephalogram, mismatch
from napari_ceph.review.record import Record

_KEPT = 20


class Shelf:
    def __init__(self) -> None:
        self.records: list[Record] = []

    @property
    def unsaved(self) -> list[Record]:
        return [record for record in self.records if record.has_unsaved_work]

    def keep(self, record: Record) -> None:
        others = [each for each in self.records if each is not record]
        older = [each for each in others[:-_KEPT] if each.has_unsaved_work]
        self.records = [*older, *others[-_KEPT:], record]

    def take(self, file: Path | None, image: Cephalogram, blind: bool) -> Record | None:
        """The record that was last used for this image and file, if it is free."""
        for record in reversed(self.records):
            free = record.image in (None, image) and record.blind == blind
            same = file and record.file == file and record.image_file == image.path
            if free and same and not mismatch(record.tracing.image, image.info):
                record.image = image
                return record
        return None
