"""One lazy pool of threads for kernels that release the GIL.

Numba's `parallel=True` is not used: without TBB, none of its layers is both thread- and fork-safe. Nor is
`concurrent.futures`: Ctrl-C in the midst of its Python can leave a lock held, or a part running unawaited.
"""

import os
import threading
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from waymind.core import checks

MAX_THREADS = 256

Result = TypeVar("Result")


def thread_count(threads: int | None) -> int:
    """The checked number of threads. `None` means one for each core."""
    if threads is not None:
        return checks.whole(threads, "threads", least=1, limit=MAX_THREADS)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_in_parts(
    work: Callable[[int, int, int], Result], count: int, threads: int, grain: int
) -> list[Result]:
    """Call `work(part, start, stop)` on ranges that cover `count` items, and list the results.

    A hand-off takes tens of microseconds, so no thread gets fewer than `grain` items. However this ends,
    no part is running afterward.
    """
    parts = min(threads, count // grain)
    if parts <= 1:
        return [work(0, 0, count)]
    ends = [count * part // parts for part in range(parts + 1)]
    tasks = [_Task(partial(work, part, ends[part], ends[part + 1])) for part in range(parts)]
    try:
        _pool.offer(tasks[1:])
        for task in tasks:
            task.run()
    except BaseException:
        _call_off(tasks)
        raise
    return [task.result() for task in tasks]


def run_on_ranges(
    kernel: Callable[..., Result], setting: tuple[Any, ...], count: int, threads: int, grain: int
) -> list[Result]:
    """The same for `kernel(*setting, start, stop)`, and with less ado where one thread does it all."""
    if count < 2 * grain:
        return [kernel(*setting, 0, count)]
    return run_in_parts(lambda _, start, stop: kernel(*setting, start, stop), count, threads, grain)


def run_beyond_signals(work: Callable[[], Result]) -> Result:
    """Call a function off the main thread, which is the only one that a signal's handler can interrupt."""
    if threading.current_thread() is not threading.main_thread():
        return work()
    task, ended = _Task(work), threading.Lock()

    def run() -> None:
        task.run()
        ended.release()

    ended.acquire()
    try:
        threading.Thread(target=run, name="waymind").start()
    except RuntimeError:  # the interpreter is shutting down, and starts no more threads
        run()
    while not ended.acquire(timeout=0.1):  # on Windows, a wait with no end is deaf to Ctrl-C
        pass
    return task.result()


class _Task(Generic[Result]):
    """A call that is made once, by whichever thread comes to it first."""

    _result: Result

    def __init__(self, work: Callable[[], Result]) -> None:
        self._work: Callable[[], Result] | None = work
        self._error: BaseException | None = None
        self._running = threading.RLock()

    def run(self, *, wait: bool = True) -> None:
        """Make the call. If another thread is at it, wait for that, or else leave."""
        if wait:
            with self._running:
                self._call()
        elif self._running.acquire(blocking=False):
            self._call()
            self._running.release()

    def call_off(self) -> None:
        """See to it that the call either has ended or never begins."""
        self._work = None
        self.run()

    def result(self) -> Result:
        if self._error:
            raise self._error
        return self._result

    def _call(self) -> None:
        work, self._work = self._work, None
        try:
            if work:
                self._result = work()
        except BaseException as error:
            self._error = error


def _call_off(tasks: list[_Task[Any]]) -> None:
    while tasks:
        try:
            tasks[-1].call_off()
            tasks.pop()
        except KeyboardInterrupt:  # the key is held down, and the first is still on its way out
            continue


class _Pool:
    def __init__(self) -> None:
        self._tasks: SimpleQueue[_Task[Any]] = SimpleQueue()
        self._workers = 0

    def offer(self, tasks: list[_Task[Any]]) -> None:
        while self._workers < len(tasks):
            threading.Thread(target=self._work, name="waymind", daemon=True).start()
            self._workers += 1
        for task in tasks:
            self._tasks.put(task)

    def _work(self) -> None:
        while True:
            self._tasks.get().run(wait=False)


_pool = _Pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=partial(_Pool.__init__, _pool))  # a child inherits no threads
