"""Image in, tracing out: the one path behind the widgets, the commands and the API."""

from pathlib import Path

from napari_ceph.calibration import calibrate
from napari_ceph.cephalogram import Cephalogram
from napari_ceph.io.images import read_image
from napari_ceph.io.tracing_file import tracing_path, with_stored
from napari_ceph.landmarks.appearance import Appearance
from napari_ceph.landmarks.model import Model
from napari_ceph.landmarks.model_file import load_model
from napari_ceph.tracing import Scale, Tracing


def trace(
    image: Cephalogram | Path | str,
    model: Model | None = None,
    *,
    tracing_file: Path | str | None = None,
    mm_per_pixel: float | None = None,
    force: bool = False,
) -> Tracing:
    """Detect, calibrate, and merge the result with the image's stored tracing.

    That is read from `tracing_file`, or from beside the image; nothing is written.
    `mm_per_pixel` overrides any other scale. With `force`, an image that the model
    does not recognise is traced all the same.
    """
    if not isinstance(image, Cephalogram):
        image = read_image(image)
    model = model or load_model()
    path = tracing_file or (image.path and tracing_path(image.path))
    image, stored = with_stored(image, Path(path)) if path else (image, None)
    return trace_over(image, model, stored, mm_per_pixel=mm_per_pixel, force=force)


def trace_over(
    image: Cephalogram,
    model: Model,
    stored: Tracing | None,
    *,
    mm_per_pixel: float | None = None,
    force: bool = False,
) -> Tracing:
    """`trace`, for a caller that has read the stored tracing itself."""
    tracing = retrace(model, model.look(image, force=force), stored)
    scale = Scale.given(mm_per_pixel) or settled_scale(image, tracing)
    return tracing.replace(scale=scale)


def settled_scale(image: Cephalogram, tracing: Tracing) -> Scale | None:
    """The tracing's scale if a person or the ruler set it, or else a new reading."""
    if tracing.has_settled_scale:
        return tracing.scale
    return calibrate(image, tracing)


def retrace(model: Model, appearance: Appearance, stored: Tracing | None) -> Tracing:
    """Solve around the points that a person checked, and change none of those."""
    if stored and stored.reviewed:
        return stored
    checked = stored.checked_points if stored else {}
    pinned = {name: xy for name, xy in checked.items() if name in model.names}
    solved = model.solve(appearance, pinned)
    # The pins are no new work of a person's, so their stored records win.
    return solved.over(stored, since=solved)
