"""What the network is shown, in training and in detection alike."""

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_ceph.landmarks.view import Pixels

STRIDE = 4  # Input pixels to a cell of the maps.
OVERVIEW_SIDE = 224
CLOSE_UP_SIDE = 416
CLOSE_UP_SHAPE_PIXELS = 307  # The mean shape's extent in a close-up.


def to_input(grey: Pixels, inside: NDArray[np.bool_]) -> Pixels:
    """Two channels, overall and local contrast, both 0 outside the image.

    The second shows skin against air as clearly as enamel against bone, whatever
    the device's tone curve.
    """
    mask = inside.astype(np.float32)
    mean, deviation = cv2.meanStdDev(grey, mask=inside.view(np.uint8))
    overall = (grey - mean.item()) / (deviation.item() + 1e-6) * mask
    coverage = _smooth(mask) + 1e-4
    detail = (overall - _smooth(overall) / coverage) * mask
    strength = np.sqrt(np.maximum(_smooth(detail**2) / coverage, 0))
    return np.stack([overall, detail / (strength + 0.08)])


def _smooth(pixels: NDArray) -> NDArray:
    return cv2.blur(cv2.blur(pixels, (17, 17)), (17, 17))
