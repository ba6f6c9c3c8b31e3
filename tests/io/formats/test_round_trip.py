import numpy as np
import pytest
from helpers import texture, write_dicom
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from napari_ceph.errors import CephError
from napari_ceph.io.conversion import convert, import_labels, read_labels, write_labels
from napari_ceph.io.formats import WRITABLE
from napari_ceph.io.images import read_info
from napari_ceph.landmark_sets import aariz_names, isbi_names
from napari_ceph.tracing import Landmark, Scale, Tracing

AWKWARD = ["SN", "=sum", "a, b; c", 'say "x"', "Gonion (left)", "ç 点", "7", "x"]
PLACES = st.tuples(st.floats(0, 99), st.floats(0, 119))
SOURCES = st.sampled_from(["detected", "accepted", "placed"])
NAMES = st.sampled_from(aariz_names() + AWKWARD)
ANY_POINTS = st.dictionaries(NAMES, st.tuples(PLACES, SOURCES), min_size=1, max_size=5)


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    path = tmp_path_factory.mktemp("images") / "é 1.png"
    Image.fromarray(texture(0)).save(path)
    return path


def tracing_of(image, points, scale=None):
    landmarks = [
        Landmark(name=name, x=x, y=y, source=source)
        for name, ((x, y), source) in points.items()
    ]
    return Tracing(image=read_info(image), landmarks=landmarks, scale=scale)


@pytest.mark.parametrize("to", WRITABLE)
@settings(max_examples=10, derandomize=True, deadline=None, database=None)
@given(points=ANY_POINTS, everything=st.booleans())
def test_points_survive_each_writer(tmp_path_factory, image, to, points, everything):
    format = WRITABLE[to]
    if format.only_names:
        places = [xy for xy, _ in points.values()] * 19
        points = {n: (places.pop(), "placed") for n in isbi_names()}
    out = tmp_path_factory.mktemp("out")
    outcome = write_labels(tracing_of(image, points), out, to, unchecked=everything)
    expected = {
        name: (xy, source if format.keeps_source else "placed")
        for name, (xy, source) in points.items()
        if everything or format.keeps_source or source != "detected"
    }
    assert outcome.unchecked == len(points) - len(expected)
    back = import_labels(out, image).landmarks if outcome.files else {}
    assert back.keys() == expected.keys()
    for name, (xy, source) in expected.items():
        assert back[name].xy == pytest.approx(xy, abs=1e-4)
        assert back[name].source == source


@pytest.mark.parametrize("to", ["ceph", "csv", "tps"])
def test_the_scale_survives_with_its_source(tmp_path, image, to):
    scale = Scale(mm_per_pixel=0.1089, source="ruler")
    write_labels(tracing_of(image, {"S": ((9, 7), "placed")}, scale), tmp_path, to)
    assert import_labels(tmp_path, image).scale == scale


def test_slicer_goes_by_the_spacing_in_a_dicom_header(tmp_path, image):
    dicom = write_dicom(tmp_path / "IM1", texture(0), ImagerPixelSpacing=[0.2, 0.1])
    tracing = tracing_of(dicom, {"S": ((10, 20), "placed")})
    with pytest.raises(CephError, match="DICOM header"):
        write_labels(tracing, tmp_path, "slicer")
    write_labels(tracing, tmp_path, "ceph")
    (file,) = convert(dicom, tmp_path / "out", "slicer").files
    assert read_labels(file)[0].points == {"S": (1, 4)}
    assert np.allclose(import_labels(file, dicom).landmarks["S"].xy, (10, 20))
    assert "Secret" not in file.read_text()
