import gc
import weakref
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import kite, texture

import napari_ceph as ceph
from napari_ceph.errors import FileError
from napari_ceph.io.labels import Example
from napari_ceph.landmark_sets import isbi_names
from napari_ceph.landmarks.label_checks.entries import short_names
from napari_ceph.landmarks.label_checks.inspection import check_labels, inspect
from napari_ceph.landmarks.label_checks.order import names_in_order
from napari_ceph.landmarks.recipe import Recipe, Step
from napari_ceph.landmarks.time_left import TimeLeft

MM = ceph.Scale(mm_per_pixel=1.25, source="manual")


@cache
def picture(seed):
    return texture(seed, (200, 200))


def head(seed):
    """The 19 points of a head 100 pixels across, each with a little of its own."""
    model, rng = ceph.load_model(), np.random.default_rng(seed)
    points = model.shape.mean[[model.players.index(name) for name in isbi_names()]]
    points = points + rng.normal(0, 0.006, 38).view(complex)
    points = points * 100 * np.exp(complex(*rng.normal(0, 0.05, 2))) + 100 + 100j
    return {n: (z.real, z.imag) for n, z in zip(isbi_names(), points, strict=True)}


def example(seed, *readings, pixels=None, **fields):
    pixels = picture(seed) if pixels is None else pixels
    image = ceph.Cephalogram(pixels, path=Path(f"clinic/{seed}.png"))
    return Example(image, readings or [head(seed)], MM, **fields)


def swapped(points, first, second):
    return points | {first: points[second], second: points[first]}


def moved(points, name, by):
    return points | {name: (points[name][0], points[name][1] + by)}


def said(examples):
    return [finding.text for finding in check_labels(examples)]


def test_clean_labels_raise_nothing_whichever_way_they_face():
    mirrored = {name: (199 - x, y) for name, (x, y) in head(8).items()}
    turned = {name: (y, 199 - x) for name, (x, y) in head(9).items()}
    odd = [example(8, mirrored), example(9, turned)]
    assert said([*map(example, range(8)), *odd]) == []
    assert said([example(0)]) == said([]) == []


@pytest.mark.parametrize("pair", [("S", "N"), ("S", "Me"), ("Ls", "Li"), ("Po", "Ar")])
@pytest.mark.parametrize("others", [2, 12])
def test_a_swap_is_named_with_its_image(pair, others):
    examples = [example(99, swapped(head(99), *pair)), *map(example, range(others))]
    assert said(examples) == [f"{pair[0]} and {pair[1]} seem swapped on 99.png."]


def test_a_swap_on_every_image_shows_beside_the_bundled_model():
    (text,) = said(example(seed, swapped(head(seed), "A", "B")) for seed in range(4))
    assert text.startswith("A and B seem swapped on most images")


def test_a_stray_point_and_slipped_names_are_told_apart():
    points = list(head(11).values())
    slipped = dict(zip(isbi_names(), points[1:] + points[:1], strict=True))
    odd = [example(10, moved(head(10), "S", -45)), example(11, slipped)]
    assert said([*map(example, range(6)), *odd]) == [
        "S is far from its usual place on 10.png.",
        "The points seem named in another order on 11.png.",
    ]


def test_missing_invisible_and_detected_points_are_told_apart():
    def lacking(seed, *names, **fields):
        kept = {n: xy for n, xy in head(seed).items() if n not in names}
        return example(seed, kept, **fields)

    untouched = Example(example(5).image, [], only_detected=frozenset("S"))
    assert said(
        [
            example(0),
            lacking(1, "Go", "Ar"),
            lacking(2, "Go", not_visible=frozenset(["Go"])),
            lacking(3, "N", only_detected=frozenset(["N", "Pn"])),
            untouched,
        ]
    ) == [
        "Go and Ar are missing on 1 of 4 images: 1.png.",
        "Pn is only detected, and will not be in the new model. "
        "Accept the points that are right to keep them.",
        "Left out as only detected: 1 point on 3.png.",
        "No point was placed or accepted on 1 of 5 images: 5.png.",
    ]


def test_copies_are_found_however_they_were_saved():
    pixels = picture(0)
    copies = [
        cv2.imdecode(cv2.imencode(".jpg", pixels)[1], cv2.IMREAD_GRAYSCALE),
        cv2.resize(pixels, (400, 400)),
        255 - pixels[:, ::-1],
    ]
    examples = [example(seed, pixels=each) for seed, each in enumerate(copies, 10)]
    assert said([*map(example, range(4)), *examples]) == [
        "0.png, 10.png, 11.png and 12.png are the same image."
    ]


