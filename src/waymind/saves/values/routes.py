"""Pathfinders, flow fields and paths, as fields. The last two are of the level as it once was."""

import math

import numpy as np

from waymind.core.arrays import new_table
from waymind.core.errors import InputError
from waymind.core.limits import MAX_MAGNITUDE
from waymind.level.body import Body
from waymind.level.level import Level, grid_of
from waymind.paths import Crossing, FlowField, Path, Pathfinder, PathStatus
from waymind.paths.flow_field import Recipe, recipe_of
from waymind.paths.records import AT_GOAL, BY_HOP, NO_HEADING, PathPointRow
from waymind.saves.records import Fields, Record, overlays_record
from waymind.saves.spans import COUNT, FINITE, FLAG, MAGNITUDE_OR_INFINITY, Span, index_into, require

FINDER_ATTRIBUTES = frozenset(vars(Pathfinder(Level(1, 1))))
FIELD_ATTRIBUTES = frozenset(
    [
        "_recipe",
        "_frame",
        "_offset",
        "_goals",
        "_goal_places",
        "_costs",
        "_headings",
        "_hop_sources",
        "_hop_targets",
    ]
)
PATH_ATTRIBUTES = frozenset(
    [
        "_frame",
        "_status",
        "_cost",
        "_expanded",
        "_packed",
        "_ends",
        "_crossings",
        "_goal_index",
        "points",
        "cells",
    ]
)
_ELSEWHERE = "it was made on another level"


def finder_fields(finder: Pathfinder, level: Level) -> Record:
    require(finder.level is level, _ELSEWHERE)
    return Record()


def fill_finder(blank: Pathfinder, fields: Fields, level: Level) -> None:
    Pathfinder.__init__(blank, level)


def field_fields(field: FlowField, level: Level) -> Record:
    recipe = recipe_of(field)
    require(recipe.grid is grid_of(level), _ELSEWHERE)
    return Record(
        overlays_record(recipe.extra_cost, recipe.closed),
        goals=recipe.goals.view(),
        body=recipe.body,
        diagonal_cost=recipe.diagonal_cost,
        is_centred=bool(field._offset),
        costs=field.costs,
        headings=field._headings.reshape(field.costs.shape),
        ends=field._goal_places[field._headings[field._goals] == AT_GOAL],
        hop_targets=field._hop_targets.view(),
    )


def fill_field(blank: FlowField, fields: Fields, level: Level) -> None:
    grid = grid_of(level)
    frame = blank._frame = grid.frame
    blank._recipe = Recipe(
        grid,
        fields.points("goals", frame),
        fields.of("body", Body),
        *fields.overlays(frame),
        fields.number("diagonal_cost", Span(float, 1 / MAX_MAGNITUDE, math.inf)),
    )
    blank._offset = 0.5 * fields.flag("is_centred")
    blank._costs = fields.array("costs", MAGNITUDE_OR_INFINITY, frame.shape).ravel()
    headings = blank._headings = headings_in(fields, level).ravel()
    blank._goals, blank._hop_sources = np.flatnonzero(headings == AT_GOAL), np.flatnonzero(headings == BY_HOP)
    blank._goal_places = fields.array("ends", FINITE, (len(blank._goals), 2))
    blank._hop_targets = fields.array("hop_targets", index_into(headings.size), blank._hop_sources.shape)


def headings_in(fields: Fields, level: Level) -> np.ndarray:
    headings = fields.array("headings", Span(int, 0, NO_HEADING), grid_of(level).frame.shape).astype(np.uint8)
    if ((headings > BY_HOP) & (headings != NO_HEADING)).any():
        raise InputError(f"each of {fields.name}.headings must be from 0 to {BY_HOP}, or {NO_HEADING}")
    return headings


def path_fields(path: Path, level: Level) -> Record:
    require(path._frame == grid_of(level).frame, _ELSEWHERE)
    return Record(
        status=path.status,
        cost=float(path._cost),
        expanded=int(path.expanded),
        goal_index=path.goal_index,
        start=tuple(map(float, path._ends[:2])),
        goal=tuple(map(float, path._ends[2:])),
        points=path._places,
        links=path._rows["is_link"],
        instant=path._rows["is_instant"],
        crossings=path.crossings,
    )


def fill_path(blank: Path, fields: Fields, level: Level) -> None:
    frame = grid_of(level).frame
    points, status = fields.points("points", frame), fields.of("status", PathStatus)
    require(len(points) or not status, "a path that was found must have points")
    rows = new_table(PathPointRow, len(points))
    rows["x"], rows["y"] = points.T
    rows["is_link"], rows["is_instant"] = (
        fields.array(key, FLAG, rows.shape) for key in ("links", "instant")
    )
    ends = *fields.point("start", FINITE, FINITE), *fields.point("goal", FINITE, FINITE)
    cost, expanded = fields.number("cost", MAGNITUDE_OR_INFINITY), fields.number("expanded", COUNT)
    Path.__init__(blank, frame, status.value, cost, expanded, rows.tobytes(), ends)
    blank._crossings, blank._goal_index = (
        tuple(fields.all_of("crossings", Crossing)),
        fields.optional("goal_index", int),
    )
