"""The sample image: an average of many radiographs, which shows no person."""

from napari_ceph.cephalogram import Cephalogram
from napari_ceph.io.images import read_image
from napari_ceph.landmark_sets import DATA_FOLDER

SAMPLE_FILE = DATA_FOLDER / "sample.png"
SAMPLE_TITLE = "Synthetic average (no person)"


def sample_image() -> Cephalogram:
    """It has no path, so that no tracing is ever written into the package."""
    return Cephalogram(read_image(SAMPLE_FILE).pixels)
