"""Weights on their way in and out: from ImageNet or a model, and to ONNX."""

import io
import warnings
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
import onnx
import torch
from huggingface_hub import hf_hub_download
from onnx import helper, numpy_helper
from safetensors.torch import load_file

from napari_ceph.errors import CephError
from napari_ceph.landmarks.network.training.architecture import (
    FoveaNetwork,
    HeatmapNetwork,
)
from napari_ceph.landmarks.network.training.backbone import IMAGENET_WEIGHTS

Network = TypeVar("Network", HeatmapNetwork, FoveaNetwork)

_HALF = ".half"
_BY_LANDMARK = ("maps.", "codes.")  # These weights have a row for each.


def from_imagenet(landmarks: int) -> HeatmapNetwork:
    try:
        path = hf_hub_download(IMAGENET_WEIGHTS, "model.safetensors")
    except Exception as error:  # The hub's errors depend on its HTTP library.
        raise CephError(
            f"The ImageNet weights ({IMAGENET_WEIGHTS}) cannot be downloaded from "
            "huggingface.co; the bundled model is a base that needs no download."
        ) from error
    network = HeatmapNetwork(landmarks)
    network.load_imagenet(load_file(path))
    return network


def from_onnx(
    kind: type[Network], content: bytes, known: Sequence[str], names: Sequence[str]
) -> Network:
    """The network in `content`, which finds `known`, made ready to find `names`."""
    network = kind(len(names))
    stored = {
        tensor.name.removesuffix(_HALF): torch.tensor(numpy_helper.to_array(tensor))
        for tensor in onnx.load_from_string(content).graph.initializer
    }
    state = network.state_dict()
    for key, tensor in state.items():
        if key.startswith(_BY_LANDMARK):
            for row, name in enumerate(names):
                if name in known:
                    tensor[row] = stored[key][known.index(name)]
        elif tensor.is_floating_point():
            tensor.copy_(stored[key])
    return network


def to_onnx(network: HeatmapNetwork | FoveaNetwork) -> bytes:
    """Export with each weight once, in half precision, under its PyTorch name.

    ONNX Runtime widens the weights and folds the normalisation as it loads them.
    """
    stream = io.BytesIO()
    any_size = {"image": {2: "height", 3: "width"}, "maps": {2: "rows", 3: "columns"}}
    is_first = isinstance(network, HeatmapNetwork)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # That this exporter is the older of two.
        torch.onnx.export(
            network.eval(),
            (network.example(),),
            stream,  # type: ignore[arg-type]
            input_names=["image"],
            output_names=["maps", "orientations"] if is_first else ["maps"],
            dynamic_axes=any_size if is_first else None,
            opset_version=17,
            dynamo=False,
            # These two keep every weight as it is, even one that equals another.
            do_constant_folding=False,
            keep_initializers_as_inputs=True,
        )
    model = onnx.load_from_string(stream.getvalue())
    graph = model.graph
    del graph.input[1:]
    if is_first:
        graph.output[0].type.tensor_type.shape.dim[1].dim_value = len(
            network.maps.weight
        )
    for tensor in graph.initializer:
        name, values = tensor.name, numpy_helper.to_array(tensor)
        # Statistics and gains are few, and can be beyond half precision's range.
        if values.ndim > 1:
            half = numpy_helper.from_array(values.astype(np.float16), name + _HALF)
            tensor.CopyFrom(half)
            cast = helper.make_node(
                "Cast", [half.name], [name], to=onnx.TensorProto.FLOAT
            )
            graph.node.insert(0, cast)
    return model.SerializeToString()
