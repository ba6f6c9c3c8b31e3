"""Landmarks of lateral cephalograms, found on your own computer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from napari_ceph.analysis.agreement import agreement as agreement
    from napari_ceph.analysis.api import changes as changes
    from napari_ceph.analysis.api import measure as measure
    from napari_ceph.analysis.definitions import load_analysis as load_analysis
    from napari_ceph.analysis.pdf.bland_altman import (
        write_bland_altman as write_bland_altman,
    )
    from napari_ceph.analysis.pdf.report import report as report
    from napari_ceph.analysis.pdf.superimposition import (
        write_superimposition as write_superimposition,
    )
    from napari_ceph.analysis.superimposition import superimpose as superimpose
    from napari_ceph.calibration import calibrate as calibrate
    from napari_ceph.calibration import explain_scale as explain_scale
    from napari_ceph.cephalogram import Cephalogram as Cephalogram
    from napari_ceph.errors import CephError as CephError
    from napari_ceph.evaluation import evaluate as evaluate
    from napari_ceph.io.conversion import convert as convert
    from napari_ceph.io.conversion import import_labels as import_labels
    from napari_ceph.io.conversion import read_labels as read_labels
    from napari_ceph.io.conversion import write_labels as write_labels
    from napari_ceph.io.formats.frame import Frame as Frame
    from napari_ceph.io.images import read_image as read_image
    from napari_ceph.io.labels import find_labelled as find_labelled
    from napari_ceph.io.study import read_study as read_study
    from napari_ceph.io.tracing_file import read_tracing as read_tracing
    from napari_ceph.io.tracing_file import write_tracing as write_tracing
    from napari_ceph.landmarks.label_checks.inspection import (
        check_labels as check_labels,
    )
    from napari_ceph.landmarks.model import Model as Model
    from napari_ceph.landmarks.model_file import load_model as load_model
    from napari_ceph.landmarks.model_file import save_model as save_model
    from napari_ceph.landmarks.training import train as train
    from napari_ceph.pipeline import trace as trace
    from napari_ceph.tracing import Landmark as Landmark
    from napari_ceph.tracing import Scale as Scale
    from napari_ceph.tracing import Tracing as Tracing

# Each name loads on first use, so that importing the package costs nothing.
_HOMES = {
    "CephError": "errors",
    "Cephalogram": "cephalogram",
    "Frame": "io.formats.frame",
    "Landmark": "tracing",
    "Model": "landmarks.model",
    "Scale": "tracing",
    "Tracing": "tracing",
    "agreement": "analysis.agreement",
    "calibrate": "calibration",
    "changes": "analysis.api",
    "check_labels": "landmarks.label_checks.inspection",
    "convert": "io.conversion",
    "evaluate": "evaluation",
    "explain_scale": "calibration",
    "find_labelled": "io.labels",
    "import_labels": "io.conversion",
    "load_analysis": "analysis.definitions",
    "load_model": "landmarks.model_file",
    "measure": "analysis.api",
    "read_image": "io.images",
    "read_labels": "io.conversion",
    "read_study": "io.study",
    "read_tracing": "io.tracing_file",
    "report": "analysis.pdf.report",
    "save_model": "landmarks.model_file",
    "superimpose": "analysis.superimposition",
    "trace": "pipeline",
    "train": "landmarks.training",
    "write_bland_altman": "analysis.pdf.bland_altman",
    "write_labels": "io.conversion",
    "write_superimposition": "analysis.pdf.superimposition",
    "write_tracing": "io.tracing_file",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
