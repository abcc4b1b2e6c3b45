"""Levels drawn as text."""

import numpy as np

from waymind.core.arrays import BoolGrid
from waymind.core.errors import InputError


def walls_in_text(text: str) -> BoolGrid:
    lines = text.strip("\r\n").splitlines()
    for number, line in enumerate(lines, 1):
        if len(line) != len(lines[0]):
            raise InputError(f"row {number} must be {len(lines[0])} characters long, got {len(line)}")
    return np.array([[character == "#" for character in line] for line in lines], np.bool_)
