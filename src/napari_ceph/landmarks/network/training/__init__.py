"""Training the network: the only code that imports PyTorch."""
