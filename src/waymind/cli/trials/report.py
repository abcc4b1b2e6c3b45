"""The figures of a trial, as JSON and as text. They do not depend on the order in which runs end."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from waymind.cli import output
from waymind.cli.output import point_text
from waymind.cli.scene import STEP
from waymind.cli.trials.runners import Failure
from waymind.cli.trials.trial import Outcome, Trial
from waymind.core.arrays import Floats
from waymind.core.vec2 import Cell

_PERCENTILES = {"min": 0, "p10": 10, "median": 50, "p90": 90, "max": 100}
_MOST_ROWS = 10  # of a table


def mean_waits(outcomes: Mapping[int, Outcome]) -> dict[Cell, float]:
    """The seconds that agents waited in each cell, in a mean run."""
    steps = Counter[Cell]()
    for outcome in outcomes.values():
        steps.update(outcome.waits)
    return {cell: steps[cell] * STEP / len(outcomes) for cell in sorted(steps)}


def report_on(
    trial: Trial, outcomes: Mapping[int, Outcome], failures: Mapping[int, Failure]
) -> dict[str, Any]:
    runs = [_report_on_run(seed, outcome) for seed, outcome in outcomes.items()]
    waits = mean_waits(outcomes)
    jam = max(waits, key=waits.__getitem__, default=None)
    return {
        "agents": trial.agents,
        "seeds": len(outcomes) + len(failures),
        "seconds": trial.seconds,
        "arrived": sum(run["arrived"] for run in runs),
        "never_arrived": sum(len(run["stragglers"]) for run in runs),
        "spilled": sum(outcome.spilled for outcome in outcomes.values()),
        "times": _spread(np.concatenate([[], *(outcome.times for outcome in outcomes.values())])),
        "clear_times": _spread(np.array([outcome.times.max() for outcome in outcomes.values()])),
        "worst_jam": jam and {"point": trial.level.center_of_cell(jam), "seconds": round(waits[jam], 3)},
        "runs": runs,
        "failed": [{"seed": seed, "error": failure.cause} for seed, failure in failures.items()],
    }


def print_report(report: Mapping[str, Any], heading: Mapping[str, object]) -> None:
    runs, jam = report["runs"], report["worst_jam"]
    facts = {
        **heading,
        "Agents": f"{report['agents']}, for up to {report['seconds']:g} s",
        "Runs": f"{len(runs)} of {report['seeds']}" if report["failed"] else len(runs),
        "Arrived": f"{report['arrived']} of {report['agents'] * len(runs)}",
        "Never arrived": report["never_arrived"],
    }
    if report["spilled"]:
        facts["Spilled"] = f"{report['spilled']} started round --from, which has no room for all"
    if jam:
        facts["Worst jam"] = f"at {point_text(jam['point'])}, with {jam['seconds']:.1f} s of waiting a run"
    output.print_facts(facts)
    spreads = {"each arrival": report["times"], "all have arrived": report["clear_times"]}
    output.print_table(
        ("Seconds until", "Least", "10%", "Median", "90%", "Most", "Mean"),
        [
            (name, *(f"{value:.1f}" for value in spread.values()))
            for name, spread in spreads.items()
            if spread
        ],
    )
    stragglers = [
        (run["seed"], each["id"], each["status"], point_text(each["start"]), point_text(each["position"]))
        for run in runs
        for each in run["stragglers"]
    ]
    _print_some(("Seed", "Agent", "Status", "Started at", "Ended at"), stragglers)
    _print_some(("Seed", "Failed because"), [(each["seed"], each["error"]) for each in report["failed"]])


def _report_on_run(seed: int, outcome: Outcome) -> dict[str, Any]:
    return {
        "seed": seed,
        "arrived": len(outcome.times) - len(outcome.stragglers),
        "times": _spread(outcome.times),
        "stragglers": [each._asdict() for each in outcome.stragglers],
    }


def _spread(times: Floats) -> dict[str, float] | None:
    """Of those that are not NaN, if any are."""
    known = times[~np.isnan(times)]
    if not len(known):
        return None
    spread = {name: np.percentile(known, share) for name, share in _PERCENTILES.items()}
    spread["mean"] = known.mean()
    return {name: round(float(value), 3) for name, value in spread.items()}


def _print_some(headers: tuple[str, ...], rows: list[Any]) -> None:
    output.print_table(headers, rows[:_MOST_ROWS])
    output.say_how_many_more(len(rows) - _MOST_ROWS)
