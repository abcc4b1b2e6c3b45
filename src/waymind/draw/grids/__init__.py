"""Grids of cells: which of them show, and how they become a picture."""

from waymind.draw.grids.cells import area_ids_at, cells_in, cells_on_screen, cells_round, centers_of
from waymind.draw.grids.mosaic import Mosaic

__all__ = ["Mosaic", "area_ids_at", "cells_in", "cells_on_screen", "cells_round", "centers_of"]
