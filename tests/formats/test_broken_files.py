import base64
import io
import json
import zlib
from contextlib import suppress

import numpy as np
import pytest
import zstandard
from PIL import Image

import waymind as wm
from tests.formats.editors import (
    drawn,
    entity,
    int_grid,
    json_layer,
    layer,
    ldtk,
    ldtk_layer,
    ldtk_level,
    objects,
    tag,
    thing,
    tileset,
    tmj,
    tmx,
    write,
)

WALLS = np.eye(4, dtype=int)
CLEAN = {
    "a.tmx": tmx(layer("Walls", WALLS)),
    "a.tmj": json.dumps(tmj(json_layer("Walls", WALLS)), indent=1),
    "a.ldtk": json.dumps(ldtk(ldtk_level(int_grid("Walls", WALLS))), indent=1),
    "a.map": "type octile\nheight 4\nwidth 4\nmap\n@...\n.@..\n..@.\n...@",
    "a.txt": "#...\n.#..\n..#.\n...#",
}


def refusal(path):
    with pytest.raises(wm.LevelFileError) as caught:
        wm.load_level(path, "*")
    message = str(caught.value)
    assert message.startswith(f"{path}: ")
    assert "\n" not in message
    return message


@pytest.mark.parametrize("name", CLEAN)
def test_files_as_people_save_them(tmp_path, name):
    path = tmp_path / f"château {name.upper()}"
    path.write_bytes(("\ufeff" + CLEAN[name] + "\n\n\n").replace("\n", "\r\n").encode())
    assert drawn(wm.load_level(str(path))) == "#... .#.. ..#. ...#"


@pytest.mark.parametrize("name", CLEAN)
def test_missing_empty_and_cut_off_files(tmp_path, name):
    assert "cannot be read" in refusal(tmp_path / name)
    assert "empty" in refusal(write(tmp_path / name, ""))
    assert refusal(write(tmp_path / name, CLEAN[name][:-2]))
    (tmp_path / "in" / name).mkdir(parents=True)
    assert "folder" in refusal(tmp_path / "in" / name)


def packed(content, compression, name="Walls", **size):
    data = tag("data", base64.b64encode(content).decode(), encoding="base64", compression=compression)
    return tag("layer", data, name=name, **size)


def chunked(*columns):
    chunks = (tag("chunk", "1", x=x, y=x, width=1, height=1) for x in columns)
    return tag("layer", tag("data", *chunks, encoding="csv"))


BROKEN = {
    "hexagonal": ("a.tmx", tmx(orientation="hexagonal"), "orthogonal, got 'hexagonal'"),
    "staggered": ("a.tmx", tmx(orientation="staggered"), "orthogonal, got 'staggered'"),
    "no tileset": (
        "a.tmx",
        tmx(tileset=tag("tileset", source="gone.tsx")),
        "tileset 'gone.tsx': the file cannot",
    ),
    "no template": ("a.tmx", tmx(objects(thing(template="gone.tx"))), "template 'gone.tx'"),
    "no map": ("a.tmx", tileset(), "a Tiled map, got 'tileset'"),
    "too few tiles": ("a.tmx", CLEAN["a.tmx"].replace("1,0,0,0", "1"), "16 tiles, got 13"),
    "words for tiles": ("a.tmx", CLEAN["a.tmx"].replace("1,0,0,0", "1,x,0,0"), "whole numbers"),
    "huge map": ("a.tmx", tmx(width=10**9), "at most 8192"),
    "far chunks": ("a.tmx", tmx(chunked(0, 10**9), infinite=1), "at most 8192"),
    "far layers": ("a.tmx", tmx(chunked(0), chunked(10**9), infinite=1), "8192 cells"),
    "huge tile": ("a.tmx", tmx(layer("a", WALLS), tileset=tileset(tilewidth=10**9)), "over 2048 cells"),
    "huge layers": ("a.tmx", tmx(layer("a", WALLS), packed(b"", "", width=8192, height=8192)), "256 MB"),
    "zlib bomb": ("a.tmx", tmx(packed(zlib.compress(bytes(10**6)), "zlib")), "got more"),
    "zstd bomb": ("a.tmx", tmx(packed(zstandard.compress(bytes(10**6)), "zstd")), "got more"),
    "bad zlib": ("a.tmx", tmx(packed(b"nonsense", "zlib")), "damaged"),
    "bad zstd": ("a.tmx", tmx(packed(b"nonsense", "zstd")), "damaged"),
    "lzma": ("a.tmx", tmx(packed(b"", "lzma")), "'lzma'"),
    "entities": ("a.tmx", '<!DOCTYPE map [<!ENTITY a "aa">]><map>&a;</map>', "DOCTYPE"),
    "deep xml": ("a.tmx", tmx("<group>" * 50_000, "</group>" * 50_000), "nested too deeply"),
    "deep json": ("a.json", "[" * 100_000, "nested too deeply"),
    "nan": ("a.tmx", tmx(objects(thing(id=3, x="nan"))), "object '3': x must be finite"),
    "a list": ("a.json", "[]", "an object"),
    "no levels": ("a.ldtk", ldtk(), "no levels"),
    "no level file": ("a.ldtk", ldtk({"externalRelPath": "gone.ldtkl"}), "'gone.ldtkl'"),
    "ragged map": ("a.map", CLEAN["a.map"].replace(".@..", ".@."), "row 2"),
    "odd terrain": ("a.map", CLEAN["a.map"].replace(".@..", ".@?."), "character 3 of row 2"),
    "endless rows": ("a.txt", "#\n" * 10**5, "at most 8192"),
    "half a tile": ("a.json", tmj(json_layer("a", [[1.5]])), "whole numbers"),
    "no header": ("a.map", "....", "must open with"),
    "no picture": ("a.png", "words", "no picture"),
    "huge picture": ("a.pgm", "P5 9000 9000 255 ", "at most 8192"),
    "vast picture": ("a.pgm", "P5 90000 90000 255 ", "at most 8192"),
    "suffix": ("a.doc", "", ".tmx"),
}


