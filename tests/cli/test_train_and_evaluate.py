import json

import numpy as np
import pytest
from helpers import kite, write_aariz
from PIL import Image
from traced_kites import write_traced_kite

import napari_ceph as ceph
from napari_ceph.landmarks import training


def test_evaluate_scores_against_the_mean_of_the_readers(
    run, head_file, tmp_path, sample_points
):
    arguments = []
    for reader, shift in (("one", 10), ("two", 34)):
        points = {name: xy + np.array([shift, 0]) for name, xy in sample_points.items()}
        write_aariz(tmp_path / reader / "head.json", points)
        arguments += ["--labels", tmp_path / reader]
    report = tmp_path / "figures.json"
    result = run(
        "evaluate",
        head_file.parent,
        *arguments,
        "--mm-per-pixel",
        0.1,
        "--json",
        report,
    )
    assert result.exit_code == 0, result.output
    figures = json.loads(report.read_text())
    assert figures["overall"]["mre_mm"] == pytest.approx(2.2)
    assert figures["landmarks"]["Pog'"]["sdr"] == {
        "2": 0,
        "2.5": 100,
        "3": 100,
        "4": 100,
    }
    assert "2.20" in result.stdout


def test_detections_are_no_labels(run, head_file, tmp_path):
    run("detect", head_file)
    for command in (["evaluate"], ["train", "--out", tmp_path / "m.cephmodel"]):
        result = run(*command, head_file.parent)
        assert result.exit_code == 1
        assert "placed or accepted" in result.stderr


@pytest.fixture
def kites(tmp_path):
    (tmp_path / "kites").mkdir()
    for seed in range(4):
        pixels, points = kite(seed)
        Image.fromarray(pixels).save(tmp_path / "kites" / f"Secret {seed}.png")
        write_aariz(tmp_path / "labels" / f"Secret {seed}.json", points)
    return [tmp_path / "kites", "--labels", tmp_path / "labels"]


def test_a_trained_model_can_be_the_base_of_the_next(run, kites, tmp_path):
    first, second = tmp_path / "first.cephmodel", tmp_path / "second.cephmodel"
    for base, out in (("bundled", first), (first, second)):
        result = run(
            "train",
            *kites,
            "--base",
            base,
            "--out",
            out,
            "--steps",
            2,
            "--mm-per-pixel",
            1,
        )
        assert result.exit_code == 0, result.output
    card = ceph.load_model(second).card
    assert (card.base, card.training_images, card.held_out_images) == ("first", 3, 1)
    assert card.landmarks == ["top", "nose", "foot", "=back"]
    assert card.validation.points == 4
    assert "Secret" not in card.model_dump_json()
    assert not list(tmp_path.glob("*.checkpoint"))
    assert "Training the first of two networks: 2 of 2" in result.stderr
    assert "Training the second network: 2 of 2" in result.stderr
    assert "and the current one (first) by" in result.stdout


def test_a_bad_label_file_stops_training_before_it_starts(run, kites, tmp_path):
    (tmp_path / "labels" / "Secret 2.json").write_text(
        '{"landmarks": [{"symbol": "S"}]}'
    )
    result = run("train", *kites, "--out", tmp_path / "m.cephmodel")
    assert result.exit_code == 1
    assert "Secret 2.json: it is" in result.stderr
    assert not (tmp_path / "m.cephmodel").exists()


def test_a_forest_trains_beside_placed_points_and_an_earlier_model(run, tmp_path):
    folder, out = tmp_path / "kites", tmp_path / "m.cephmodel"
    files = [write_traced_kite(folder, seed) for seed in range(4)]
    before = [file.read_bytes() for file in files]
    out.write_bytes(b"earlier")
    choices = ["--engine", "forest", "--preset", "paper", "--auxiliary", "foot"]
    result = run(
        "train", folder, "--out", tmp_path / "m", *choices, "--mm-per-pixel", 2
    )
    assert result.exit_code == 0, result.output
    card = ceph.load_model(out).card
    assert (card.landmarks, card.auxiliary) == (["top", "nose", "=back"], ["foot"])
    assert "the new model is off by" in result.stdout
    assert (tmp_path / "m-earlier.cephmodel").read_bytes() == b"earlier"
    assert [file.read_bytes() for file in files] == before


def test_an_interrupted_run_leaves_the_earlier_model(run, kites, tmp_path, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(training, "fit", interrupt)
    out = tmp_path / "m.cephmodel"
    out.write_bytes(b"earlier")
    assert run("train", *kites, "--out", out).exit_code != 0
    assert [path.read_bytes() for path in tmp_path.glob("*.cephmodel")] == [b"earlier"]


def test_the_checks_run_by_themselves(run, kites, tmp_path):
    points = kite(1)[1]
    points["top"], points["nose"] = points["nose"], points["top"]
    write_aariz(tmp_path / "labels" / "Secret 1.json", points)
    rows = [f"Secret {seed},p{seed // 2}" for seed in range(4)]
    study = tmp_path / "study.csv"
    study.write_text("\n".join(["image,patient", *rows]))
    check = ["train", *kites, "--check"]
    result = run(*check, "--study", study)
    assert result.exit_code == 0, result.output
    assert "Check: top and nose seem swapped on Secret 1.png." in result.stderr
    assert "of 2 known patients" in result.stdout
    assert "2 to learn from, and 2 held out" in result.stdout
    assert "with 3 landmarks" in run(*check, "--without", "nose").stdout
    study.write_text("image,patient\nother,p")
    assert "none of the labelled images" in run(*check, "--study", study).stderr
    assert run(*check, "--out", tmp_path / "m.cephmodel").exit_code == 0
    assert run("train", *kites).exit_code == 2
    assert not (tmp_path / "m.cephmodel").exists()


@pytest.mark.parametrize(
    "choices",
    [
        ["--preset", "paper"],
        ["--engine", "forest", "--steps", 2],
        ["--engine", "forest", "--base", "bundled"],
    ],
)
def test_an_option_of_the_other_engine_is_refused(run, tmp_path, choices):
    result = run("train", tmp_path, "--out", tmp_path / "m.cephmodel", *choices)
    assert result.exit_code == 2
    assert "does not apply" in result.stderr
