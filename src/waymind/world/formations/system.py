"""Lays out a formation when it is ordered, and looks after each one a few times a second while it moves."""

import functools
import math
import operator
from dataclasses import replace

import numpy as np

from waymind.core.arrays import Floats, Longs, Points, new_table
from waymind.core.atomic import atomically
from waymind.core.planar import Pair
from waymind.core.stateful import Saved, Stateful
from waymind.level.body import DEFAULT_BODY
from waymind.motion.bodies import NOBODY
from waymind.paths.flow_field import recipe_of
from waymind.paths.planner import Lattice, Profile
from waymind.world.formations.corridor import Shape, nearest_alongs, survey_corridor
from waymind.world.formations.escort import escort
from waymind.world.formations.guide import is_walkable, mean_heading, plan_guide, straight_guide
from waymind.world.formations.layouts import escort_layout, layout, paired, rotated
from waymind.world.formations.march import TICK_SECONDS, March, move_stations
from waymind.world.formations.pacing import set_paces
from waymind.world.formations.slots import fit_slots
from waymind.world.store.formations import NOT_JOINED, Arrangement, Formation, GuideRow, MemberRow, SectionRow
from waymind.world.store.legs import Leg
from waymind.world.store.orders import NO_FORMATION
from waymind.world.store.plan_options import PlanOptions
from waymind.world.store.state import State

_SPACING_RADII = 3.0  # of the widest, between neighbouring slots
_APPROACH_TILES = 3.0  # the end of the way, whose direction is the way that they came


class Formations(Stateful):
    _last_key: Saved[int]

    def __init__(self) -> None:
        self._last_key = NO_FORMATION

    def arrange(self, state: State, slots: Longs, starts: Points, leg: Leg, arrangement: Arrangement) -> Leg:
        """The leg that takes agents from where they will be to their slots, at a goal or round an agent."""
        self._last_key += 1
        members = new_table(MemberRow, len(slots))
        members["slot"], members["station"], members["level"] = slots, NOT_JOINED, math.nan
        members["last_along"] = math.inf
        profile, options = _common_profile(state, slots, leg.options)
        formation = Formation(
            self._last_key,
            arrangement,
            _pair(leg.points[0]),
            members,
            0.0,
            new_table(GuideRow, 0),
            new_table(SectionRow, 0),
            profile,
            options,
            state.grid.version,
        )
        arrange = _arrange_march if leg.target_id == NOBODY else _arrange_escort
        leg = arrange(state, formation, starts, leg)
        return replace(leg, order=leg.order._replace(formation=formation.key), formation=formation, sharers=1)

    def keep_up(self, state: State, dt: float) -> None:
        if int((state.time + dt) / TICK_SECONDS) != int(state.time / TICK_SECONDS):
            for formation in list(state.formations.values()):
                self.tend(state, formation)

    def tend(self, state: State, formation: Formation) -> None:
        """Give its members their stations and paces, or drop it if none needs any."""
        tables, members, arrangement = state.tables, formation.members, formation.arrangement
        state.has_requests = True
        if formation.is_escort:
            turns = arrangement.facing is None and arrangement.shape != "keep"
            heading = escort(tables, formation.key, members, state.grid.states, formation.heading, turns)
            is_active = not math.isnan(heading)
            formation.heading = heading if is_active else formation.heading
        else:
            is_active = _march(state, formation)
        if not is_active:
            state.formations.pop(formation.key, None)


def rest_of_march(state: State, slot: int) -> Points:
    """The bends of the guide that lie beyond a member's station, and then its slot."""
    order = state.tables.orders[slot]
    formation = state.formations[int(order["formation"])]
    member, guide = formation.members[formation.members["slot"] == slot][0], formation.guide
    along = formation.corridor["along"][member["station"]] if member["station"] >= 0 else member["along"]
    bends = guide[:-1][guide["along"][:-1] > along]
    return np.column_stack([[*bends["x"], order["x"]], [*bends["y"], order["y"]]])


