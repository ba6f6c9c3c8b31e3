"""Where each landmark lies on the sample image."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache

from napari_ceph.errors import CephError
from napari_ceph.landmarks.model import Model
from napari_ceph.landmarks.model_file import load_model
from napari_ceph.sample import sample_image
from napari_ceph.tracing import XY


def sample_places(model: Callable[[], Model]) -> dict[str, XY]:
    """The bundled model's places, and over them those of `model`."""
    places = dict(_bundled_places())
    with suppress(CephError):  # It may be a model of other images, or a bad file.
        if model() is not load_model():
            places |= _places(model())
    return places


@cache
def _bundled_places() -> dict[str, XY]:
    return _places(load_model())


def _places(model: Model) -> dict[str, XY]:
    found = model.detect(sample_image()).landmarks
    return {name: each.xy for name, each in found.items() if each.xy}
