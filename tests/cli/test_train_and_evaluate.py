import json

import numpy as np
import pytest
from helpers import kite, write_aariz
from PIL import Image

import napari_ceph as ceph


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


def test_a_bad_label_file_stops_training_before_it_starts(run, kites, tmp_path):
    (tmp_path / "labels" / "Secret 2.json").write_text(
        '{"landmarks": [{"symbol": "S"}]}'
    )
    result = run("train", *kites, "--out", tmp_path / "m.cephmodel")
    assert result.exit_code == 1
    assert "Secret 2.json: it is not an Aariz label file" in result.stderr
    assert not (tmp_path / "m.cephmodel").exists()
