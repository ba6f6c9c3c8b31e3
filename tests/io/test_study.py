import pytest

import napari_ceph as ceph
from napari_ceph.io.study import Visit


@pytest.fixture
def read(tmp_path):
    def study(text):
        (tmp_path / "study.csv").write_text(text, encoding="utf-8-sig")
        return ceph.read_study(tmp_path / "study.csv")

    return study


@pytest.mark.parametrize(
    "text",
    [
        "image,patient,visit,age,sex,group\na.png,007,T1,12.5,f,NA",
        "Trial 2\n\nPatient ID;Gender;Age;File;Visit\n007;Female;12,5;a.png;T1",
        "image\tpatient\tvisit\tage\tsex\tnotes\n a.png \t007\tT1\t12y 6m\tF\n\t8\n",
    ],
)
def test_a_table_as_people_save_it(read, text):
    assert read(text).visits == [Visit("a.png", "007", "T1", 12.5, "f")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("patient,age\n1,12", "needs the column image"),
        ("image,sex\na,1", "line 2: the sex must be f or m"),
        ("image,age\na,12\nb,144", "line 3: the age must be"),
        ("image,age\na,twelve", "line 2: 'twelve' is not a number"),
        ("image,age\na,12\na,13", "line 3: a is listed a second time"),
        ("image,age\n", "no image"),
    ],
)
def test_a_bad_table_names_its_cause(read, text, cause):
    with pytest.raises(ceph.CephError, match=cause):
        read(text)


def test_rows_find_their_images(read, tmp_path):
    study = read("image,patient\nP1\\ceph.dcm,a\n1,b\nB.JPG,c\nP3/ceph.dcm,d")
    names = ["P1/ceph.dcm", "P2/ceph.dcm", "001.png", "deep/b.jpg"]
    assert [row and row.patient for row in study.match(names)] == ["a", None, "b", "c"]
    assert study.match(["ceph.dcm"], [tmp_path / "P3" / "ceph.dcm"])[0].patient == "d"
    assert study.match(["ceph.dcm"], [tmp_path / "P2" / "ceph.dcm"]) == [None]


def test_a_row_that_could_mean_two_images_is_refused(read):
    with pytest.raises(ceph.CephError, match=r"could be P1/ceph\.dcm or P2"):
        read("image,age\nceph.dcm,9").match(["P1/ceph.dcm", "P2/ceph.dcm"])
