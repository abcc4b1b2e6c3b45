"""The defaults of Tiled's classes, which are kept in a project and not in its maps."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from waymind.core.errors import InputError, bad_input
from waymind.core.names import folded, tidy
from waymind.formats.document import Label
from waymind.formats.fields import Fields, listed, within
from waymind.formats.files import Files
from waymind.formats.tiled.records import value_of

_EVERY_USE = ["layer", "object", "tile"]


class _Class(NamedTuple):
    uses: list[Any]  # what may be of this class
    defaults: dict[str, Any]


class Classes:
    """Those of one project, or with no `path`, none."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        self.notes: list[str] = []
        self._classes: dict[str, _Class] = {}
        if path:
            with within("project", str(path)):
                self._read(Fields(Files().json(path), "the file"))

    def label(
        self,
        names: Sequence[str],
        class_: str,
        own: Mapping[str, Any],
        *uses: str,
        inherited: Iterable[str] = (),
    ) -> Label:
        """Its own properties over its class's. Those that it has `inherited` from a tile also win."""
        known = self._classes.get(tidy(class_))
        if not known or not any(use in known.uses for use in uses):
            return Label(names, own)
        given = {folded(key) for key in (*own, *inherited)}
        defaults = {key: value for key, value in known.defaults.items() if folded(key) not in given}
        return Label(names, defaults | dict(own), dict.fromkeys(defaults, class_))

    def _read(self, project: Fields) -> None:
        if not project.values.keys() & {"propertyTypes", "folders"}:
            raise bad_input("the file", "a Tiled project", list(project.values))
        for kind in project.children("propertyTypes"):
            if kind.text("type", "") == "class":
                uses = kind.items("useAs") if "useAs" in kind else _EVERY_USE
                self._classes[tidy(kind.text("name"))] = _Class(uses, self._defaults_of(kind))

    def _defaults_of(self, kind: Fields) -> dict[str, Any]:
        defaults = {}
        for member in kind.children("members"):
            try:
                with within("class", kind.text("name")):
                    defaults[member.text("name")] = value_of(member)
            except InputError as error:
                self.notes.append(f"a default is skipped: {error}")
        return defaults


class Projects:
    """The classes for each map: those of one project, of none, or with `True`, of the nearest."""

    def __init__(self, project: Path | bool) -> None:
        self._chosen = None if project is True else Classes(project or None)
        self._nearest: dict[Path, Classes] = {}

    def classes_for(self, map_path: Path) -> Classes:
        return self._chosen or self._nearest_to(Path(os.path.abspath(map_path)).parent)

    def _nearest_to(self, folder: Path) -> Classes:
        if folder not in self._nearest:
            if found := _projects_in(folder):
                self._nearest[folder] = _first_of(found)
            else:
                self._nearest[folder] = (
                    Classes() if folder == folder.parent else self._nearest_to(folder.parent)
                )
        return self._nearest[folder]


def _projects_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.tiled-project"))


def _first_of(projects: list[Path]) -> Classes:
    """Nobody named it, so its faults are no reason to refuse a map."""
    try:
        classes = Classes(projects[0])
    except (InputError, RecursionError) as error:
        classes = Classes()
        classes.notes.append(f"the defaults of classes are skipped: {error}")
    if len(projects) > 1:
        names = listed(path.name for path in projects)
        classes.notes.append(f"the first of the projects {names} is read: name another with project=")
    return classes
