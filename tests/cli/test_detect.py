import shutil

import numpy as np
import pytest
from helpers import read_rows, texture, write_dicom
from PIL import Image

import napari_ceph as ceph
from napari_ceph.cli.images import TracingFile
from napari_ceph.io.tracing_file import tracing_path
from napari_ceph.tracing import Landmark


def test_a_folder_is_mirrored_into_out(run, head_file, tmp_path, sample, model):
    images, out = head_file.parent, tmp_path / "out"
    (images / "P1").mkdir()
    (images / "._head.bmp").write_text("left by macOS")
    shutil.copy(head_file, images / "=1+1.bmp")
    write_dicom(images / "P1" / "IM0001", sample.pixels)
    before = set(images.rglob("*"))
    result = run("detect", images, "--out", out, "--csv", out / "a.csv", "--overlay")
    assert result.exit_code == 0, result.output
    assert set(images.rglob("*")) == before
    rows = read_rows(out / "a.csv")
    assert [row["image"] for row in rows[::29]] == [
        "'=1+1.bmp",
        "P1/IM0001",
        "head.bmp",
    ]
    assert [row["landmark"] for row in rows] == 3 * model.names
    stored = ceph.read_tracing(out / "P1/IM0001.ceph.json")
    assert float(rows[29]["x_px"]) == stored.landmarks["A"].x
    assert {row["flagged"] for row in rows} <= {"0", "1"}
    overlay = np.asarray(Image.open(out / "head.bmp.overlay.jpg")).astype(int)
    assert (np.ptp(overlay, axis=2) > 100).sum() > 2000
    assert not any(b"Secret" in file.read_bytes() for file in out.rglob("*.*"))


def test_overlays_are_not_taken_for_images(run, head_file):
    for _ in range(2):
        assert "Traced 1 image," in run("detect", head_file.parent, "--overlay").stdout


def test_detecting_again_keeps_a_persons_work(run, head_file, tmp_path):
    theirs = {
        "S": Landmark.placed("S", (300.5, 400.25)),
        "N": Landmark(name="N", x=700, y=390, source="accepted"),
        "Go": Landmark.placed("Go", None),
        "Mine": Landmark.placed("Mine", (5, 6)),
    }
    stale = {"A": Landmark(name="A", x=1, y=1, source="detected")}
    tracing = ceph.Tracing(
        image=ceph.read_image(head_file).info, landmarks=theirs | stale
    )
    ceph.write_tracing(tracing, tracing_path(head_file))
    assert run("detect", head_file, "--csv", tmp_path / "a.csv").exit_code == 0
    after = ceph.read_tracing(tracing_path(head_file))
    assert after.checked == theirs
    assert after.landmarks["A"].x > 500
    gonion = next(
        row for row in read_rows(tmp_path / "a.csv") if row["landmark"] == "Go"
    )
    assert (gonion["x_px"], gonion["x_mm"], gonion["source"]) == ("", "", "placed")


def test_a_point_saved_while_a_command_works_is_kept(head_file):
    image = ceph.read_image(head_file)
    target = TracingFile(image, head_file)
    theirs = {"S": Landmark.placed("S", (300, 400))}
    tracing = ceph.Tracing(image=image.info)
    ceph.write_tracing(tracing.replace(landmarks=theirs), tracing_path(head_file))
    target.update(tracing, overlay=False)
    assert ceph.read_tracing(tracing_path(head_file)).checked == theirs


def test_a_given_scale_holds_for_the_run_and_is_stored_once(run, head_file, tmp_path):
    for size in (0.1, 0.2):
        run("detect", head_file, "--mm-per-pixel", size, "--csv", tmp_path / "a.csv")
        row = read_rows(tmp_path / "a.csv")[0]
        assert float(row["y_mm"]) == pytest.approx(float(row["y_px"]) * size, abs=1e-3)
        scale = ceph.read_tracing(tracing_path(head_file)).scale
        assert (scale.mm_per_pixel, scale.source) == (0.1, "manual")


def test_bad_files_are_named_and_the_batch_goes_on(run, head_file):
    images = head_file.parent
    (images / "[broken].jpg").write_text("not an image")
    Image.fromarray(texture(0)).save(images / "cloud.png")
    shutil.copy(head_file, images / "damaged.bmp")
    (images / "damaged.bmp.ceph.json").write_text("{")
    result = run("detect", images)
    assert result.exit_code == 1
    broken, cloud, damaged = result.stderr.splitlines()
    assert "[broken].jpg: it is not a JPEG" in broken
    assert "cloud.png: it does not look like" in cloud
    assert "damaged.bmp.ceph.json: it is not valid JSON" in damaged
    assert (images / "damaged.bmp.ceph.json").read_text() == "{"
    assert len(ceph.read_tracing(tracing_path(head_file)).landmarks) == 29
    assert not (images / "cloud.png.ceph.json").exists()
    assert run("detect", images / "cloud.png", "--force").exit_code == 0


def test_a_bad_model_is_named(run, head_file):
    result = run("detect", head_file, "--model", head_file)
    assert result.exit_code == 1
    assert "head.bmp: it is not a napari-ceph model" in result.stderr


def test_wrong_calls_exit_with_2_and_touch_nothing(run, head_file, tmp_path):
    twin = shutil.copy(head_file, tmp_path)
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    for arguments in (
        ["--mm-per-pixel", "0"],
        ["--mm-per-pixel", "nan"],
        ["--csv", head_file],
        ["--out", head_file],
        [twin, "--out", tmp_path / "out"],
    ):
        assert run("detect", head_file, *arguments).exit_code == 2
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before
