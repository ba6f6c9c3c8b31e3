"""What speaks against a scale, in words."""

from napari_ceph.cephalogram import Cephalogram
from napari_ceph.ruler.verdict import HEAD_MM, fits_head
from napari_ceph.tracing import Scale

_WORTH_MENTIONING = 0.01  # A disagreement between two sources.
_USUAL_MAGNIFICATION = (0.99, 1.25)


def head_doubt(scale: Scale, head_px: float | None) -> str:
    """A sentence if the scale makes the head an impossible size, else nothing."""
    if not head_px or fits_head(scale.mm_per_pixel, head_px):
        return ""
    return (
        f"At {scale.mm_per_pixel:.4f} mm per pixel, sella to nasion is "
        f"{scale.mm_per_pixel * head_px:.0f} mm; in people it is "
        f"{HEAD_MM[0]:.0f} to {HEAD_MM[1]:.0f}."
    )


def scale_note(
    image: Cephalogram,
    scale: Scale | None,
    head_px: float | None,
    ruler: Scale | None = None,
) -> str:
    """What speaks against `scale`, or what the file offers where there is none."""
    stated, detector = image.scale, image.detector
    notes, others = [], {"The ruler": ruler and ruler.mm_per_pixel}
    if stated and stated != scale and (doubt := head_doubt(stated, head_px)):
        notes.append(f"The DICOM spacing is not used. {doubt}")
    elif stated:
        others["The DICOM header"] = stated.mm_per_pixel
        if detector and detector.in_patient != stated.mm_per_pixel:
            others["Its detector spacing over its magnification"] = detector.in_patient
    if scale is None:
        return " ".join(filter(None, [*notes, _detector_note(image, None)]))
    notes += [head_doubt(scale, head_px), _detector_note(image, scale)]
    for name, size in others.items():
        if size and abs(share := size / scale.mm_per_pixel - 1) > _WORTH_MENTIONING:
            notes.append(
                f"{name} gives {size:.4f} mm per pixel ({100 * share:+.1f} %)."
            )
    return " ".join(filter(None, notes))


def _detector_note(image: Cephalogram, scale: Scale | None) -> str:
    detector = image.detector
    if detector is None:
        return ""
    size = f"{detector.mm_per_pixel:.4f} mm per pixel"
    if scale is None:
        return (
            f"The DICOM header has an uncorrected spacing of {size}. The head is "
            "about a tenth larger at the detector, so give the magnification "
            "(often 1.1) to use it."
        )
    factor = detector.mm_per_pixel / scale.mm_per_pixel
    if scale.source == "dicom" and scale.mm_per_pixel == detector.in_patient:
        return f"That is the detector's {size} over a magnification of {factor:g}."
    low, high = _USUAL_MAGNIFICATION
    if not (low <= factor <= high or image.scale):
        return f"The DICOM header's uncorrected {size} does not agree with it."
    return ""
