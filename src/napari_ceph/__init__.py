"""Landmarks of lateral cephalograms, found on your own computer."""

import lazy_loader

# The names in __init__.pyi load on first use, so importing the package costs nothing.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
