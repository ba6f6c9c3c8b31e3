from pathlib import Path

import numpy as np
import pytest
from helpers import texture

import napari_ceph as ceph
from napari_ceph.io.folders import ImageFile
from napari_ceph.review.listing import Entry, State, next_to_review
from napari_ceph.review.naming import with_points
from napari_ceph.review.own_sets import format_set, parse_set, read_set
from napari_ceph.review.places import Places
from napari_ceph.review.rounds import Round, blind_subset
from napari_ceph.tracing import Landmark, Tracing

IMAGES = [ImageFile(Path(f"/x/{n}.png"), Path(f"{n}.png")) for n in range(40)]
INFO = ceph.Cephalogram(texture(0)).info
OWN = {"S": "", "Spine": "low, in front"}


def test_a_blind_subset_depends_on_its_seed_alone():
    subset = blind_subset(IMAGES, 10, seed=1)
    assert subset == blind_subset(IMAGES[::-1], 10, seed=1)
    assert set(subset.images) != set(blind_subset(IMAGES, 10, seed=2).images)
    assert subset.images != sorted(subset.images)
    grown = [*IMAGES, ImageFile(Path("/x/new.png"), Path("new.png"))]
    assert [e.name.name for e in Round(blind=subset).select(grown)] == subset.images


@pytest.mark.parametrize(
    "text",
    [
        format_set(OWN),
        "\ufeffSella\r\n\r\n Spine\tlow, in front \r\n",
        'My set\nName,Definition\nS,\nSpine,"low, in front"\n',
        "Description;Landmark\n;S\nlow, in front;Spine\n",
    ],
)
def test_a_set_is_read_as_typed_or_as_a_spreadsheet_saves_it(tmp_path, text):
    (tmp_path / "set.txt").write_bytes(text.encode())
    assert read_set(tmp_path / "set.txt") == OWN


@pytest.mark.parametrize(
    ("text", "cause"), [("\n", "must name"), (": x", "line 1"), ("N\nnasion", "second")]
)
def test_a_bad_set_gets_its_cause(text, cause):
    with pytest.raises(ceph.CephError, match=cause):
        parse_set(text)


def test_the_worst_image_comes_first_and_reviewed_ones_are_passed_over():
    entries = [
        Entry(IMAGES[0], state=State.DETECTED, flagged=5, mm_per_pixel=0.1),
        Entry(IMAGES[1], state=State.IN_PROGRESS, flagged=1),
        Entry(IMAGES[2], state=State.DETECTED, flagged=1, mm_per_pixel=0.1),
        Entry(IMAGES[3], state=State.NEW),
        Entry(IMAGES[4], state=State.REVIEWED),
    ]
    assert sorted(entries[2:] + entries[:2], key=lambda entry: entry.urgency) == entries
    assert next_to_review(entries, entries[3]) is entries[0]


def test_a_lone_image_finds_its_file_in_a_mirrored_tree(tmp_path):
    places, image = Places(tmp_path / "out"), tmp_path / "in/P1/xray/ceph.dcm"
    assert places.file_for(image, INFO) == tmp_path / "out/ceph.dcm.ceph.json"
    mirrored = tmp_path / "out/P1/xray/ceph.dcm.ceph.json"
    ceph.write_tracing(Tracing(image=INFO), mirrored)
    assert places.file_for(image, INFO) == mirrored


@pytest.mark.parametrize("seed", range(20))
def test_names_follow_their_points_through_any_shuffle(seed):
    rng, names = np.random.default_rng(seed), list("ABCDEF")
    xy = rng.uniform(0, 100, (6, 2))
    tracing = Tracing(image=INFO, landmarks=list(map(Landmark.placed, names, xy)))
    kept = rng.permutation(6)[: rng.integers(7)]
    expected = {names[row]: tuple(xy[row]) for row in kept}
    for labels in (names[: len(kept)], list(expected)):
        assert with_points(tracing, xy[kept], labels).checked_points == expected
