import numpy as np
import pytest
from helpers import texture, write_aariz, write_dicom
from napari.components import ViewerModel

import napari_ceph as ceph
from napari_ceph.io.tracing_file import tracing_path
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
