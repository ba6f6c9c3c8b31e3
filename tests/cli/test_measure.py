import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from helpers import read_rows, texture, write_aariz, write_dicom
from PIL import Image
from worked_examples import POINTS, mapped, traced, without, write_head

import napari_ceph as ceph
from napari_ceph.analysis import sources
from napari_ceph.io.tracing_file import tracing_path

GROWN = mapped(lambda z: z * 1.05)


@pytest.fixture
def folder(tmp_path):
    write_head(tmp_path / "images" / "P1" / "ceph.png")
    write_head(tmp_path / "images" / "P2" / "ceph.png", GROWN, source="manual")
    return tmp_path / "images"


def test_the_table_in_the_terminal(run, tmp_path):
    image = write_head(tmp_path / "[b]é.png", without("Gn"))
    result = run("measure", image, "--analysis", "steiner")
    assert result.exit_code == 0
    for text in ("[b]é.png", "82.8°", "82 ± 2", "Gn is missing", "Steiner 1953", "yes"):
        assert text in result.stdout
    assert re.search(r"SNA +82.8° +by hand", result.stdout)


def test_a_pipe_in_a_western_encoding_takes_any_name(tmp_path):
    image = write_head(tmp_path / "山田.png")
    program = [sys.executable, "-c", "from napari_ceph.cli import app; app()"]
    output = subprocess.check_output(
        [*program, "measure", image, "--analysis", "tweed"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        encoding="cp1252",
    )
    assert "\\u5c71\\u7530.png" in output
    assert "°" in output


def test_a_table_is_not_written_under_a_workbooks_name(run, folder, tmp_path):
    assert run("measure", folder, "--csv", tmp_path / "a.xlsx").exit_code == 2


def test_help_shows_no_python_types(run):
    text = run("detect", "--help").stdout
    assert "PATH..." in text
    assert not {"<", "{"} & set(text)


def test_a_study_in_one_table_with_its_changes(run, folder, tmp_path):
    write_head(folder / "=cmd.png", scaled=False)
    write_head(folder / "bad.png")
    tracing_path(folder / "bad.png").write_text("{")
    study, table, changes = (tmp_path / f"{n}.csv" for n in ("study", "all", "changes"))
    study.write_text(
        'image;patient;visit;age;sex\nP2/ceph.png;@a, "b";T2;19,5;M\n'
        'P1/ceph.png;@a, "b";T1;12;M'
    )
    result = run(
        "measure", folder, "--csv", table, "--study", study, "--changes", changes
    )
    assert result.exit_code == 1
    for text in ("bad.png.ceph.json", "no row for 2 images", "different sources"):
        assert text in result.stderr
    rows = {(r["image"], r["analysis"], r["measurement"]): r for r in read_rows(table)}
    row = rows["P2/ceph.png", "mcnamara", "Midface length"]
    assert float(row["value"]) == pytest.approx(87.246 * 1.05, abs=0.001)
    assert float(row["norm"]) == pytest.approx(99.8 / 1.08)
    cells = [row[c] for c in ("unit", "reviewed", "scale_source", "class", "patient")]
    assert cells == ["mm", "1", "manual", "", '\'@a, "b"']
    assert rows["P1/ceph.png", "mcnamara", "Midface length"]["norm"] == ""
    assert rows["'=cmd.png", "mcnamara", "Midface length"]["value"] == ""
    assert rows["'=cmd.png", "isbi", "ANB"]["class"] == "1"
    assert rows["'=cmd.png", "downs", "A-B plane"]["value"].startswith("-5.9")
    change = next(r for r in read_rows(changes) if r["measurement"] == "Midface length")
    assert (change["from_visit"], change["years"]) == ("T1", "7.5")
    assert float(change["change"]) == pytest.approx(4.362, abs=0.001)


def test_wrong_calls(run, folder, tmp_path):
    study = tmp_path / "study.csv"
    study.write_text("image,age\nP1/ceph.png,9")
    for arguments in (
        ("measure", folder, "--analysis", "nobody"),
        ("measure", folder, "--sex", "2"),
        ("measure", folder, "--changes", tmp_path / "c.csv"),
        ("measure", folder, "--study", study, "--csv", study),
        ("measure", folder, "--labels", folder, "--labels", tmp_path),
        ("agreement", folder, "--labels", folder),
        ("agreement", folder, "--labels", folder, "--labels", folder),
    ):
        assert run(*arguments).exit_code == 2
    assert study.read_text().endswith("9")


def sna(run, image, *options):
    table = image.parent / "sna.csv"
    result = run("measure", image, "--analysis", "isbi", "--csv", table, *options)
    assert result.exit_code == 0
    return next(
        float(r["value"]) for r in read_rows(table) if r["measurement"] == "SNA"
    )


def test_the_aspect_counts_whether_the_header_or_the_tracing_states_it(run, tmp_path):
    squashed = mapped(lambda z: complex(z.real, z.imag / 2))
    png = write_head(tmp_path / "head.png", squashed, source="manual")
    content = json.loads(tracing_path(png).read_text())
    dicom = tmp_path / "other.dcm"
    write_dicom(dicom, np.zeros((190, 170), np.uint16), PixelAspectRatio=[2, 1])
    tracing_path(dicom).write_text(json.dumps(content))
    content["image"]["pixel_aspect"] = 2
    tracing_path(png).write_text(json.dumps(content))
    assert run("calibrate", png).exit_code == 0
    write_aariz(tmp_path / "labels" / "head.json", mapped(lambda z: z / 10, squashed))
    for call in ((dicom,), (png,), (png, "--labels", tmp_path / "labels")):
        assert sna(run, *call) == pytest.approx(82.79, abs=0.01)
    assert ceph.find_labelled(png)[0].load().truth.image.pixel_aspect == 2


def test_a_tracing_file_with_aliases_given_in_its_images_place(run, tmp_path):
    points = {"Sella": POINTS["S"], "nasion": POINTS["N"], "A": POINTS["A"]}
    image = write_head(tmp_path / "head.png", points)
    assert sna(run, tracing_path(image)) == pytest.approx(82.79, abs=0.01)


def test_no_table_replaces_labels(run, folder, tmp_path):
    typed, converted = tmp_path / "typed.csv", tmp_path / "labels" / "landmarks.csv"
    typed.write_text("image;landmark;x_px;y_px\nceph;S;1;2")
    run("convert", folder, "--to", "csv", "--out", converted.parent)
    for arguments in (
        ("detect", folder, "--csv", typed),
        ("measure", folder, "--labels", converted.parent, "--csv", converted),
    ):
        before = arguments[-1].read_bytes()
        assert run(*arguments).exit_code == 2
        assert arguments[-1].read_bytes() == before


def test_minus_one_is_no_place(run, folder, tmp_path):
    labels = tmp_path / "wide.csv"
    labels.write_text("image,S_x,S_y,N_x,N_y,A_x,A_y\nceph,50,76,118,51,-1,-1")
    result = run("measure", folder / "P1", "--labels", labels)
    assert "A is at (-1, -1), outside" in result.stderr


def test_a_path_that_the_system_refuses_is_named(run, folder):
    for arguments in (("x" * 300,), (folder, "--csv", "x" * 300 + ".csv")):
        result = run("measure", *arguments)
        assert result.exit_code == 1
        assert "xxx" in result.stderr


def test_the_version(run):
    assert run("--version").stdout.startswith("napari-ceph 0")


def test_a_large_study_decodes_only_the_images_in_doubt(run, tmp_path, monkeypatch):
    for seed in range(24):
        path = tmp_path / f"{seed}.png"
        Image.fromarray(texture(seed)).save(path)
        tracing = traced(mapped(lambda z: z / 20)).replace(
            image=ceph.read_image(path).info
        )
        ceph.write_tracing(tracing, tracing_path(path))
    Image.fromarray(texture(98)).save(tmp_path / "0.png")
    os.utime(tmp_path / "0.png.ceph.json", (0, 0))
    Image.fromarray(texture(99, (130, 100))).save(tmp_path / "1.png")
    (tmp_path / "2.png.ceph.json").replace(tmp_path / "3.png.ceph.json")
    decoded = []
    monkeypatch.setattr(
        sources, "read_image", lambda p: decoded.append(p.name) or ceph.read_image(p)
    )
    result = run(
        "measure", tmp_path, "--analysis", "tweed", "--csv", tmp_path / "t.csv"
    )
    assert result.exit_code == 1
    assert decoded == ["0.png", "3.png"]
    assert "2.png: it has no landmarks" in result.stderr
    measured = {row["image"] for row in read_rows(tmp_path / "t.csv")}
    assert measured == {f"{seed}.png" for seed in range(4, 24)}


def test_reports_mirror_the_tree(run, folder, tmp_path):
    result = run("report", folder, "--out", tmp_path / "out", "--analysis", "tweed")
    assert result.exit_code == 0
    for patient in ("P1", "P2"):
        content = (tmp_path / "out" / patient / "ceph.png.report.pdf").read_bytes()
        assert b"/Image" in content


def test_one_report_can_be_given_its_name(run, folder, tmp_path):
    choices = ["--out", tmp_path / "mine.pdf", "--analysis", "tweed"]
    assert run("report", folder, *choices).exit_code == 2
    assert run("report", folder / "P1", *choices).exit_code == 0
    assert (tmp_path / "mine.pdf").read_bytes().startswith(b"%PDF")


def test_superimposing(run, folder, tmp_path):
    images = [folder / patient / "ceph.png" for patient in ("P1", "P2")]
    table, pdf = tmp_path / "moves.csv", tmp_path / "moves.pdf"
    options = ("--on", "N", "S", "--analysis", "tweed", "--csv", table, "--pdf", pdf)
    run("superimpose", *images, *options[:-2])  # Its own table is no label file.
    result = run("superimpose", *images, *options)
    assert result.exit_code == 0
    assert "on N-S at N, from P1/ceph.png to P2/ceph.png" in result.stdout
    assert "different sources" in result.stderr
    moves = {row["landmark"]: row["distance_mm"] for row in read_rows(table)}
    assert (moves["N"], moves["S"][:4]) == ("0", "3.64")
    assert pdf.read_bytes().startswith(b"%PDF")


def test_agreement_of_three_readers(run, folder, tmp_path):
    labels = []
    for reader in range(3):
        labels += ["--labels", tmp_path / f"r{reader}" / "labels"]
        for patient, points in (("P1", POINTS), ("P2", GROWN)):
            small = mapped(lambda z: z / 10, points)
            small["Me"] = (small["Me"][0], small["Me"][1] + reader)
            write_aariz(labels[-1] / patient / "ceph.json", small)
    table, plots = tmp_path / "agreement.csv", tmp_path / "plots.pdf"
    options = ("--analysis", "tweed", "--csv", table, "--plots", plots)
    assert run("agreement", folder, *labels, *options).exit_code == 0
    rows = {
        (r["readers"], r["measurement"] + r["landmark"]): r for r in read_rows(table)
    }
    menton = rows["r0/labels vs r2/labels", "Me"]
    assert (menton["x_error"], menton["y_error"], menton["unit"]) == ("0", "2", "mm")
    assert float(rows["r0/labels vs r1/labels", "FMA"]["bias"]) > 0.5
    assert float(rows["r0/labels vs r1/labels vs r2/labels", "FMA"]["dahlberg"]) > 0.5
    assert plots.read_bytes().startswith(b"%PDF")


def test_agreement_with_the_model(run, head_file, sample_points, tmp_path):
    write_aariz(tmp_path / "reader" / "head.json", {"S": sample_points["S"] + (3, 0)})
    labels, table = ("--labels", tmp_path / "reader"), tmp_path / "agreement.csv"
    run("agreement", head_file.parent, *labels, "--model", "bundled", "--csv", table)
    sella = read_rows(table)[-1]
    assert (sella["landmark"], sella["unit"]) == ("S", "px")
    assert float(sella["x_bias"]) == pytest.approx(-3, abs=0.05)
