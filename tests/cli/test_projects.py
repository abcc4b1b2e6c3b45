"""The commands on whole worlds, Tiled projects and ROS maps."""

from pathlib import Path

import numpy as np
from PIL import Image

from tests.formats.editors import int_grid, ldtk, ldtk_level, objects, thing, tmx, write


def test_a_world_is_inspected_and_crossed(waymind):
    rooms = [
        ldtk_level(int_grid("Walls", np.eye(4, k=3, dtype=int)), name=name, worldX=x, worldY=0)
        for name, x in (("[red]West", 0), ("East", 64), ("Over", 80))
    ]
    write(Path("game.ldtk"), ldtk(*rooms))
    result = waymind("inspect", "game.ldtk", "--level", "*")
    assert "[red]West" in result.out
    assert "warning: 'Over' overlaps 'East', and is laid apart" in result.err
    report = waymind("inspect", "game.ldtk", "--level", "*", "--json").json
    assert report["areas"][1] == {"name": "East", "origin": [64, 0], "size": [64, 64]}
    assert [(layer["name"], layer["taken"][0]["count"]) for layer in report["layers"]] == [("Walls", 3)]
    assert waymind("path", "game.ldtk", "8,40", "120,40", "--level", "*", "--json").json["length"] == 112


def test_a_project_is_found_named_or_left_out(waymind):
    members = [{"name": "solid", "type": "bool", "value": True}, {"name": "cost", "type": "int", "value": 0}]
    project = {"propertyTypes": [{"name": "Crate", "type": "class", "members": members}]}
    write(Path("game.tiled-project"), project)
    write(Path("other/bare.tiled-project"), {"propertyTypes": []})
    write(Path("a.tmx"), tmx(objects(thing(type="Crate", width=16, height=16))))
    result = waymind("inspect", "a.tmx")
    assert "game.tiled-project" in result.out
    assert "the default 'cost' of the class 'Crate' is skipped" in result.err
    for options, obstacles in (
        ((), ["Crate"]),
        (("--project", ""), []),
        (("--project", "other/bare.tiled-project"), []),
    ):
        assert waymind("inspect", "a.tmx", "--json", *options).json["obstacles"] == obstacles
    assert "'gone': the file cannot be read" in waymind("inspect", "a.tmx", "--project", "gone").err


def test_a_ros_map_is_drawn_the_way_up_that_its_image_is(waymind):
    write(Path("a.pgm"), "P2 2 2 255 0 0 254 254\n")
    write(Path("a.yaml"), "image: a.pgm\nresolution: 1\norigin: [0, 0, 0]\n")
    assert waymind("inspect", "a.yaml", "--out", "a.png").code == 0
    grey = np.asarray(Image.open("a.png").convert("L"))
    rows, columns = grey.shape
    assert grey[rows // 3, columns // 2 - 9] < grey[2 * rows // 3, columns // 2 - 9]
