"""The eight directions from a cell to its neighbours."""

import math

import numpy as np

# Eighths of a turn from +x toward +y, so the odd ones are diagonal.
DX = np.array([1, 1, 0, -1, -1, -1, 0, 1])
DY = np.array([0, 1, 1, 1, 0, -1, -1, -1])
DIAGONAL = math.sqrt(2)
