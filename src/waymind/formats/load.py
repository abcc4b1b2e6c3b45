"""From a path to a level."""

import os
from pathlib import Path

import numpy as np

from waymind.core.errors import LevelFileError
from waymind.level.level import Level


def load_level(path: str | os.PathLike[str]) -> Level:
    """Read a Moving AI `.map`."""
    try:
        _, _, _, height, _, width, _, *rows = Path(path).read_text("utf-8-sig").split()
        cells = np.frombuffer("".join(rows).encode(), "S1").reshape(int(height), int(width))
    except (OSError, ValueError) as error:
        raise LevelFileError(f"{path}: {error}") from None
    level = Level.from_array(np.isin(cells, [b"@", b"O", b"T"]))
    level.set_cells(cells == b"W", blocks_movement=True)
    return level
