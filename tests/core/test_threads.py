import multiprocessing
import os
import threading

import numpy as np
import pytest

import waymind as wm
from waymind.core.threads import run_in_parts, thread_count


def parts_of(count, threads, grain):
    parts = {}
    run_in_parts(lambda part, *ends: parts.update({part: range(*ends)}), count, threads, grain)
    return [parts[part] for part in range(len(parts))]


@pytest.mark.parametrize(
    ("count", "threads", "grain", "expected"),
    [(0, 4, 1, 1), (19, 4, 10, 1), (20, 4, 10, 2), (1001, 3, 10, 3)],
)
def test_parts_cover_every_item_once(count, threads, grain, expected):
    parts = parts_of(count, threads, grain)
    assert len(parts) == expected
    assert [item for part in parts for item in part] == list(range(count))


def meet_on_three_threads():
    barrier = threading.Barrier(3, timeout=20)
    run_in_parts(lambda *_: barrier.wait(), 3, 3, 1)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_parts_run_side_by_side_even_after_a_fork():
    meet_on_three_threads()
    child = multiprocessing.get_context("fork").Process(target=meet_on_three_threads, daemon=True)
    child.start()
    child.join(30)
    assert child.exitcode == 0


@pytest.mark.parametrize("failing", [0, 2])
def test_an_error_in_one_part_is_raised_once_all_have_ended(failing):
    ended = []

    def work(part, *_):
        if part == failing:
            raise KeyError(part)
        ended.append(part)

    with pytest.raises(KeyError):
        run_in_parts(work, 3, 3, 1)
    assert len(ended) == 2


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_pathfinder_that_another_thread_was_using_works_after_a_fork():
    finder, (inside, forked) = wm.Pathfinder(wm.Level(9, 9)), (threading.Event(), threading.Event())

    class SlowCosts:
        def __array__(self, *_, **__):
            inside.set()
            forked.wait(60)
            return np.zeros((9, 9))

    assert finder.find((1, 1), (7, 7))
    user = threading.Thread(target=finder.find, args=[(1, 1), (7, 7)], kwargs={"extra_cost": SlowCosts()})
    user.start()
    inside.wait(60)
    child = multiprocessing.get_context("fork").Process(
        target=finder.find, args=[(1, 1), (7, 7)], daemon=True
    )
    child.start()
    forked.set()
    user.join()
    child.join(30)
    assert child.exitcode == 0


def test_the_number_of_threads_is_checked():
    assert thread_count(None) >= 1
    assert thread_count(3) == 3
    for wrong, error in (0, wm.InputError), (1.5, wm.InputError), (10_000, wm.LimitError):
        with pytest.raises(error, match="threads"):
            thread_count(wrong)
