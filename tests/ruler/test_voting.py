import numpy as np
import pytest
from helpers import read_rows
from sklearn.tree import DecisionTreeRegressor

import napari_ceph as ceph
from napari_ceph.ruler.pyramid import Pyramid
from napari_ceph.ruler.voting.edge import Region, find_edge
from napari_ceph.ruler.voting.major_marks import eliminate_stains, trace_major_marks
from napari_ceph.trees import Forest


def test_the_papers_example_of_stain_elimination():
    merged = eliminate_stains([55, 14, 7, 34, 54, 56, 56, 56, 55, 55])
    assert [length for _, length in merged] == [55, 55, 54, 56, 56, 56, 55, 55]


def test_stains_outside_the_marks_are_dropped():
    assert eliminate_stains([20, 50, 51, 12]) == [(20, 50), (70, 51)]


def test_stored_trees_predict_as_scikit_learn_does():
    rng = np.random.default_rng(0)
    features, targets = rng.random((300, 6), np.float32), rng.random((200, 4))
    fitted = DecisionTreeRegressor(min_samples_leaf=2).fit(features[:200], targets)
    tree = Forest.from_arrays(Forest.of([fitted]).arrays("a"), "a")
    assert np.allclose(tree.predict(features), fitted.predict(features), atol=1e-6)


def test_the_edge_and_the_ratio_of_a_stained_bar():
    pixels = np.full((700, 400), 40, np.uint8)
    pixels[100:600, 200:245] = 220
    for mm in range(46):
        pixels[124 + 10 * mm : 127 + 10 * mm, 206 : 218 if mm % 5 else 232] = 60
    pixels[190:194, 208:240] = 60
    pyramid = Pyramid(pixels)
    on_edge = find_edge(Region.around(pyramid, np.array([185 + 100j, 225 + 600j])))
    assert np.allclose(on_edge.real, 200, atol=3)
    corners = np.array([110 + 110j, 110 + 610j])
    marks, mm_per_pixel = trace_major_marks(Region.around(pyramid, on_edge), corners)
    assert np.allclose(marks.imag, np.arange(125, 600, 50), atol=1.5)
    assert mm_per_pixel == pytest.approx(0.1, rel=0.004)


def first_of_each_device(data):
    rows = read_rows(data / "aariz/index.csv")
    rows = [r for r in rows if r["split"] == "valid" and r["ruler_read"] == "1"]
    return {row["device"]: row for row in reversed(rows)}.values()


def test_real_rulers(data, model):
    for row in first_of_each_device(data):
        image = ceph.read_image(data / "aariz/valid/images" / f"{row['id']}.jpg")
        head = model.detect(image)
        for method in ["comb", "voting"] if "ProMax" in row["device"] else ["auto"]:
            scale = ceph.calibrate(image, head, method=method)
            assert scale.mm_per_pixel == pytest.approx(
                float(row["ruler_mm_per_pixel"]), rel=0.002
            )
        cropped = image.pixels[:, : int(float(row["ruler_x0"])) - 50]
        assert ceph.calibrate(ceph.Cephalogram(cropped), head) is None


@pytest.mark.parametrize("name", ["179", "206"])
def test_a_necklace_is_no_ruler(data, name):
    pixels = ceph.read_image(data / "isbi/test1/images" / f"{name}.jpg").pixels
    assert ceph.calibrate(ceph.Cephalogram(pixels[:, :1480])) is None
