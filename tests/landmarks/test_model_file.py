import io
import json
import zipfile

import numpy as np
import pytest

import napari_ceph as ceph
from napari_ceph.landmarks.model_file import BUNDLED


def test_a_saved_model_detects_alike(tmp_path, model, sample):
    ceph.save_model(model, tmp_path / "copy.cephmodel")
    copy = ceph.load_model(tmp_path / "copy.cephmodel")
    assert copy.card == model.card
    assert copy.detect(sample) == model.detect(sample)


def array_bytes(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("member", "change", "cause"),
    [
        (
            "model.json",
            lambda old: json.dumps(json.loads(old) | {"version": 9}),
            "version 9",
        ),
        ("model.json", lambda old: "[]", "damaged"),
        ("network.onnx", lambda old: old[:5000], "damaged"),
        ("second-look.onnx", lambda old: old[:5000], "damaged"),
        ("mean.npy", lambda old: array_bytes(np.zeros(3)), "disagree"),
        ("mean.npy", lambda old: array_bytes(np.array([{}])), "pickle"),
    ],
)
def test_a_bad_model_gets_one_sentence(tmp_path, member, change, cause):
    path = tmp_path / "bad.cephmodel"
    with zipfile.ZipFile(BUNDLED) as good, zipfile.ZipFile(path, "w") as bad:
        for name in good.namelist():
            bad.writestr(
                name, change(good.read(name)) if name == member else good.read(name)
            )
    with pytest.raises(
        ceph.CephError, match=rf"^[^\n]*bad\.cephmodel: [^\n]*{cause}[^\n]*$"
    ):
        ceph.load_model(path)


def test_an_empty_cut_off_or_oversized_model_is_named_with_its_cause(tmp_path):
    path = tmp_path / "bad.cephmodel"
    for length, cause in ((0, "is empty"), (9000, "cut off")):
        path.write_bytes(BUNDLED.read_bytes()[:length])
        with pytest.raises(ceph.CephError, match=cause):
            ceph.load_model(path)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("model.json", " " * 11_000_000)
    with pytest.raises(ceph.CephError, match="limit of 10 MB"):
        ceph.load_model(path)
