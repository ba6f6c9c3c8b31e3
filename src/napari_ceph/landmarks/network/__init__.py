"""The `network` engine: a heatmap network, run by ONNX Runtime."""
