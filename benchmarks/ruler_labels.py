"""Model-labelled corners and end marks of the ProMax ruler, for the voting trees."""

from dataclasses import dataclass

import numpy as np
from common import DATA, aariz_index

import napari_ceph as ceph
from napari_ceph.io.conversion import read_labels
from napari_ceph.ruler.methods import Method
from napari_ceph.ruler.pyramid import Pyramid
from napari_ceph.ruler.search import read_ruler
from napari_ceph.ruler.voting.votes import Normalised

BAR_MM, MARKED_MM = 50, 45


@dataclass(frozen=True)
class LabelledRuler:
    """The upper point of each pair may lie beyond the frame."""

    image: Normalised
    corners: np.ndarray
    end_marks: np.ndarray


def promax_rulers(split):
    for row in aariz_index(split):
        if row["device"].startswith("ProMax") and row["ruler_read"] == "1":
            folder = DATA / "aariz" / split
            pixels = ceph.read_image(folder / "images" / f"{row['id']}.jpg").pixels
            points = {
                e.name: e.xy
                for e in read_labels(folder / "senior" / f"{row['id']}.json")[
                    0
                ].landmarks.values()
            }
            head_px = np.linalg.norm(np.subtract(points["S"], points["N"]))
            yield label(pixels, head_px)


def label(pixels, head_px):
    """Find the bar's left edge and lower end, beside the comb's lowest mark."""
    run = read_ruler(pixels, head_px, Method.COMB).run
    lowest = run.marks[run.marks.imag.argmax()]
    down = run.direction * np.sign(run.direction.imag) * run.pitch
    right = -1j * down
    origin = lowest - 5 * down - 6 * right
    grey = Pyramid(pixels).strip(origin, down / 10, right / 10, (110, 60))
    edge = np.diff(grey[:40].mean(axis=0)).argmax() + 0.5
    end = (
        55.5 + np.diff(grey[55:, int(edge) + 5 : int(edge) + 15].mean(axis=1)).argmin()
    )
    corner = origin + (end * down + edge * right) / 10
    last_mark = corner + 3 * right - (BAR_MM - MARKED_MM) / 2 * down
    return LabelledRuler(
        Normalised.of(pixels, head_px),
        np.array([corner - BAR_MM * down, corner]),
        np.array([last_mark - MARKED_MM * down, last_mark]),
    )
