import json

import pytest
from helpers import read_rows, write_aariz
from PIL import Image

import napari_ceph as ceph
from napari_ceph.io.conversion import import_labels, read_labels
from napari_ceph.io.formats import WRITABLE
from napari_ceph.io.images import read_info
from napari_ceph.io.tracing_file import tracing_path
from napari_ceph.tracing import Landmark


@pytest.fixture
def images(tmp_path):
    for x, patient in enumerate(("P1", "P2"), 10):
        path = tmp_path / "images" / patient / "ceph.png"
        path.parent.mkdir(parents=True)
        Image.new("L", (201, 301)).save(path)
        landmarks = [
            Landmark.placed("S", (x, 20)),
            Landmark(name="N", x=50, y=60, source="detected"),
        ]
        tracing = ceph.Tracing(image=read_info(path), landmarks=landmarks)
        ceph.write_tracing(tracing, tracing_path(path))
    return tmp_path / "images"


def test_only_checked_points_leave_unless_all_are_asked_for(run, images, tmp_path):
    result = run("convert", images, "--to", "labelme", "--out", tmp_path / "out")
    assert result.exit_code == 0
    assert "Left out 2 unchecked points" in result.output
    file = tmp_path / "out/P2/ceph.json"
    assert read_labels(file)[0].points == {"S": (11, 20)}
    assert (file.parent / json.loads(file.read_text())["imagePath"]).is_file()

    result = run("convert", images, "--to", "coco", "--out", tmp_path / "c", "--all")
    assert "Left out" not in result.output
    back = import_labels(tmp_path / "c", images / "P2/ceph.png")
    assert back.checked_points == {"S": (11, 20), "N": (50, 60)}


def test_no_file_is_written_over(run, images, tmp_path):
    theirs = write_aariz(tmp_path / "out/P1/ceph.json", {"S": (1, 1)})
    before = theirs.read_bytes()
    for _ in range(2):  # Its own earlier output, unchanged, is no obstacle.
        result = run("convert", images, "--to", "aariz", "--out", tmp_path / "out")
        assert result.exit_code == 1
        assert result.stderr.count("it exists") == 1
    assert theirs.read_bytes() == before
    assert (tmp_path / "out/P2/ceph.json").exists()
    image = images / "P1/ceph.png"
    for out in (image, tracing_path(image), tmp_path / "a.csv"):
        assert run("convert", image, "--to", "coco", "--out", out).exit_code == 2


def test_an_import_yields_to_a_person_but_not_to_a_detection(run, images, tmp_path):
    write_aariz(tmp_path / "in/P1/ceph.json", {"S": (1, 1), "N": (2, 2)})
    arguments = ["--labels", tmp_path / "in", "--to", "ceph", "--out", images]
    result = run("convert", images, *arguments)
    assert "Left out 1 point that a person put elsewhere" in result.output
    assert "no labels for 1 image" in result.output
    tracing = ceph.read_tracing(images / "P1/ceph.png.ceph.json")
    assert tracing.checked_points == {"S": (10, 20), "N": (2, 2)}


def test_isbi_names_what_it_lacks(run, images, tmp_path):
    result = run("convert", images, "--to", "isbi", "--out", tmp_path / "out")
    assert result.exit_code == 1
    assert "lacks N, Or" in result.stderr


def test_label_files_convert_without_their_images(run, tmp_path):
    (tmp_path / "in.tps").write_text("LM=1\n3 4\nIMAGE=..\\..\\a.jpg\n")
    arguments = ["convert", tmp_path / "in.tps", "--out", tmp_path / "out"]
    assert "size is needed" in run(*arguments, "--to", "csv").stderr
    assert run(*arguments, "--to", "csv", "--size", "50x100").exit_code == 0
    assert read_rows(tmp_path / "out/landmarks.csv")[0]["y_px"] == "95.0"
    assert run(*arguments, "--to", "aariz", "--size", "50x100").exit_code == 0
    assert (tmp_path / "out/a.json").exists()


@pytest.mark.parametrize(
    ("origin", "y", "unit", "row"),
    [
        ("top-left", "down", "px", "60;100"),
        ("bottom-left", "up", "mm", "30,0;100,0"),
        ("center", "up", "cm", "-2;2,5"),
        ("Sella", "up", "mm", "25;-40"),
        ("50,50", "down", "px", "10;50"),
    ],
)
def test_a_clinical_table_is_read_in_the_chosen_frame(
    run, images, tmp_path, origin, y, unit, row
):
    table = tmp_path / "export.txt"
    table.write_text(f"Exported coordinates\n\nMenton;{row}\n")
    image = images / "P1/ceph.png"
    arguments = ["convert", image, "--labels", table, "--mm-per-pixel", 0.5]
    arguments += ["--origin", origin, "--y-axis", y, "--unit", unit]
    arguments += ["--to", "ceph", "--out", tmp_path / "out"]
    assert "100.0" in run(*arguments, "--preview").output
    assert not (tmp_path / "out").exists()
    assert run(*arguments).exit_code == 0
    assert import_labels(tmp_path / "out", image).checked_points == {"Me": (60, 100)}


def test_the_preview_tells_of_a_wrong_frame(run, images, tmp_path):
    rows = "S,0,0\nN,65,10\nMe,55,-110\nGo,-8,-70\nPo,-25,-20\nA,65,-45\n"
    (tmp_path / "t.csv").write_text("Name,X,Y\n" + rows)
    arguments = ["convert", images / "P1", "--labels", tmp_path / "t.csv", "--preview"]
    assert "choose their origin" in run(*arguments).stderr
    assert run(*arguments, "--unit", "px").exit_code == 2
    arguments += ["--origin", "centre", "--y-axis", "down", "--unit", "px"]
    assert "upside down" in run(*arguments).output
    arguments.remove("--preview")
    assert "upside down" in run(*arguments, "--to", "ceph", "--out", images).stderr


def test_the_help_names_every_format(run):
    words = run("convert", "--help").output.replace(",", " ").replace(".", " ").split()
    assert set(WRITABLE) <= set(words)
    assert run("convert", ".", "--to", "xml", "--out", "x").exit_code == 2
