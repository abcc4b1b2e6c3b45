"""ROS occupancy maps: a picture, and a YAML file that says how to read it and where it lies."""

from pathlib import Path

import numpy as np
import yaml
from numpy.typing import NDArray

from waymind.core import checks
from waymind.core.errors import InputError
from waymind.core.vec2 import Vec2
from waymind.formats.document import Document, Label, Pose
from waymind.formats.fields import Fields, parsed, within
from waymind.formats.files import Files, beside
from waymind.formats.pictures import decode
from waymind.formats.plain import one_grid

_FREE, _OCCUPIED, _UNKNOWN = range(3)
_LABELS = {_OCCUPIED: Label(("wall", "occupied")), _UNKNOWN: Label(("wall", "unknown"))}
_LONGEST_HEADER = 2**16  # characters
_SAVED_UNKNOWN = 205  # the grey that ROS's savers write


def read_ros(files: Files, path: Path) -> Document:
    header = _header(files.text(path))
    pose = Pose(checks.positive(header.number("resolution"), "resolution"), _origin(header))
    mode = checks.one_of(header.text("mode", "trinary").lower(), "mode", ("trinary", "scale", "raw"))
    states = _states_by_sum(header, mode)
    with within("image", header.text("image")):
        pixels = np.asarray(decode(files.bytes(beside(path, header.text("image"))))[0])
    sums = pixels[..., :3].sum(axis=2, dtype=np.uint16)
    cells = states[sums]
    cells[pixels[..., 3] < 255] = _UNKNOWN
    notes = []
    if mode == "trinary" and (cells[sums == 3 * _SAVED_UNKNOWN] == _FREE).any():
        notes.append("its free_thresh makes free ground of the grey that stands for unknown: 0.196 does not")
    return one_grid("ROS", cells, _LABELS)._replace(pose=pose, notes=notes)


def _header(text: str) -> Fields:
    checks.whole(len(text), "the number of characters in a ROS map's YAML", limit=_LONGEST_HEADER)
    try:
        values = yaml.load(text, yaml.BaseLoader)  # which makes nothing but text, lists and dictionaries
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise InputError(f"the YAML is cut off or malformed: {error}") from None
    if not isinstance(values, dict) or "image" not in values:
        raise InputError("it is no ROS map, which has the fields image, resolution and origin")
    return Fields(values, "the file")


def _origin(header: Fields) -> Vec2:
    pose = [parsed(value) for value in header.items("origin") or header.get("origin")]
    yaw = pose[2] if len(pose) == 3 else 0.0
    is_unset = str(yaw).lower().lstrip("-.") == "nan"  # as some savers leave it
    if not is_unset and abs(checks.number(yaw, "the origin's yaw")) > 1e-6:
        raise InputError(f"the origin's yaw must be 0, as a level cannot be turned, got {yaw:g}")
    return checks.point(pose[:2] if len(pose) == 3 else pose, "origin")


def _states_by_sum(header: Fields, mode: str) -> NDArray[np.uint8]:
    """What a pixel is, by the sum of its red, green and blue."""
    grey = np.arange(3 * 255 + 1) / 3
    free = checks.between(header.number("free_thresh", 0.196), "free_thresh", 0, 1)
    occupied = checks.between(header.number("occupied_thresh", 0.65), "occupied_thresh", 0, 1)
    negate = checks.one_of(header.text("negate", "0").lower(), "negate", ("0", "1", "false", "true"))
    if mode == "raw":
        chance = np.where(grey <= 100, grey / 100, np.nan)
    else:
        chance = (grey if negate in ("1", "true") else 255 - grey) / 255
    # Between the thresholds, only a trinary map means that nobody has looked.
    between = np.where(np.isnan(chance) | (mode == "trinary"), _UNKNOWN, _FREE)
    return np.select([chance > occupied, chance < free], [_OCCUPIED, _FREE], between).astype(np.uint8)
