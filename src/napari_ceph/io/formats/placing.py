"""Taking labels between a file's frame and the pixels of their image."""

import math
from dataclasses import dataclass, field
from pathlib import Path

from napari_ceph.errors import CephError, FileError
from napari_ceph.io.formats.frame import MILLIMETRES, ORIGINS, PIXELS, Frame
from napari_ceph.io.formats.record import Labels
from napari_ceph.io.images import DICOM_SUFFIXES, IMAGE_SUFFIXES, stated_spacing
from napari_ceph.landmark_sets import likeness, standard_name
from napari_ceph.tracing import XY, Landmark, Scale, Tracing, outside

_HEAD = 0.8  # The correlation with a typical head's heights.
_SURELY_PIXELS = 250  # No head's landmarks span as many millimetres.
# How high a cephalogram is, in each unit. In inches it stays below both.
_IMAGE_HEIGHT = {"mm": (100, 600), "cm": (15, 60)}
_FLAT = 1.0


class FrameNeededError(FileError):
    """The file does not say what its coordinates mean, so the user has to."""


@dataclass(frozen=True)
class Target:
    """What is known of the image that labels belong to."""

    size: tuple[int, int] | None = None
    pixel_aspect: float = 1.0
    scale: Scale | None = None
    anchors: dict[str, XY] = field(default_factory=dict)
    path: Path | None = None

    @classmethod
    def of(cls, tracing: Tracing, path: Path | None = None) -> "Target":
        info, anchors = tracing.image, tracing.checked_points
        return cls(info.size, info.pixel_aspect, tracing.scale, anchors, path)


def in_pixels(
    labels: Labels,
    target: Target,
    file: Path,
    chosen: Frame | None = None,
    *,
    strict: bool = True,
) -> Labels:
    """The labels from `file` in the image's pixels. `chosen` is the user's frame.

    Unless `strict`, which a preview is not, a choice that is plainly wrong passes.
    """
    if cause := labels.fault or _misfit(labels, target):
        raise _fault(file, labels, cause)
    frame = labels.frame
    if labels.frame_is != "fixed":
        if chosen is None and not _evidently_pixels(labels, target):
            cause = (
                "it does not say what its coordinates mean; choose their origin, y "
                "direction and unit with `napari-ceph convert --origin --y-axis "
                "--unit`, or in the Import coordinate table widget"
            )
            raise FrameNeededError(file, cause)
        frame = chosen or frame
    if frame != PIXELS:
        try:
            labels = _moved(labels, *_mapping(frame, target, labels))
        except FileError:
            raise
        except CephError as error:
            raise _fault(file, labels, str(error)) from None
    labels = labels.replace(size=target.size or labels.size)
    if strict and chosen and labels.frame_is != "fixed":
        check_frame(labels, file)
    return labels.replace(
        pixel_aspect=target.pixel_aspect if target.size else labels.pixel_aspect,
        scale=labels.scale or _scale_of_unstated_unit(labels, target),
        frame=PIXELS,
        frame_is="fixed",
    )


def in_frame(labels: Labels, frame: Frame, image: Path | None) -> Labels:
    """Labels in pixels, as a format with this frame writes them."""
    if frame == PIXELS:
        return labels
    if frame.unit == "spacing" and image is None and _is_of_dicom(labels):
        raise CephError("the spacing in its DICOM header is needed: give the image")
    (x, y), (across, down) = _mapping(frame, Target(labels.size, path=image), labels)
    return _moved(labels, (-x / across, -y / down), (1 / across, 1 / down))


def check_inside(
    points: dict[str, XY], size: tuple[int, int], file: Path | str
) -> None:
    for name in outside(points, size):
        x, y = points[name]
        where = "outside the image of {} x {} pixels".format(*size)
        raise FileError(file, f"{name} is at ({x:g}, {y:g}), {where}")


def check_frame(labels: Labels, file: Path) -> None:
    """Refuse a whole head that the chosen frame has turned over or shrunk."""
    if _is_head(labels.points) and (found := doubts(labels)):
        raise FileError(file, " ".join(found))


def doubts(labels: Labels) -> list[str]:
    """Signs that labels, now in pixels, were read in the wrong frame."""
    points, found = labels.points, []
    if labels.size and (names := outside(points, labels.size)):
        found.append(f"{len(names)} of {len(points)} points are outside the image.")
    fit = likeness(points)
    if fit and fit[1] < -_HEAD:
        found.append("The head is upside down: check the y direction.")
    if _is_head(points) and _is_small(points, labels.size):
        found.append("The head is too small for the image: check the unit.")
    return found