def _common_profile(state: State, slots: Longs, extras: PlanOptions | None) -> tuple[Profile, PlanOptions]:
    """That of the widest, with the abilities and keys that all have; and its options, with an order's."""
    table = state.plan_options
    each = [table[its_id] for its_id in dict.fromkeys(state.tables.routes["body_options_id"][slots].tolist())]
    profiles = [options.profile(table.planner) for options in each]
    widest = max(range(len(each)), key=lambda index: profiles[index].radius)
    abilities = functools.reduce(operator.and_, (profile.abilities for profile in profiles))
    held = [profile.keys for profile in profiles if profile.keys is not None]
    keys = frozenset.intersection(*held) if len(held) == len(profiles) else None
    options = extras.with_body(each[widest].body) if extras else each[widest]
    return profiles[widest]._replace(abilities=abilities, keys=keys), options


def _arrange_march(state: State, formation: Formation, starts: Points, leg: Leg) -> Leg:
    planner, (shape, facing, _) = state.plan_options.planner, formation.arrangement
    bodies, slots = state.tables.bodies, formation.members["slot"]
    start, goal = _ends_of_march(state, formation, starts, leg)
    partial = leg.order.partial or leg.order.within > 0 or not isinstance(leg.goal, np.ndarray)
    guide = formation.guide = plan_guide(planner, formation.profile, formation.options, start, goal, partial)

    facings = np.radians(bodies["facing"][slots])
    stance = math.atan2(np.sin(facings).sum(), np.cos(facings).sum())
    length, reach = float(guide["along"].max(initial=0)), _APPROACH_TILES * state.frame.cells_per_tile
    straight = math.atan2(goal[1] - start[1], goal[0] - start[0]) if goal != start else stance
    formation.heading = mean_heading(guide, max(length - reach, 0.0), length, straight)
    outset = mean_heading(guide, 0.0, min(reach, length), formation.heading)
    forward = formation.heading if facing is None else math.radians(facing)

    offsets = _offsets_at_goal(formation, starts - starts.mean(axis=0), stance, outset, forward)
    formation.members["x"], formation.members["y"] = offsets.T
    formation.corridor = survey_corridor(guide, planner.lattice(formation.profile), _shape_of(formation))
    center = (float(guide[-1]["x"]), float(guide[-1]["y"])) if len(guide) else goal
    points = offsets + center
    fit_slots(planner, formation.profile, center, points, bodies["radius"][slots])
    is_moved = (points != offsets + center).any(axis=1)
    if is_moved.any() and len(formation.corridor):
        formation.members["last_along"][is_moved] = (
            nearest_alongs(formation.corridor, points[is_moved]) - length
        )

    keeps_facing = shape == "keep" and facing is None
    order = leg.order._replace(
        follows_field=False, facing=math.nan if keeps_facing else math.degrees(forward)
    )
    options = leg.options
    if options and options.flow_field:  # it has chosen the goal, and the members keep only its costs
        recipe = recipe_of(options.flow_field)
        options = PlanOptions(DEFAULT_BODY, recipe.extra_cost, recipe.closed)
    return replace(leg, order=order, points=points, options=options)


def _ends_of_march(state: State, formation: Formation, starts: Points, leg: Leg) -> tuple[Pair, Pair]:
    """It starts from their middle, or from the member nearest to that if a wall is between."""
    middle = starts.mean(axis=0)
    start = _nearest(starts, middle)
    if is_walkable(straight_guide(start, _pair(middle)), state.grid.states, formation.profile.radius):
        start = _pair(middle)
    if leg.options and leg.options.flow_field:  # in case the field has no way to any, and so chooses none
        return start, _nearest(recipe_of(leg.options.flow_field).goals, middle)
    return start, _pair(leg.points[0])


