import threading

import pytest

from napari_ceph.cores import side_by_side


def test_results_keep_their_order_though_a_later_one_is_ready_first():
    second_done = threading.Event()

    def work(number):
        if number == 0:
            assert second_done.wait(60)
        second_done.set()
        return -number

    assert list(side_by_side(work, range(30))) == [-n for n in range(30)]


def test_a_large_item_has_the_memory_to_itself():
    events = []

    def work(number):
        events.append(number)
        threading.Event().wait(0.002)
        events.append(number)

    list(side_by_side(work, range(12), alone=lambda number: number == 5))
    assert events[10:12] == [5, 5]
    assert max(events[:10]) == 4


@pytest.mark.parametrize("stop", [KeyboardInterrupt, None])
def test_stopping_finishes_what_has_begun_and_no_more(stop):
    begun, finished = [], []

    def work(number):
        if number == 1 and stop:
            raise stop
        begun.append(number)
        threading.Event().wait(0.002)
        finished.append(number)

    results = side_by_side(work, range(1000))
    next(results)
    if stop:
        with pytest.raises(stop):
            next(results)
    results.close()
    assert sorted(begun) == sorted(finished)
    assert len(begun) < 20
