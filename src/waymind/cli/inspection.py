"""`waymind inspect`."""

import dataclasses
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from numpy.typing import NDArray

import waymind as wm
from waymind.cli import options, output
from waymind.cli.options import LevelFile, check_output, in_options
from waymind.cli.output import point_text
from waymind.cli.regions import regions_of
from waymind.cli.save_inspection import inspect_save, is_save
from waymind.cli.stills import Picture
from waymind.core.errors import printable
from waymind.draw import levels
from waymind.draw.grids import Mosaic
from waymind.draw.palette import CLEAR, PINK, SKY, WHITE, YELLOW, faded
from waymind.draw.pen import Key
from waymind.formats.report import Report

_MOST_MARKERS = 40
_MOST_AREAS = 40
_MOST_NOTES = 20
_MOST_REGIONS = 8
# The largest region is left as plain floor.
_REGION_KEYS = (
    Key("region 1", "square", CLEAR),
    Key("region 2", "square", faded(SKY, 0.55)),
    Key("region 3", "square", faded(YELLOW, 0.6)),
    Key("region 4", "square", faded(WHITE, 0.85)),
    Key("smaller regions", "square", faded(PINK, 0.45)),
)


def inspect(
    context: typer.Context,
    level_path: Annotated[Path, typer.Argument(metavar="FILE", help="A level file or a saved game.")],
    out: options.Still = None,
    as_json: options.Json = False,
    solid: options.Solid = None,
    which: options.Which = None,
    y_up: options.YUp = False,
    scale: options.Scale = 1,
    subdivide: options.Subdivide = 1,
    no_properties: options.NoProperties = False,
    project: options.Project = None,
) -> None:
    """Show a level's layers, what was taken as solid, its markers and its regions, or what a save holds."""
    if is_save(level_path):
        inspect_save(context, level_path, as_json=as_json)
        return
    check_output(out, ".png", source=level_path)
    file = LevelFile(level_path, solid, which, y_up, scale, subdivide, no_properties, project)
    level, report = file.inspect()
    if report.problem and solid:
        raise wm.LevelFileError(f"{level_path}: {report.problem}")
    ranks, sizes = regions_of(level)
    if out:
        _draw(file, level, ranks, len(sizes), out)
    regions = _described(level, ranks, sizes if as_json else sizes[:_MOST_REGIONS])
    if as_json:
        output.print_json(_as_json(level, report) | {"regions": regions})
    else:
        _print_level(level_path, level, report, len(sizes))
        _print_parts(level, report, regions, len(sizes))
        if out:
            output.say_saved(out)
    for note in report.notes[:_MOST_NOTES]:
        output.say(f"warning: {printable(in_options(note))}", stderr=True)
    output.say_how_many_more(len(report.notes) - _MOST_NOTES, stderr=True)
    if report.problem:
        output.say(f"warning: {in_options(report.problem)}", stderr=True)
    elif report.unmatched:
        output.say(f"warning: nothing matches --solid {', '.join(report.unmatched)}", stderr=True)


def _described(level: wm.Level, ranks: NDArray[np.int32], sizes: NDArray[np.int64]) -> list[dict[str, Any]]:
    """The size of each of the largest regions, and a point in it."""
    starts = np.flatnonzero(np.diff(ranks.ravel(), prepend=np.int32(0)))
    numbers, firsts = np.unique(ranks.ravel()[starts], return_index=True)
    rows, columns = np.divmod(starts[firsts[numbers > 0]][: len(sizes)], level.columns)
    points = (np.column_stack([columns, rows]) + 0.5) * level.cell_size + level.origin
    return [
        {"cells": size, "point": point} for size, point in zip(sizes.tolist(), points.tolist(), strict=True)
    ]


def _cell_counts(level: wm.Level) -> dict[str, int]:
    states = level.cell_states
    return {
        name: int(np.count_nonzero(states == n)) for n, name in enumerate(("free", "blocked", "crossable"))
    }


def _as_json(level: wm.Level, report: Report) -> dict[str, Any]:
    frame = ("columns", "rows", "cell_size", "tile_size", "origin")
    return {
        **{name: getattr(level, name) for name in frame},
        **dataclasses.asdict(report),
        "cells": _cell_counts(level),
        "obstacles": [obstacle.name for obstacle in level.obstacles()],
        "areas": [{"name": a.name, "origin": a.origin, "size": a.size} for a in level.areas.values()],
        "markers": [
            {"id": m.id, "name": m.name, "class": m.class_, "layer": m.layer, "position": m.position}
            for m in level.markers
        ],
    }


def _print_level(path: Path, level: wm.Level, report: Report, regions: int) -> None:
    facts: dict[str, object] = {"File": f"{path} ({report.format})"}
    if report.project:
        facts["Project"] = report.project
    if level.areas:
        facts["Areas"] = len(level.areas)
    elif report.levels:
        facts["Level"] = f"{report.level}, of {', '.join(report.levels)}"
    extent = f"from {point_text(level.origin)} to {point_text(level.origin + level.size)}"
    facts["Size"] = f"{level.columns} x {level.rows} cells of {level.cell_size:g}, {extent}"
    facts["Cells"] = ", ".join(f"{count} {name}" for name, count in _cell_counts(level).items())
    facts |= {"Obstacles": len(level.obstacles()), "Markers": len(level.markers), "Regions": regions}
    output.print_facts(facts)


def _print_parts(level: wm.Level, report: Report, regions: list[dict[str, Any]], region_count: int) -> None:
    output.print_table(
        ("Layer", "Kind", "Holds", "Taken as"),
        [
            (
                layer.name,
                layer.kind,
                layer.count,
                "\n".join(f"{taken.count} x {taken.what}, by {taken.reason}" for taken in layer.taken),
            )
            for layer in report.layers
        ],
    )
    areas = list(level.areas.values())
    output.print_table(
        ("Area", "From", "To"),
        [(a.name, point_text(a.origin), point_text(a.origin + a.size)) for a in areas[:_MOST_AREAS]],
    )
    output.say_how_many_more(len(areas) - _MOST_AREAS)
    output.print_table(
        ("Marker", "Class", "Layer", "At"),
        [(m.name, m.class_, m.layer, point_text(m.position)) for m in level.markers[:_MOST_MARKERS]],
    )
    output.say_how_many_more(len(level.markers) - _MOST_MARKERS)
    output.print_table(
        ("Region", "Cells", "Holds"),
        [(number, each["cells"], point_text(each["point"])) for number, each in enumerate(regions, 1)],
    )
    output.say_how_many_more(region_count - len(regions))


def _draw(file: LevelFile, level: wm.Level, ranks: NDArray[np.int32], count: int, out: Path) -> None:
    picture = Picture(file, level)
    levels.draw_cells(picture.pen, level)
    if count > 1:
        codes = np.minimum(ranks, len(_REGION_KEYS)).astype(np.uint8)
        Mosaic(codes, (CLEAR, *(key.color for key in _REGION_KEYS))).draw(picture.pen, level)
        for key in _REGION_KEYS[:count]:
            picture.pen.explain(key)
    levels.draw_obstacles(picture.pen, level)
    levels.draw_markers(picture.pen, level)
    picture.save(out, f"{level.columns} x {level.rows} cells, {count} region{'' if count == 1 else 's'}")
