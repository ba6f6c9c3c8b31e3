"""Why a model found nothing in an image, in words."""

import numpy as np
from numpy.typing import NDArray

from napari_ceph.landmarks.view import shrink

_BLANK_SHARE = 0.99
_BLOCKS = 24
# The share of the variance that lies between blocks, rather than within them.
_LEAST_STRUCTURE = 0.1


def refusal(pixels: NDArray, *, bundled: bool) -> str:
    """The cause to give for an image that a model does not recognise."""
    if bundled:
        unlike = "it does not look like a lateral cephalogram"
        missing = "no skull in side view was found in it"
    else:
        unlike = "it does not look like the images that the model was trained on"
        missing = "the landmarks' shape was not found in it"
    step = max(1, min(pixels.shape) // 512)
    sample = pixels[::step, ::step].astype(np.float32)
    if np.mean(sample == np.median(sample)) >= _BLANK_SHARE:
        return f"{unlike}: it is blank"
    blocks = shrink(sample, max(1, min(sample.shape) // _BLOCKS))
    if blocks.var() < _LEAST_STRUCTURE * sample.var():
        return f"{unlike}: it shows only noise or a fine pattern"
    return f"{unlike}: {missing}"
