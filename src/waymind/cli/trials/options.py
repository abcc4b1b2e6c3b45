"""The options that make `waymind run` a trial."""

import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from waymind.cli.options import LevelFile, check_output
from waymind.cli.trials.cluster import import_dask
from waymind.core.limits import MAX_JOBS, MAX_SEEDS
from waymind.core.parquet import import_parquet
from waymind.level.text import Legend

_LAST_SEED = 2**63 - 1  # that a column holds
_NOT_MARKERS = "#. *?"  # wall, floor and wildcards

_option = partial(typer.Option, rich_help_panel="Trials")

Origins = Annotated[
    list[str] | None,
    _option("--from", metavar="NAME", help="Markers or obstacles to start at. Repeatable. * is a wildcard."),
]
Goals = Annotated[
    list[str] | None, _option("--to", metavar="NAME", help="Those to go to. Each agent takes the nearest.")
]
Markers = Annotated[
    list[str] | None,
    _option("--marker", metavar="CHAR=NAME", help="A character of a drawing that is a marker. Repeatable."),
]
Seeds = Annotated[
    int | None, _option(min=1, max=MAX_SEEDS, help="How many runs, from --seed up.", show_default="1")
]
Jobs = Annotated[int | None, _option(min=1, max=MAX_JOBS, help="Run the seeds on so many processes.")]
Scheduler = Annotated[str | None, _option(metavar="ADDRESS", help="Run the seeds on this Dask cluster.")]
Heatmap = Annotated[Path | None, _option(metavar="FILE.png", help="Draw where agents waited.")]
Record = Annotated[Path | None, _option("--record", metavar="FILE.parquet", help="Keep the trajectories.")]


@dataclass(frozen=True)
class TrialOptions:
    """Each is `None` unless it was given."""

    origins: list[str] | None
    goals: list[str] | None
    markers: list[str] | None
    seeds: int | None
    jobs: int | None
    scheduler: str | None
    heatmap: Path | None
    record: Path | None

    @property
    def are_given(self) -> bool:
        return any(value is not None for value in vars(self).values())

    def seeds_from(self, first: int) -> range:
        return range(first, first + (self.seeds or 1))

    def check(self, file: LevelFile, agents: int | None, seed: int, out: Path | None) -> None:
        """Refuse all that can be refused before any work is done."""
        faults = [
            (not self.origins, "--from", "a trial needs both --from and --to"),
            (not self.goals, "--to", "a trial needs both --from and --to"),
            (agents == 0, "--agents", "a trial needs at least one"),
            (out, "--out", "a trial is drawn by --heatmap"),
            (self.seeds_from(seed)[-1] > _LAST_SEED, "--seed", f"the last must be at most {_LAST_SEED}"),
            (self.jobs and self.scheduler is not None, "--jobs", "it cannot go with --scheduler"),
            (self.markers and not _is_drawing(file), "--marker", "only a .txt drawing has characters"),
        ]
        for is_found, option, problem in faults:
            if is_found:
                raise typer.BadParameter(problem, param_hint=option)
        if self.heatmap:
            _check_replaceable(self.heatmap, ".png", file, "--heatmap")
        if self.record:
            _check_replaceable(self.record, ".parquet", file, "--record")
            import_parquet()
        if self.scheduler is not None:
            import_dask()

    def legend(self, file: LevelFile) -> Legend | None:
        """The markers of a drawing. A name of one character needs no `--marker`: it is that character."""
        if not _is_drawing(file):
            return None
        given = (*(self.origins or ()), *(self.goals or ()))
        names = {name: name for name in given if len(name) == 1 and name not in _NOT_MARKERS}
        for text in self.markers or ():
            if len(text) < 3 or text[1] != "=":
                problem = f"expected CHAR=NAME such as E=exit, got {text!r}"
                raise typer.BadParameter(problem, param_hint="--marker")
            names[text[0]] = text[2:]
        return {character: {"marker": name} for character, name in names.items()}


def _is_drawing(file: LevelFile) -> bool:
    return file.path.suffix.lower() == ".txt"


def _check_replaceable(path: Path, suffix: str, file: LevelFile, option: str) -> None:
    """A new file takes the place of the old, so the folder must take one."""
    check_output(path, suffix, source=file.path, option=option)
    try:
        tempfile.TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        raise typer.BadParameter(f"{path} cannot be written: {error.strerror}", param_hint=option) from None
