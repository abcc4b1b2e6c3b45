"""Runs a task for each seed on a Dask cluster."""

import asyncio
import operator
import pickle
import socket
import zlib
from collections.abc import Sequence
from functools import partial
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

import waymind as wm
from waymind.cli.output import say
from waymind.cli.trials.runners import Failure, Result, Results, Task, attempt
from waymind.core.errors import bad_input
from waymind.core.extras import import_extra

_ANSWER_SECONDS = 10


def import_dask() -> ModuleType:
    return import_extra("distributed", "--scheduler", '"dask[distributed]"')


def on_cluster(task: Task[Result], seeds: Sequence[int], address: str) -> Results[Result]:
    """If a worker dies, Dask gives its runs to another."""
    dask = import_dask()
    packed = zlib.compress(pickle.dumps(partial(attempt, task)), 1)
    with _connect(dask, address) as client:
        if not client.nthreads():
            say(f"waiting for a worker to join {address}", stderr=True)
        suspects = []
        for seed, result in _gather(dask, client, packed, seeds):
            if isinstance(result, dask.KilledWorker):
                suspects.append(seed)
            else:
                yield seed, _as_result(result)
        # Dask blames every run that a dying worker held, even in its queue. Alone, each answers for itself.
        for seed in sorted(suspects):
            yield from ((seed, _as_result(result)) for _, result in _gather(dask, client, packed, [seed]))


def _connect(dask: ModuleType, address: str) -> Any:
    """A client alone would try a closed port for half a minute, and wait for ever on a web server."""
    host_and_port = _host_and_port(address)
    try:
        socket.create_connection(host_and_port, _ANSWER_SECONDS).close()
        kind = asyncio.run(asyncio.wait_for(_kind_at(dask, address), _ANSWER_SECONDS))
        if kind not in ("Worker", "Nanny"):
            return dask.Client(address, set_as_default=False)
        cause = f"it is a {kind.lower()}"
    except Exception as error:  # a stranger's answer can raise anything
        cause = Failure.of(error).cause
    raise wm.WaymindError(f"no Dask scheduler answers at {address}: {cause}")


async def _kind_at(dask: ModuleType, address: str) -> str:
    async with dask.rpc(address, connection_args=dask.Security().get_connection_args("client")) as server:
        return str((await server.identity())["type"])


def _host_and_port(address: str) -> tuple[str, int]:
    try:
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        if parts.scheme in ("tcp", "tls") and parts.hostname and parts.port and not parts.path:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise bad_input("--scheduler", "HOST:PORT, tcp://HOST:PORT or tls://HOST:PORT", address)


def _gather(dask: ModuleType, client: Any, packed: bytes, seeds: Sequence[int]) -> Results[Any]:
    """Each run's result, or the exception that Dask has for it."""
    # The task travels once, and as bytes, so the scheduler needs no waymind. Unlike scattered data, it can be
    # sent again when the workers that held it have died.
    task = client.submit(pickle.loads, client.submit(zlib.decompress, packed, pure=False))
    pending = {client.submit(operator.call, task, seed): seed for seed in seeds}
    for future in dask.as_completed(pending, loop=client.loop):
        try:
            result = future.result()
        except Exception as error:
            result = error
        yield pending.pop(future), result


def _as_result(result: Result | Exception) -> Result | Failure:
    return Failure.of(result) if isinstance(result, Exception) else result