def _fault(file: Path, labels: Labels, cause: str) -> FileError:
    return FileError(file, f"for {labels.image}, {cause}" if labels.image else cause)


def _misfit(labels: Labels, target: Target) -> str:
    if labels.size and target.size and labels.size != target.size:
        return (
            "it was made on an image of {} x {} pixels, and this one has {} x {}"
        ).format(*labels.size, *target.size)
    if target.path and labels.depth > _FLAT:
        return "its points lie in three dimensions, and not on a radiograph"
    return ""


def _evidently_pixels(labels: Labels, target: Target) -> bool:
    """A bare table must show an upright head in pixels; others, no other head."""
    points = labels.points
    fit = likeness(points)
    upright = fit is not None and fit[1] > _HEAD
    if labels.frame != PIXELS:
        return False
    if upright and not _is_small(points, target.size):
        return min(min(xy) for xy in points.values()) >= -1
    return labels.frame_is == "customary" and not _is_head(points)


def _is_head(points: dict[str, XY]) -> bool:
    fit = likeness(points)
    return fit is not None and len(points) > 5 and min(map(abs, fit)) > _HEAD


def _is_small(points: dict[str, XY], size: tuple[int, int] | None) -> bool:
    span = max(max(axis) - min(axis) for axis in zip(*points.values(), strict=True))
    return span < min(_SURELY_PIXELS, min(size) / 4 if size else _SURELY_PIXELS)


def _mapping(frame: Frame, target: Target, labels: Labels) -> tuple[XY, XY]:
    """The pixel at the frame's origin, and the pixels in a step along each axis."""
    across = down = 1.0
    if frame.unit == "spacing":
        # A volume viewer goes by DICOM's spacing, corrected or not, or else by 1.
        spacing = (target.path and stated_spacing(target.path)) or (1, 1)
        across, down = 1 / spacing[0], 1 / spacing[1]
    elif frame.unit != "px":
        if target.scale is None:
            raise CephError(
                f"{frame.unit} need the image's scale: calibrate it, "
                "or give its mm per pixel"
            )
        across = MILLIMETRES[frame.unit] / target.scale.mm_per_pixel
        down = across / target.pixel_aspect
    across *= -1 if frame.x == "left" else 1
    down *= -1 if frame.y == "up" else 1
    return _origin(frame, target, labels, (across, down)), (across, down)


def _origin(frame: Frame, target: Target, labels: Labels, step: XY) -> XY:
    if not isinstance(frame.origin, str):
        return frame.origin
    if frame.origin == "top-left":
        return 0, 0
    if frame.origin in ORIGINS:
        if target.size is None:
            raise CephError("the image's size is needed: open the image, or give it")
        right, bottom = target.size[0] - 1, target.size[1] - 1
        return (right / 2, bottom / 2) if frame.origin == "centre" else (0, bottom)
    name = standard_name(frame.origin)
    if name not in target.anchors:
        raise CephError(f"the origin is {name}, so place or accept it on the image")
    (x, y), listed = target.anchors[name], labels.points.get(name, (0, 0))
    return x - listed[0] * step[0], y - listed[1] * step[1]


def _moved(labels: Labels, origin: XY, step: XY) -> Labels:
    landmarks = dict(labels.landmarks)
    for name, (x, y) in labels.points.items():
        x, y = round(origin[0] + x * step[0], 8), round(origin[1] + y * step[1], 8)
        if not math.isfinite(x + y):
            raise CephError(f"at this scale {name} has no place")
        landmarks[name] = Landmark(name=name, x=x, y=y, source=landmarks[name].source)
    return labels.replace(landmarks=landmarks)


def _is_of_dicom(labels: Labels) -> bool:
    name = labels.image.lower()
    is_bare = bool(labels.whole and name) and not name.endswith(IMAGE_SUFFIXES)
    return is_bare or name.endswith(DICOM_SUFFIXES)


def _scale_of_unstated_unit(labels: Labels, target: Target) -> Scale | None:
    """A unit counts only if it makes the image as high as a cephalogram is."""
    if labels.units_per_pixel and target.size:
        for unit, (low, high) in _IMAGE_HEIGHT.items():
            if low <= labels.units_per_pixel * target.size[1] <= high:
                size = labels.units_per_pixel * MILLIMETRES[unit]
                return Scale(mm_per_pixel=size, source="manual")
    return None
