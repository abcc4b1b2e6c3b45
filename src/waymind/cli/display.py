"""Whether a window can be opened."""

import importlib.util
import os
import sys

_OFF_SCREEN = ("dummy", "offscreen")


def why_no_window() -> str | None:
    """The reason that there can be none, or `None` if there can."""
    if sys.platform not in ("win32", "darwin") and not any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY"))
    ):
        return "There is no display"
    if importlib.util.find_spec("pygame") is None:
        return "A window needs pygame (pip install pygame-ce)"
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    import pygame

    try:
        pygame.display.init()
    except pygame.error:
        return "There is no display"
    return "There is no display" if pygame.display.get_driver() in _OFF_SCREEN else None
