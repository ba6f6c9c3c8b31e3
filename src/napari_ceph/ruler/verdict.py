"""Which run of marks is the ruler, and how many millimetres apart its marks are."""

from dataclasses import dataclass

import numpy as np

from napari_ceph.errors import CephError
from napari_ceph.ruler.pyramid import Pyramid
from napari_ceph.ruler.run import Run

TICKS_MM = (1.0, 2.0, 5.0, 10.0)
# Sella to nasion, from a small child to a large adult. The range spans less than a
# factor of two, so no two units can both fit.
HEAD_MM = (46.0, 84.0)
# The units under which every so many marks make a round length.
_TICKS_BY_LONG_MARKS = {10: (1.0, 5.0, 10.0), 5: (1.0, 2.0, 10.0), 2: (5.0, 10.0)}
_LARGEST_ERROR = 0.003
_LARGEST_DISAGREEMENT = 0.015
_SHORTEST_MM = 13
# In lengths of the head.
_LONGEST_RULER = 1.7
_NEAR_EDGE = 0.4
_SPARSE = 0.05
_LONGEST_MARK = 0.25
_PRINTED_SCALE_WIDTH = 0.15


class NoRulerError(CephError):
    """There is no trustworthy ruler. The message says why."""


@dataclass(frozen=True)
class Reading:
    """A run of marks that are `tick_mm` apart."""

    run: Run
    tick_mm: float

    @property
    def mm_per_pixel(self) -> float:
        return self.tick_mm / self.run.pitch


def fits_head(mm_per_pixel: float, head_px: float) -> bool:
    return HEAD_MM[0] <= mm_per_pixel * head_px <= HEAD_MM[1]


def decide(
    runs: list[Run], frame: Pyramid, head_px: float | None, tick_mm: float | None
) -> Reading:
    """The one scale that the runs support, or `NoRulerError`."""
    physical = _without_printed_scales(runs, frame, head_px) if head_px else runs
    rulers = [run for run in physical if _is_ruler(run, head_px)]
    if not rulers:
        if len(physical) < len(runs):
            raise NoRulerError(
                "No ruler was found, only marks longer than any ruler: a printed "
                "scale, which need not be the patient's."
            )
        raise NoRulerError(
            "No ruler was found: no row of marks is even and clear enough."
        )
    rulers.sort(key=lambda run: (run.long_every is None, -len(run.marks)))
    if tick_mm is not None:
        given = [Reading(run, tick_mm) for run in rulers]
        fitting = (e for e in given if head_px and fits_head(e.mm_per_pixel, head_px))
        return next(fitting, given[0])
    readings = [Reading(run, tick) for run in rulers if (tick := _tick(run, head_px))]
    readings = [e for e in readings if e.run.length * e.mm_per_pixel >= _SHORTEST_MM]
    if not readings:
        why = (
            "no unit suits both them and the head's size"
            if head_px
            else "no head shows their unit"
        )
        raise NoRulerError(
            f"Marks {rulers[0].pitch:.1f} pixels apart were found, but {why}; give "
            "the distance between them."
        )
    best = readings[0]
    for other in readings:
        rival = (other.run.long_every is None) == (best.run.long_every is None)
        if (
            rival
            and abs(other.mm_per_pixel / best.mm_per_pixel - 1) > _LARGEST_DISAGREEMENT
        ):
            raise NoRulerError(
                f"Two rows of marks disagree, at {best.mm_per_pixel:.4f} and "
                f"{other.mm_per_pixel:.4f} mm per pixel."
            )
    return best


def _without_printed_scales(
    runs: list[Run], frame: Pyramid, head_px: float
) -> list[Run]:
    """Drop what runs along the whole frame, with its finer marks and its numerals."""
    printed = [
        run
        for run in runs
        if (run.length > _LONGEST_RULER * head_px or _spans(run, frame, head_px))
        and run.fit.error < _LARGEST_ERROR
        and run.width * run.pitch < _LONGEST_MARK * head_px
    ]
    return [
        run
        for run in runs
        if not any(
            abs(((run.marks.mean() - scale.marks.mean()) / scale.direction).imag)
            < _PRINTED_SCALE_WIDTH * head_px
            for scale in printed
        )
    ]


def _spans(run: Run, frame: Pyramid, head_px: float) -> bool:
    """Whether the run reaches from one edge of the image to the other."""
    beyond = (
        run.marks[[0, -1]] + np.array([-1, 1]) * run.direction * _NEAR_EDGE * head_px
    )
    return run.length > head_px and not frame.holds(beyond).any()


def _is_ruler(run: Run, head_px: float | None) -> bool:
    count = len(run.marks)
    sparse = run.thin or not head_px or run.pitch > _SPARSE * head_px
    # The less a run shows of a ruler's pattern, the more perfect it must be.
    if run.long_every and count >= 12:
        likeness, error = 0.65, _LARGEST_ERROR
    elif run.thin:
        likeness, error = 0.75, _LARGEST_ERROR
    elif count >= 15:  # It could be a necklace, whose links sag and shift.
        likeness, error = 0.86, 0.0012
    else:  # It could be a serial number.
        likeness, error = 0.95, 0.002
    return (
        count >= (5 if sparse else 8)
        and count >= 0.5 * (run.length / run.pitch)
        and run.likeness >= likeness
        and run.fit.error <= error
        and run.sway <= 0.35
        and run.width * run.pitch
        < (_LONGEST_MARK * head_px if head_px else 12 * run.pitch)
    )


def _tick(run: Run, head_px: float | None) -> float | None:
    if not head_px:
        return 1.0 if run.long_every == 10 else None
    # Marks under two pixels apart show as a coarser pattern that is not there.
    if head_px < 2 * HEAD_MM[1] and fits_head(1 - 1 / run.pitch, head_px):
        return None
    ticks = _TICKS_BY_LONG_MARKS.get(run.long_every or 0, TICKS_MM)
    return next((tick for tick in ticks if fits_head(tick / run.pitch, head_px)), None)
