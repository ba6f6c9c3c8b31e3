"""Files that other tools wrote, and the traps that they set."""

import json

import pytest
from PIL import Image

import napari_ceph as ceph
from napari_ceph.io.conversion import import_labels, read_labels
from napari_ceph.landmark_sets import aariz_names, isbi_names, typical_place

GORILLA = ("Gorilla_template_LM1-1", (-111.987, -312.757))


@pytest.mark.parametrize(
    ("file", "images", "image", "count", "name", "xy"),
    [
        ("labelme_primitives.json", 1, "primitives.jpg", 1, "point", (345, 174)),
        ("labelme_pose.json", 1, "human-pose.jpeg", 16, "nose", (263, 299)),
        ("coco_keypoints.json", 2, "d47f", None, "nose", (641.06, 308.89)),
        ("tps_scale.TPS", 155, "A.jeffersonianum_1741", 8, "1", (348, 776)),
        ("tps_curves.tps", 1, "sample_image.JPG", 1, "1", (150, 250)),
        ("slicer_v4_ras.fcsv", 1, "", 41, *GORILLA),
        ("slicer_lps.mrk.json", 1, "", 41, *GORILLA),
        ("slicer_v5_ras.fcsv", 1, "", 55, "1", (-10.2321648, -3.71826)),
        ("cldetection2023.json", 2, "1", 38, "S", (831.4453125, 993.75)),
        ("isbi2015_train_senior.csv", 150, "001.jpg", 19, "S", (835, 996)),
    ],
)
def test_each_sample_gives_its_value(data, file, images, image, count, name, xy):
    found = read_labels(data / "formats" / file)
    points = next(each for each in found if each.image.startswith(image)).points
    assert len(found) == images
    assert points[name] == pytest.approx(xy)
    assert len(points) == count if count else "left_ear" not in points


def test_tps_samples_give_their_scales(data):
    for file, size in (("tps_scale.TPS", 0.006661), ("tps_curves.tps", 0.025)):
        assert read_labels(data / "formats" / file)[0].units_per_pixel == size


def test_the_wide_sample_pairs_with_the_images_as_the_text_files_do(data):
    image = data / "isbi/train/images/001.jpg"
    wide = import_labels(data / "formats/isbi2015_train_senior.csv", image)
    assert wide == import_labels(data / "isbi/train/senior/001.txt", image)


@pytest.fixture
def image(tmp_path):
    Image.new("L", (800, 1000)).save(tmp_path / "a.png")
    return tmp_path / "a.png"


@pytest.fixture
def imported(tmp_path, image):
    def read(name, content):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / name).write_bytes(text.encode())
        return import_labels(tmp_path / name, image)

    return read


@pytest.mark.parametrize(("stated", "mm"), [(0.25, 0.25), (0.025, 0.25), (0.01, None)])
def test_tps_counts_y_up_and_its_scale_needs_a_unit_that_fits(imported, stated, mm):
    tracing = imported(
        "x.TPS",
        "lm=2 \r\n10 20 \r\n-1 -1\r\nCURVES=1\r\nPOINTS=1\r\n5 5\r\n"
        f"SCALE={stated}\r\nIMAGE=C:\\old\\A.PNG\r\n",
    )
    assert tracing.checked_points == {"1": (10, 979)}
    assert (tracing.scale and tracing.scale.mm_per_pixel) == mm


@pytest.mark.parametrize("names", [isbi_names(), aariz_names()])
def test_unnamed_points_are_named_only_if_they_form_a_head(imported, names):
    def tps(order):
        rows = (f"{300 + 4 * x} {700 - 4 * y}" for x, y in map(typical_place, order))
        return "\n".join([f"LM={len(order)}", *rows])

    assert list(imported("a.tps", tps(names)).landmarks) == names
    assert "S" not in imported("a.tps", tps(sorted(names))).landmarks


def test_slicer_gives_only_its_defined_points_in_lps(imported):
    points = [
        {"label": "sella", "position": [-10, -20, 0]},
        {"label": "N", "position": [0, 0, 0], "positionStatus": "undefined"},
    ]
    line = {"type": "Line", "controlPoints": [{"label": "L", "position": [1, 1, 0]}]}
    listed = {"type": "Fiducial", "coordinateSystem": "RAS", "controlPoints": points}
    tracing = imported("a.json", {"markups": [line, listed]})
    assert tracing.checked_points == {"S": (10, 20)}


def test_cl_detection_has_its_scale_and_keeps_the_further_numbers(imported):
    points = [{"name": n, "point": [n, 5, 1], "scale": "0.125"} for n in (2, 38)]
    tracing = imported("all.json", {"points": points})
    assert tracing.checked_points == {"N": (2, 5), "38": (38, 5)}
    assert tracing.scale.mm_per_pixel == 0.125


def shape(label, x):
    return {"label": label, "points": [[x, 2]], "shape_type": "point"}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", "", "empty"),
        ("a.json", '{"shapes": [{"la', "not valid JSON"),
        ("a.json", {"name": "a package"}, "none of the label formats"),
        ("a.json", {"shapes": [shape("S", 1), shape("Sella", 2)]}, "S is listed twice"),
        ("a.json", {"shapes": [shape("S", float("nan"))]}, "no place"),
        ("a.json", {"shapes": [shape(n, 1) for n in range(1001)]}, "limit of 1000"),
        ("a.json", {"shapes": [], "imageWidth": 8, "imageHeight": 9}, "8 x 9 pixels"),
        ("a.json", {"shapes": [], "imageWidth": -1, "imageHeight": 9}, "impossible"),
        ("a.tps", "LM=3\n1 2\n3 4\n", "announces 3 points, and 2 follow"),
        ("a.tps", "LM3=1\n1 2 3\n", "three dimensions"),
        ("a.fcsv", "1,-1,-2,0,0,0,0,1,1,1,1,S\n2,-1,-2,9,0,0,0,1,1,1,1,N", "three dim"),
        ("a.fcsv", "# CoordinateSystem = LPS\n1,2", "line 2"),
        ("a.csv", "landmark,x_px,y_px\nS,1", "line 2 has only one of x and y"),
        ("a.csv", "landmark,x_px,y_px\nS,1,5,2,5", "commas both decimal"),
        ("a.csv", "landmark;x_px;y_px\nS;1.029;5", "fraction or thousands"),
        ("a.csv", "landmark,x_px,y_px,source\nS,1,2,detected\nN,1,2,det", "line 3"),
        ("a.csv", "image,S_x,S_y\na,1,#REF!", "not a number"),
        ("a.csv", "image,S_x,S_y\na,1,2\na,3,4", "listed twice"),
        ("a.csv", "image,S_x,S_y,N_x\na,1,2,3", "N needs exactly one x and one y"),
        ("a.txt", "Sella\t#REF!\t0\nNasion\t6\t1\nGo\t1\t7", "not a number"),
        ("a.csv", "Name,X,Y\nSella,0,0\nNasion,65,9", "origin, y direction and unit"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(imported, name, content, cause):
    with pytest.raises(ceph.CephError, match=f"{name}: .*{cause}"):
        imported(name, content)


def test_a_table_of_too_many_lines_is_refused_unparsed(imported):
    with pytest.raises(ceph.CephError, match="limit of 2,000,000 lines"):
        imported("a.csv", "\n" * 2_000_001)


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.csv").open("wb") as stream:
        stream.truncate(64_000_001)
    with pytest.raises(ceph.CephError, match="limit of 64 MB"):
        read_labels(tmp_path / "a.csv")
