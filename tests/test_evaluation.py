import pytest

import napari_ceph as ceph
from napari_ceph.tracing import ImageInfo, Landmark, Scale, Tracing

IMAGE = ImageInfo(name="a.png", width=100, height=100, pixel_aspect=2)
SCALE = Scale(mm_per_pixel=0.5, source="manual")


def tracing(source, scale=None, **points):
    landmarks = {
        name: Landmark(name=name, x=x, y=y, source=source, radius_px=5)
        for name, (x, y) in points.items()
    }
    return Tracing(image=IMAGE, scale=scale, landmarks=landmarks)


def test_figures_match_a_worked_example():
    truth = tracing("placed", SCALE, A=(0, 0), B=(0, 0), C=(0, 0), D=(0, 0), E=(0, 0))
    detected = tracing("detected", A=(4, 0), B=(0, 3), C=(26, 0), D=(None, None))
    evaluation = ceph.evaluate([(detected, truth)])
    figures = evaluation.overall
    assert (figures.points, figures.missed, figures.over_10_mm) == (4, 1, 1)
    assert figures.mre_mm == pytest.approx((2 + 3 + 13) / 3)
    assert figures.sd_mm == pytest.approx(37**0.5)
    assert figures.sdr == {"2": 25, "2.5": 25, "3": 50, "4": 50}
    assert figures.inside_radius == 25
    assert evaluation.by_landmark["B"].mre_mm == 3
    assert evaluation.unscored == {"E"}


def test_a_detection_is_never_truth():
    detected = tracing("detected", SCALE, A=(1, 1))
    with pytest.raises(ceph.CephError, match="none of its labels"):
        ceph.evaluate([(detected, detected)])


def test_there_are_no_millimetres_without_a_scale():
    with pytest.raises(ceph.CephError, match=r"a\.png: it has no scale"):
        ceph.evaluate([(tracing("detected", A=(1, 1)), tracing("placed", A=(1, 1)))])
