"""Pictures, with a pixel to a cell."""

import io
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageFile, ImageOps, UnidentifiedImageError

from waymind.core import checks
from waymind.core.arrays import BoolGrid
from waymind.core.errors import InputError, bad_input
from waymind.core.limits import MAX_SIDE
from waymind.formats.document import Document, Label
from waymind.formats.fields import listed
from waymind.formats.plain import one_grid

_FORMATS = ("PNG", "BMP", "GIF", "JPEG", "WEBP", "TIFF", "PPM", "TGA")
_HALF = 128
_JPEG_TOLERANCE = 48  # in each channel: its colours drift
_COLOURS_LISTED = 8
_WHITES = (1, 2**8, 2**16, 2**31, 2**32)
_GREY_STEPS = {"L;2": 85, "L;4": 17}


def read_picture(content: bytes, colours: Sequence[str]) -> Document:
    """Walls are the dark pixels, or those of the given colours. Transparent ones never are."""
    picture, tolerance = decode(content)
    opaque = np.asarray(picture.getchannel("A")) >= _HALF
    if not colours:
        walls = opaque & (np.asarray(picture.convert("L")) < _HALF)
    elif "*" in colours:
        walls = opaque
    else:
        walls = opaque & _coloured(picture, colours, tolerance)
        if not walls.any():
            raise InputError(
                f"no pixel is {listed(colours)}. The commonest are {listed(_commonest(picture))}"
            )
    return one_grid("picture", walls.view(np.uint8), {1: Label(("wall",))})


def decode(content: bytes) -> tuple[Image.Image, int]:
    """In RGBA of 8 bits, and how far its colours may have drifted."""
    try:
        # Pillow's warning of a huge picture would come before the refusal of one.
        with warnings.catch_warnings(action="ignore"):
            picture = Image.open(io.BytesIO(content), formats=_FORMATS)
        checks.whole(max(picture.size), "the picture's side in pixels", limit=MAX_SIDE)
        tolerance = _JPEG_TOLERANCE if picture.format == "JPEG" else 0
        stored_as = _raw_mode(picture)
        ImageOps.exif_transpose(picture, in_place=True)
        return _in_8_bits(picture, stored_as).convert("RGBA"), tolerance
    except InputError:
        raise
    except UnidentifiedImageError:
        raise InputError(f"the file is no picture in any of {', '.join(_FORMATS)}") from None
    except Image.DecompressionBombError:
        raise InputError(f"the picture's sides must be at most {MAX_SIDE} pixels") from None
    except Exception as error:  # Pillow's decoders raise many kinds
        raise InputError(f"the picture is cut off or damaged: {error}") from None


def _raw_mode(picture: ImageFile.ImageFile) -> str:
    """Pillow's name for how the file holds its pixels. It is forgotten once they are read."""
    arguments = picture.tile[0][3] if picture.tile else ""
    return str(arguments[0] if isinstance(arguments, tuple) and arguments else arguments)


def _in_8_bits(picture: Image.Image, stored_as: str) -> Image.Image:
    """A conversion would clip deep grey and not scale it, and leaves the clear colour at the file's depth."""
    clear = picture.info.get("transparency")
    if picture.mode.startswith(("I", "F")):
        values = np.asarray(picture)
        values = values.view(np.uint32) if stored_as.startswith("I;32") and "S" not in stored_as else values
        grey = np.nan_to_num(values * np.float32(256 / _white_of(values, stored_as))).clip(0, 255)
        alpha = np.where(values == clear, np.uint8(0), np.uint8(255))
        return Image.merge("LA", [Image.fromarray(grey.astype(np.uint8)), Image.fromarray(alpha)])
    if stored_as == "RGB;16B" and isinstance(clear, tuple):
        picture.info["transparency"] = tuple(channel >> 8 for channel in clear)
    elif stored_as in _GREY_STEPS and isinstance(clear, int) and clear * _GREY_STEPS[stored_as] < 256:
        picture.info["transparency"] = clear * _GREY_STEPS[stored_as]
    return picture


def _white_of(values: NDArray[Any], stored_as: str) -> float:
    """Floats and 32 bits have no set range, so theirs is the first of the usual ones that about fits."""
    if stored_as == "I;12":
        return 2**12
    if not stored_as.startswith(("F", "I;32")):
        return 2**16
    peak = values.max(initial=0, where=np.isfinite(values))
    return next((white for white in _WHITES if peak <= 1.5 * white), _WHITES[-1])


def _coloured(picture: Image.Image, colours: Sequence[str], tolerance: int) -> BoolGrid:
    pixels = np.asarray(picture)[..., :3]
    found = np.zeros(pixels.shape[:2], np.bool_)
    for colour in colours:
        try:
            wanted = np.array(ImageColor.getrgb(colour)[:3])
        except ValueError:
            raise bad_input("solid", 'a colour, such as "red" or "#ff0000"', colour) from None
        found |= ((pixels >= wanted - tolerance) & (pixels <= wanted + tolerance)).all(axis=2)
    return found


def _commonest(picture: Image.Image) -> list[str]:
    pixels = np.asarray(picture).view(">u4")
    colours, counts = np.unique(pixels[pixels & 0xFF >= _HALF] >> 8, return_counts=True)
    return [f"#{colour:06x}" for colour in colours[np.argsort(-counts, kind="stable")[:_COLOURS_LISTED]]]
