"""Running the heatmap network."""

from collections.abc import Callable

import onnxruntime
from numpy.typing import NDArray

from napari_ceph.landmarks.geometry import Floats, Pose
from napari_ceph.landmarks.maps import Maps, softmax
from napari_ceph.landmarks.network import inputs
from napari_ceph.landmarks.view import View

_MEMBER = "network.onnx"


class NetworkEngine:
    """The `Engine` whose maps come from an ONNX network."""

    kind = "network"

    def __init__(self, onnx: bytes) -> None:
        self.onnx = onnx
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # Failures arrive as exceptions.
        # Threads that spin after a pass would take the cores from the steps between.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._session = onnxruntime.InferenceSession(
            onnx, options, providers=["CPUExecutionProvider"]
        )
        self.landmarks: int = self._session.get_outputs()[0].shape[1]

    @classmethod
    def load(cls, read: Callable[[str], bytes]) -> "NetworkEngine":
        return cls(read(_MEMBER))

    def members(self) -> dict[str, bytes]:
        return {_MEMBER: self.onnx}

    def overview(
        self, pixels: NDArray, centre: complex, span: complex
    ) -> tuple[Maps, Floats]:
        side = inputs.OVERVIEW_SIDE
        return self._run(pixels, View.around(centre, span / side, side))

    def close_up(self, pixels: NDArray, pose: Pose) -> Maps:
        step = pose.factor / inputs.CLOSE_UP_SHAPE_PIXELS
        return self._run(pixels, View.around(pose.centre, step, inputs.CLOSE_UP_SIDE))[
            0
        ]

    def _run(self, pixels: NDArray, view: View) -> tuple[Maps, Floats]:
        image = inputs.to_input(*view.render(pixels))
        maps, orientations = self._session.run(None, {"image": image[None]})
        likelihood = softmax(maps[0], axis=(1, 2))
        return Maps(likelihood, view.cells(inputs.STRIDE)), softmax(orientations[0], 0)
