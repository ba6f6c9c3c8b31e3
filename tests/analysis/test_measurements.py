import cmath

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from worked_examples import ISBI_POINTS, POINTS, VALUES, mapped, traced, without

import napari_ceph as ceph
from napari_ceph.analysis.definitions import BUNDLED
from napari_ceph.analysis.norms import classify

CLINICAL = [name for name in BUNDLED if name != "isbi"]


def table(tracing, analysis=CLINICAL, **person):
    rows = ceph.measure(tracing, analysis, **person)
    return rows.drop_duplicates("measurement").set_index("measurement")


def jittered(seed, sd=15):
    rng = np.random.default_rng(seed)
    return mapped(lambda z: z + complex(*rng.normal(0, sd, 2)))


def test_every_measurement_has_its_known_value():
    rows = ceph.measure(traced(mm_per_pixel=1), CLINICAL)
    assert set(rows.measurement) == set(VALUES)
    assert list(rows.value) == pytest.approx(
        list(rows.measurement.map(VALUES)), abs=0.01
    )


def test_the_isbi_measurements_and_classes():
    rows = table(traced(ISBI_POINTS, 1), "isbi")
    assert list(rows.index) == ["ANB", "SNB", "SNA", "ODI", "APDI", "FHI", "FHA", "MW"]
    known = [-3.889, 87.939, 84.050, 51.936, 99.023, 0.651, 33.228, -1.166]
    assert list(rows.value) == pytest.approx(known, abs=0.001)
    assert list(rows["class"]) == [3, 3, 2, 3, 3, 1, 2, 3]


@pytest.mark.parametrize(
    ("name", "values", "numbers"),
    [
        ("ANB", [3.19, 3.2, 5.7, 0.1 * 57, 5.71], [3, 1, 1, 1, 2]),
        ("SNB", [74.5, 74.6, 78.7, 78.8], [2, 1, 1, 3]),
        ("SNA", [79.3, 79.4, 83.2, 83.3], [3, 1, 1, 2]),
        ("ODI", [68.3, 68.4, 80.5, 80.6], [3, 1, 1, 2]),
        ("APDI", [77.5, 77.6, 85.2, 85.3], [2, 1, 1, 3]),
        ("FHI", [0.64, 0.65, 0.75, 0.76], [3, 1, 1, 2]),
        ("FHA", [26.7, 26.8, 31.4, 31.5], [3, 1, 1, 2]),
        ("MW", [-1, 0, 1, 2, 4.5, 4.6], [3, 2, 3, 1, 1, 4]),
    ],
)
def test_the_limits_of_the_classes(name, values, numbers):
    each = next(m for m in ceph.load_analysis("isbi").measurements if m.name == name)
    found = classify(each.classes, np.array(values))
    assert [each.classes[index].number for index in found] == numbers


def test_incisors_that_meet_are_edge_to_edge():
    row = table(traced(POINTS | {"UIT": POINTS["LIT"]}), "isbi").loc["MW"]
    assert (row.value, row["class"]) == (0, 2)


@pytest.mark.parametrize("seed", range(3))
def test_the_identities(seed):
    v = table(traced(jittered(seed))).value
    assert pytest.approx(180) == v.FMA + v.IMPA + v.FMIA
    incisors = v["U1-NA angle"] + v["L1-NB angle"] + v.Interincisal
    assert incisors + v.ANB == pytest.approx(180)
    corners = v["Saddle angle"] + v["Articular angle"] + v["Gonial angle"]
    assert corners == pytest.approx(v["Björk sum"])
    palate = v["SN-palatal"] - v["SN-FH"]
    assert v["Facial angle"] + v["A-B plane"] + palate == pytest.approx(v.APDI)


@settings(max_examples=12, derandomize=True, deadline=None, database=None)
@given(
    seed=st.integers(0, 999),
    shift=st.complex_numbers(max_magnitude=3000),
    angle=st.floats(-3.2, 3.2),
    mirrored=st.booleans(),
    factor=st.floats(0.2, 5),
    gone=st.sets(st.sampled_from(["S", "N", "Me", "Go"]), max_size=2),
)
def test_the_pose_changes_nothing_and_the_size_no_angle(
    seed, shift, angle, mirrored, factor, gone
):
    points = {name: xy for name, xy in jittered(seed).items() if name not in gone}
    turn = cmath.rect(1, angle)
    moved = mapped(lambda z: (z.conjugate() if mirrored else z) * turn + shift, points)
    scaled = mapped(lambda z: z * factor, points)
    rows = ceph.measure([traced(each, radius=10) for each in (points, moved, scaled)])
    values, errors = (rows[c].to_numpy().reshape(3, -1) for c in ("value", "error"))
    np.testing.assert_allclose(values[1], values[0], atol=1e-7)
    np.testing.assert_allclose(errors[1], errors[0], rtol=1e-3)
    growth = np.where(rows.unit[: values.shape[1]] == "mm", factor, 1)
    np.testing.assert_allclose(values[2], values[0] * growth, atol=1e-7)


def test_pixels_that_are_not_square():
    squashed = {name: (x, y / 2) for name, (x, y) in POINTS.items()}
    assert list(table(traced(squashed, aspect=2)).value) == pytest.approx(
        list(table(traced()).value)
    )
    assert (
        pytest.approx(82.79, 1e-4) == table(traced(squashed, None, aspect=2)).value.SNA
    )


