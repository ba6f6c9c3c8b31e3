from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import kite

import napari_ceph as ceph
from napari_ceph.io.labels import Example
from napari_ceph.landmarks.orientation import Orientation
from napari_ceph.landmarks.training import Recipe, prepare

FOREST = Recipe(engine="forest")


def example(seed, turn=None, **changes):
    pixels, points = kite(seed)
    if turn:
        matrix = turn.matrix(pixels.shape)
        points = {name: (matrix @ [*xy, 1])[:2] for name, xy in points.items()}
        pixels = turn.apply(pixels)
    points = {n: xy for n, xy in (points | changes).items() if xy is not None}
    return Example(ceph.Cephalogram(pixels, Path(f"{seed}.png")), [points])


def held_out(examples):
    return {subject.label for subject in prepare(examples, FOREST).held_out}


def test_mirrored_and_negative_examples_are_put_like_the_rest():
    turns = [Orientation(flipped_x=True), Orientation(transposed=True, negative=True)]
    mixed = map(example, range(7), turns + [None] * 5)
    clean, tidied = (
        {subject.label: subject for subject in data.fitted + data.held_out}
        for data in (prepare(map(example, range(7)), FOREST), prepare(mixed, FOREST))
    )
    for label, subject in clean.items():
        assert tidied[label].labelled == pytest.approx(subject.labelled)
        assert np.allclose(tidied[label].pixels, subject.pixels, atol=10)


def test_an_image_stays_on_its_side_as_more_are_labelled():
    examples = [example(seed) for seed in range(60)]
    final = held_out(reversed(examples))
    assert 3 <= len(final) <= 15
    for count in (20, 30, 45):
        earlier = {each.image.label for each in examples[:count]}
        assert held_out(examples[:count]) == final & earlier


def test_a_patients_images_and_copies_of_one_share_a_side():
    visits = [replace(example(seed), patient=f"P{seed // 3}") for seed in range(45)]
    held = {int(label.removesuffix(".png")) for label in held_out(visits)}
    assert held
    assert held == {seed // 3 * 3 + visit for seed in held for visit in range(3)}

    originals = [example(seed) for seed in range(24)]
    copies = [
        replace(
            e, image=ceph.Cephalogram(e.image.pixels // 8, Path(f"copy {seed}.png"))
        )
        for seed, e in enumerate(originals)
    ]
    held = held_out(originals + copies)
    assert held == {
        k + name.removeprefix("copy ") for name in held for k in ("", "copy ")
    }


@pytest.mark.parametrize(
    ("examples", "choices", "message"),
    [
        ([example(0), example(1)], {}, r"3 or more images.*only 0\.png and 1\.png"),
        (
            [example(0), example(1), example(2, top=None, nose=None)],
            {},
            r"Too few points are on 2\.png",
        ),
        (
            [example(0, top=(-9, 5)), example(1), example(2, nose=(5, 300))],
            {},
            r"0\.png: top is at \(-9, 5\), outside.*\n2\.png: nose",
        ),
        (
            [replace(example(s), not_visible=frozenset(["tail"])) for s in range(3)],
            {},
            r"tail is never labelled.*0\.png, 1\.png and 2\.png",
        ),
        ([example(0), example(1, tail=(9, 9)), example(2)], {}, r"only on 1\.png"),
        (list(map(example, range(3))), {"auxiliary": ["tail"]}, "tail is never"),
        (
            [example(s, **{f"P{n}": (n, s) for n in range(117)}) for s in range(3)],
            {},
            "up to 120 landmarks",
        ),
    ],
)
def test_bad_input_stops_training_with_the_files_named(examples, choices, message):
    with pytest.raises(ceph.CephError, match=message):
        prepare(examples, Recipe(engine="forest", **choices))


def test_a_landmark_can_be_left_out_and_a_barely_labelled_image_is_skipped():
    examples = [replace(example(s), not_visible=frozenset(["tail"])) for s in range(3)]
    examples.append(example(3, nose=None, foot=None))
    data = prepare(examples, Recipe(engine="forest", without=["tail", "top"]))
    assert (data.names, data.skipped) == (["nose", "foot", "=back"], ["3.png"])
