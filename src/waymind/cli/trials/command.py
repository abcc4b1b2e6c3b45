"""What `waymind run` does with `--from` and `--to`."""

from collections.abc import Mapping

import numpy as np

import waymind as wm
from waymind.cli import output
from waymind.cli.options import LevelFile
from waymind.cli.trials.cluster import on_cluster
from waymind.cli.trials.heatmap import heatmap
from waymind.cli.trials.options import TrialOptions
from waymind.cli.trials.places import places_named
from waymind.cli.trials.report import print_report, report_on
from waymind.cli.trials.runners import Failure, Results, in_turn, on_processes
from waymind.cli.trials.trial import FRAME_SECONDS, Outcome, Trial
from waymind.core.files import replacing
from waymind.core.parquet import write_parquet

_USUAL_AGENTS = 30
_USUAL_SECONDS = 600.0


def run_trial(
    file: LevelFile, asked: TrialOptions, agents: int | None, seconds: float | None, seed: int, as_json: bool
) -> None:
    seeds, level = asked.seeds_from(seed), _load(file, asked)
    trial = Trial(
        level,
        places_named(level, asked.origins or (), "--from"),
        places_named(level, asked.goals or (), "--to"),
        agents or _USUAL_AGENTS,
        seconds or _USUAL_SECONDS,
        records=asked.record is not None,
        threads=1 if asked.jobs or asked.scheduler else None,
    )
    trial.starts(seed)  # only to refuse a crowd that has no room
    results = dict(output.with_progress(_results(trial, seeds, asked), "Running", len(seeds)))
    outcomes = {seed: result for seed in seeds if isinstance(result := results[seed], Outcome)}
    failures = {seed: result for seed in seeds if isinstance(result := results[seed], Failure)}
    # The figures come first, so that a full disk does not lose them.
    report = report_on(trial, outcomes, failures)
    if as_json:
        output.print_json(report)
    else:
        print_report(report, {"Level": f"{file.path.name}, {level.columns} x {level.rows} cells"})
    if outcomes:
        _save(file, trial, outcomes, asked, quietly=as_json)
    if failures:
        first, failure = next(iter(failures.items()))
        raise wm.WaymindError(f"{len(failures)} of {len(seeds)} runs failed. Seed {first}: {failure.cause}")


def _load(file: LevelFile, asked: TrialOptions) -> wm.Level:
    try:
        return file.load(asked.legend(file))
    except wm.LevelFileError as error:
        advice = "be given with --marker or --solid, or be one of"  # which only a trial can follow
        raise wm.LevelFileError(str(error).replace("be in the legend", advice)) from None


def _results(trial: Trial, seeds: range, asked: TrialOptions) -> Results[Outcome]:
    if asked.scheduler is not None:
        return on_cluster(trial.run, seeds, asked.scheduler)
    wm.warm_up()  # once, and not in every process
    return on_processes(trial.run, seeds, asked.jobs) if asked.jobs else in_turn(trial.run, seeds)


def _save(
    file: LevelFile, trial: Trial, outcomes: Mapping[int, Outcome], asked: TrialOptions, *, quietly: bool
) -> None:
    if asked.heatmap:
        with replacing(asked.heatmap) as picture:
            heatmap(file, trial, outcomes).save(picture, "PNG")
    if asked.record:
        parts = [
            {"seed": np.full(len(columns["id"]), seed, np.int64), **columns}
            for seed, outcome in outcomes.items()
            if (columns := outcome.trajectories)
        ]
        write_parquet(asked.record, parts, {"frame_rate": str(1 / FRAME_SECONDS)})
    for path in () if quietly else filter(None, (asked.heatmap, asked.record)):
        output.say_saved(path)
