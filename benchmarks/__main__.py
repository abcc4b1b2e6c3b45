"""Runs the benchmarks and prints their table."""

import platform
from pathlib import Path
from typing import Annotated

import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

import waymind as wm
from benchmarks import (
    crowds,
    jams,
    learning,
    level_cliffs,
    light,
    orders,
    pedestrians,
    planning_cliffs,
    positions,
    routes,
    saves,
    scaling,
    searches,
    sight,
    starting,
    towns,
    trees,
)
from benchmarks.maps import Maps

JOBS = {
    "find": routes.find,
    "weighted": routes.weighted,
    "roads": routes.roads,
    "landmarks": routes.landmarks,
    "flow": routes.flow,
    "view": sight.view,
    "views": sight.views,
    "crowd": crowds.crowd,
    "rest": crowds.rest,
    "flock": crowds.flock,
    "frames": crowds.frames,
    "jams": jams.jams,
    "pedestrians": pedestrians.pedestrians,
    "formations": orders.formations,
    "chase": orders.chase,
    "areas": towns.areas,
    "keys": towns.keys,
    "reach": towns.reach,
    "lamps": light.lamps,
    "searches": searches.searches,
    "positions": positions.positions,
    "trees": trees.trees,
    "saves": saves.saves,
    "arenas": learning.arenas,
    "arrays": learning.arrays,
    "planning": planning_cliffs.planning_cliffs,
    "repainting": level_cliffs.repainting,
    "smoke": level_cliffs.smoke,
    "pile": level_cliffs.pile,
    "growth": scaling.growth,
    "memory": scaling.memory,
    "start": starting.start,
}


def main(
    maps: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="Moving AI .map and .scen files")
    ],
    only: Annotated[list[str] | None, typer.Option(help=f"Any of: {', '.join(JOBS)}")] = None,
) -> None:
    if unknown := set(only or ()) - set(JOBS):
        raise typer.BadParameter(f"no job is called {', '.join(sorted(unknown))}")
    console = Console(width=170)
    table = Table("Job", "waymind", "Beside", "Result", "Goal", "", box=box.MARKDOWN)
    wm.warm_up()
    for name in only or JOBS:
        with console.status(name):
            for row in JOBS[name](Maps(maps)):
                table.add_row(*map(Text, row.cells()))
    console.print(table)
    console.print(f"{platform.platform()}, Python {platform.python_version()}", markup=False)


typer.run(main)