@pytest.mark.parametrize("same_images", [True, False])
def test_sources_that_define_a_landmark_differently_are_named(same_images):
    def labelled(by):
        for seed in range(16):
            both = {"anna": head(seed), "ben": moved(head(seed), "Pog'", by)}
            readers = list(both) if same_images else [list(both)[seed % 2]]
            yield example(seed, *(both[each] for each in readers), readers=readers)

    assert said(labelled(0.5)) == []
    (text,) = said(labelled(4.8))
    lead, gap = text.split(": Pog' by ")
    assert lead == "The labels of anna and of ben lie systematically apart"
    assert float(gap.removesuffix(" mm.")) == pytest.approx(6, abs=1)


def test_coinciding_and_disjoint_points_are_no_crash():
    heaps = [example(seed, dict.fromkeys("xyz", (5.0, 5.0))) for seed in range(3)]
    lone = example(4, {"u": (1.0, 1.0), "v": (9.0, 1.0), "w": (5.0, 9.0)})
    assert all("missing" in text for text in said([*heaps, lone, example(5)]))


def test_no_pixels_are_kept():
    images = []

    def examples():
        for seed in range(4):
            pixels, points = kite(seed)
            gc.collect(0)
            assert sum(image() is not None for image in images) <= 1
            images.append(weakref.ref(pixels))
            yield Example(ceph.Cephalogram(pixels, Path(f"{seed}.png")), [points])

    assert said(examples()) == []


def test_an_inspection_names_every_bad_file_and_what_is_left_out():
    def bad(name):
        raise FileError(name, "it is damaged")

    good = [lambda seed=seed: example(seed) for seed in range(4)]
    good.append(lambda: example(4, head(4), moved(head(4), "Go", 12)))
    good.append(lambda: example(5, {"S": (3.0, 4.0)}))
    recipe = Recipe(engine="forest")
    found = inspect(good, recipe)
    notes = [each.text for each in found.findings if each.level == "note"]
    assert notes == [
        "Left out, with under 3 points to learn from: 5.png.",
        "Left out where the readers are far apart: Go on 1 image.",
    ]
    assert len(found.data.fitted) + len(found.data.held_out) == 5
    stopped = inspect([lambda: bad("a"), *good, lambda: bad("b")], recipe)
    assert stopped.data is None
    faults = [each.text for each in stopped.findings if each.level == "fault"]
    assert faults == ["a: it is damaged.", "b: it is damaged."]


def test_an_order_gets_standard_names_only_if_the_shape_is_theirs():
    lists = [list(head(seed).values()) for seed in range(3)]
    assert names_in_order(lists) == isbi_names()
    assert names_in_order([each[::-1] for each in lists])[:2] == ["P1", "P2"]
    assert names_in_order([[each[1], each[0], *each[2:]] for each in lists])[0] == "P1"


def test_images_of_one_name_are_told_apart_by_their_folders(tmp_path):
    paths = [tmp_path / name for name in ("P1/ceph.dcm", "P2/ceph.dcm", "P2/a.png")]
    short = short_names(map(str, paths))
    assert [short[str(path)].replace("\\", "/") for path in paths] == [
        "P1/ceph.dcm",
        "P2/ceph.dcm",
        "a.png",
    ]


def test_the_time_left_goes_by_the_pace_since_a_run_resumed():
    now = 0
    time_left = TimeLeft(lambda: now)
    assert time_left.describe(Step("Training", 200, 1000)) == "Training: 200 of 1000"
    now = 60
    assert time_left.describe(Step("Training", 300, 1000)).endswith("about 7 min left")
    assert time_left.describe(Step("Scoring", 1, 9)) == "Scoring: 1 of 9"


def test_real_readers_differ_on_soft_tissue_pogonion_and_images_repeat(data):
    def read(split, *readers):
        folder = data / "isbi" / split
        labels = [folder / reader for reader in readers]
        return ceph.find_labelled(folder / "images", labels, 0.1)

    (text,) = said(file.load() for file in read("train", "senior", "junior")[:12])
    assert "lie systematically apart: Pog' by " in text
    again = [f for f in read("test1", "senior") if f.image.path.stem == "275"]
    files = [*read("train", "senior")[:6], *again]
    assert said(f.load() for f in files) == ["001.jpg and 275.jpg are the same image."]
