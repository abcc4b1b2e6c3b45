import struct
import zlib

import numpy as np
import pytest
from PIL import Image

import waymind as wm
from tests.formats.editors import drawn

SHADES = np.array([[0, 0.4, 0.6, 1]])


@pytest.mark.parametrize(
    ("white", "kind", "suffix"),
    [
        (1, np.float32, "tif"),
        (1.1, np.float32, "tif"),
        (255, np.float32, "tif"),
        (65535, np.float32, "tif"),
        (1, np.int32, "tif"),
        (255, np.int32, "tif"),
        (65535, np.int32, "tif"),
        (2**31 - 1, np.int32, "tif"),
        (65535, np.uint16, "tif"),
        (65535, np.uint16, "png"),
    ],
)
def test_the_darker_half_is_wall_at_any_depth(tmp_path, white, kind, suffix):
    values = SHADES * white
    Image.fromarray((values if kind is np.float32 else values.round()).astype(kind)).save(
        tmp_path / f"a.{suffix}"
    )
    assert drawn(wm.load_level(tmp_path / f"a.{suffix}")) == "##.."


@pytest.mark.parametrize("white", [15, 1023, 65535])
def test_a_pgm_says_what_is_white(load, white):
    assert (
        drawn(load(f"P2 4 1 {white} 0 {int(0.4 * white)} {int(0.6 * white)} {white}\n", name="a.pgm"))
        == "##.."
    )


def test_what_is_no_number_is_wall_and_infinity_is_white(tmp_path):
    Image.fromarray(np.array([[np.nan, -np.inf, np.inf, 0.9]], np.float32)).save(tmp_path / "a.tif")
    assert drawn(wm.load_level(tmp_path / "a.tif")) == "##.."


def png(bits, channels, pixels, clear):
    """Pillow writes few of the depths that it reads."""
    row = "".join(f"{value:0{bits}b}" * channels for value in pixels)
    chunks = {
        b"IHDR": struct.pack(">IIBBxxx", len(pixels), 1, bits, 0 if channels == 1 else 2),
        b"tRNS": struct.pack(">H", clear) * channels,
        b"IDAT": zlib.compress(b"\0" + int(row, 2).to_bytes(len(row) // 8)),
        b"IEND": b"",
    }
    packed = (
        struct.pack(f">I4s{len(data)}sI", len(data), tag, data, zlib.crc32(tag + data))
        for tag, data in chunks.items()
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(packed)


@pytest.mark.parametrize(("bits", "channels"), [(2, 1), (4, 1), (8, 1), (16, 1), (8, 3), (16, 3)])
def test_a_clear_colour_is_free_at_any_depth(tmp_path, bits, channels):
    white = 2**bits - 1
    dark = white // 3 - (bits > 2)
    (tmp_path / "a.png").write_bytes(png(bits, channels, [0, dark, white, 0], clear=dark))
    assert drawn(wm.load_level(tmp_path / "a.png")) == "#..#"
