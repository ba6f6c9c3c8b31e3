"""How long the activity that a training run reports will still take."""

import time
from collections.abc import Callable

from napari_ceph.landmarks.recipe import Step

_SECONDS_TO_SETTLE = 2


class TimeLeft:
    """Goes by the pace since an activity's first report, so a resumed run is right."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._first: Step | None = None
        self._began = 0.0

    @property
    def has_settled(self) -> bool:
        """Whether the last activity reported has run long enough to tell its pace."""
        return self._clock() - self._began >= _SECONDS_TO_SETTLE

    def describe(self, step: Step) -> str:
        """The activity, its count, and the time left once the pace is known."""
        first, now = self._first, self._clock()
        if not first or first.activity != step.activity or first.done > step.done:
            first = self._first = step
            self._began = now
        text = f"{step.activity}: {step.done} of {step.total}"
        if not self.has_settled or step.done in (first.done, step.total):
            return text
        seconds = (
            (now - self._began) * (step.total - step.done) / (step.done - first.done)
        )
        return f"{text}, about {_rounded(seconds)} left"


def _rounded(seconds: float) -> str:
    if seconds < 88:
        return f"{max(5, 5 * round(seconds / 5))} s"
    hours, minutes = divmod(max(2, round(seconds / 60)), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
