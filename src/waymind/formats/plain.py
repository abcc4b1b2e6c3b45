"""The formats that are one grid and nothing more: Moving AI maps and text drawings."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

from waymind.core.affine import Affine
from waymind.core.errors import InputError
from waymind.core.vec2 import Vec2
from waymind.formats.document import Document, Item, Label, Layer, Piece, Tiles
from waymind.formats.fields import Fields
from waymind.formats.outlines import Outline
from waymind.level.shapes import door_of
from waymind.level.text import Symbol, check_characters, code_points, lines_of, read_drawing

_LONGEST_HEADER = 8  # lines
_MOVING_AI = {
    "@": Label(("wall", "@")),
    "O": Label(("wall", "O")),
    "T": Label(("wall", "tree", "T")),
    "W": Label(("wall", "water", "W"), {"blocks_sight": False}),
    "S": Label(("swamp", "S")),
}


def one_grid(file_format: str, grid: NDArray[Any], labels: Mapping[int, Label], *more: Layer) -> Document:
    tiles = Tiles(grid, {number: Piece((label,)) for number, label in labels.items()})
    return Document(file_format, [Layer("cells", "tiles", tiles=tiles), *more], Vec2(*grid.shape[::-1]))


def read_moving_ai(text: str) -> Document:
    lines = [line.strip() for line in lines_of(text) if line.strip()]
    opening = [line.lower().split() for line in lines[:_LONGEST_HEADER]]
    if ["map"] not in opening:
        raise InputError("a Moving AI map must open with the lines type, height, width and map")
    end = opening.index(["map"])
    header = Fields({key: " ".join(rest) for key, *rest in opening[:end]}, "the header")
    height, width, rows = header.side("height"), header.side("width"), lines[end + 1 :]
    if len(rows) != height:
        raise InputError(f"the map must have the {height} rows that it declares, got {len(rows)}")
    if rows and len(rows[0]) != width:
        raise InputError(f"row 1 must have the {width} cells that the map declares, got {len(rows[0])}")
    codes = code_points(rows)
    check_characters(codes, ".G" + "".join(_MOVING_AI), "a Moving AI terrain")
    return one_grid("Moving AI", codes, {ord(character): label for character, label in _MOVING_AI.items()})


def read_text(text: str, legend: Mapping[str, Symbol]) -> Document:
    drawing = read_drawing(text, legend, is_file=True)
    labels = {ord("#"): Label(("wall", "#"))}
    labels |= {code: _label(chr(code), symbol) for code, symbol in drawing.symbols.items()}
    items = [
        Item(index, name, "", Outline("point", Affine(origin=Vec2(column + 0.5, row + 0.5))))
        for index, (column, row, name) in enumerate(drawing.markers())
    ]
    return one_grid("text", drawing.codes, labels, *([Layer("", "markers", items=items)] if items else []))


def _label(character: str, symbol: Symbol) -> Label:
    names = [character]
    properties: dict[str, Any] = {}
    if symbol.matter:
        names.insert(1 if door_of(symbol.matter) else 0, "wall")  # a door goes by its character
        properties |= vars(symbol.matter)
    if symbol.terrain:
        names.insert(0, symbol.terrain.name)
        properties |= {"cost": symbol.terrain.cost, "speed": symbol.terrain.speed}
    return Label(names, properties)
