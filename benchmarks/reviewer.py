"""A simulated reviewer moves a few points of each aariz/valid image to the truth."""

from itertools import product

import numpy as np
from common import aariz

import napari_ceph as ceph

COUNTS = (1, 3, 5)


def review(model, look, truth, rng):
    """The mean error left, for each (choice, count), without and with solving again."""
    detected, right = model.solve(look), truth.checked_points
    doubtful = sorted(right, key=lambda n: -(detected.landmarks[n].radius_px or np.inf))
    orders = {"most doubtful": doubtful, "random": list(rng.permutation(doubtful))}
    left = {}
    for (choice, order), count in product(orders.items(), COUNTS):
        pins = {name: right[name] for name in order[:count]}
        placed = {name: ceph.Landmark.placed(name, xy) for name, xy in pins.items()}
        corrected = detected.replace(landmarks=detected.landmarks | placed)
        left[choice, count] = [
            ceph.evaluate([(tracing, truth)]).overall.mre_mm
            for tracing in (corrected, model.solve(look, pins))
        ]
    return left


if __name__ == "__main__":
    model, rng = ceph.load_model(), np.random.default_rng(0)
    examples = (file.load() for file in aariz("valid"))
    reviews = [review(model, model.look(e.image), e.truth, rng) for e in examples]
    for key in reviews[0]:
        without, again = np.mean([each[key] for each in reviews], axis=0)
        print(f"{key[1]} {key[0]:14} {without:.4f} mm, solved again {again:.4f} mm")
