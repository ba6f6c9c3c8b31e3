import os
from pathlib import Path

import pytest
from helpers import points_of
from PIL import Image
from typer.testing import CliRunner

import napari_ceph as ceph
from napari_ceph.cli import app
from napari_ceph.sample import sample_image


@pytest.fixture(scope="session")
def data():
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("NAPARI_CEPH_DATA", default))
    if not folder.is_dir():
        pytest.skip("needs the labelled data sets: set NAPARI_CEPH_DATA")
    return folder


@pytest.fixture(scope="session")
def model():
    return ceph.load_model()


@pytest.fixture(scope="session")
def sample():
    return sample_image()


@pytest.fixture(scope="session")
def sample_points(model, sample):
    return points_of(model.detect(sample))


@pytest.fixture
def head_file(tmp_path, sample):
    """The sample as a user's file, alone in a folder."""
    path = tmp_path / "images" / "head.bmp"
    path.parent.mkdir()
    Image.fromarray(sample.pixels).save(path)
    return path


@pytest.fixture(scope="session")
def run():
    def invoke(*arguments):
        return CliRunner().invoke(
            app, list(map(str, arguments)), catch_exceptions=False
        )

    return invoke
