"""The `forest` engine: Haar-like features and random forests, without PyTorch."""
