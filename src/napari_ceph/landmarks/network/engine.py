"""Running the two networks."""

import cmath
from collections.abc import Callable

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from napari_ceph.landmarks.geometry import Floats, Points, Pose
from napari_ceph.landmarks.maps import Maps, softmax
from napari_ceph.landmarks.network import fovea, inputs
from napari_ceph.landmarks.second_look import SecondLook
from napari_ceph.landmarks.view import View

_FIRST, _SECOND = "network.onnx", "second-look.onnx"
_FOVEA_CELLS = np.ravel(fovea.CELL_STEPS + 1j * fovea.CELL_STEPS[:, None])
# One is closer and one wider, and both are turned, so that they err differently.
_FOVEA_VIEWS = (cmath.rect(0.85, 0.06), cmath.rect(1.15, -0.06))


class NetworkEngine:
    """The `Engine` with one ONNX network for its maps, and one for its second look."""

    kind = "network"

    def __init__(self, first: bytes, second: bytes) -> None:
        self.first, self.second = first, second
        self._first, self._second = _session(first), _session(second)
        self.landmarks: int = self._first.get_outputs()[0].shape[1]
        if self._second.get_inputs()[0].shape[0] != self.landmarks:
            raise ValueError("its parts disagree on the number of landmarks")

    @classmethod
    def load(cls, read: Callable[[str], bytes]) -> "NetworkEngine":
        return cls(read(_FIRST), read(_SECOND))

    def members(self) -> dict[str, bytes]:
        return {_FIRST: self.first, _SECOND: self.second}

    def overview(
        self, pixels: NDArray, centre: complex, span: complex
    ) -> tuple[Maps, Floats]:
        side = inputs.OVERVIEW_SIDE
        return self._run(pixels, View.around(centre, span / side, side))

    def close_up(self, pixels: NDArray, pose: Pose) -> Maps:
        step = pose.factor / inputs.CLOSE_UP_SHAPE_PIXELS
        view = View.around(pose.centre, step, inputs.CLOSE_UP_SIDE)
        return self._run(pixels, view)[0]

    def second_look(self, pixels: NDArray, pose: Pose, maps: Maps) -> SecondLook:
        aims, step = maps.centres(pose.size), pose.factor / fovea.STEPS_IN_SHAPE
        eye = fovea.Fovea.on(pixels, pose.size)
        return SecondLook.combined(
            [self._look(eye, aims, step * view) for view in _FOVEA_VIEWS]
        )

    def _look(self, eye: fovea.Fovea, aims: Points, step: complex) -> SecondLook:
        views = [fovea.to_input(eye.render(aim, step, 1j * step)) for aim in aims]
        (logits,) = self._second.run(None, {"image": np.stack(views)})
        likelihood = softmax(logits.reshape(len(aims), -1), axis=1)
        # Not a matrix product, which would wake BLAS's threads.
        offsets = (likelihood * _FOVEA_CELLS).sum(axis=1)
        spreads = (likelihood * np.abs(_FOVEA_CELLS - offsets[:, None])).sum(axis=1)
        return SecondLook(aims, aims + step * offsets, abs(step) * spreads)

    def _run(self, pixels: NDArray, view: View) -> tuple[Maps, Floats]:
        image = inputs.to_input(*view.render(pixels))
        maps, orientations = self._first.run(None, {"image": image[None]})
        likelihood = softmax(maps[0], axis=(1, 2))
        return Maps(likelihood, view.cells(inputs.STRIDE)), softmax(orientations[0], 0)


def _session(onnx: bytes) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # Failures arrive as exceptions.
    # Threads that spin after a pass would take the cores from the steps between.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.add_session_config_entry("session.intra_op.spin_duration_us", "200")
    return onnxruntime.InferenceSession(
        onnx, options, providers=["CPUExecutionProvider"]
    )