@pytest.mark.parametrize("case", BROKEN)
def test_a_broken_file_is_refused_with_its_cause(tmp_path, case):
    name, content, cause = BROKEN[case]
    assert cause in refusal(write(tmp_path / name, content))


def test_templates_that_include_each_other(tmp_path):
    write(tmp_path / "a.tx", tag("template", thing(template="b.tx")))
    write(tmp_path / "b.tx", tag("template", thing(template="./a.tx")))
    assert "includes itself" in refusal(write(tmp_path / "a.tmx", tmx(objects(thing(template="a.tx")))))


def test_a_file_past_the_size_limit(tmp_path):
    with (tmp_path / "a.tmx").open("wb") as file:
        file.truncate(256 * 2**20 + 1)
    assert "256 MB" in refusal(tmp_path / "a.tmx")


def test_a_cut_off_picture(tmp_path):
    content = io.BytesIO()
    Image.linear_gradient("L").save(content, "PNG")
    (tmp_path / "a.png").write_bytes(content.getvalue()[:200])
    assert "cut off" in refusal(tmp_path / "a.png")


def places_in(value):
    members = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    for key, member in members:
        yield value, key
        yield from places_in(member)


def full_map():
    fence = [{"name": "height", "type": "float", "value": 1}, {"name": "cost", "type": "int", "value": 2}]
    shape = {"x": 1, "y": 1, "polygon": [{"x": 0, "y": 0}, {"x": 9, "y": 0}, {"x": 0, "y": 9}]}
    tiles = {"firstgid": 1, "tilewidth": 16, "tiles": [{"id": 0, "objectgroup": {"objects": [shape]}}]}
    crate = {"id": 1, "name": "a", "gid": 1, "x": 4, "width": 8, "rotation": 9, "properties": fence}
    chunk = {"x": -1, "y": 0, "width": 1, "height": 1, "data": [1]}
    layers = (
        {"type": "tilelayer", "offsetx": 1, "chunks": [chunk]},
        {"type": "objectgroup", "objects": [crate]},
    )
    return tmj({"type": "group", "layers": layers}, infinite=True, tilesets=[tiles])


def full_project():
    things = ldtk_layer(
        "E", "Entities", entityInstances=[entity("A", (8, 8), tags=["b"], to={"cx": 1, "cy": 1})]
    )
    art = ldtk_layer("T", "Tiles", gridTiles=[{"px": [0, 0], "t": 1}])
    values = {"identifier": "G", "intGridValues": [{"value": 1, "identifier": "walls"}]}
    tags = {"uid": 0, "enumTags": [{"enumValueId": "x", "tileIds": [1]}]}
    return ldtk(ldtk_level(things, art, int_grid("G", [[1]])), layers=[values], tilesets=[tags])


@pytest.mark.parametrize("make", [full_map, full_project])
def test_no_wrong_value_anywhere_raises_another_error(load, make):
    content = json.loads(json.dumps(make()))
    assert load(content, "*").cell_states.any()
    for holder, key in list(places_in(content)):
        right = holder[key]
        for wrong in None, True, "x", "", -1, 0, 0.5, 2**32, 1e300, float("nan"), [], [[1], 2], {"a": 1}:
            holder[key] = wrong
            with suppress(wm.LevelFileError):
                load(content, "*")
        holder[key] = right
