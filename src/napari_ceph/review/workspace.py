"""The tracings folder in use, its round, and the records that were opened in it."""

from pathlib import Path

from napari_ceph.cephalogram import Cephalogram
from napari_ceph.errors import CephError
from napari_ceph.files import UnwritableError
from napari_ceph.io.tracing_file import read_stored
from napari_ceph.review.places import Places
from napari_ceph.review.record import Record
from napari_ceph.review.rounds import ROUND_FILE, Round, read_round, write_round
from napari_ceph.review.shelf import Shelf
from napari_ceph.tracing import Tracing


class Workspace:
    def __init__(self) -> None:
        self.places = Places()
        self.round = Round()
        self.shelf = Shelf()

    def use(self, folder: Path | None, root: Path | None, *, carry: bool) -> None:
        """Go over to `folder`.

        With `carry`, what could not be saved moves there, but never in among the
        points that are there already, which may be another reader's.
        """
        places = Places(folder and folder.absolute(), root)
        # A new reader's round starts with the landmarks that the images' folder has.
        inherited = read_round(
            root, self.round if self.places.home is None else Round()
        )
        self.round = read_round(
            places.home, inherited.model_copy(update={"blind": None})
        )
        stranded = [
            record
            for record in self.shelf.records
            if carry and record.unsaved and record.folder == self.places.folder
        ]
        self.places = places
        for record in stranded:
            if record.image_file and record.blind == bool(self.round.blind):
                file = places.file_for(record.image_file, record.tracing.image)
                if not _has_a_persons_points(file, record.tracing):
                    record.move_to(file, places.folder)

    def change_round(self, **changes: object) -> None:
        """The change holds for now even if it cannot be stored."""
        self.round = self.round.model_copy(update=changes)
        if self.places.home is not None:
            write_round(self.round, self.places.home)

    def holds(self, record: Record) -> bool:
        """Whether the record is its image's in this folder and round."""
        if record.blind != bool(self.round.blind):
            return False
        if record.image_file is None:
            return True
        known = self.places.certain_file_for(record.image_file)
        return record.file == known if known else record.folder == self.places.folder

    def open(self, image: Cephalogram) -> Record:
        """The image's record, with what its file holds now."""
        file = image.path and self.places.file_for(image.path, image.info)
        blind = bool(self.round.blind)
        record = self.shelf.take(file, image, blind) or Record(
            Tracing(image=image.info), image, file, blind=blind
        )
        record.folder, record.wanted = self.places.folder, self.round.wanted
        record.load()
        record.notice = ""
        return record

    def rescue(self, folder: Path) -> bool:
        """Write all unsaved work in `folder`, and say whether to go on working there.

        That is so if the present folder cannot be written, rather than one bad file.
        """
        stranded = self.shelf.unsaved
        places = Places(folder.absolute(), self.places.root)
        moving = any(isinstance(each.problem, UnwritableError) for each in stranded)
        if len({record.folder for record in stranded}) > 1:
            stranded = [each for each in stranded if each.folder == stranded[-1].folder]
        if moving and self.round != Round() and not (folder / ROUND_FILE).exists():
            write_round(self.round, folder)
        failures: list[CephError] = []
        for record in stranded:
            source = record.image_file or Path(record.tracing.image.name).absolute()
            failures += record.copy_to(places.file_for(source, record.tracing.image))
        if failures:
            raise failures[0]
        return moving and stranded[-1].folder == self.places.folder


def _has_a_persons_points(file: Path, tracing: Tracing) -> bool:
    try:
        stored = read_stored(file, tracing.image)
    except CephError:  # Saving there fails too, and says why.
        return False
    return bool(stored and stored.checked)
