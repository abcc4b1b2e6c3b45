"""Whatever a game does to a town while it is being searched, the world stays sound and the search ends."""

import math

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

import waymind as wm
from tests.sight.test_light import slow_light
from tests.world import test_any_town as town
from tests.world.scenes import Status, of_kind
from tests.world.test_any_history import picks, plans, points, squads, steps
from waymind.events import Arrived, SearchEnded, Stuck, Unreachable

senses = st.sampled_from(
    [wm.Senses(), wm.Senses(radius=2, suspicion=0.3), wm.Senses(0, math.inf, notice_time=9), None]
)
lengths = st.sampled_from([None, None, 0, 3, math.inf])
terms = st.fixed_dictionaries({"radius": lengths, "target_speed": lengths, "timeout": lengths})


class AnySearch(town.AnyTown):
    @rule(who=squads, point=points, terms=terms, senses=senses, is_alone=st.booleans(), dt=steps)
    def search(self, who, point, terms, senses, is_alone, dt):
        squad = self.squad(who)
        for agent in self.world.agents if is_alone else squad:
            agent.team = "guards"
        for agent in squad:
            agent.senses = senses
        search = squad.search(point, **terms)
        self.forget(squad)
        self.advance(dt)
        before = plans(squad)
        assert squad.search(point, **terms) is search
        assert plans(squad) == before

    @precondition(lambda self: self.world.agents.searches)
    @rule(who=picks, dt=steps)
    def join(self, who, dt):
        self.pick(who).search(self.world.agents.searches[0])
        self.forget([self.pick(who)])
        self.advance(dt)

    @precondition(lambda self: self.world.agents.searches)
    @rule()
    def wait_for_the_end(self):
        deadline = self.world.time + 200
        while self.world.agents.searches:
            assert self.world.time < deadline
            self.advance(1.3)

    @rule(light=st.sampled_from([0, 0.5, 1]))
    def dim(self, light):
        self.level.ambient_light = light

    @rule(point=points, radius=st.sampled_from([0, 3, math.inf]), fov=st.sampled_from([40, 360]), dt=steps)
    def light_lamp(self, point, radius, fov, dt):
        self.level.add(wm.Lamp(point, radius, fov=fov))
        self.advance(dt)
        assert wm.light_at(self.level, point) == pytest.approx(slow_light(self.level, point, 1.6))

    def check_queue(self, agent, queue, events):
        """A member's `goal` is its own choice, so it is none of the `goals` that the game gave."""
        if agent.searches:
            assert queue == agent.goals == []
        else:
            super().check_queue(agent, queue, events)

    def advance(self, dt):
        members = {search: search.ids.tolist() for search in self.world.agents.searches}
        events = super().advance(dt)
        ended = [event.agent.id for event in of_kind(events, SearchEnded)]
        assert sorted(ended) == sorted(
            each for search, ids in members.items() if search.ended for each in ids
        )
        assert all(self.world.agent(each).status in (Status.IDLE, Status.CROSSING) for each in ended)
        for search, ids in members.items():
            assert search.ids.tolist() == ids
            assert not [e for e in of_kind(events, Arrived | Stuck | Unreachable) if e.agent.id in ids]
            likelihood = search.likelihood
            assert likelihood.sum() == pytest.approx(np.any(likelihood) * 1.0)
            assert not likelihood[self.level.cell_states != 0].any()
        return events


TestAnySearch = AnySearch.TestCase
TestAnySearch.settings = settings(max_examples=40, stateful_step_count=25)
