"""`waymind run`."""

from typing import Annotated, Any

import numpy as np
import typer

import waymind as wm
from waymind.cli import display, options, output
from waymind.cli.options import LevelFile, check_output, check_seconds
from waymind.cli.recording import record
from waymind.cli.strollers import Strollers
from waymind.cli.trials import options as trials
from waymind.cli.trials.command import run_trial
from waymind.core.limits import MAX_AGENTS

_USUAL_SECONDS = 20.0


def run(
    level_path: options.LevelPath,
    agents: Annotated[
        int | None,
        typer.Option(min=0, max=MAX_AGENTS, help="How many.", show_default="up to 30, to suit the level"),
    ] = None,
    seconds: Annotated[
        float | None,
        typer.Option(help="For how long.", show_default="20, or until the window is closed; 600 in a trial"),
    ] = None,
    seed: options.Seed = 0,
    out: options.Film = None,
    as_json: options.Json = False,
    solid: options.Solid = None,
    which: options.Which = None,
    y_up: options.YUp = False,
    scale: options.Scale = 1,
    subdivide: options.Subdivide = 1,
    no_properties: options.NoProperties = False,
    project: options.Project = None,
    origins: trials.Origins = None,
    goals: trials.Goals = None,
    markers: trials.Markers = None,
    seeds: trials.Seeds = None,
    jobs: trials.Jobs = None,
    scheduler: trials.Scheduler = None,
    heatmap: trials.Heatmap = None,
    trajectories: trials.Record = None,
) -> None:
    """Let agents walk a level and look round. With a display, and no --out or --json, it is a playground.

    With --from and --to it is a trial: how long does a crowd take, and where does it jam?
    """
    check_seconds(seconds)
    file = LevelFile(level_path, solid, which, y_up, scale, subdivide, no_properties, project)
    asked = trials.TrialOptions(origins, goals, markers, seeds, jobs, scheduler, heatmap, trajectories)
    if asked.are_given:
        asked.check(file, agents, seed, out)
        run_trial(file, asked, agents, seconds, seed, as_json)
        return
    check_output(out, ".gif", ".png", source=level_path)
    level = file.load()
    wm.warm_up()
    if out or as_json or display.why_no_window():
        scene = Strollers(level, agents, seed, level_path.name, y_up=file.grows_upward)
        record(scene, seconds or _USUAL_SECONDS, out)
    else:
        from waymind.cli.playground import Playground
        from waymind.cli.window import play

        scene = Playground(level, agents, seed, level_path.name, y_up=file.grows_upward)
        play(scene, seconds)
    report = _report_on(scene)
    if as_json:
        output.print_json(report)
        return
    output.print_facts(
        {
            "Level": f"{level_path.name}, {level.columns} x {level.rows} cells",
            "Agents": f"{report['agents']}, for {report['seconds']:g} s",
            "Arrivals": report["arrivals"],
            "Stuck": report["stuck"],
            "Sightings": report["sightings"],
            "Step time": f"{report['step_ms_median']:.3f} ms median, {report['step_ms_max']:.3f} ms at most",
        }
    )
    if out:
        output.say_saved(out)


def _report_on(scene: Strollers) -> dict[str, Any]:
    times = scene.step_ms or [0.0]
    return {
        "agents": len(scene.group),
        "seconds": round(scene.world.time, 3),
        "steps": len(scene.step_ms),
        "arrivals": scene.arrivals,
        "stuck": scene.stuck,
        "sightings": scene.sightings,
        "step_ms_median": round(float(np.median(times)), 4),
        "step_ms_max": round(max(times), 4),
    }
