"""Fills the cache side by side, in processes. Whatever they leave undone, the caller compiles in turn."""

import contextlib
import os
import subprocess
import sys
import threading
from collections.abc import Generator, Iterator
from pathlib import Path
from queue import Empty, SimpleQueue

import numba

from waymind.core.jit import internals, worker
from waymind.core.jit.compiling import LazyKernel, compiler_lock
from waymind.core.jit.fingerprint import bytecode_sizes
from waymind.core.jit.machine import room_for_workers
from waymind.core.jit.sharing import Share, share_out
from waymind.core.threads import run_beyond_signals


def when_ready(kernels: list[LazyKernel]) -> Generator[LazyKernel, None, None]:
    """Each kernel once, as soon as no worker is to compile it. Closing this ends the workers."""
    missing, shares = _files_missing(kernels), []
    if len(missing) > 1:
        shares = share_out({lazy: bytecode_sizes(lazy.function) for lazy in missing}, room_for_workers())
    yield from (lazy for lazy in kernels if lazy not in missing)
    if shares:
        crew = _Crew(shares, dict(missing))
        with _sole_use_of(next(iter(missing.values())).parent) as is_ours:
            try:
                for lazy in crew.work() if is_ours else ():
                    del missing[lazy]
                    yield lazy
            finally:
                run_beyond_signals(crew.stop)
    yield from missing


def _files_missing(kernels: list[LazyKernel]) -> dict[LazyKernel, Path]:
    """Of those that a worker could compile."""
    if not internals.HAS_CACHING:
        return {}
    wanted = [lazy for lazy in kernels if lazy.compiled is None and _address_of(lazy)]
    files = run_beyond_signals(lambda: {lazy: lazy.cache_file() for lazy in wanted}) if wanted else {}
    return {lazy: file for lazy, file in files.items() if not os.path.exists(file)}


def _address_of(lazy: LazyKernel) -> str | None:
    """Where another process can import it from, without running the main script."""
    module, name = lazy.function.__module__, lazy.function.__qualname__
    found = getattr(sys.modules.get(module), name, None)
    is_there = getattr(found, "lazy", None) is lazy and module not in {"__main__", "__mp_main__"}
    return f"{module}:{name}" if is_there else None


@contextlib.contextmanager
def _sole_use_of(folder: Path) -> Iterator[bool]:
    """Whether it can be written, and no other process has workers on it, as each of a pool might."""
    with contextlib.ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            lock = stack.enter_context((folder / "workers.lock").open("ab"))
            _lock_until_closed(lock.fileno())
            is_ours = os.access(folder, os.W_OK)
        except OSError:
            is_ours = False
        yield is_ours


def _lock_until_closed(file: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(file, msvcrt.LK_NBLCK, 1)
    else:
        os.lockf(file, os.F_TLOCK, 0)


class _Crew:
    """A process for each share, and a thread that starts it, feeds it and buries it, beyond any signal."""

    def __init__(self, shares: list[Share[LazyKernel]], files: dict[LazyKernel, Path]) -> None:
        self._shares, self._files = shares, files
        self._threads = [
            threading.Thread(target=self._drive, args=(s,), name="waymind", daemon=True) for s in shares
        ]
        self._processes: list[subprocess.Popen[bytes]] = []
        self._done = SimpleQueue[LazyKernel | None]()  # and `None` as each thread ends
        self._lock, self._is_stopped = threading.Lock(), False

    def work(self) -> Iterator[LazyKernel]:
        running = 0
        with contextlib.suppress(RuntimeError):  # no more threads can be started
            for thread in self._threads:
                thread.start()
                running += 1
        while running:
            with contextlib.suppress(Empty):
                if lazy := self._done.get(timeout=0.1):  # on Windows, a wait with no end is deaf to Ctrl-C
                    yield lazy
                else:
                    running -= 1

    def stop(self) -> None:
        with self._lock:
            self._is_stopped = True
            for process in self._processes:
                process.kill()
        for thread in self._threads:
            if thread.is_alive():
                thread.join()

    def _drive(self, share: Share[LazyKernel]) -> None:
        try:
            with contextlib.suppress(OSError), self._start() as process:
                try:
                    while (lazy := self._take(share)) and self._has_compiled(process, lazy):
                        self._done.put(lazy)
                finally:
                    process.kill()  # a fork may be holding its pipe open
        finally:
            self._done.put(None)

    def _start(self) -> subprocess.Popen[bytes]:
        with compiler_lock, self._lock:  # a fork would inherit the far ends of pipes that are half made
            if self._is_stopped:
                raise InterruptedError
            self._processes.append(_new_process())
            return self._processes[-1]

    def _take(self, share: Share[LazyKernel]) -> LazyKernel | None:
        with self._lock:
            return share.take(self._shares)

    def _has_compiled(self, process: subprocess.Popen[bytes], lazy: LazyKernel) -> bool:
        assert process.stdin
        assert process.stdout
        process.stdin.write(f"{_address_of(lazy)} {self._files[lazy].name}\n".encode())
        return any(line.rstrip().endswith(worker.DONE) for line in process.stdout)


def _new_process() -> subprocess.Popen[bytes]:
    flags = ["-O"] * sys.flags.optimize + ["-B"] * sys.dont_write_bytecode
    path = [*(each for each in sys.path if isinstance(each, str)), str(Path(__file__).parents[3])]
    settings = {"OPENBLAS_NUM_THREADS": "1"}
    if numba.config.CACHE_DIR:
        settings["NUMBA_CACHE_DIR"] = os.path.abspath(numba.config.CACHE_DIR)
    return subprocess.Popen(
        [sys.executable, *flags, "-c", worker.PROGRAM, *path],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # the caller meets any error again, and raises it
        env=os.environ | settings,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
