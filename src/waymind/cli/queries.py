"""`waymind path` and `waymind sight`."""

import math
from typing import Annotated

import numpy as np
import typer

import waymind as wm
from waymind.cli import options, output
from waymind.cli.options import LevelFile, check_output, parse_point
from waymind.cli.output import point_text
from waymind.cli.stills import Picture
from waymind.draw.answers import draw_ends
from waymind.draw.pictures import draw_all


def path(
    level_path: options.LevelPath,
    start: Annotated[str, typer.Argument(metavar="START", help="X,Y in world units.")],
    goal: Annotated[str, typer.Argument(metavar="GOAL", help="X,Y in world units.")],
    radius: Annotated[float | None, typer.Option(help="The body's radius.", show_default="0.4 tiles")] = None,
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
    """Find the route from one point to another."""
    ends, body = (parse_point(start, "START"), parse_point(goal, "GOAL")), wm.Body(radius)
    check_output(out, ".png", source=level_path)
    file = LevelFile(level_path, solid, which, y_up, scale, subdivide, no_properties, project)
    level = file.load()
    route = wm.Pathfinder(level).find(*ends, body)
    if out:
        picture = Picture(file, level, around=route.points if route else None)
        draw_all(picture.pen, level, [route], ("cells", "obstacles", "routes"))
        draw_ends(picture.pen, *ends)
        failure = route.status.name.lower().replace("_", " ")
        picture.save(out, f"length {route.length:.5g}, cost {route.cost:.5g}" if route else failure)
    if as_json:
        output.print_json(_path_as_json(route))
        return
    facts = {"Status": route.status.name}
    if route:
        facts |= {"Length": f"{route.length:.7g}", "Cost": f"{route.cost:.7g}"}
        facts["Points"] = " ".join(map(point_text, route.points.tolist()))
    output.print_facts(facts)
    output.print_table(
        ("Crossing", "Obstacle", "From", "To"),
        [
            (each.traversal, _name_of(each.obstacle) or "", point_text(each.entry), point_text(each.exit))
            for each in route.crossings
        ],
    )
    if out:
        output.say_saved(out)


def sight(
    level_path: options.LevelPath,
    eye: Annotated[str, typer.Argument(metavar="EYE", help="X,Y in world units.")],
    facing: Annotated[float, typer.Option(help="Degrees from +x toward +y.")] = 0,
    fov: Annotated[float, typer.Option(help="The whole angle of the cone.")] = 360,
    radius: Annotated[float | None, typer.Option(help="How far it sees.", show_default="unlimited")] = None,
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
    """Show what can be seen from a point, and where to fire on it from cover."""
    point = parse_point(eye, "EYE")
    check_output(out, ".png", source=level_path)
    file = LevelFile(level_path, solid, which, y_up, scale, subdivide, no_properties, project)
    level = file.load()
    view = wm.field_of_view(level, point, facing, fov, radius)
    grids = ("in_sector", "visible", "occluded", "firing_points", "lit_walls")
    counts = {name: int(np.count_nonzero(getattr(view, name))) for name in grids}
    if out:
        picture = Picture(file, level, around=view.polygon)
        draw_all(picture.pen, level, [view], ("cells", "obstacles", "cones", "firing_points"))
        picture.save(out, f"{counts['visible']:,} cells visible from {point_text(point)}")
    if as_json:
        cells = np.argwhere(view.firing_points)[:, ::-1].tolist()
        output.print_json({"eye": point, **counts, "firing_cells": cells, "polygon": view.polygon.tolist()})
        return
    facts = {name.replace("_", " ").capitalize(): f"{count} cells" for name, count in counts.items()}
    output.print_facts(
        {"Eye": point_text(point) + ("" if level.is_free(point) else " (not on free ground)")} | facts
    )
    if out:
        output.say_saved(out)


def _path_as_json(route: wm.Path) -> dict[str, object]:
    return {
        "status": route.status.name,
        "length": route.length if route else None,
        "cost": route.cost if math.isfinite(route.cost) else None,
        "points": route.points.tolist(),
        "crossings": [
            {
                "traversal": each.traversal,
                "obstacle": _name_of(each.obstacle),
                "entry": each.entry,
                "exit": each.exit,
            }
            for each in route.crossings
        ],
    }


def _name_of(obstacle: wm.Obstacle | None) -> str | None:
    return obstacle.name if obstacle else None
