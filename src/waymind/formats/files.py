"""Reading a level's files, within the limits on their size."""

import json
import stat
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from waymind.core.errors import InputError
from waymind.core.limits import MAX_FILE_BYTES


class Allowance:
    """How much more of something one load may use, so that a small file cannot ask for endless work."""

    def __init__(self, amount: float, refusal: str) -> None:
        self._left = amount
        self._refusal = refusal

    def spend(self, amount: float) -> None:
        self._left -= amount
        if self._left < 0:
            raise InputError(self._refusal)


class Files:
    """A level file and those that it refers to, which share the limits."""

    def __init__(self) -> None:
        limit = f"the limit of {MAX_FILE_BYTES >> 20} MB"
        self._bytes = Allowance(MAX_FILE_BYTES, f"the file is larger than {limit}")
        self._tiles = Allowance(MAX_FILE_BYTES // 4, f"unpacked, the layers are larger than {limit}")

    def unpack(self, tiles: int) -> None:
        """Call this before making room for a grid."""
        self._tiles.spend(tiles)

    def bytes(self, path: Path) -> bytes:
        try:
            status = path.stat()
            if not stat.S_ISREG(status.st_mode):
                raise OSError("it is a folder" if stat.S_ISDIR(status.st_mode) else "it is no regular file")
        except (OSError, ValueError) as error:
            raise _unreadable(error) from None
        self._bytes.spend(status.st_size)
        try:
            content = path.read_bytes()
        except OSError as error:
            raise _unreadable(error) from None
        if not content:
            raise InputError("the file is empty")
        return content

    def text(self, path: Path) -> str:
        try:
            return self.bytes(path).decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError(f"the file must be saved as UTF-8, and byte {error.start} is not") from None

    def json(self, path: Path) -> Any:
        content = self.bytes(path)
        try:
            return json.loads(content)
        except ValueError as error:
            raise InputError(f"the JSON is cut off or malformed: {error}") from None

    def xml(self, path: Path) -> Element:
        content, builder, parser = self.bytes(path), TreeBuilder(), expat.ParserCreate()
        parser.buffer_text = True
        parser.StartDoctypeDeclHandler = _refuse_definitions
        parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
        parser.CharacterDataHandler = builder.data
        try:
            parser.Parse(content, True)
        except (expat.ExpatError, LookupError, ValueError) as error:
            raise InputError(f"the XML is cut off or malformed: {error}") from None
        return builder.close()


def beside(path: Path, reference: str) -> Path:
    """The file that another refers to."""
    return path.parent / reference.replace("\\", "/")


def _unreadable(error: Exception) -> InputError:
    return InputError(f"the file cannot be read: {getattr(error, 'strerror', None) or error}")


def _refuse_definitions(_name: str, _system: str | None, _public: str | None, has_own: bool) -> None:
    if has_own:
        raise expat.ExpatError("its DOCTYPE defines entities or attributes, which no level needs")
