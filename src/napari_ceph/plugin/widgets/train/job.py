"""Long work on a thread of its own, which the widget polls and can cancel."""

import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from napari_ceph.landmarks.recipe import Progress, Step


class Cancelled(Exception):
    """Raised inside the work, at its next report of progress."""


class Job:
    """The thread touches nothing of Qt's, so it may outlive the widget.

    napari waits at exit for its own workers to finish; this one stops instead.
    """

    def __init__(self, work: Callable[[Progress], Any]) -> None:
        self.result: Any = None
        self.error: Exception | None = None
        self.cancelled = False
        self._steps: SimpleQueue[Step] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, args=[work], name="training")
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def cancel(self) -> None:
        self.cancelled = True

    def new_steps(self) -> list[Step]:
        return [self._steps.get() for _ in range(self._steps.qsize())]

    def _run(self, work: Callable[[Progress], Any]) -> None:
        try:
            self.result = work(self._report)
        except Exception as error:
            self.error = error

    def _report(self, step: Step) -> None:
        if self.cancelled or not threading.main_thread().is_alive():
            raise Cancelled
        self._steps.put(step)
