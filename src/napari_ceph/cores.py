"""Using every core. ONNX Runtime, OpenCV and Pillow let other threads run."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import cv2

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 4  # More would only queue for the interpreter, each holding an image.


def side_by_side(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    alone: Callable[[Item], bool] = lambda item: False,
) -> Generator[Result, None, None]:
    """`map`, a few items at a time, but for those that need the memory `alone`.

    When the caller stops, or `work` fails, what has begun is finished and no more.
    """
    # One more than the cores keeps them busy while a thread waits for the interpreter.
    threads = min(cv2.getNumberOfCPUs() + 1, _MOST_THREADS)
    pool = ThreadPoolExecutor(threads)
    waiting: deque[Future[Result]] = deque()
    try:
        for item in items:
            is_alone = alone(item)
            while len(waiting) >= (1 if is_alone else 2 * threads):
                yield waiting.popleft().result()
            if is_alone:
                yield work(item)
            else:
                waiting.append(pool.submit(work, item))
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def in_background(work: Callable[[], Result]) -> Future[Result]:
    pool = ThreadPoolExecutor(1)
    future = pool.submit(work)
    pool.shutdown(wait=False)
    return future
