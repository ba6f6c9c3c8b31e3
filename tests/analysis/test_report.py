import re

import matplotlib
import numpy as np
import pytest
from worked_examples import POINTS, mapped, traced

import napari_ceph as ceph
from napari_ceph.analysis.pdf import fonts
from napari_ceph.analysis.pdf.document import Document
from napari_ceph.analysis.pdf.lettering import Lettering
from napari_ceph.analysis.pdf.page import Page


@pytest.fixture
def printed(monkeypatch):
    """Every text that reaches a PDF file."""
    texts, draw = [], Lettering.draw

    def record(lettering, renderer, pen, at, text, *more):
        texts.append(text)
        draw(lettering, renderer, pen, at, text, *more)

    monkeypatch.setattr(Lettering, "draw", record)
    return texts


@pytest.fixture(scope="module")
def image():
    return ceph.Cephalogram(np.zeros((1900, 1700), np.uint8))


def test_what_a_report_says(image, printed, tmp_path):
    tracing = traced(radius=12)
    tracing.landmarks["S"] = ceph.Landmark.placed("S", POINTS["S"])
    tracing.landmarks["Go"] = ceph.Landmark.placed("Go", None)
    name = r"=Zoë $x^2$ <b> \alpha Дмитрий"
    path = tmp_path / "report.pdf"
    assert not ceph.report(image, tracing, path, patient=name, age=30, sex="f")
    assert path.read_bytes().startswith(b"%PDF")
    text = " ".join(printed)
    for expected in (name, "from the ruler", "reviewed 1 of 28", "50 mm", "Life size"):
        assert expected in text
    for expected in ("82.8°", "82 ± 2", "Steiner 1953", "111.3 ± 4.9", "Go is missing"):
        assert expected in text
    assert text.count("medical device") == 1


def test_a_report_without_a_scale_has_no_millimetres(image, printed, tmp_path):
    ceph.report(image, traced(POINTS, None), tmp_path / "r.pdf", ["steiner", "isbi"])
    assert "82.8°" in printed
    assert not [text for text in printed if "mm" in text.split() or "Life" in text]


def test_a_character_that_no_font_has_is_reported(image, tmp_path):
    name = "\U0010fffd"
    assert name in ceph.report(
        image, traced(), tmp_path / "r.pdf", "tweed", patient=name
    )


def test_a_font_is_found_for_what_the_usual_one_lacks():
    script_a = "\U0001d49c"  # matplotlib's STIX fonts have it.
    assert len(fonts.properties(script_a, 8, False).get_family()) == 2
    assert not fonts.unprintable(script_a)


def test_a_japanese_name_prints_on_any_computer(tmp_path):
    assert not Document("Report", "山田 たろう").save(tmp_path / "r.pdf")


def test_repeated_text_is_written_in_the_font_and_codes_of_its_first_time(tmp_path):
    document = Document("", "")
    document.paragraph("(8° ± 2)")
    document.paragraph("(2° ± 8)")
    with matplotlib.rc_context({"pdf.compression": 0}):
        document.save(tmp_path / "r.pdf")
    content = (tmp_path / "r.pdf").read_bytes()
    first, second = re.findall(rb"(/F\d+) 8\.5 Tf(.*?)ET", content, re.S)
    codes = [b"".join(re.findall(rb"[\xb0\xb1]", each[1])) for each in (first, second)]
    assert first[0] == second[0]
    assert codes == [b"\xb0\xb1"] * 2
    assert b"(\\(2\xb0 \xb1 8\\)) Tj" in second[1]


def test_a_bright_label_does_not_black_out_the_picture(monkeypatch, tmp_path):
    pixels = np.add.outer(np.arange(190), np.arange(170)).astype(np.uint16) * 11
    pixels[90:94, 80:100] = 65535
    image, pictures = ceph.Cephalogram(pixels), []
    monkeypatch.setattr(Page, "picture", lambda _, grey, *more: pictures.append(grey))
    tracing = traced(mapped(lambda z: z / 10), 1).replace(image=image.info)
    ceph.report(image, tracing, tmp_path / "r.pdf", "tweed")
    assert np.median(pictures[0]) > 80


def test_another_images_tracing_is_refused(tmp_path):
    with pytest.raises(ceph.CephError, match="not this image's"):
        ceph.report(ceph.Cephalogram(np.zeros((9, 9))), traced(), tmp_path / "r.pdf")


@pytest.mark.parametrize("quarters", range(4))
@pytest.mark.parametrize("mirrored", [False, True])
def test_the_points_lie_on_the_picture_in_any_pose(
    quarters, mirrored, monkeypatch, tmp_path
):
    pixels, places = np.zeros((190, 170), np.uint8), mapped(lambda z: z / 10)
    pixels[round(places["S"][1]), round(places["S"][0])] = 255
    if mirrored:
        pixels, places = (
            pixels[:, ::-1],
            {n: (169 - x, y) for n, (x, y) in places.items()},
        )
    for _ in range(quarters):
        places = {n: (y, pixels.shape[1] - 1 - x) for n, (x, y) in places.items()}
        pixels = np.rot90(pixels)
    image = ceph.Cephalogram(pixels)
    pictures, dots = [], []
    monkeypatch.setattr(Page, "picture", lambda _, *given: pictures.append(given))
    monkeypatch.setattr(Page, "dot", lambda _, at, *more: dots.append(at))
    monkeypatch.setattr(Page, "draw", lambda *given: None)
    tracing = traced(places, 1).replace(image=image.info)
    ceph.report(image, tracing, tmp_path / "r.pdf", "tweed")
    (grey, first, last), on_page = pictures[0], dict(zip(POINTS, dots, strict=False))
    row, column = (np.argwhere(grey)[0] + 0.5) / grey.shape
    size = last - first
    assert (
        abs(first + complex(column * size.real, row * size.imag) - on_page["S"]) < 0.5
    )
    assert on_page["N"] - on_page["S"] == pytest.approx(68.4 - 25j)
