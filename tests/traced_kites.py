"""Generated images with tracing files, as a person's review leaves them."""

from helpers import kite
from PIL import Image

import napari_ceph as ceph
from napari_ceph.io.tracing_file import tracing_path


def write_traced_kite(folder, seed, **replaced):
    """Write a kite with placed points and a manual scale, and give its tracing file."""
    pixels, points = kite(seed)
    path = folder / f"kite {seed}.png"
    folder.mkdir(exist_ok=True)
    Image.fromarray(pixels).save(path)
    placed = {name: ceph.Landmark.placed(name, xy) for name, xy in points.items()}
    tracing = ceph.Tracing(
        image=ceph.read_image(path).info,
        scale=ceph.Scale(mm_per_pixel=0.5, source="manual"),
        landmarks=placed | replaced,
    )
    ceph.write_tracing(tracing, tracing_path(path))
    return tracing_path(path)
