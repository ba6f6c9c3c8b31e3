import os
import subprocess
import sys

import pytest
from helpers import texture
from hypothesis import given, settings
from hypothesis import strategies as st

import napari_ceph as ceph
from napari_ceph.pipeline import retrace
from napari_ceph.review import edits
from napari_ceph.review.merging import merge
from napari_ceph.review.record import Record
from napari_ceph.review.shelf import Shelf
from napari_ceph.tracing import Landmark, Scale, Tracing

IMAGE = ceph.Cephalogram(texture(0))
DETECTED = Tracing(
    image=IMAGE.info,
    landmarks=[Landmark(name=name, x=9, y=9, source="detected") for name in "SN"],
)


@pytest.fixture
def record(tmp_path):
    record = Record(DETECTED, IMAGE, tmp_path / "a.png.ceph.json")
    record.save()
    return record


def test_a_process_that_dies_while_saving_leaves_the_old_file(record):
    old = record.file.read_bytes()
    script = (
        "import os, sys, napari_ceph as ceph\n"
        "os.fsync = lambda descriptor: os._exit(9)\n"
        "tracing = ceph.read_tracing(sys.argv[1])\n"
        "ceph.write_tracing(tracing.replace(model='new'), sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", script, record.file]).returncode == 9
    assert record.file.read_bytes() == old
    record.edit(edits.placed(record.tracing, "S", (1, 2)))
    assert ceph.read_tracing(record.file).checked_points == {"S": (1, 2)}


def test_a_read_only_file_is_not_replaced(record, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    record.edit(edits.accepted(record.tracing, ["S"]))
    assert "read-only" in str(record.problem)
    assert ceph.read_tracing(record.file) == DETECTED


def test_undo_spares_a_point_that_someone_else_has_set_since(record):
    record.edit(edits.placed(record.tracing, "S", (1, 2)))
    ceph.write_tracing(edits.placed(DETECTED, "S", (3, 4)), record.file)
    record.undo()
    assert ceph.read_tracing(record.file).checked_points == {"S": (3, 4)}


def test_a_widgets_stale_result_drops_no_point(record):
    record.edit(edits.placed(record.tracing, "S", (1, 2)))
    record.put(DETECTED.replace(scale=Scale(mm_per_pixel=0.1, source="ruler")))
    stored = ceph.read_tracing(record.file)
    assert (stored.checked_points, stored.scale.source) == ({"S": (1, 2)}, "ruler")


def test_a_scale_set_by_hand_is_undone_in_its_turn(record):
    read, typed = (Scale(mm_per_pixel=0.1, source=s) for s in ("ruler", "manual"))
    record.edit(edits.placed(record.tracing, "S", (1, 2)))
    for scale in (read, typed):
        record.put(record.tracing.replace(scale=scale))
    states = []
    for move in (record.undo, record.undo, record.redo, record.redo):
        move()
        stored = ceph.read_tracing(record.file)
        states.append((stored.scale, len(stored.checked)))
    assert states == [(read, 1), (read, 0), (read, 1), (typed, 1)]


def test_a_point_outside_the_image_is_refused(record):
    with pytest.raises(ceph.CephError, match="outside the image"):
        record.edit(edits.placed(record.tracing, "S", (500, 2)))
    assert record.tracing == DETECTED


def test_detection_adds_nothing_to_a_reviewed_tracing(record):
    record.edit(edits.reviewed(record.tracing))
    late = DETECTED.replace(
        landmarks={"A": Landmark(name="A", x=1, y=1, source="detected")}
    )
    assert ceph.write_tracing(late, record.file, since=late) == record.tracing
    assert retrace(None, None, record.tracing) == record.tracing


def test_the_shelf_forgets_old_records_but_no_unsaved_work(record, tmp_path):
    shelf = Shelf()
    record.file.write_text("{")
    record.edit(edits.accepted(record.tracing, ["S"]))
    for each in [record, *(Record(DETECTED) for _ in range(100))]:
        shelf.keep(each)
    assert shelf.unsaved == [record]
    assert len(shelf.records) < 30


versions = st.sampled_from(
    [
        None,
        DETECTED.landmarks["S"],
        Landmark.placed("S", None),
        Landmark.placed("S", (1, 1)),
        Landmark.placed("S", (2, 2)),
    ]
)


@settings(derandomize=True, max_examples=125, deadline=None)
@given(versions, versions, versions)
def test_a_merge_loses_neither_sides_change_in_silence(base, mine, theirs):
    sides = [
        Tracing(image=IMAGE.info, landmarks=[each] if each else [])
        for each in (base, mine, theirs)
    ]
    merged, conflicts = merge(*sides)
    was, *now = (side.checked.get("S") for side in sides)
    changes = {each for each in now if each != was}
    assert bool(conflicts) == (len(changes) == 2)
    assert merged.checked.get("S") in (changes or {was})
