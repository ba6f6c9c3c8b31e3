"""Slow work on one background thread, whose results arrive in the window's thread."""

import time
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from qtpy.QtCore import QObject, QTimer, Signal

from napari_ceph.errors import CephError

_POLL_MS = 15
_BATCH_SECONDS = 0.1


class Jobs(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.executor = ThreadPoolExecutor(1, "napari-ceph")
        self._waiting: list[tuple[Future, Callable[[Future], None]]] = []
        # Polling ends with this object, whereas a thread's signal could outlive it.
        self._timer = QTimer(self)
        self._timer.setInterval(_POLL_MS)
        self._timer.timeout.connect(self._deliver)

    @property
    def idle(self) -> bool:
        return not self._waiting

    def start(self, work: Callable[[], Any], then: Callable[[Future], None]) -> Future:
        future = self.executor.submit(work)
        self._wait(future, then)
        return future

    def when_done(self, future: Future, then: Callable[[Future], None]) -> None:
        """Call `then`, at once if the work is done, and never if it is cancelled."""
        if future.done() and not future.cancelled():
            then(future)
        else:
            self._wait(future, then)

    def _wait(self, future: Future, then: Callable[[Future], None]) -> None:
        self._waiting.append((future, then))
        self._timer.start()

    def _deliver(self) -> None:
        for future, then in [each for each in self._waiting if each[0].done()]:
            self._waiting.remove((future, then))
            if not future.cancelled():
                then(future)
        if not self._waiting:
            self._timer.stop()


class Sweep(QObject):
    """Works through many items, a few at a time, so that it can stop at any moment."""

    advanced = Signal()
    finished = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.total = self.done = 0
        self._jobs = Jobs(self)
        self._left: deque[Any] = deque()

    @property
    def running(self) -> bool:
        return self.done < self.total

    def start(
        self,
        items: Iterable[Any],
        work: Callable[[Any], Any],
        take: Callable[[Any, Any], None],
    ) -> None:
        """`take` gets each item with its result, or with the CephError it raised."""
        self.stop()
        left = self._left = deque(items)
        self.total = len(left)

        def batch() -> list[tuple[Any, Any]]:
            results, end = [], time.monotonic() + _BATCH_SECONDS
            while left and left is self._left and time.monotonic() < end:
                item = left.popleft()
                try:
                    results.append((item, work(item)))
                except CephError as error:
                    results.append((item, error.with_traceback(None)))
            return results

        def deliver(future: Future) -> None:
            if left is not self._left:
                return
            if future.exception():
                self.stop()
            for item, result in future.result():
                self.done += 1
                take(item, result)
            self.advanced.emit()
            if self.running:
                self._jobs.start(batch, deliver)
            else:
                self.finished.emit()

        self._jobs.start(batch, deliver)
        self.advanced.emit()

    def stop(self) -> None:
        self._left, self.total, self.done = deque(), 0, 0
        self.advanced.emit()
