from pathlib import Path

import numpy as np
import pytest
from helpers import texture, write_aariz, write_dicom
from napari.components import ViewerModel
from napari.layers import Points

import napari_ceph as ceph
from napari_ceph.io import formats
from napari_ceph.io.images import IMAGE_SUFFIXES
from napari_ceph.io.tracing_file import tracing_path
from napari_ceph.plugin import writer
from napari_ceph.plugin.reader import get_reader
from napari_ceph.tracing import Landmark

PLUGIN = "napari-ceph"


@pytest.fixture
def traced(head_file):
    landmarks = [
        Landmark(
            name="S", x=10.5, y=20.5, source="detected", radius_px=3, flagged=True
        ),
        Landmark(name="N", x=30, y=40, source="accepted"),
        Landmark(name="A", x=50, y=60, source="detected"),
        Landmark(name="Me", x=None, y=None, source="detected"),
    ]
    tracing = ceph.Tracing(image=ceph.read_image(head_file).info, landmarks=landmarks)
    return ceph.write_tracing(tracing, tracing_path(head_file))


def test_an_image_opens_with_the_tracing_beside_it(head_file, traced, sample):
    image, points = ViewerModel().open(head_file, plugin=PLUGIN)
    assert np.array_equal(image.data, sample.pixels)
    assert points.data.tolist() == [[20.5, 10.5], [40, 30], [60, 50]]
    assert [label.strip() for label in points.text.values] == ["S?", "N", "A"]
    assert points.size[0] > points.size[2]


def test_saving_records_exactly_what_was_edited(head_file, traced):
    _, points = ViewerModel().open(head_file, plugin=PLUGIN)
    points.save(str(tracing_path(head_file)), plugin=PLUGIN)
    assert ceph.read_tracing(tracing_path(head_file)) == traced

    points.data[0] += 1
    points.remove([2])
    points.selected_data = {1}  # The next point copies this one's name.
    points.add([7, 8])
    points.save(str(tracing_path(head_file)), plugin=PLUGIN)
    assert ceph.read_tracing(tracing_path(head_file)).landmarks == traced.landmarks | {
        "S": Landmark.placed("S", (11.5, 21.5)),
        "A": Landmark.placed("A", None),
        "P1": Landmark.placed("P1", (8, 7)),
    }


def test_label_files_open_and_save_as_a_tracing(head_file, tmp_path):
    labels = write_aariz(tmp_path / "a.json", {"N'": (3, 4)})
    (points,) = ViewerModel().open(labels, plugin=PLUGIN)
    with pytest.raises(ceph.CephError, match="belong to no image"):
        points.save(str(tmp_path / "other.ceph.json"), plugin=PLUGIN)
    points.save(str(tracing_path(head_file)), plugin=PLUGIN)
    assert ceph.read_tracing(tracing_path(head_file)).checked_points == {"N'": (3, 4)}


def test_dicom_opens_in_its_true_proportions_and_without_names(tmp_path):
    path = write_dicom(tmp_path / "a.DCM", texture(0), ImagerPixelSpacing=[0.2, 0.1])
    (image,) = ViewerModel().open(path, plugin=PLUGIN)
    assert image.scale[0] / image.scale[1] == 2
    assert "Secret" not in repr(image.metadata)


def test_a_damaged_tracing_does_not_keep_the_image_shut(head_file):
    tracing_path(head_file).write_text("{")
    assert len(ViewerModel().open(head_file, plugin=PLUGIN)) == 1


def test_the_sample_says_what_it_is():
    (image,) = ViewerModel().open_sample(PLUGIN, "average")
    assert "no person" in image.name


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("package.json", '{"name": "x", "points": [1], "shapes": 3}'),
        ("broken.json", "{"),
        ("outlines.json", '{"shapes": [{"label": "a", "points": [[1, 2], [3, 4]]}]}'),
        ("notes.txt", "Recall in 6 months\n1,2\n"),
        ("cells.csv", "label,x,y\nA,1,2\nB,3,4\n"),
        ("boxes.csv", "image,x1,y1,x2,y2\na.png,1,2,3,4\n"),
        ("volume.csv", "index,axis-0,axis-1,axis-2\n0,1,2,3\n"),
        ("empty.csv", ""),
        ("README", "No image"),
    ],
)
def test_files_of_other_kinds_are_declined(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert get_reader(str(tmp_path / name)) is None


@pytest.mark.parametrize("name", ["IM1", "IM000001", "1.2.840.17", "a.IMA"])
def test_dicom_opens_under_any_of_its_names(tmp_path, name):
    path = write_dicom(tmp_path / name, texture(0))
    assert len(ViewerModel().open(path, plugin=PLUGIN)) == 1


def test_the_manifest_follows_the_table_and_claims_no_more(plugins):
    writers = plugins.get_manifest(PLUGIN).contributions.writers
    assert {each.display_name: each.filename_extensions[0] for each in writers} == {
        each.title: each.suffixes[0] for each in formats.WRITABLE.values()
    }
    for suffix in (*formats.SUFFIXES, *IMAGE_SUFFIXES, ".npy", ".h5", ".nii.gz"):
        readers = plugins.iter_compatible_readers(f"a file{suffix.upper()}")
        claimed = any(each.plugin_name == PLUGIN for each in readers)
        assert claimed == (suffix not in (".npy", ".h5", ".nii.gz"))


def test_a_layer_goes_through_every_writer_and_back(head_file, traced, monkeypatch):
    warnings = []
    monkeypatch.setattr(writer, "show_warning", warnings.append)
    _, points = ViewerModel().open(head_file, plugin=PLUGIN)
    data, attributes, _ = points.as_layer_data_tuple()
    for name, format in formats.WRITABLE.items():
        if name in ("ceph", "isbi"):
            continue
        write = getattr(writer, "write_" + name.replace("-", "_"))
        (file,) = write(str(head_file.with_suffix("")), data, attributes)
        back, options, _ = get_reader(file)(file)[-1]
        sources = list(options["features"]["source"])
        if format.keeps_source:
            assert sources == ["detected", "accepted", "detected"]
        else:
            assert np.allclose(back, [[40, 30]])
            assert "Left out 2 unchecked points" in warnings.pop()
        Path(file).unlink()


def test_saving_one_image_spares_a_file_of_many(head_file, traced, tmp_path):
    (tmp_path / "all.csv").write_text("image,S_x,S_y\na,1,2\nb,3,4\n")
    _, points = ViewerModel().open(head_file, plugin=PLUGIN)
    with pytest.raises(ceph.CephError, match="labels of 2 images"):
        points.save(str(tmp_path / "all.csv"), plugin=PLUGIN)


def test_napari_keeps_its_own_csv_for_other_points_and_we_read_it(tmp_path):
    Points([[1.0, 2.0]], features={"kind": ["cell"]}).save(tmp_path / "a.csv", PLUGIN)
    assert (tmp_path / "a.csv").read_text().startswith("index,axis-0,axis-1,kind")
    (points,) = ViewerModel().open(tmp_path / "a.csv", plugin=PLUGIN)
    assert points.data.tolist() == [[1, 2]]
