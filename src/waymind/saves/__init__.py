"""Saved games, whose format is in docs/save-format.md. Read `loading.py` first.

It reads all that a world holds, and writes only to a new one that nobody has yet been handed.
"""

from waymind.saves.loading import load_world
from waymind.saves.saving import save_world
from waymind.world.world import World

__all__ = ["load_world"]

World._save = save_world
