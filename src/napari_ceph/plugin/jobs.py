"""Work that waits its turn, or runs in the background and reports to the window."""

import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

from qtpy.QtCore import QObject, QTimer, Signal

from napari_ceph.cores import side_by_side
from napari_ceph.errors import CephError

_POLL_MS = 15
_BATCH_SECONDS = 0.1


class Later(QTimer):
    """Runs `slot` once for a burst of requests, after napari's own events have ended.

    Layers must not come, go or change in the middle of those.
    """

    def __init__(self, parent: QObject, slot: Callable[[], None], ms: int = 0) -> None:
        super().__init__(parent)
        self.setSingleShot(True)
        self.setInterval(ms)
        self.timeout.connect(slot)

    def ask(self) -> None:
        if not self.isActive():
            self.start()


class Jobs(QObject):
    """One background thread."""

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
        self._results: Generator[tuple[Any, Any], None, None] | None = None

    @property
    def running(self) -> bool:
        return self.done < self.total

    def start(
        self,
        items: Sequence[Any],
        work: Callable[[Any], Any],
        take: Callable[[Any, Any], None],
        alone: Callable[[Any], bool] = lambda item: True,
    ) -> None:
        """`take` gets each item with its result, or with the CephError it raised.

        Items that need not be `alone` are worked on side by side.
        """
        self.stop()
        self.total = len(items)
        results = self._results = side_by_side(partial(_tried, work), [*items], alone)

        def batch() -> list[tuple[Any, Any]]:
            found, end = [], time.monotonic() + _BATCH_SECONDS
            for result in results:
                found.append(result)
                if time.monotonic() > end:
                    break
            return found

        def deliver(future: Future) -> None:
            if results is not self._results:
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
                self._close()
                self.finished.emit()

        self._jobs.start(batch, deliver)
        self.advanced.emit()

    def stop(self) -> None:
        self._close()
        self.total = self.done = 0
        self.advanced.emit()

    def _close(self) -> None:
        """That waits for the items in hand, so it is left to the thread."""
        if self._results is not None:
            self._jobs.executor.submit(self._results.close)
        self._results = None


def _tried(work: Callable[[Any], Any], item: Any) -> tuple[Any, Any]:
    try:
        return item, work(item)
    except CephError as error:
        return item, error.with_traceback(None)
