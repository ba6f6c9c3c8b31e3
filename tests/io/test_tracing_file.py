import json

import pytest
from helpers import texture
from hypothesis import given, settings
from hypothesis import strategies as st

import napari_ceph as ceph
from napari_ceph.files import write_atomically
from napari_ceph.io.tracing_file import read_stored
from napari_ceph.tracing import Landmark, Scale, Tracing

IMAGE = ceph.Cephalogram(texture(0)).info
MINIMAL = {
    "format": "napari-ceph",
    "version": 1,
    "image": {"name": "001.jpg", "width": 1935, "height": 2400},
    "scale": {"mm_per_pixel": 0.1089, "source": "ruler"},
    "landmarks": [{"name": "S", "x": 835.0, "y": 996.0, "source": "placed"}],
}
S = MINIMAL["landmarks"][0]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.png.ceph.json"


def with_s(x, source, **fields):
    point = Landmark(name="S", x=x, y=x, source=source)
    return Tracing(image=IMAGE, landmarks={"S": point}, **fields)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_minimal_file_opens(path, encoding):
    path.write_text(json.dumps(MINIMAL), encoding=encoding)
    tracing = ceph.read_tracing(path)
    assert tracing.landmarks["S"].xy == (835, 996)
    assert tracing.scale == Scale(mm_per_pixel=0.1089, source="ruler")


def test_other_programs_fields_survive(path):
    content = MINIMAL | {"study": "x", "landmarks": [S | {"note": "y"}]}
    path.write_text(json.dumps(content))
    ceph.write_tracing(Tracing(image=ceph.read_tracing(path).image), path)
    assert json.loads(path.read_text()) == content


coordinates = st.floats(-1e5, 1e5)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.dictionaries(
        st.text(min_size=1), st.none() | st.tuples(coordinates, coordinates)
    ),
    st.floats(0.5, 2),
)
def test_any_tracing_comes_back_whole(tmp_path_factory, points, aspect):
    landmarks = {name: Landmark.placed(name, xy) for name, xy in points.items()}
    image = IMAGE.model_copy(update={"pixel_aspect": aspect})
    tracing = Tracing(image=image, landmarks=landmarks)
    path = tmp_path_factory.mktemp("round") / "a.ceph.json"
    ceph.write_tracing(tracing, path)
    assert ceph.read_tracing(path) == tracing


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": "other"}, "not a napari-ceph tracing"),
        ({"version": 2}, "format version 2"),
        ({"landmarks": [S, S]}, "S is listed twice"),
        ({"landmarks": [S | {"x": None}]}, "only one of x and y"),
        ({"landmarks": [S | {"x": float("nan")}]}, "finite"),
        ({"scale": {"mm_per_pixel": 0, "source": "ruler"}}, "mm_per_pixel"),
    ],
)
def test_a_bad_file_is_named_and_never_replaced(path, change, cause):
    path.write_text(content := json.dumps(MINIMAL | change))
    with pytest.raises(ceph.CephError, match=rf"a\.png\.ceph\.json: .*{cause}"):
        ceph.write_tracing(Tracing(image=IMAGE), path)
    assert path.read_text() == content


@pytest.mark.parametrize(
    ("x", "source"), [(1, "placed"), (1, "accepted"), (None, "placed")]
)
def test_a_detection_never_replaces_a_persons_work(path, x, source):
    manual = Scale(mm_per_pixel=0.1, source="manual")
    ceph.write_tracing(theirs := with_s(x, source, scale=manual), path)
    ruler = Scale(mm_per_pixel=0.2, source="ruler")
    ceph.write_tracing(with_s(2, "detected", scale=ruler), path)
    assert ceph.read_tracing(path) == theirs


def test_a_stale_point_does_not_replace_a_newer_one(path):
    opened = ceph.write_tracing(with_s(1, "placed"), path)
    ceph.write_tracing(with_s(2, "placed"), path)
    assert ceph.write_tracing(opened, path, since=opened).landmarks["S"].x == 2


def test_a_tracing_follows_its_image_and_no_other(path):
    ceph.write_tracing(with_s(1, "placed"), path)
    for resaved in (texture(0) ** 0.8, 255 - texture(0), texture(0) // 8):
        assert read_stored(path, ceph.Cephalogram(resaved).info).landmarks["S"].x == 1
    for other in (texture(1), texture(0)[:, ::-1], texture(0)[1:]):
        with pytest.raises(ceph.CephError, match="it was made for"):
            read_stored(path, ceph.Cephalogram(other).info)


def test_an_interrupted_write_leaves_the_old_file_and_no_litter(path):
    def interrupted():
        with write_atomically(path) as stream:
            stream.write(b"half")
            raise KeyboardInterrupt

    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]
