"""Copies of one level as areas of another, so that one step of one world advances them all."""

import numpy as np
from numpy.typing import NDArray

from waymind.core import checks
from waymind.draw.pictures import Extra, Subject, image, size_for
from waymind.level.areas import Area
from waymind.level.areas.joining import repeated
from waymind.level.body import Body
from waymind.level.level import Level

_PICTURE_SIDE = 480  # pixels
_LAYERS = ("cells", "obstacles", "cones", "agents")


class Arenas:
    """So many copies of a level as it is now, laid out apart on one. `len` gives their number.

    Attributes:
        level: The one level, to make a `World` on. The copies are its areas `"0"`, `"1"` and so on; or
            `"0/cellar"`, if the level had areas of its own.
        offsets: (count, 2): what to add to a point of the given level to get its place in each arena.
    """

    def __init__(self, level: Level, count: int) -> None:
        checks.instance(level, "level", Level)
        self.level = repeated(level, checks.whole(count, "the number of arenas", least=1))
        self._one = repeated(level, 1)  # which has no other arena's edits, or coordinates, to depend on
        areas, each = list(self.level.areas.values()), len(self._one.areas)
        self._areas = [areas[first : first + each] for first in range(0, len(areas), each)]
        self._corners = np.array([own[0].origin for own in self._areas]) - areas[0].origin
        self.offsets = self._corners - level.origin

    def __len__(self) -> int:
        return len(self._areas)

    def areas_of(self, arena: int) -> list[Area]:
        """The areas that make up one arena: just one, unless the given level had several."""
        return list(self._areas[self._checked(arena)])

    def random_points(
        self,
        arena: int,
        n: int,
        seed: int | np.random.Generator = 0,
        body: Body | None = None,
        spacing: float = 0,
    ) -> NDArray[np.float64]:
        """`Level.random_points` in one arena, as it was made. A seed gives like places in every arena."""
        corner = self._corners[self._checked(arena)]
        return np.asarray(self._one.random_points(n, seed, body, spacing=spacing) + corner)

    def picture(self, arena: int, subject: Subject | None = None, *extras: Extra) -> NDArray[np.uint8]:
        """One arena as a (height, width, 3) array, with its areas one below another.

        `subject` and `extras` are as for `draw.image`.
        """
        shown, parts = self.level if subject is None else subject, []
        for area in self.areas_of(arena):
            size = size_for(area, _PICTURE_SIDE)
            parts.append(
                np.array(
                    image(shown, *extras, size=size, show=_LAYERS, legend=False, area=area).convert("RGB")
                )
            )
        width = max(part.shape[1] for part in parts)
        return np.concatenate([np.pad(part, [(0, 0), (0, width - part.shape[1]), (0, 0)]) for part in parts])

    def _checked(self, arena: int) -> int:
        return checks.whole(arena, "arena", limit=len(self) - 1)
