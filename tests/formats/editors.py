"""Small level files, written as the editors write them."""

import json

import numpy as np

FLIP_X, FLIP_Y, TRANSPOSE = 1 << 31, 1 << 30, 1 << 29

TILESET = '<tileset firstgid="1" name="set" tilewidth="16" tileheight="16"/>'


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return path


def write_world(folder, maps, **fields):
    """Each map is its content, x and y, under its file's name."""
    entries = [{"fileName": name, "x": x, "y": y} for name, (_, x, y) in maps.items()]
    for name, (content, _, _) in maps.items():
        write(folder / name, content)
    return write(folder / "game.world", {"type": "world", "maps": entries} | fields)


def tmx(*parts, tileset=TILESET, **attributes):
    attributes = {
        "orientation": "orthogonal",
        "width": 4,
        "height": 4,
        "tilewidth": 16,
        "tileheight": 16,
    } | attributes
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tag("map", tileset, *parts, **attributes)


def tag(element, /, *children, **attributes):
    opening = " ".join([element, *(f'{key.rstrip("_")}="{value}"' for key, value in attributes.items())])
    return f"<{opening}>{''.join(children)}</{element}>"


def properties(**values):
    kinds = {bool: "bool", int: "int", float: "float", str: "string"}
    entries = [
        tag("property", name=key, type=kinds[type(value)], value=json.dumps(value).strip('"'))
        for key, value in values.items()
    ]
    return tag("properties", *entries)


def csv(grid):
    return ",\n".join(",".join(map(str, row)) for row in np.asarray(grid).tolist())


def layer(name, grid, *children, **attributes):
    height, width = np.shape(grid)
    data = tag("data", csv(grid), encoding="csv")
    return tag("layer", *children, data, name=name, width=width, height=height, **attributes)


def objects(*children, name="Things", **attributes):
    return tag("objectgroup", *children, name=name, **attributes)


def thing(*children, **attributes):
    return tag("object", *children, **attributes)


def tileset(*children, **attributes):
    return tag("tileset", *children, **{"firstgid": 1, "tilewidth": 16, "tileheight": 16} | attributes)


def one_tile(column, row, gid=1, size=4):
    grid = np.zeros((size, size), np.int64)
    grid[row, column] = gid
    return grid


def tmj(*layers, **fields):
    size = {"width": 4, "height": 4, "tilewidth": 16, "tileheight": 16}
    return {"type": "map", "orientation": "orthogonal", **size, "layers": list(layers)} | fields


def json_layer(name, grid, **fields):
    height, width = np.shape(grid)
    data = np.ravel(grid).tolist()
    return {"type": "tilelayer", "name": name, "width": width, "height": height, "data": data} | fields


def ldtk_level(*layers, name="Start", size=(64, 64), **fields):
    return {"identifier": name, "pxWid": size[0], "pxHei": size[1], "layerInstances": list(layers)} | fields


def ldtk(*levels, **definitions):
    return {"jsonVersion": "1.5.3", "defs": definitions, "levels": list(levels)}


def ldtk_layer(name, kind, grid_size=16, offset=(0, 0), shape=(4, 4), **fields):
    place = {"__pxTotalOffsetX": offset[0], "__pxTotalOffsetY": offset[1], "__gridSize": grid_size}
    return {"__identifier": name, "__type": kind, "__cHei": shape[0], "__cWid": shape[1], **place, **fields}


def int_grid(name, grid, **fields):
    return ldtk_layer(name, "IntGrid", shape=np.shape(grid), intGridCsv=np.ravel(grid).tolist(), **fields)


def entity(name, at, size=(16, 16), pivot=(0, 0), tags=(), **fields):
    return {
        "__identifier": name,
        "iid": f"{name}-id",
        "px": at,
        "width": size[0],
        "height": size[1],
        "__pivot": pivot,
        "__tags": tags,
        "fieldInstances": [{"__identifier": key, "__value": value} for key, value in fields.items()],
    }


def drawn(level):
    """The cell states as rows of text, with a space between rows."""
    return " ".join("".join(".#~"[state] for state in row) for row in level.cell_states)


def blocked(level):
    return {(column, row) for row, column in np.argwhere(level.cell_states == 1).tolist()}


def matter_at(level, cell):
    """All that fills a cell: its ground, if that is more than air, and then its obstacles."""
    grid = level._grid
    layers = grid.stacks.layers(grid.stack_ids[cell[::-1]])
    return [matter for _, matter in layers if matter.blocks_movement or matter.blocks_sight]
