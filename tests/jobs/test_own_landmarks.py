import cv2
import numpy as np
import pytest
from napari_user import SHIFT, said
from PIL import Image
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QDialog

import napari_ceph as ceph
from napari_ceph.io.tracing_file import tracing_path
from napari_ceph.landmarks.training import can_train_network

OWN = {"Ba": (215, 720), "C2": (150, 930), "Hy": (480, 1180)}  # On the sample.


def write_heads(root, sample, count):
    """Each head is turned and shifted, and its own landmarks with it."""
    root.mkdir()
    rng, places = np.random.default_rng(0), {}
    small = cv2.resize(
        sample.pixels, None, fx=0.4, fy=0.4, interpolation=cv2.INTER_AREA
    )
    for number in range(count):
        matrix = cv2.getRotationMatrix2D((220, 280), 2 * number - count, 1)
        matrix[:, 2] += (40 + 25 * (number % 4), 10 + 30 * (number % 3))
        pixels = cv2.warpAffine(small, matrix, np.add(small.shape[::-1], 130))
        pixels[:] = np.clip(pixels + rng.normal(0, 2, pixels.shape), 0, 255)
        Image.fromarray(pixels).save(root / f"{number:02}.png", compress_level=0)
        places[f"{number:02}.png"] = {
            name: matrix @ (0.4 * x, 0.4 * y, 1) for name, (x, y) in OWN.items()
        }
    return places


@pytest.mark.skipif(not can_train_network(), reason="needs PyTorch")
def test_own_landmarks_from_a_list_to_a_model(
    view, answer, sample, tmp_path, monkeypatch
):
    # Reading twelve rulers is slow, and is no part of this job.
    monkeypatch.setattr("napari_ceph.pipeline.calibrate", lambda *_: None)
    root, models = tmp_path / "images", tmp_path / "models"
    places = write_heads(root, sample, 12)
    user = view(root)
    review, train = user.widget("Label"), user.widget("Train")

    def stored(name):
        return ceph.read_tracing(tracing_path(root / name))

    # Add three to the bundled set.
    user.go_to_tab("Landmarks")
    user.push("Add…")
    dialog = review.findChild(QDialog)
    dialog.text.insertPlainText("Ba: basion\nC2: the axis\nHy: the hyoid bone")
    user.click(dialog.buttons.buttons()[0])

    # Label ten images. Accepting one too early leads to what it lacks.
    for number in range(10):
        name = review.browser.current.name
        user.until(lambda: "S" in review.editor.record.tracing.landmarks)
        if number:
            user.stop_drawing()
            user.press(Qt.Key.Key_K, SHIFT)
            assert "Click to place Ba, C2 and Hy" in said(review.status)
        for x, y in places[name].values():
            user.tap(review.editor.points.data_to_world((y, x)))
        user.press(Qt.Key.Key_K, SHIFT)
        assert stored(name).reviewed
        for own, xy in places[name].items():
            assert stored(name).checked_points[own] == pytest.approx(xy, abs=3)
    labelled = {n: stored(n) for n in list(places)[:10]}

    # Train, for as few steps as show that it works.
    user.go_to_tab("Train")
    user.go_to_tab("Options")
    models.mkdir()
    (models / "my-model.cephmodel").write_bytes(b"earlier")
    answer(models)
    user.choose(train.options.folder, "Another folder…")
    train.options.steps.setValue(2)
    user.push("Train")
    user.until(lambda: not train.busy)
    assert "Found 10 labelled images" in train.labels.findings.toPlainText()
    assert said(train.status) == "Saved as my-model-2.cephmodel, in models."
    assert "the new model is off by" in said(train.result.verdict)
    assert (models / "my-model.cephmodel").read_bytes() == b"earlier"

    # Use the model on the rest.
    user.push("Use this model")
    user.go_to_tab("Review")
    user.go_to_tab("Images")
    user.push("Detect all")
    user.until(lambda: said(review.images.summary) == "2 detected, 10 reviewed")
    user.until(lambda: review.editor.record.tracing.model == "my-model-2")
    for name in places.keys() - labelled.keys():
        assert stored(name).model == "my-model-2"
        assert stored(name).landmarks.keys() == labelled["00.png"].landmarks.keys()
    assert {name: stored(name) for name in labelled} == labelled
