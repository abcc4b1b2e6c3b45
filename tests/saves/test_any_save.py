"""Two games do the same things, and one of them is saved and loaded at random moments."""

import math

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

import waymind as wm
from tests.saves.tools import observed, plain, reloaded
from tests.world import test_any_history as history
from tests.world import test_any_search as search
from tests.world import test_any_town as town
from tests.world.test_any_history import SIDE, picks, points, squads, steps
from waymind.brains import Guard
from waymind.paths import planner
from waymind.paths.landmarks import distances, keeping

FOGS = None, "guards"


class Game(search.AnySearch):
    """It only plays. The tests that it is borrowed from judge the play."""

    def begin(self, seed, crowd, edges, budget):
        (town.AnyTown.start if edges is None else history.AnyGame.start)(
            self, seed, *[edges][: bool(edges)], crowd
        )
        self.world = wm.World(self.level, seed, edges or "stop", planning_budget=budget)
        crowd = np.array([self.level.nearest_free(point) for point in crowd])
        self.world.spawn_many(crowd, wm.Body(keys=["iron"]), wm.Senses()).go_to(np.roll(crowd, 1, axis=0))
        self.events = []

    def indoors(self, point):
        return super().indoors(point) if self.level.areas else point

    def advance(self, dt):
        self.events += plain(self.world.step(dt))

    def command(self, squad, goal, options, dt):
        self.world.data["order"] = squad, goal, options
        squad.go_to(goal, **options)
        self.advance(dt)

    def order_again(self, dt):
        squad, goal, options = self.world.data.get("order", (None, None, {}))
        is_gone = getattr(goal, "removed", False) or (
            isinstance(goal, wm.Obstacle) and goal not in self.level.obstacles()
        )
        if squad and not is_gone and not isinstance(options.get("formation"), np.ndarray):
            self.command(squad, goal, options, dt)

    def comb(self, who, point, terms, senses):
        for agent in self.squad(who):
            agent.team, agent.senses = "guards", senses
        self.world.data["search"] = self.squad(who).search(point, **terms)

    def guard(self, who, patrol, radius):
        agent = self.pick(who)
        agent.team, agent.senses = "guards", wm.Senses(suspicion=0.3)
        agent.brain = Guard(patrol, pause=0.1, search_time=1, call_radius=9, search_radius=radius)

    def shout(self, who, point):
        self.world.make_noise(point, 9, self.pick(who))

    def hide(self, who, point):
        self.squad(who).take_cover(point)

    def dismiss(self, who):
        if len(self.world.agents) > 1:
            self.world.data["removed"] = self.pick(who)
            self.world.remove(self.pick(who))

    def change(self, which, point, door):
        obstacle = self.world.data["obstacle"] = self.goal_of("obstacle", which)
        if door and obstacle in town.doors_of(self.level):
            self.level.set_door(obstacle, door)
        elif point is None or isinstance(obstacle.shape, wm.Link):
            self.level.remove(obstacle)
        else:
            self.level.move(obstacle, point)

    def flip(self, which):
        obstacle = self.goal_of("obstacle", which)
        self.level.set_enabled(obstacle, not obstacle.enabled)

    def start_again(self, who, point):
        self.squad(who).reset(point)

    def reshape(self, who, body):
        self.pick(who).body = body

    def reload(self, exact):
        self.world = reloaded(self.world, exact=exact)
        self.level = self.world.level


def call(name, *arguments):
    return st.tuples(st.just(name), *arguments)


pauses = st.sampled_from([0, 0, 1 / 60, 0.37])
calls = st.one_of(
    call("spawn", points, history.bodies, st.booleans()),
    call("dismiss", picks),
    call("order", picks, picks, points, st.integers(0, 11)),
    call("go", squads, history.goals, history.options, pauses),
    call("march", squads, history.goals, history.options, history.arrangements, picks, pauses),
    call("tour", squads, st.lists(st.tuples(history.goals, history.options), min_size=2, max_size=3), pauses),
    call("order_again", pauses),
    call("hold", squads, pauses),
    call("hide", squads, points),
    call("comb", squads, points, search.terms, search.senses),
    call("guard", picks, st.lists(points, max_size=3), st.sampled_from([0, 6])),
    call("shout", picks, points),
    call("start_again", squads, points),
    call("reshape", picks, history.bodies),
    call("change_keys", picks, town.keyrings, st.booleans(), pauses),
    call("add", history.boxes),
    call("link", points, points, history.traversals),
    call("stairs", points, points, st.none() | town.doors, st.booleans()),
    call("hang_door", points, history.sizes, st.sampled_from([0, 30]), town.doors),
    call("change", picks, st.none() | points, st.none() | town.doors),
    call("flip", picks),
    call("paint", history.boxes, st.sampled_from([0.5, 3, math.inf])),
    call("dim", st.sampled_from([0, 0.5, 1])),
    call("light_lamp", points, st.just(SIDE), st.just(360), pauses),
)


class AnySave(RuleBasedStateMachine):
    @initialize(
        seed=picks,
        crowd=st.lists(points, min_size=4),
        edges=st.sampled_from([None, None, None, "stop", "bounce", "wrap"]),
        budget=st.sampled_from([None, None, 30]),
    )
    def start(self, seed, crowd, edges, budget):
        self.games = self.steady, self.saving = Game(), Game()
        for game in self.games:
            game.begin(seed, crowd, edges, budget)

    @rule(calls=st.lists(calls, max_size=3), saves=st.booleans(), dt=steps, frames=st.sampled_from([1, 1, 7]))
    def play(self, calls, saves, dt, frames):
        for game in self.games:
            for name, *arguments in calls:
                getattr(game, name)(*arguments)
        if saves:
            self.save_and_load()
        for game in self.games:
            for _ in range(frames):
                game.advance(dt)
        assert self.saving.events == self.steady.events
        assert observed(self.saving.world, FOGS) == observed(self.steady.world, FOGS)

    def save_and_load(self):
        later = reloaded(self.saving.world, exact=False)
        self.saving.reload(exact=True)
        expected = observed(self.steady.world, FOGS)
        assert observed(self.saving.world, FOGS) == expected
        assert observed(later, FOGS) == expected
        later.step(0.3)
        reloaded(later)


TestAnySave = AnySave.TestCase
TestAnySave.settings = settings(max_examples=40, stateful_step_count=20)


def test_the_same_where_planning_is_spread_over_steps_as_on_a_large_level(monkeypatch):
    monkeypatch.setattr(planner, "_SMALL_LEVEL_CELLS", 0)
    monkeypatch.setattr(keeping, "_FEW_CELLS", 0)
    monkeypatch.setattr(keeping, "FEW_NODES", 0)
    monkeypatch.setattr(keeping, "_DUE_IF_DROPPED", 0.02)
    monkeypatch.setattr(distances, "_SEEDING_WORK", 20)
    run_state_machine_as_test(AnySave, settings=settings(max_examples=15, stateful_step_count=20))
