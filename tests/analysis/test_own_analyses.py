import re
from pathlib import Path

import numpy as np
import pytest
from worked_examples import POINTS, mapped, traced

import napari_ceph as ceph


@pytest.fixture
def measure(tmp_path):
    def with_file(text, tracing=None, **person):
        path = tmp_path / "own.toml"
        path.write_text(text, encoding="utf-8-sig")
        return ceph.measure(tracing or traced(), path, **person).set_index(
            "measurement"
        )

    return with_file


def formula(text):
    return f"[measurements.it]\nformula = '''{text} '''"


def test_the_examples_of_the_manual(measure):
    manual = Path(__file__).parents[2] / "docs" / "measurements.md"
    norms, own = re.findall(r"```toml\n(.*?)```", manual.read_text("utf-8"), re.DOTALL)
    rows = measure(norms, sex="m")
    assert list(rows.norm[["SNA", "ANB", "Pog-NB"]]) == [84, 3, 2]
    assert list(rows.norm_origin[["SNA", "Pog-NB"]]) == ["Our clinic", "Steiner 1953"]
    rows = measure(own)
    assert rows.value.notna().all()
    assert list(rows.unit) == ["deg", "mm", "%"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("len(w -> midpoint(x, y))", 2.5),
        ("len(w -> crossing(x->y, w->z))", 2.5),
        ("len(w -> foot(w, x->y))", 2.4),
        ("turn(w->x, perpendicular(y, w->x))", 90),
        ("sweep(w\u2192y, w\u2192x)", 270),
        ("-off(y, w->x) * 2 + 1", 7),
        ('abs(along("far one"->w, w->x)) / len(w->x)', 2),
        ("10 - 2 - max(len(w->x), len(w->y))", 4),
        ("len(w -> crossing(w->x, y->z))", np.nan),
    ],
)
def test_operations_on_any_landmarks(measure, text, value):
    points = {"w": (0, 0), "x": (4, 0), "y": (0, 3), "z": (4, 3), "far one": (8, 0)}
    tracing = traced(points, 1)
    assert measure(formula(text), tracing).value.it == pytest.approx(value, nan_ok=True)


def test_a_constructed_point_follows_a_mirror(measure):
    text = formula("off(crossing(MP, perpendicular(Sella, FH)), N->Pog)")
    mirrored = traced(mapped(lambda z: -z.conjugate()))
    assert measure(text, mirrored).value.it == pytest.approx(measure(text).value.it)


def test_a_ratio_that_holds_millimetres_needs_a_scale(measure):
    unscaled = traced(POINTS, None)
    assert np.isnan(measure(formula("(len(SN) - 5) / len(MP)"), unscaled).value.it)
    assert measure(formula("-len(SN) / len(MP)"), unscaled).value.it < 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (formula("__import__('os').getcwd()"), "it is not valid"),
        (formula("eval(S)"), "eval is none of the operations"),
        (formula("turn(S, N)"), "turn cannot take point and point"),
        (formula("len(SN) + turn(SN, FH)"), "cannot take length and angle"),
        (formula("len(SN"), r"'\)' was expected"),
        (formula("S->N"), "must give an angle"),
        (formula("(" * 5000), "over 200 parts"),
        (
            formula("len(SN)") + "\nnorm = { mean = 1, origin = 'x' }",
            "a mean and an sd",
        ),
        (formula("len(SN)") + "\nnorm = { mean = 1, sd = 1 }", "origin"),
        (formula("len(SN)") + "\nnrom = 1", "nrom"),
        ("[measurements]\nSNX = {}", "no formula"),
        ("based_on = 'nobody'\n[measurements]\nSNA = {}", "based_on"),
        ("[measurements\n", "not a valid analysis"),
        (
            "[define]\nP0 = 'S'\n"
            + "".join(f"P{n + 1} = 'midpoint(P{n}, P{n})'\n" for n in range(60))
            + formula("len(P60->N)"),
            "over 200 parts",
        ),
    ],
    ids=lambda text: text[-20:],
)
def test_a_bad_file_is_refused_with_its_cause(measure, text, cause):
    with pytest.raises(ceph.CephError, match=f"own.toml: .*{cause}"):
        measure(text)


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ceph.CephError, match="steiner, downs"):
        ceph.measure(traced(), "stiener")
