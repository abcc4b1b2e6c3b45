"""The tile numbers of a Tiled layer, in any encoding, whole or in chunks."""

import base64
import zlib
from typing import Any

import numpy as np
import zstandard
from numpy.typing import NDArray

from waymind.core import checks
from waymind.core.errors import InputError, bad_input
from waymind.core.limits import MAX_SIDE
from waymind.core.vec2 import Vec2
from waymind.formats.fields import Fields, whole_numbers
from waymind.formats.files import Files

_ZLIB_OR_GZIP = 32 + zlib.MAX_WBITS
_SEPARATORS = str.maketrans(",\r\n", "   ")


def read_grid(files: Files, layer: Fields, tiled_map: Fields) -> tuple[NDArray[np.uint32], Vec2]:
    """A layer's tiles, and the column and row of the first."""
    corner = layer.vector("x", "y", 0)
    if tiled_map.number("infinite", 0) and not layer.items("chunks") and _is_blank(layer.get("data", "")):
        return np.zeros((0, 0), np.uint32), corner
    if not layer.items("chunks"):
        rows, columns = (layer.side(key, tiled_map.whole(key, 0)) for key in ("height", "width"))
        files.unpack(rows * columns)
        return _decode(layer, layer.get("data"), rows, columns), corner

    chunks = layer.children("chunks")
    starts = np.array([[chunk.whole(key, least=-(2**32)) for key in "yx"] for chunk in chunks])
    sizes = np.array([[chunk.side("height"), chunk.side("width")] for chunk in chunks])
    top, left = first = starts.min(axis=0).tolist()
    rows, columns = ((starts + sizes).max(axis=0) - first).tolist()
    checks.whole(max(rows, columns), "the span of its chunks in tiles", limit=MAX_SIDE)
    files.unpack(max(rows * columns, int(sizes.prod(axis=1).sum())))
    grid = np.zeros((rows, columns), np.uint32)
    for chunk, (y, x), (height, width) in zip(chunks, (starts - first).tolist(), sizes.tolist(), strict=True):
        grid[y : y + height, x : x + width] = _decode(layer, chunk.get("data"), height, width)
    return grid, corner + Vec2(left, top)


def _is_blank(data: Any) -> bool:
    return not (data.strip() if isinstance(data, str) else data)


def _decode(layer: Fields, data: Any, rows: int, columns: int) -> NDArray[np.uint32]:
    encoding = layer.text("encoding", "csv")
    if encoding not in ("csv", "base64"):
        raise bad_input("the encoding", "csv or base64", encoding)
    if isinstance(data, str) and encoding == "csv":
        data = _from_csv(data)
    elif isinstance(data, str):
        data = _from_base64(data, layer.text("compression", ""), rows * columns * 4)
    return whole_numbers(data, "the data", rows, columns)


def _from_csv(text: str) -> NDArray[np.int64]:
    line = text.translate(_SEPARATORS).strip()
    try:
        return np.loadtxt([line], np.int64, comments=None, ndmin=1) if line else np.zeros(0, np.int64)
    except ValueError:
        raise InputError("the data must be whole numbers between commas") from None


def _from_base64(text: str, compression: str, size: int) -> NDArray[np.uint32]:
    if compression not in ("", "zlib", "gzip", "zstd"):
        raise bad_input("the compression", "zlib, gzip or zstd", compression)
    try:
        content = base64.b64decode("".join(text.split()), validate=True)
        # One byte more than is due shows that there is too much, without unpacking it all.
        if compression == "zstd":
            content = zstandard.ZstdDecompressor().stream_reader(content).read(size + 1)
        elif compression:
            content = zlib.decompressobj(_ZLIB_OR_GZIP).decompress(content, size + 1)
    except (ValueError, zlib.error, zstandard.ZstdError) as error:
        raise InputError(f"the {compression or 'base64'} data is damaged: {error}") from None
    if len(content) != size:
        found = "more" if len(content) > size else f"only {len(content)}"
        raise InputError(f"the data must unpack to the {size} bytes that its size declares, got {found}")
    return np.frombuffer(content, "<u4")
