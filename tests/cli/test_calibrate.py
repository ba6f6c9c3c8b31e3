import json

import pytest
from helpers import read_rows, texture
from PIL import Image
from rendered_rulers import render

import napari_ceph as ceph
from napari_ceph.io.tracing_file import tracing_path


def test_each_image_gets_a_row_and_a_missing_ruler_is_no_failure(
    run, head_file, tmp_path
):
    Image.fromarray(texture(0)).save(head_file.with_name("plain.png"))
    out = tmp_path / "out"
    result = run(
        "calibrate", head_file.parent, "--out", out, "--csv", out / "a.csv", "--overlay"
    )
    assert result.exit_code == 0, result.output
    head, plain = read_rows(out / "a.csv")
    assert (float(head["mm_per_pixel"]), head["source"]) == (
        pytest.approx(0.16, 1e-3),
        "ruler",
    )
    assert (plain["mm_per_pixel"], plain["source"]) == ("", "")
    assert "No ruler" in plain["note"]
    assert ceph.read_tracing(out / "head.bmp.ceph.json").scale.source == "ruler"
    assert Image.open(out / "head.bmp.overlay.jpg").height > 1000


def test_calibrating_keeps_the_points_and_a_scale_set_by_hand(run, head_file):
    run("detect", head_file, "--mm-per-pixel", 0.15)
    before = ceph.read_tracing(tracing_path(head_file))
    assert "The ruler gives 0.1600" in run("calibrate", head_file).stdout
    assert ceph.read_tracing(tracing_path(head_file)) == before


def test_a_unit_given_by_hand_is_remembered(run, tmp_path):
    path = tmp_path / "ruler.png"
    Image.fromarray(render(0, tick_mm=2, px_per_mm=5).pixels).save(path)
    assert "give the distance" in run("calibrate", path).stdout
    # Having been told that there is no head spares each run the long search for one.
    unseen = [ceph.Landmark(name=n, x=None, y=None, source="detected") for n in "SN"]
    tracing = ceph.Tracing(image=ceph.read_image(path).info, landmarks=unseen)
    ceph.write_tracing(tracing, tracing_path(path))
    for arguments in (["--tick-mm", 2], ["--method", "comb"]):
        assert "0.2000 mm per pixel" in run("calibrate", path, *arguments).stdout


def test_evaluate_scores_the_ruler_against_a_scale_set_by_hand(
    run, head_file, tmp_path
):
    run("detect", head_file, "--mm-per-pixel", 0.16 * 1.01)
    assert (
        run("evaluate", head_file.parent, "--json", tmp_path / "a.json").exit_code == 0
    )
    figures = json.loads((tmp_path / "a.json").read_text())["ruler"]
    assert figures["mre_mm"] == pytest.approx(0.45, abs=0.02)
    assert figures["mpe_px"] == pytest.approx(2.78, abs=0.12)
    assert figures["sdr"] == {"0.25": 0, "0.5": 100, "1": 100}
