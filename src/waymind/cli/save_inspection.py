"""`waymind inspect`, for a saved game."""

import dataclasses
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

import typer

from waymind.cli import output
from waymind.core.errors import printable
from waymind.formats.load import SUFFIXES
from waymind.saves.summary import Summary, summary_of

_ZIP_START = b"PK\x03\x04"
_MOST_LISTED = 40


def is_save(path: Path) -> bool:
    """Whether a file is a zip, or what is left of one."""
    try:
        if not path.is_file():  # to open a pipe might take for ever
            return False
        with path.open("rb") as file:
            start = file.read(len(_ZIP_START))
            if path.suffix.lower() in SUFFIXES:  # a level may be empty, or a picture may end as a zip does
                return start == _ZIP_START
            return _ZIP_START.startswith(start) or zipfile.is_zipfile(file)
    except zipfile.BadZipFile:
        return True
    except OSError:
        return False


def inspect_save(context: typer.Context, path: Path, *, as_json: bool) -> None:
    _refuse_level_options(context, path)
    summary = summary_of(path)
    if as_json:
        output.print_json({"format": "save"} | dataclasses.asdict(summary))
    else:
        output.print_facts({name: printable(fact) for name, fact in _facts_of(path, summary).items()})


def _refuse_level_options(context: typer.Context, path: Path) -> None:
    for option in context.command.params:
        source = context.get_parameter_source(option.name or "")
        if option.name not in ("level_path", "as_json") and source and source.name == "COMMANDLINE":
            message = f"it is for a level, and {printable(str(path))} is a save"
            raise typer.BadParameter(message, param_hint=option.opts[0])


def _facts_of(path: Path, summary: Summary) -> dict[str, str]:
    level, agents = summary.level, summary.agents
    teams = (
        f"{each.agents} in {'no team' if each.team is None else repr(each.team)}" for each in agents.teams
    )
    return {
        "File": f"{path} (save, {summary.bytes:,} bytes)",
        "Written by": f"waymind {summary.release}, in format version {summary.format_version}",
        "Resumes": "bit for bit"
        if summary.is_exact
        else "with all that a game can observe, but not bit for bit",
        "Time": f"{summary.time:.7g} s",
        "Level": f"{level.columns} x {level.rows} cells of {level.cell_size:g}",
        "Areas": _listed(map(repr, level.areas)),
        "Obstacles": str(level.obstacles),
        "Agents": f"{agents.count}, {agents.with_senses} with senses and {agents.with_brains} with brains",
        "Statuses": _counted(agents.by_status),
        "Orders": _counted(agents.by_order),
        "Teams": _listed(teams, agents.other_teams),
        "Formations": str(summary.formations),
        "Searches": str(summary.searches),
        "Types": _listed(summary.types),
        "Data keys": _listed(map(repr, summary.data_keys), summary.other_data_keys),
    }


def _counted(counts: Mapping[str, int]) -> str:
    return _listed(f"{count} {name}" for name, count in counts.items() if count)


def _listed(names: Iterable[str], others: int = 0) -> str:
    """The `others` have no names that can be shown."""
    parts = list(names)
    if len(parts) > _MOST_LISTED:
        parts[_MOST_LISTED:] = [f"{len(parts) - _MOST_LISTED} more that --json lists"]
    if others:
        parts.append(f"{others} with no plain value")
    return ", ".join(parts) or "none"
