import pytest
from helpers import texture, write_aariz
from PIL import Image

import napari_ceph as ceph
from napari_ceph.io.conversion import read_labels

POINTS = [(10.5 + index, 20 + index) for index in range(19)]
LINES = [f"{x},{y}" for x, y in POINTS]


def landmarks_in(path):
    (labels,) = read_labels(path)
    return list(labels.landmarks.values())


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(LINES),
        "\r\n".join([*LINES, *"12312312"]) + "\r\n\r\n",
        "\ufeffPatient 7\n\nx,y\n" + "\n\n".join(LINES),
        "\n".join(line.replace(",", ";").replace(".", ",") for line in LINES),
        "\n".join(line.replace(",", "\t") for line in LINES),
        "\n".join(line.replace(",", " , ") + ",," for line in LINES),
        "\n".join(f'"{x}","{y}"'.replace(".", ",") for x, y in POINTS),
    ],
)
def test_isbi_files_read_alike_however_they_were_saved(tmp_path, text):
    (tmp_path / "a.txt").write_bytes(text.encode())
    landmarks = landmarks_in(tmp_path / "a.txt")
    assert [each.xy for each in landmarks] == POINTS
    assert (landmarks[0].name, landmarks[15].name) == ("S", "Pog'")


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (LINES[1:], "18 points"),
        (["#N/A,3", *LINES[1:]], "line 1"),
        (["835;1.029"] * 19, "1.029 may be a fraction or thousands"),
        ([*LINES, "1,2"], "20 points"),
        ([*LINES[:4], "12,5,30", *LINES[5:]], "line 5"),
        ([*LINES[:4], "nan,3", *LINES[5:]], "line 5"),
    ],
)
def test_a_bad_isbi_file_is_named_with_the_cause(tmp_path, lines, cause):
    (tmp_path / "a.txt").write_text("\n".join(lines))
    with pytest.raises(ceph.CephError, match=rf"a\.txt: .*{cause}"):
        landmarks_in(tmp_path / "a.txt")


def test_real_label_files(data, model):
    assert landmarks_in(data / "isbi/train/senior/001.txt")[0].xy == (835, 996)
    landmarks = landmarks_in(min((data / "aariz/train/senior").iterdir()))
    assert [each.name for each in landmarks] == model.names


@pytest.fixture
def images(tmp_path):
    for seed, patient in enumerate(("P1", "P2")):
        (tmp_path / "images" / patient).mkdir(parents=True)
        Image.fromarray(texture(seed)).save(tmp_path / "images" / patient / "ceph.png")
    return tmp_path / "images"


def test_readers_are_paired_by_path_and_averaged(images, tmp_path):
    write_aariz(tmp_path / "one/P1/ceph.json", {"N'": (10, 10), "S": (5, 5)})
    write_aariz(tmp_path / "two/P1/ceph.json", {"N'": (20, 30)})
    write_aariz(tmp_path / "two/P2/ceph.json", {"N'": (50, 50)})
    files = ceph.find_labelled(images, [tmp_path / "one", tmp_path / "two"])
    assert [file.load().truth.checked_points for file in files] == [
        {"N'": (15, 20), "S": (5, 5)},
        {"N'": (50, 50)},
    ]


def test_labels_that_fit_two_images_are_refused(images, tmp_path):
    Image.fromarray(texture(5)).save(images / "P1/ceph.bmp")
    write_aariz(tmp_path / "one/P1/ceph.json", {"S": (5, 5)})
    with pytest.raises(ceph.CephError, match="several images"):
        ceph.find_labelled(images, [tmp_path / "one"])[0].load()


def test_a_point_outside_its_image_is_refused(images, tmp_path):
    write_aariz(tmp_path / "one/P1/ceph.json", {"S": (500, 5)})
    with pytest.raises(
        ceph.CephError, match=r"ceph\.json: S is at \(500, 5\), outside"
    ):
        ceph.find_labelled(images, [tmp_path / "one"])[0].load()
