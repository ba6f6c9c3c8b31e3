import cmath

import numpy as np
import pytest
from worked_examples import POINTS, mapped, traced, without

import napari_ceph as ceph
from napari_ceph.analysis import statistics
from napari_ceph.analysis.changes import visit_pairs
from napari_ceph.io.study import Visit

# Table 2 of Shrout and Fleiss (1979): six targets, four judges.
RATINGS = np.array(
    [
        [9, 2, 5, 8],
        [6, 1, 3, 2],
        [8, 4, 6, 8],
        [7, 1, 2, 6],
        [10, 5, 6, 9],
        [6, 2, 4, 7],
    ]
)


def test_the_icc_of_the_published_example():
    """The paper gives 0.29, and R's psych package the interval."""
    value, low, high = statistics.icc(RATINGS)
    assert (round(value, 2), round(low, 3), round(high, 2)) == (0.29, 0.019, 0.76)


def test_dahlberg_and_the_limits_of_agreement():
    pairs = np.array([[10, 11], [20, 23], [30, 29]])
    assert statistics.dahlberg(pairs) == pytest.approx((11 / 6) ** 0.5)
    assert statistics.bland_altman(pairs) == pytest.approx((1, 1 - 3.92, 1 + 3.92))


@pytest.mark.filterwarnings("error")
def test_agreement_with_nothing_to_go_on():
    assert statistics.icc(RATINGS[:, [0, 0]]) == (1, 1, 1)
    for values in (np.ones((5, 2)), RATINGS[:1, :2], RATINGS[:0, :2]):
        assert np.isnan(statistics.icc(values)).all()


def heads(count):
    rng = np.random.default_rng(0)
    return [mapped(lambda z: z + complex(*rng.normal(0, 20, 2))) for _ in range(count)]


def test_two_readers_who_differ_on_one_point():
    first = heads(6)
    second = [each | {"Me": np.add(each["Me"], (-10, 20))} for each in first]
    readers = {"one": [*map(traced, first)], "two": [traced(p, None) for p in second]}
    readers["two"][0] = None
    result = ceph.agreement(readers, "jarabak")
    rows = result.measurements.set_index("measurement")
    assert (rows.n == 5).all()
    assert tuple(rows.loc["Saddle angle", ["icc", "dahlberg"]]) == (1, 0)
    assert rows.bias["Front face height"] == pytest.approx(1.9, abs=0.1)
    assert rows.icc_low["Front face height"] < rows.icc["Front face height"] < 1
    points = result.landmarks.set_index("landmark")
    menton = points.loc["Me", ["x_error", "y_error", "x_bias", "radial_error"]]
    assert list(menton) == pytest.approx([1, 2, -1, 5**0.5])
    assert points.x_error.S == 0


def test_detections_count_for_a_model_but_not_for_a_person():
    model = [traced(each, radius=10) for each in heads(3)]
    placed = {"S": ceph.Landmark.placed("S", (500, 750))}
    person = [each.replace(landmarks=each.landmarks | placed) for each in model]
    result = ceph.agreement({"person": person, "model": model}, "steiner")
    assert list(result.landmarks.landmark) == ["S"]
    assert result.left_out == {"person": 3 * 28}


def test_superimposing_undoes_the_pose_and_the_pixel_size():
    forward = complex(*np.subtract(POINTS["Or"], POINTS["Po"]))
    chin = complex(*POINTS["Pog"]) + (30 + 40j) * forward / abs(forward)
    later = mapped(
        lambda z: 5000 - z.conjugate() * cmath.rect(2, 0.3),
        POINTS | {"Pog": (chin.real, chin.imag)},
    )
    laid = ceph.superimpose(traced(), traced(later, 0.05))
    moves = laid.landmarks.set_index("landmark")
    assert list(moves.loc["Pog"][:3]) == pytest.approx([3, 4, 5])
    assert moves.distance_mm.drop("Pog").max() < 1e-9
    assert laid.on_later_image(np.array(laid.before["Go"])) == pytest.approx(
        later["Go"]
    )
    changes = laid.measurements.set_index("measurement").change
    assert changes["Pog-NB"] > 2
    assert not laid.warning


def test_growth_is_not_scaled_away_and_other_landmarks_can_be_the_reference():
    grown = traced(mapped(lambda z: 1.1 * z), source="dicom")
    laid = ceph.superimpose(traced(), grown)
    distances = laid.landmarks.set_index("landmark").distance_mm
    assert list(distances[["S", "N"]]) == pytest.approx([0, 7.283], abs=0.001)
    assert "ruler, then dicom" in laid.warning
    on_jaw = ceph.superimpose(traced(), grown, ("menton", "Go")).landmarks
    assert on_jaw.set_index("landmark").distance_mm.Me == 0


@pytest.mark.parametrize(
    ("later", "on", "cause"),
    [
        (traced(POINTS, None), "SN", "later visit, head.png, has no scale"),
        (traced(without("N")), "SN", "no landmark N"),
        (traced(), "SS", "two different landmarks"),
        (traced(POINTS | {"A": POINTS["B"]}), "AB", "at the same place"),
    ],
)
def test_what_cannot_be_superimposed(later, on, cause):
    with pytest.raises(ceph.CephError, match=cause):
        ceph.superimpose(traced(), later, list(on))


@pytest.mark.parametrize(
    ("labels", "ages", "order"),
    [
        (["T10", "T2", "T1"], [None] * 3, [2, 1, 0]),
        (["pre", "post", "later"], [None] * 3, [0, 1, 2]),
        (["post", "pre", "later"], [14, 12, 20], [1, 0, 2]),
        (["2021-01-30", "2020-12-01", "2021-02-01"], [12, 12, 12], [1, 0, 2]),
        (["Post-treatment", "pre", "Follow-up"], [None] * 3, [1, 0, 2]),
    ],
)
def test_the_order_of_visits(labels, ages, order):
    visits = [Visit("", "P", *each) for each in zip(labels, ages, strict=True)]
    first, second, third = order
    pairs = visit_pairs([*visits, Visit(patient="Q"), Visit(), Visit()])
    assert pairs == [(first, second), (second, third), (first, third)]


def test_a_patients_changes(tmp_path):
    study = tmp_path / "study.csv"
    study.write_text("image,patient,visit\nb,P,before\na,P,after")
    tracings = {"a.png": traced(mm_per_pixel=0.11, source="manual"), "b.png": traced()}
    rows = ceph.changes(tracings, "jarabak", study=study).set_index("measurement")
    assert rows.change["Front skull base"] == pytest.approx(7.283, abs=0.001)
    assert "different sources" in rows.note["Front skull base"]
    assert rows.note.isna()["Saddle angle"]
