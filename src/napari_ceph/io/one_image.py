"""A label file that is opened by itself: its image, and that image's part of it."""

from pathlib import Path

from napari_ceph.errors import FileError
from napari_ceph.io import formats
from napari_ceph.io.folders import ImageFile
from napari_ceph.io.formats.pairing import ImageIndex, file_name, stem
from napari_ceph.io.formats.record import Labels
from napari_ceph.io.images import IMAGE_SUFFIXES


def labels_for(file: formats.LabelFile, image: Path | None) -> Labels:
    """The part for `image`; without one, the first that has points."""
    parts = [each for each in file.images if each.landmarks or each.fault]
    if not parts:
        raise FileError(file.path, "it holds no points")
    if image is None or len(file.images) == 1:
        return parts[0]
    index = ImageIndex([ImageFile(image, Path(image.name))])
    matches = [(index.find(each.image), each) for each in parts]
    ranks = [rank for (rank, images), _ in matches if images]
    found = [e for (rank, images), e in matches if images and rank == min(ranks)]
    # Of P1/ceph.dcm and P2/ceph.dcm, the one in the image's own folder is meant.
    found = [e for e in found if index.ends_with(e.image)] or found
    if len(found) != 1:
        count = "several" if found else "none"
        cause = f"{count} of its {len(parts)} images could be {image.name}"
        raise FileError(file.path, cause)
    return found[0]


def image_beside(file: formats.LabelFile) -> Path | None:
    """The one image in the file's folder that has its name, or its first image's."""
    bare = formats.bare_name(file.path.name)
    named = [file_name(each.image) for each in file.images]
    images = [
        each
        for each in file.path.parent.iterdir()
        if each.name.lower().endswith(IMAGE_SUFFIXES)
    ]
    for name in (bare, *named[:1]):
        found = [each for each in images if name in (each.name, stem(each.name))]
        if len(found) == 1:
            return found[0]
    return None
