import json
import shutil

import pytest
from helpers import texture, write_aariz
from PIL import Image

import napari_ceph as ceph
from napari_ceph.io import formats
from napari_ceph.io.folders import find_images
from napari_ceph.io.label_set import LabelSet


@pytest.fixture
def paired(tmp_path):
    """The x of S for each image, or the message, given the label files' contents."""

    def pair(names, files, below=""):
        for name in names:
            (tmp_path / "images" / name).parent.mkdir(parents=True, exist_ok=True)
            Image.new("L", (50, 50)).save(tmp_path / "images" / name, "PNG")
        for name, text in files.items():
            (tmp_path / "labels" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "labels" / name).write_text(text, encoding="utf-8")
        images = find_images(tmp_path / "images" / below)
        reader = LabelSet(images, tmp_path / "labels")
        found = []
        for image in images:
            try:
                tracing = reader.tracing(image)
                found.append(tracing and tracing.landmarks["S"].x)
            except ceph.CephError as error:
                found.append(str(error))
        return found

    return pair


def wide(*names):
    rows = (f"{name},{x},1\n" for x, name in enumerate(names, 1))
    return "image,S_x,S_y\n" + "".join(rows)


PATIENTS = ["P1/ceph.png", "P2/ceph.png"]


@pytest.mark.parametrize(
    ("images", "files", "expected"),
    [
        (PATIENTS, {"all.csv": wide("P2/ceph.png", "P1\\ceph.bmp")}, [2, 1]),
        (PATIENTS, {"all.csv": wide("D:\\old\\P2\\CEPH.PNG")}, [None, 1]),
        (PATIENTS, {"P2/any.csv": wide("ceph.png")}, [None, 1]),
        (PATIENTS, {"all.csv": wide("P3/ceph.png")}, [None, None]),
        (PATIENTS[1:], {"P1/ceph.csv": wide("ceph.png")}, [None]),
        (["007.png", "é.png"], {"all.csv": wide("7", "e\u0301")}, [1, 2]),
        (["a.jpg", "a.png"], {"all.csv": wide("a.png", "a.jpg")}, [2, 1]),
        (["a.png", "b.png"], {"a.csv": wide("b.png", "a.png")}, [2, 1]),
        (["a.png"], {"a.csv": wide("a"), "a.txt": "A note", "b.json": "[]"}, [1]),
    ],
)
def test_rows_find_their_images(paired, images, files, expected):
    assert paired(images, files) == expected


def test_one_patients_folder_takes_no_other_patients_row(paired):
    assert paired(PATIENTS, {"all.csv": wide("P1/ceph.png")}, below="P2") == [None]


def test_what_is_ambiguous_is_refused(paired):
    files = {"x.csv": wide("ceph.png", "a.png"), "y.csv": wide("a.png", "b.png")}
    first, second, both, fine = paired([*PATIENTS, "a.png", "b.png"], files)
    assert "several images" in first
    assert "several images" in second
    assert "they differ" in both
    assert fine == 2


def test_a_bad_row_spoils_only_its_image_and_the_file_is_parsed_once(
    paired, monkeypatch
):
    calls = []
    parse = formats.parse
    monkeypatch.setattr(formats, "parse", lambda *a: calls.append(a) or parse(*a))
    *good, bad = paired(["a.png", "b.png", "c.png"], {"x.csv": wide(*"ab") + "c,1,?"})
    assert good == [1, 2]
    assert "line 4" in bad
    assert len(calls) == 1


@pytest.mark.parametrize(
    ("images", "expected"),
    [
        (["002.png", "003.png"], [2, None]),
        (["0.png", "1.png"], [1, 2]),
        (["x10.png", "x9.png"], [2, 1]),
    ],
)
def test_cl_detection_counts_its_images(paired, images, expected):
    points = [{"name": "1", "point": [n, 1, n]} for n in (1, 2)]
    assert paired(images, {"all.json": json.dumps({"points": points})}) == expected


def test_a_damaged_file_of_many_images_is_named(paired, tmp_path):
    assert "all.json" in paired(["a.png", "b.png"], {"all.json": '{"images": ['})[0]
    (file,) = ceph.find_labelled(tmp_path / "images", [tmp_path / "labels"])
    with pytest.raises(ceph.CephError, match=r"all\.json: it is not valid JSON"):
        file.load()


def test_detections_stay_detections_and_are_no_labels(tmp_path):
    image = tmp_path / "a.png"
    Image.fromarray(texture(0)).save(image)
    table = tmp_path / "points.csv"
    table.write_text(
        "image,landmark,x_px,y_px,x_mm,y_mm,radius_px,flagged,source\n"
        "a.png,S,10,20,1,2,3.5,1,detected\na.png,N,30,40,3,4,,0,accepted\n"
        "a.png,Me,,,,,,0,placed\n"
    )
    (file,) = ceph.find_labelled(image, [table])
    example = file.load()
    assert example.readings == [{"N": (30, 40)}]
    assert (example.only_detected, example.not_visible) == ({"S"}, {"Me"})
    assert example.scale.mm_per_pixel == 0.1
    sella = file.readers[0].tracing(file.image).landmarks["S"]
    assert (sella.source, sella.radius_px, sella.flagged) == ("detected", 3.5, True)

    shutil.move(table, write_aariz(tmp_path / "both/a.json", {"S": (1, 2)}).parent)
    (file,) = ceph.find_labelled(image, [tmp_path / "both"])
    assert file.load().readings == [{"S": (1, 2), "N": (30, 40)}]
