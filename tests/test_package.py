import subprocess
import sys
from importlib.metadata import metadata
from importlib.resources import files
from pathlib import Path

import pytest
import yaml
from npe2 import PluginManifest

import napari_ceph as ceph
from napari_ceph.landmarks.model_file import BUNDLED

ROOT = Path(__file__).parents[1]


def modules_loaded_by(code):
    report = "import atexit, sys; atexit.register(lambda: print('\\n', *sys.modules))"
    command = [sys.executable, "-c", f"{report}\n{code}"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return set(output.splitlines()[-1].split())


@pytest.mark.parametrize(
    "code", ["import napari_ceph", "from napari_ceph.cli import app; app(['--help'])"]
)
def test_starting_loads_nothing_heavy(code):
    loaded = modules_loaded_by(code)
    assert "napari_ceph" in loaded
    assert not loaded & {"napari", "torch", "numpy", "qtpy"}


def test_detecting_needs_no_pytorch_napari_or_download(head_file):
    code = f"from napari_ceph.cli import app; app(['detect', {str(head_file)!r}])"
    loaded = modules_loaded_by(code)
    assert "onnxruntime" in loaded
    assert not loaded & {"napari", "torch", "huggingface_hub", "sklearn"}


def test_the_installed_manifest_is_the_top_level_one_and_is_valid():
    installed = files("napari_ceph_manifest") / "napari.yaml"
    assert installed.read_bytes() == (ROOT / "napari.yaml").read_bytes()
    PluginManifest.from_distribution("napari-ceph").validate_imports()


def test_every_public_name_loads():
    assert all(callable(getattr(ceph, name)) for name in ceph.__all__)


def test_the_bundled_weights_are_small():
    assert BUNDLED.stat().st_size < 25_000_000


def test_the_citation_agrees_with_the_package():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_bytes())
    package = metadata("napari-ceph")
    assert citation["title"] == package["Name"]
    assert citation["license"] == package["License-Expression"]
    assert citation["authors"] == [{"name": package["Author"]}]
