"""Runs a task for each seed on this machine. A runner yields results as they come, and a failure is one."""

import contextlib
import multiprocessing
import signal
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple, TypeAlias, TypeVar

Result = TypeVar("Result")


class Failure(NamedTuple):
    """Why a run has no result. It is text, since not every exception can be pickled."""

    cause: str

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        return cls(" ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":"))


Task: TypeAlias = Callable[[int], Result]
Results: TypeAlias = Iterator[tuple[int, Result | Failure]]  # each with its seed


def attempt(task: Task[Result], seed: int) -> Result | Failure:
    try:
        return task(seed)
    except Exception as error:
        return Failure.of(error)


def in_turn(task: Task[Result], seeds: Sequence[int]) -> Results[Result]:
    return ((seed, attempt(task, seed)) for seed in seeds)


def on_processes(task: Task[Result], seeds: Sequence[int], jobs: int) -> Results[Result]:
    """The standard pools will not do: if one process dies, they fail every run, or wait for ever."""
    waiting = deque(seeds)
    workers = [_Worker() for _ in range(min(jobs, len(seeds)))]
    busy: dict[Any, tuple[_Worker, int]] = {}  # by pipe

    def employ(worker: _Worker) -> None:
        if waiting:
            worker.begin(task, waiting[0])
            busy[worker.pipe] = worker, waiting.popleft()

    try:
        for worker in workers:
            employ(worker)
        while busy:
            worker, seed = busy.pop(wait(busy)[0])
            yield seed, worker.result()
            employ(worker)
    finally:
        for worker in workers:
            worker.end()


class _Worker:
    """A process that takes one run at a time, and is started again if it has died."""

    def __init__(self) -> None:
        self._start()

    def begin(self, task: Task[Any], seed: int) -> None:
        if not self._process.is_alive():
            self.end()
            self._start()
        with contextlib.suppress(ConnectionError):  # it has died, as `result` will find
            self.pipe.send((task, seed))

    def result(self) -> Any:
        try:
            return self.pipe.recv()
        except (EOFError, OSError):
            self._process.join()
            return Failure(f"its process died, with exit code {self._process.exitcode}")

    def end(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")  # a fork would copy the locks of the bar's thread
        self.pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end,), daemon=True)
        self._process.start()
        far_end.close()


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends this
    with contextlib.suppress(EOFError, ConnectionError):  # the parent has gone
        while True:
            pipe.send(attempt(*pipe.recv()))
