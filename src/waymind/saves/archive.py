"""The zip that a save is: members of JSON and of NumPy tables, within the limits on their size."""

import io
import json
import math
import os
import zipfile
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from waymind.core.errors import InputError, bad_input
from waymind.core.files import File, replacing
from waymind.core.limits import MAX_SAVE_BYTES, MAX_SAVE_TEXT_BYTES
from waymind.core.release import VERSION

FORMAT = 1
LASTING, EXACT = "world", "exact"  # the folders of its two parts
_KIND, _MANIFEST = "waymind save", "save.json"
_QUICKEST = 1  # of zlib's levels, since a game saves between two frames


def name_of(file: Any, method: str) -> str:
    """What to call a user's file in an error. It must be a path, or be open in binary for a method."""
    if isinstance(file, str | os.PathLike):
        return os.fspath(file)
    if isinstance(file, io.TextIOBase) or not callable(getattr(file, method, None)):
        raise bad_input("file", "a path or a binary file", file)
    return name if isinstance(name := getattr(file, "name", None), str) else "the save"


def write_archive(file: File, documents: dict[str, Any], arrays: dict[str, NDArray[Any]]) -> None:
    manifest = {"kind": _KIND, "format": FORMAT, "release": VERSION}
    members = {_MANIFEST: json.dumps(manifest).encode()}
    members |= {name: json.dumps(each, separators=(",", ":")).encode() for name, each in documents.items()}
    members |= {name: _npy_of(array) for name, array in arrays.items()}
    _check_sizes({name: len(content) for name, content in members.items()})
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, _QUICKEST)
    if isinstance(file, str | os.PathLike):
        with replacing(file) as new:
            new.write(packed.getvalue())
    else:
        file.write(packed.getvalue())


class Archive:
    """All of a save, unpacked. Every checksum has held, and its format is one that this release reads."""

    def __init__(self, file: File) -> None:
        self._documents: dict[str, Any] = {}
        with _opened(file) as archive:
            members = {member.filename: member for member in archive.infolist()}
            if _MANIFEST not in members:
                raise InputError(f"it is no waymind save, as it has no {_MANIFEST}")
            _check_sizes({_MANIFEST: members[_MANIFEST].file_size})
            self._members = {_MANIFEST: _unpacked(archive, members[_MANIFEST])}
            self.format, self.release = _versions_in(self.document(_MANIFEST))
            _check_sizes({name: member.file_size for name, member in members.items()})
            self._members = {name: _unpacked(archive, member) for name, member in members.items()}

    def __contains__(self, name: str) -> bool:
        return name in self._members

    def document(self, name: str) -> Any:
        if name not in self._documents:
            content = self._member(name)
            try:
                self._documents[name] = json.loads(content)
            except (ValueError, RecursionError) as error:
                raise InputError(f"{name} is damaged: {error}") from None
        return self._documents[name]

    def array(self, name: str) -> NDArray[Any]:
        """A read-only one. Unlike `np.load`, it makes no room for a shape that the bytes do not bear out."""
        content = self._member(name)
        file = io.BytesIO(content)
        try:
            np.lib.format.read_magic(file)
            shape, _, dtype = np.lib.format.read_array_header_1_0(file)
            if len(shape) != 1 or math.prod(shape) * dtype.itemsize != len(content) - file.tell():
                raise ValueError(f"its bytes are not those of a table of shape {shape}")
            return np.frombuffer(content, dtype, offset=file.tell())
        except Exception as error:
            raise InputError(f"{name} is damaged: {error}") from None

    def _member(self, name: str) -> bytes:
        if name not in self._members:
            raise InputError(f"{name} is missing")
        return self._members[name]


def _opened(file: File) -> zipfile.ZipFile:
    source: File = file
    if isinstance(file, str | os.PathLike):
        if os.path.exists(file) and not os.path.isfile(file):  # a pipe or a device might never end
            raise InputError("it is no regular file")
    elif not _can_seek(file):
        source = io.BytesIO(file.read(MAX_SAVE_BYTES))
    try:
        return zipfile.ZipFile(source)
    except zipfile.BadZipFile as error:
        raise InputError(f"it is empty, cut off, damaged or no waymind save ({error})") from None


def _can_seek(file: IO[bytes]) -> bool:
    return hasattr(file, "seekable") and file.seekable()


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    try:
        # By no other method does `zipfile` stop at the size that the member claims.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("it is neither stored nor deflated")
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except Exception as error:
        raise InputError(f"{member.filename} is damaged: {str(error) or 'it is cut off'}") from None


def _versions_in(manifest: Any) -> tuple[int, str]:
    if not isinstance(manifest, dict) or manifest.get("kind") != _KIND:
        raise InputError(f"it is no waymind save, as {_MANIFEST} does not say so")
    version, release = manifest.get("format"), manifest.get("release")
    if type(version) is not int or version < 1 or not isinstance(release, str):
        raise InputError(f"{_MANIFEST} is damaged: it must give a format version and a release")
    if version > FORMAT:
        raise InputError(
            f"it has format version {version}, from a newer waymind ({release:.20}), "
            f"and waymind {VERSION} reads up to version {FORMAT}"
        )
    return version, release


def _check_sizes(sizes: dict[str, int]) -> None:
    if sum(sizes.values()) > MAX_SAVE_BYTES:
        raise InputError(f"unpacked, it is larger than the limit of {MAX_SAVE_BYTES >> 20} MB")
    for name, size in sizes.items():
        if name.endswith(".json") and size > MAX_SAVE_TEXT_BYTES:
            raise InputError(f"unpacked, {name} is larger than the limit of {MAX_SAVE_TEXT_BYTES >> 20} MB")


def _npy_of(array: NDArray[Any]) -> bytes:
    file = io.BytesIO()
    np.lib.format.write_array(file, array, (1, 0), allow_pickle=False)
    return file.getvalue()