def _offsets_at_goal(
    formation: Formation, around: Points, stance: float, outset: float, forward: float
) -> Points:
    """For members who stand `around` their middle and face `stance`, and who will set out toward `outset`."""
    shape, facing, _ = formation.arrangement
    if shape == "keep":
        return rotated(around, 0.0 if facing is None else forward - stance)
    if not isinstance(shape, str):
        return rotated(np.array(shape), forward)
    on_march = rotated(layout(shape, len(around)) * _spacing(formation), forward - formation.heading)
    return rotated(paired(rotated(around, -outset), on_march), formation.heading)


def _arrange_escort(state: State, formation: Formation, starts: Points, leg: Leg) -> Leg:
    (shape, facing, _), leader = formation.arrangement, state.tables.bodies[leg.order.target]
    around = starts - (leader["x"], leader["y"])
    formation.is_escort, formation.heading = (
        True,
        math.radians(leader["facing"] if facing is None else facing),
    )
    if shape == "keep":
        offsets = rotated(around, -math.radians(leader["facing"]))
    elif isinstance(shape, str):
        spacing = _spacing(formation, float(leader["radius"]))
        offsets = paired(rotated(around, -formation.heading), escort_layout(shape, len(starts)) * spacing)
    else:
        offsets = np.array(shape)
    formation.members["x"], formation.members["y"] = offsets.T
    order = leg.order._replace(facing=math.nan if facing is None else facing)
    return replace(leg, order=order, points=rotated(offsets, formation.heading))


def _spacing(formation: Formation, other_radius: float = 0.0) -> float:
    radius = max(formation.profile.radius, other_radius)
    return max(formation.arrangement.spacing or _SPACING_RADII * radius, 2.0 * radius)


def _shape_of(formation: Formation) -> Shape:
    turns = formation.arrangement.shape != "keep"
    ahead = math.cos(formation.heading), math.sin(formation.heading)
    return Shape(formation.members, formation.profile.radius, _spacing(formation), *ahead, turns)


def _march(state: State, formation: Formation) -> bool:
    """Returns whether anyone is still on the way."""
    lattice, members = state.plan_options.planner.lattice(formation.profile), formation.members
    if state.grid.changes_since(formation.version, formation.profile.keys):
        _mend_corridor(state, formation, lattice)
    formation.version = state.grid.version
    length = float(formation.guide[-1]["along"]) if len(formation.guide) else 0.0
    march = March(formation.key, _shape_of(formation), formation.corridor, length, lattice, state.grid.states)
    is_active = move_stations(state.tables, state.waypoints.rows, march, state.time)
    set_paces(state.tables, march, np.argsort(-members["along"], kind="stable"))
    return is_active


def _mend_corridor(state: State, formation: Formation, lattice: Lattice) -> None:
    """Survey it again after an edit. If that has blocked the guide, plan a new one from whoever is last."""
    guide, members = formation.guide, formation.members.copy()
    marching = members[state.tables.orders["formation"][members["slot"]] == formation.key]
    states = state.grid.states if formation.profile.keys is None else state.grid.open_states
    if len(marching) and not is_walkable(guide, states, formation.profile.radius):
        last = state.tables.bodies[marching["slot"][marching["level"].argmin()]]
        start, goal = (float(last["x"]), float(last["y"])), (float(guide[-1]["x"]), float(guide[-1]["y"]))
        guide = plan_guide(
            state.plan_options.planner, formation.profile, formation.options, start, goal, False
        )
    corridor = survey_corridor(guide, lattice, _shape_of(formation))
    members["station"] = np.minimum(members["station"], NOT_JOINED)
    members["level"] = math.nan
    atomically(
        (operator.setitem, formation.members, ..., members),
        (vars(formation).update, {"guide": guide, "corridor": corridor, "version": state.grid.version}),
    )


def _pair(point: Floats) -> Pair:
    return float(point[0]), float(point[1])


def _nearest(points: Points, to: Floats) -> Pair:
    return _pair(points[np.hypot(*(points - to).T).argmin()])
