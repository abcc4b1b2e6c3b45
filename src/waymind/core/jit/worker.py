"""The process that compiles kernels into the cache: one for each line that it is sent."""

import gc
import os
import pkgutil
import signal
import sys
import threading
from queue import SimpleQueue

DONE = b"waymind: compiled"

# Nothing is imported before the path is the parent's, and the parent's script is never run.
PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def serve() -> None:
    """It ends at the first kernel that it cannot provide, and leaves that to the parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # what Ctrl-C means is for the game to say
    gc.disable()
    requests = SimpleQueue[bytes]()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    try:
        while _provide(*requests.get().decode().split()):
            os.write(sys.stdout.fileno(), DONE + b"\n")
    finally:
        os._exit(1)


def _listen(requests: SimpleQueue[bytes]) -> None:
    """The pipe closes however the parent ends, so no worker outlives it."""
    for line in sys.stdin.buffer:
        requests.put(line)
    os._exit(0)


def _provide(address: str, file_name: str) -> bool:
    gc.collect()
    gc.freeze()  # what is left stays in use, and need not be scanned again
    lazy = pkgutil.resolve_name(address).lazy
    if lazy.cache_file().name != file_name:  # the parent has other code or other settings
        return False
    lazy.load()
    return bool(lazy.cache_file().exists())
