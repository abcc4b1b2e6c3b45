"""Pictures, with a pixel to a cell."""

import io
import warnings
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageColor, ImageOps, UnidentifiedImageError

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


def read_picture(content: bytes, colours: Sequence[str]) -> Document:
    """Walls are the dark pixels, or those of the given colours. Transparent ones never are."""
    picture, tolerance = _decode(content)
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


def _decode(content: bytes) -> tuple[Image.Image, int]:
    try:
        # Pillow's warning of a huge picture would come before the refusal of one.
        with warnings.catch_warnings(action="ignore"):
            picture: Image.Image = Image.open(io.BytesIO(content), formats=_FORMATS)
        checks.whole(max(picture.size), "the picture's side in pixels", limit=MAX_SIDE)
        tolerance = _JPEG_TOLERANCE if picture.format == "JPEG" else 0
        ImageOps.exif_transpose(picture, in_place=True)
        if picture.mode.startswith("I"):  # 16 bits, which a conversion would clip and not scale
            picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
        return picture.convert("RGBA"), tolerance
    except InputError:
        raise
    except UnidentifiedImageError:
        raise InputError(f"the file is no picture in any of {', '.join(_FORMATS)}") from None
    except Image.DecompressionBombError:
        raise InputError(f"the picture's sides must be at most {MAX_SIDE} pixels") from None
    except Exception as error:  # Pillow's decoders raise many kinds
        raise InputError(f"the picture is cut off or damaged: {error}") from None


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
