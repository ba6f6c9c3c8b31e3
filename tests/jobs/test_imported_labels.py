import json

import numpy as np
import pytest
from napari_user import place, said
from PIL import Image

import napari_ceph as ceph
from napari_ceph.io.tracing_file import tracing_path

TITLES = {
    "S": "Sella",
    "N": "Nasion",
    "Go": "Gonion",
    "Me": "Menton",
    "Pog": "Pogonion",
}


def write_labelme(path, points):
    shapes = [
        {"label": TITLES[name], "points": [list(xy)], "shape_type": "point"}
        for name, xy in points.items()
    ]
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"shapes": shapes}))


def test_labels_from_an_import_to_a_disagreement(
    view, answer, sample, sample_points, tmp_path
):
    root, labels = tmp_path / "images", tmp_path / "labelme"
    root.mkdir()
    agreed = {name: sample_points[name] for name in TITLES}
    slip = agreed | {"Go": agreed["Go"] + (50, 0)}  # 8 mm.
    for name, points in {"a": agreed, "b": agreed, "c": slip, "d": None}.items():
        Image.fromarray(sample.pixels).save(root / f"{name}.bmp")
        if points:
            write_labelme(labels / f"{name}.json", points)
    mine = [ceph.Landmark.placed("N", agreed["N"] + (0, 20))]
    earlier = ceph.Tracing(image=ceph.read_image(root / "b.bmp").info, landmarks=mine)
    ceph.write_tracing(earlier, tracing_path(root / "b.bmp"))
    theirs = {path: path.read_bytes() for path in labels.iterdir()}
    user = view(root)
    review = user.widget("Label")
    compare = review.compare

    def compare_with(choice):
        user.go_to_tab("Compare")
        user.choose(compare.choice, choice)
        user.until(lambda: "Images compared" in said(compare.summary))
        user.go_to_tab("By point")
        return [(each.image, each.landmark, each.mm) for each in compare.by_point.rows]

    # A first look imports nothing, and detects the images that need it.
    answer(labels, labels)
    errors = compare_with("A folder of labels…")
    assert errors[0] == ("c.bmp", "Go", pytest.approx(8, abs=0.3))
    assert "1 without reference points" in said(compare.summary)
    assert not ceph.read_tracing(tracing_path(root / "c.bmp")).checked

    # Import them. A person's point stays.
    user.go_to_tab("Images")
    user.push("Import labels", "From a folder…")
    outcome = review.images.transfer.outcome
    user.until(lambda: "labels of 3 images. Kept 1 point" in said(outcome))
    for name, points in {"a": agreed, "b": agreed | earlier.checked_points}.items():
        stored = ceph.read_tracing(tracing_path(root / f"{name}.bmp")).checked_points
        assert stored == {
            name: pytest.approx(xy, abs=0.01) for name, xy in points.items()
        }

    # Only those points are held against the model, the largest difference first.
    errors = compare_with("The bundled model")
    assert [each[:2] for each in errors[:2]] == [("c.bmp", "Go"), ("b.bmp", "N")]
    assert len(errors) == 3 * len(TITLES)

    # A click leads to the point, and the list follows its correction.
    user.click_row(compare.by_point, 0)
    assert (review.browser.current.name, review.editor.current) == ("c.bmp", "Go")
    gonion = place(review.editor.points, "Go")
    assert np.allclose(user.viewer.scene.camera.center[1:], gonion)
    user.drag(gonion, by=(-round(8 * user.viewer.scene.camera.zoom), 0))
    user.until(lambda: compare.by_point.rows[0].landmark == "N")
    assert {path: path.read_bytes() for path in labels.iterdir()} == theirs
