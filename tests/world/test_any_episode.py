"""Whatever an agent was doing, a reset leaves it as a new one would be, and the world stays sound."""

import copy
import math

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import rule

import waymind as wm
from tests.world import test_any_search as search
from tests.world.test_any_history import picks, points, squads, steps


def all_about(agent):
    """All that the world keeps of an agent, but for its id."""
    sim, slot = agent.world._sim, agent._slot
    tables = *sim.state.tables, sim._perception.sensors
    rows = [{name: repr(table[name][slot]) for name in table.dtype.names if name != "id"} for table in tables]
    systems = sim._crossings.active, sim._explorers.by_slot, sim._claims.by_slot, sim._legs._queued
    return (
        rows,
        [slot in system for system in systems],
        (len(sim.contacts_of(slot)), int(sim._rerouting._bookings["count"][slot])),
        (
            agent.body,
            agent.senses,
            agent.team,
            len(agent.goals),
            len(agent.searches),
            agent.explored.tobytes(),
        ),
    )


def spawned_in_place_of(agent, point, facing):
    """In the same slot."""
    world, tables = agent.world, agent.world._sim.state.tables
    kind = {
        "kinematic": bool(tables.bodies["kinematic"][agent._slot]),
        "knows_level": not tables.routes["explores"][agent._slot],
    }
    traits = agent.body, agent.senses, agent.team
    world.remove(agent)
    return world.spawn(point, *traits, facing, **kind)


class AnyEpisode(search.AnySearch):
    @rule(who=squads, places=st.lists(points, min_size=6, max_size=6), facing=st.floats(-720, 720), dt=steps)
    def reset(self, who, places, facing, dt):
        squad = self.squad(who)
        places = [self.indoors(place) for place in places[: len(squad)]]
        twin, ids = copy.deepcopy(self.world), squad.ids.tolist()
        new = [spawned_in_place_of(twin.agent(each), places[row], facing) for row, each in enumerate(ids)]
        squad.reset(places, facing)
        self.forget(squad)
        assert squad.ids.tolist() == ids
        assert list(map(all_about, squad)) == list(map(all_about, new))
        for other in self.world.agents:
            assert not any(agent in other.memory or other.awareness_of(agent) for agent in squad)
        assert not [event for event in self.advance(dt) if event.agent in squad and is_of_an_order(event)]

    @rule(who=squads, threat=points, speed=st.sampled_from([0, 5]), dt=steps)
    def hide(self, who, threat, speed, dt):
        squad = self.squad(who)
        squad.crouching, squad.visibility, squad.max_speeds = True, 0.5, speed
        self.forget(agent for agent, cover in zip(squad, squad.take_cover(threat), strict=True) if cover)
        self.advance(dt)

    @rule(who=picks, dt=steps)
    def be_noticed(self, who, dt):
        for agent in self.world.agents:
            agent.senses = agent.senses or wm.Senses(360, math.inf, notice_time=0)
        self.world.make_noise(self.pick(who).position, 30, self.pick(who))
        self.advance(dt)

    @rule(rays=st.sampled_from([1, 8]), by=st.sampled_from(["movement", "sight"]))
    def look_round(self, rays, by):
        """Asking changes nothing, and the answers are sound in whatever state the bodies are."""
        group, twin = self.world.agents, copy.deepcopy(self.world)
        distances, ids = group.scan(rays, radius=math.inf, by=by)
        assert np.isin(ids, [-2, *group.ids]).all()
        assert (distances >= 0).all()
        assert np.isin(group.nearest(3)[1], [-1, *group.ids]).all()
        assert repr(self.advance(0.05)) == repr(twin.step(0.05))


def is_of_an_order(event):
    events = wm.events
    kinds = (
        events.Arrived,
        events.Reached,
        events.Stuck,
        events.Unreachable,
        events.SearchEnded,
        events.DoorOpened,
    )
    return isinstance(event, kinds)


TestAnyEpisode = AnyEpisode.TestCase
TestAnyEpisode.settings = settings(max_examples=25, stateful_step_count=25)
