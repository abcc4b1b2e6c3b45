"""The town's maps, joined into one level."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import waymind as wm

_STREETS = """
    ..................T...~~~--###############
    .######..######.T.....~~~--###############
    .######..######.......~~~--###############
    .######..######..####.~~~--###############
    .######..######..####.~~~--###############
    .######..######..####.~~~--###############
    ...:.......:.....####.~~~--#########......
    ...:...T...:.....####.~~~--::::::.....T...
    ...::::::::::::::::...~~~--::::::......uT.
    ......::l:::::l::.....~~~--#::::..........
    .T....:===:::===:.....~~~--#::::..T.......
    ......:m:m:::m:m::::::~~~--#:::::::::::...
    ...T..:::::o::::::::::~~~--#:::::::::::...
    ......:m:m:::m:m:.....~~~--#::::....::sF..
    ......::m:m:m:m::..T..~~~--#::::....::sF..
    ...:::::::::::::::....~~~--#...:..T...:...
    ...:.......:..+++G+++.~~~--#...:......:..T
    ...:.......:..+ccccc+.~~~--####S###...:...
    .######.#####.+ccccc+.~~~--##_____#.######
    .######.#####.+fcccf+.~~~--##__k_x#.######
    .######.#####.+ccccc+.~~~w-##____x#.######
    .######.#####.+ccfcc+.~~~--##xx_xx#.######
    .######.#####.+++++++.~~~w-########.######
    ..........T...........~~~--#..............
"""
_COTTAGE = """
    ######
    #b__b#
    #____#
    #____#
    ##e###
"""
_CABIN = """
    ####
    #b_#
    #__#
    #__#
    #e##
"""
_NORTH_FACING_COTTAGE = """
    ##e###
    #____#
    #____#
    #b__b#
    ######
"""
_HUT = """
    ###e#
    #___#
    #___#
    #b_b#
    #####
"""
_TAVERN = """
    #########
    #i=_t__^#
    #_=t=t__#
    #___t__t#
    #t____t=#
    #=t____t#
    ####e####
"""
_UPSTAIRS = """
    ######
    #^__b#
    #____#
    #____#
    #b__b#
    ######
"""
_DECK = """
    _a_a_a__
    ________
    ________
"""

STORE_KEY = "store"
_SHUTS_AFTER = 0.5  # seconds
_WORKPLACES = {"f": "field", "s": "forge", "k": "store", "w": "jetty", "i": "bar", "l": "stall", "u": "wood"}
_PLACES = {"m": "market", "t": "tavern", "a": "bridge", "b": "bed", "e": "door", "^": "stairs", **_WORKPLACES}
_LEGEND: dict[str, Any] = {
    **{character: {"marker": name} for character, name in _PLACES.items()},
    **dict.fromkeys("_:-c", "floor"),
    **{character: {"height": 1} for character in "=oFx+"},
    ".": {"terrain": "grass", "cost": 1.5},
    "T": "wall",
    "~": {"height": 0},
    "G": {"traversal": wm.Door(close_after=_SHUTS_AFTER), "height": 1},
    "S": {"traversal": wm.Door(STORE_KEY, close_after=_SHUTS_AFTER)},
}


class Site(NamedTuple):
    """An area's drawing, and where its corner is shown on the streets."""

    text: str
    corner: wm.Vec2

    @property
    def rows(self) -> list[str]:
        return self.text.split()


SITES = {
    "streets": Site(_STREETS, wm.Vec2(0, 0)),
    "west cottage": Site(_COTTAGE, wm.Vec2(1, 1)),
    "north cottage": Site(_COTTAGE, wm.Vec2(9, 1)),
    "cabin": Site(_CABIN, wm.Vec2(17, 3)),
    "farmhouse": Site(_NORTH_FACING_COTTAGE, wm.Vec2(1, 18)),
    "hut": Site(_HUT, wm.Vec2(8, 18)),
    "east cottage": Site(_NORTH_FACING_COTTAGE, wm.Vec2(36, 18)),
    "tavern": Site(_TAVERN, wm.Vec2(27, 0)),
    "upstairs": Site(_UPSTAIRS, wm.Vec2(36, 0)),
    "bridge": Site(_DECK, wm.Vec2(21, 10)),
}


def build_town() -> wm.Level:
    """A home's key is the name of its area."""
    maps = {name: wm.Level.from_text(site.text, legend=_LEGEND) for name, site in SITES.items()}
    level = wm.Level.join(maps)
    for link in *_front_doors(level), _stairs(level), *_bridge_ends(level):
        level.add(link)
    return level


def _street_under(area: wm.Area, point: wm.Vec2) -> wm.Vec2:
    street: wm.Vec2 = area.level.areas["streets"].to_level(SITES[area.name].corner + area.from_level(point))
    return street


def _front_doors(level: wm.Level) -> Iterator[wm.Link]:
    for name, area in level.areas.items():
        for mat in area.markers("door"):
            step = _street_under(area, mat.position)
            level.set_cells(level.cell_at(step))  # a doorway in the block that stands for the building
            door = wm.Door(None if name == "tavern" else name, close_after=_SHUTS_AFTER)
            yield wm.Link(step, mat.position, instant=True, traversal=door, name=name)


def _stairs(level: wm.Level) -> wm.Link:
    foot, head = (level.areas[name].markers("stairs")[0].position for name in ("tavern", "upstairs"))
    return wm.Link(foot, head, instant=True, name="stairs")


def _bridge_ends(level: wm.Level) -> Iterator[wm.Link]:
    """A lane each way, so that nobody steps off the deck into someone who is stepping on."""
    deck = level.areas["bridge"]
    west, east = 0.5, deck.size.x - 0.5
    for y, entry, exit in (1.5, east, west), (2.5, west, east):
        on, off = deck.to_level((entry, y)), deck.to_level((exit, y))
        yield wm.Link(_street_under(deck, on), on, instant=True, one_way=True)
        yield wm.Link(off, _street_under(deck, off), instant=True, one_way=True)
