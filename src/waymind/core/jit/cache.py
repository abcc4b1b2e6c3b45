"""Keeps compiled kernels between runs: a file for each, named by its fingerprint.

A file is a SHA-256 digest and then a pickle of the machine code. Damaged code would crash the process, so
a file that does not match its digest is compiled and written anew.
"""

import contextlib
import hashlib
import pickle
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, compiler, registry, serialize
from numba.misc.appdirs import AppDirs

from waymind.core.jit.fingerprint import fingerprint

_DIGEST_BYTES = 32


def cache_folder() -> Path:
    """`NUMBA_CACHE_DIR` if that is set, or else the user's cache folder."""
    if numba.config.CACHE_DIR:
        return Path(numba.config.CACHE_DIR, "waymind")
    return Path(AppDirs("waymind", appauthor=False).user_cache_dir)


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """What a dispatcher asks before it compiles, and tells afterward. The folder need not be writable."""

    on_miss: Callable[[], None]

    def __init__(self, function: Any, signature: tuple[Any, ...], options: object) -> None:
        self._function, self._signature, self._options = function, signature, options
        self._name = self._file_name()

    @property
    def path(self) -> Path:
        return cache_folder() / self._name

    def load_overload(self, signature: Any, context: Any) -> Any:
        """The compiled kernel, or `None` if there is no sound file of it."""
        path = self.path
        try:
            content = path.read_bytes()
        except OSError:
            content = b""
        digest, payload = content[:_DIGEST_BYTES], content[_DIGEST_BYTES:]
        if digest != _digest(path, payload):
            self.on_miss()
            return None
        return compiler.CompileResult._rebuild(context, *pickle.loads(payload))

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # it holds addresses of this process
            return
        self._name = self._file_name()  # Numba reads its settings anew as it compiles
        path, payload = self.path, serialize.dumps(result._reduce())
        draft = path.with_suffix(f".{uuid.uuid4().hex}")
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                draft.write_bytes(_digest(path, payload) + payload)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)

    def _file_name(self) -> str:
        processor = registry.cpu_target.target_context.codegen().magic_tuple()
        key = fingerprint(self._function, self._signature, (self._options, processor))
        return f"{self._function.__name__}-{key}.nbc"


def _digest(path: Path, payload: bytes) -> bytes:
    """It covers the name too, so that one kernel's file cannot pass for another's."""
    return hashlib.sha256(path.name.encode() + payload).digest()
