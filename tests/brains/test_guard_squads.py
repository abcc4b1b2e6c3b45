"""Guards who grow suspicious, keep watch, and search together."""

import pickle
from itertools import groupby

import pytest

import waymind as wm
from tests.brains.test_guard import DT, post, run_until, states_in, yard
from waymind.brains import Guard

# The nearest place to the thief's island, at the top right, has no view of it.
MOAT = """
    ###############
    #......pppp..##
    #......pppp..##
    #.###########.#
    #.............#
    ###############
"""


def moat():
    return wm.World(wm.Level.from_text(MOAT, legend={"p": {"height": 0}}))


def test_it_keeps_watch_on_one_whom_it_cannot_reach_and_chases_once_it_can():
    world, brain = moat(), Guard(search_time=1)
    guard, thief = post(world, (4.5, 1.5), brain), world.spawn((12.5, 2.5), team="thieves")
    assert states_in(world, brain, 30) == ["patrol", "chase"]
    assert guard.sees(thief)
    world.level.set_cells(wm.Box((9, 2), (4, 2)), blocks_movement=False)
    run_until(world, lambda: guard.position.distance_to(thief.position) < 1.2, seconds=4)


def test_it_still_walks_up_to_a_fence_that_it_can_see_over():
    world, brain = yard(), Guard()
    guard = world.spawn((13.5, 2.5), wm.Body(abilities=()), wm.Senses())
    guard.brain = brain
    world.spawn((21.5, 2.5))
    assert states_in(world, brain, 6) == ["patrol", "chase"]
    assert guard.position.x > 17


def test_a_route_can_be_asked_for_without_an_order():
    agent = moat().spawn((4.5, 1.5))
    assert agent.route_to((9.5, 4.5))[[0, -1]].tolist() == [[4.5, 1.5], [9.5, 4.5]]
    assert agent.route_to((12.5, 2.5))[-1].tolist() == [13.5, 3.5]
    assert agent.status is wm.AgentStatus.IDLE
    with pytest.raises(wm.InputError, match="point"):
        agent.route_to((99, 1))


def test_with_suspicion_it_stops_looks_and_goes_to_see():
    world, brain = yard(), Guard([(9.5, 1.5), (17.5, 1.5)], search_time=1)
    guard = post(world, (9.5, 1.5), brain, suspicion=0.3, notice_time=2)
    thief = world.spawn((16.5, 6.5), team="thieves")
    run_until(world, lambda: brain.state == "suspicious")
    thief.teleport((1.5, 1.5))
    assert states_in(world, brain, 0.9) == ["suspicious"]
    assert guard.velocity.length == 0
    assert guard.facing == pytest.approx(((16.5, 6.5) - guard.position).angle, abs=1)
    run_until(world, lambda: guard.position.distance_to((16.5, 6.5)) < 1)
    assert states_in(world, brain, 4) == ["investigate", "return", "patrol"]


def test_one_who_stays_in_view_of_a_suspicious_guard_is_chased():
    world, brain = yard(), Guard()
    post(world, (9.5, 1.5), brain, suspicion=0.3)
    world.spawn((16.5, 3.5), team="thieves")
    assert states_in(world, brain, 2) == ["patrol", "suspicious", "chase"]


def squad_that_lost_a_thief(kind=Guard):
    world = yard()
    points = (10.5, 2.5), (10.5, 4.5), (10.5, 7.5), (3.5, 1.5)
    squad = world.group(post(world, point, kind(search_radius=20, call_radius=20)) for point in points)
    thief = world.spawn((17.5, 4.5), team="thieves")
    run_until(world, lambda: all(guard.brain.state != "patrol" for guard in squad))
    thief.teleport((28.5, 6.5))
    thief.crouching = True
    for _ in range(15):
        world.step(DT)
    return world, squad, thief


def test_teammates_join_one_search_find_the_thief_and_close_in():
    world, squad, thief = squad_that_lost_a_thief()
    (search,) = squad.searches
    assert sorted(search.ids) == sorted(squad.ids)
    assert search.point == (17.5, 4.5)
    twin = pickle.loads(pickle.dumps(world))
    run_until(world, lambda: search.ended)
    assert [each.point for each in squad.searches] == [thief.position]
    run_until(world, lambda: all(guard.brain.state == "chase" for guard in squad))
    run_until(twin, lambda: twin.time >= world.time)
    assert twin.agents.positions.tobytes() == world.agents.positions.tobytes()


class Lenient(Guard):
    def is_enemy(self, agent, other):
        return other.team == "thieves"


def test_they_search_past_a_bystander_and_go_home_when_nothing_is_left():
    world, squad, thief = squad_that_lost_a_thief(Lenient)
    world.remove(thief)
    world.spawn((20.5, 1.5), team="cooks")
    (search,) = squad.searches
    assert states_in(world, squad[0].brain, 30) == ["search", "return", "patrol"]
    assert not search.likelihood.any()


def test_a_noise_draws_a_searcher_off_and_it_then_searches_again():
    world, squad, thief = squad_that_lost_a_thief()
    thief.visibility, states = 0, []
    world.make_noise(squad[0].position, 0.5)
    run_until(world, lambda: states.append(squad[0].brain.state) or states[-1] == "patrol", seconds=60)
    assert [state for state, _ in groupby(states)] == ["investigate", "search", "return", "patrol"]


def test_guards_of_two_teams_search_apart():
    world = yard()
    red, blue = (post(world, (10.5, y), Lenient(search_radius=9)) for y in (2.5, 6.5))
    red.team, thief = "red", world.spawn((17.5, 4.5), team="thieves")
    run_until(world, lambda: red.brain.state == blue.brain.state == "chase")
    thief.visibility = 0
    world.step(DT)
    assert len(world.agents.searches) == 2


def test_a_bad_search_radius_is_refused():
    with pytest.raises(wm.InputError, match="search_radius"):
        Guard(search_radius=-1)
