"""Public game maps and benchmarks. They are not ours to ship, so tests skip where they are absent."""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

DATA = Path(os.environ.get("WAYMIND_DATA", Path(__file__).parents[2] / "shared" / "data"))

# Once the folder is there, or has been named, maps that cannot be read are failures.
ARE_EXPECTED = "WAYMIND_DATA" in os.environ or os.path.lexists(DATA)

needs_real_levels = pytest.mark.skipif(
    not ARE_EXPECTED, reason="the public maps are absent: set WAYMIND_DATA to their folder"
)


def files_like(pattern):
    """With no match, the pattern itself, so that a test over them fails and does not pass on nothing."""
    return sorted(DATA.glob(pattern)) or [DATA / pattern]


class Scenario(NamedTuple):
    start: tuple[int, int]
    goal: tuple[int, int]
    length: float


def scenarios(path):
    rows = [line.split() for line in path.read_text().splitlines()[1:] if line.strip()]
    return [Scenario((int(r[4]), int(r[5])), (int(r[6]), int(r[7])), float(r[8])) for r in rows]


def land_of(path):
    """Where a Moving AI map can be walked, read without the library's help."""
    return np.array([[character in ".GS" for character in row] for row in path.read_text().split()[7:]])