def test_a_missing_landmark_is_named():
    tracing = traced(without("Go"))
    tracing.landmarks["Gn"] = ceph.Landmark.placed("Gn", None)
    rows = table(tracing)
    assert np.isnan(rows.value[["FMA", "Y axis", "SN-GoGn"]]).all()
    assert rows.note.FMA == "not available: Go is missing"
    assert rows.note["SN-GoGn"] == "not available: Go, Gn are missing"
    assert pytest.approx(82.79, abs=0.01) == rows.value.SNA
    assert ceph.measure(traced({})).value.isna().all()


def test_a_line_without_length_gives_no_value():
    rows = table(traced(POINTS | {"S": POINTS["N"]}))
    assert rows.value[["SNA", "Front skull base"]].isna().all()
    assert rows.note["Front skull base"].startswith("not available")


def test_a_sign_is_not_guessed_where_the_facing_cannot_be_told():
    rows = table(traced({name: POINTS[name] for name in "NAB"}))
    assert np.isnan(rows.value.ANB)
    assert "which way the face looks" in rows.note.ANB


def test_without_a_scale_there_are_no_millimetres():
    rows = ceph.measure(traced(mm_per_pixel=None, radius=10))
    lengths = rows.unit == "mm"
    assert rows[lengths][["value", "error", "class", "reading"]].isna().all(axis=None)
    assert set(rows.note[lengths]) == {"not available: no scale"}
    assert rows.value[~lengths].notna().all()
    assert rows.scale_source.isna().all()


def test_norms_need_age_and_sex_and_lose_their_enlargement():
    for person in ({}, {"sex": "f"}, {"age": 30}, {"age": 11, "sex": "m"}):
        row = table(traced(), "mcnamara", **person).loc["Mandible length"]
        assert row[["norm", "sd", "reading"]].isna().all()
        assert "norm" in row.note
    rows = table(traced(), "McNamara", age=30, sex="Female")
    row = rows.loc["Mandible length"]
    assert (row.norm, row.sd) == pytest.approx((120.2 / 1.08, 5.3 / 1.08))
    assert row.value == pytest.approx(114.686, abs=0.001)
    assert row.deviation == pytest.approx((114.686 * 1.08 - 120.2) / 5.3, abs=0.001)
    assert "McNamara 1984" in row.norm_origin
    assert rows.norm.FMA == 22.7
    assert table(traced(), "wits", sex="m").norm["Wits, functional"] == -1


def test_a_norm_follows_growth_until_it_ends():
    norms = [table(traced(), "ricketts", age=a).norm for a in (None, 9, 14, 18, 40)]
    assert [n.FMA for n in norms] == pytest.approx(
        [np.nan, 26, 24.5, 23.3, 23.3], nan_ok=True
    )
    assert norms[0]["Maxillary depth"] == 90


def test_a_range_has_no_deviation():
    row = table(traced()).loc["Jarabak ratio"]
    assert (row.norm_low, row.norm_high, row.reading) == (62, 65, "long-face pattern")
    assert pd.isna([row.norm, row.sd, row.deviation]).all()


@pytest.mark.parametrize("person", [{"age": -1}, {"age": np.nan}, {"sex": "1"}])
def test_an_impossible_person_is_refused(person):
    with pytest.raises(ceph.CephError, match="must be"):
        ceph.measure(traced(), **person)


def test_an_error_bar_holds_nine_in_ten(tmp_path):
    path = tmp_path / "own.toml"
    path.write_text(
        '[measurements]\nangle.formula = "turn(P1->P2, P1->P3)"\n'
        'depth.formula = "off(P3, P1->P2)"'
    )
    points = {"P1": (0, 0), "P2": (500, 100), "P3": (200, 600)}
    rng = np.random.default_rng(0)
    slips = rng.normal(0, 5, (1500, 3, 2))
    radius = np.quantile(np.linalg.norm(slips, axis=2), 0.9)
    detections = [
        traced(dict(zip(points, xy, strict=True)), radius=radius)
        for xy in slips + list(points.values())
    ]
    rows = ceph.measure(detections, path)
    truth = rows.measurement.map(table(traced(points), path).value)
    holds = ((rows.value - truth).abs() <= rows.error).groupby(rows.measurement).mean()
    assert list(holds) == pytest.approx([0.9, 0.9], abs=0.025)


def test_reviewing_points_narrows_the_bar_and_is_reported():
    tracing = traced(radius=15)
    before = table(tracing)
    assert (before.error > 0).all()
    assert before.borderline.SNA
    assert not before.borderline["Angle of convexity"]
    for name in "SNA":
        tracing.landmarks[name] = ceph.Landmark.placed(name, POINTS[name])
    after = table(tracing)
    assert 0 < after.error.SNB < before.error.SNB
    assert list(after.reviewed[["SNA", "SNB"]]) == [True, False]
    assert np.isnan(after.error.SNA)
    assert not after.borderline.SNA


def test_a_data_frames_empty_sex_is_unknown():
    table = ceph.measure(traced(), "mcnamara", age=30, sex=np.nan)
    assert table.norm.isna().all()


def test_a_path_in_a_tracings_place_is_explained():
    with pytest.raises(ceph.CephError, match="read_tracing"):
        ceph.measure("head.png.ceph.json")
