"""The features, colours and labels of a Points layer of landmarks."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from napari_ceph import style
from napari_ceph.cephalogram import Cephalogram
from napari_ceph.tracing import Landmark

FIXED_STYLE = {"ndim": 2, "border_color": "black", "canvas_size_limits": (3, 14)}
_NEW_POINT = {"name": "", "source": "placed", "radius_px": np.nan, "flagged": False}
_SPACES_IN_A_LETTER = 2
_POINT_SIZE = 2  # In units: large enough to grab.
_BRIGHT = 0.52


def point_options(
    landmarks: Iterable[Landmark],
    pixel_aspect: float,
    image: Cephalogram | None,
    least_extent: float = 0,
) -> tuple[NDArray, dict[str, Any]]:
    """The (x, y) of the visible landmarks, and the layer's attributes for them."""
    layout = style.Layout.of(
        landmarks, pixel_aspect, style.BESIDE_OR_BELOW, least_extent
    )
    shown, looks = layout.landmarks, layout.looks
    labels = list(map(_padded, layout.labels, layout.label_sides))
    inks = [
        look.on_white if bright else look.colour
        for look, bright in zip(looks, _on_bright(layout, image), strict=True)
    ]
    # napari takes no empty list for these, so an empty layer gets single values.
    options = {
        "features": {
            "name": np.array([each.name for each in shown], object),
            "source": np.array([each.source for each in shown], object),
            "radius_px": np.array([each.radius_px for each in shown], float),
            "flagged": np.array([look is style.DOUBTFUL for look in looks], bool),
        },
        "feature_defaults": _NEW_POINT,
        "face_color": [look.colour for look in looks] or style.CHECKED.colour,
        "symbol": [look.symbol for look in looks] or "disc",
        "size": [round(_POINT_SIZE * layout.unit) * look.size for look in looks] or 10,
        "text": {"string": {"array": labels}, "color": inks or "white", "size": 9},
    }
    return layout.xy, options


def _padded(label: str, side: complex) -> str:
    """napari gives all of a layer's labels one offset, so white space moves each."""
    gap = 0 if side.imag else 5
    spaces = " " * (_SPACES_IN_A_LETTER * len(label) + gap)
    line = {1: spaces + label, 0: label, -1: label + spaces}[int(side.real)]
    return "\n" * int(side.imag) + line


def _on_bright(layout: style.Layout, image: Cephalogram | None) -> list[bool]:
    """Which labels lie on bright bone. napari's text has no outline to set it off."""
    if image is None:
        return [False] * len(layout.labels)
    coarse = image.pixels[::8, ::8]
    threshold = float(coarse.min()) + _BRIGHT * (float(coarse.max()) - coarse.min())
    reach = round(1.5 * layout.unit)
    bright = []
    for xy, label, side in zip(
        layout.xy, layout.labels, layout.label_sides, strict=True
    ):
        offset = style.label_offset(label, side) * layout.unit
        x, y = np.maximum(xy + np.array([offset.real, offset.imag]) - reach, 0).astype(
            int
        )
        behind = image.pixels[y : y + 2 * reach, x : x + 2 * reach]
        bright.append(bool(behind.size and behind.mean() > threshold))
    return bright
