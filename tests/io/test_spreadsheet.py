import pytest

from napari_ceph.io.conversion import read_labels
from napari_ceph.landmark_sets import (
    aariz_names,
    definition,
    standard_name,
    standard_names,
    title,
)

TABLES = [
    "image,landmark,x_px,y_px\na.png,S,835.5,1029.25\na.png,Sn,7,8\n",
    "image,S_x,S_y,Sn_x,Sn_y\na.png,835.5,1029.25,7,8\n",
    "index,axis-0,axis-1,name\n0,1029.25,835.5,S\n1,8,7,Sn\n",
    "Landmark,X (px),Y (px)\nSella,835.5,1029.25\nSubnasale (Sn),7,8\n",
    "Name,X,Y\nsella,835.5,1029.25\nsn,7,8\n",
]


def german(text):
    return text.replace(",", ";").replace(".5", ",5").replace(".25", ",25")


@pytest.mark.parametrize(
    "save",
    [
        str,
        german,
        lambda text: text + "Total,1,2\n",
        lambda text: "sep=;\n" + german(text).replace("1029", "1.029"),
        lambda text: text.replace("835.5", '"835,5"').replace("1029.25", '"1029,25"'),
        lambda text: text.replace(",", "\t"),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "Study 7, first visit\n,,,\n" + text.replace("\n", ",,\n\n,,\n"),
        lambda text: text.partition("\n")[0].upper() + "\n" + text.partition("\n")[2],
    ],
)
def test_a_table_reads_alike_however_it_was_saved(tmp_path, save):
    for table in TABLES:
        (tmp_path / "a.csv").write_bytes(save(table).encode())
        (labels,) = read_labels(tmp_path / "a.csv")
        assert labels.points == {"S": (835.5, 1029.25), "Sn": (7, 8)}, table


def test_names_match_through_aliases_and_unknown_ones_are_kept():
    same = ["Sella", "sella", " S", "SELLA TURCICA", "Sella (S)"]
    assert {standard_name(name) for name in same} == {"S"}
    assert standard_name("Pg`") == standard_name("soft_tissue_pogonion") == "Pog'"
    kept = ["Sn", "SN", "S-N", "NA", "Ba", "Gonion (left)", "B'"]
    assert [standard_name(name) for name in kept] == kept
    assert standard_names(["P", "L1"]) == ["Po", "LIT"]
    for other in (["eye", "tip", "P"], ["a", "b", "c"], ["UL", "UR", "LL", "LR"]):
        assert standard_names(other) == other
    assert standard_names(["P", "Po", "L1", "L2", "L3"])[:3] == ["P", "Po", "L1"]


def test_every_landmark_of_the_model_has_a_title_and_a_definition(model):
    assert aariz_names() == model.names
    assert all(standard_name(title(n)) == n and definition(n) for n in model.names)
