import copy
import pickle
from itertools import groupby

import pytest

import waymind as wm
from waymind.brains import Guard

DT = 1 / 30
LEGEND = {"f": {"height": 0.6, "traversal": "jump"}, "c": {"height": 1.2}}
YARD = """
    ##################################
    #.......#.........f..............#
    #.......#.........f..............#
    #.......#.........f..............#
    #.......#.........f.......cc.....#
    #.................f.......cc.....#
    #.................f.......cc.....#
    #.......#.........f.......cc.....#
    #.......#.........f.......cc.....#
    ##################################
"""


def yard(cell_size=1.0):
    return wm.World(wm.Level.from_text(YARD, cell_size, legend=LEGEND))


def post(world, point, brain, facing=0, **senses):
    guard = world.spawn(point, senses=wm.Senses(**senses), team="guards", facing=facing)
    guard.brain = brain
    return guard


def run_until(world, condition, seconds=20):
    events = []
    for _ in range(round(seconds / DT)):
        events += world.step(DT)
        if condition():
            return events
    raise AssertionError(f"still false at {world.time:g} s")


def states_in(world, brain, seconds):
    states = []
    for _ in range(round(seconds / DT)):
        world.step(DT)
        states.append(brain.state)
    return [state for state, _ in groupby(states)]


@pytest.mark.parametrize("size", [1.0, 32.0])
def test_a_guard_hears_spots_chases_over_a_fence_loses_searches_and_returns(size):
    def at(x, y):
        return wm.Vec2(x, y) * size

    world, brain = yard(size), Guard([at(2.5, 2.5), at(6.5, 2.5)])
    guard = post(world, at(2.5, 2.5), brain)
    thief = world.spawn(at(13.5, 1.5), wm.Body(max_speed=3.3 * size), team="thieves")
    states, events = [], []

    def play_until(condition):
        events.extend(run_until(world, lambda: states.append(brain.state) or condition()))

    play_until(lambda: world.time > 1)
    world.make_noise(thief.position, 16 * size, thief)
    play_until(lambda: brain.state == "chase")
    heard = next(event for event in events if isinstance(event, wm.events.Heard))
    assert heard.distance > 10 * size  # by the doorway: through the wall it is 8
    assert brain.target is thief

    thief.go_to(at(28.5, 4.5))
    play_until(lambda: thief.position.x > 28 * size)
    assert guard.sees(thief)  # over the crates
    thief.crouching = True
    thief.go_to(at(28.5, 8.5))
    play_until(lambda: brain.state == "search")
    last_known = guard.memory[thief].position
    play_until(lambda: thief.status is wm.AgentStatus.ARRIVED)
    thief.go_to(at(25.5, 8.5))
    thief.visibility = 0  # and melts into the shadows
    play_until(lambda: guard.position.distance_to(last_known) < size)
    play_until(lambda: brain.state == "patrol")
    play_until(lambda: guard.position.distance_to(at(2.5, 2.5)) < 0.1 * size)

    assert [state for state, _ in groupby(states)] == [
        *("patrol", "investigate", "chase", "search", "return", "patrol")
    ]
    story = [
        getattr(event, "phase", type(event).__name__)
        for event in events
        if event.agent is guard and getattr(event, "phase", "airborne") == "airborne"
    ]
    assert [name for name in story if name != "Arrived"] == [
        "Heard",
        "Spotted",
        "airborne",
        "Lost",
        "airborne",
    ]


def test_it_walks_its_round_in_order_at_its_patrol_speed():
    world, points = yard(), [(2.5, 2.5), (6.5, 2.5), (6.5, 7.5)]
    guard = post(world, points[0], Guard(points, pause=0.5, patrol_speed=1.5))
    goals, fastest = [], 0
    for _ in range(500):
        world.step(DT)
        goals.append(guard.goal)
        fastest = max(fastest, guard.velocity.length)
    assert [goal for goal, _ in groupby(goals)][:5] == [*points, *points[:2]]
    assert fastest == pytest.approx(1.5)
    world.make_noise((4, 4), 20)
    world.step(DT)
    assert guard.max_speed == 3


def test_with_no_round_it_comes_back_to_its_post_and_its_facing():
    world, brain = yard(), Guard(search_time=1)
    guard = post(world, (2.5, 2.5), brain, facing=90)
    world.step(DT)
    world.make_noise((12.5, 5.5), 20)
    assert states_in(world, brain, 12) == ["investigate", "return", "patrol"]
    assert guard.position == pytest.approx((2.5, 2.5), abs=0.05)
    assert guard.facing == pytest.approx(90)


def test_it_gives_up_on_a_noise_that_it_cannot_get_to():
    world, brain = yard(), Guard(search_time=1)
    guard = world.spawn((15.5, 2.5), wm.Body(abilities=()), wm.Senses())
    guard.brain = brain
    world.make_noise((22.5, 2.5), 10)
    assert states_in(world, brain, 6) == ["investigate", "return", "patrol"]


def test_it_gives_up_when_a_door_shuts_on_its_way():
    world, brain = yard(), Guard(search_time=1)
    post(world, (2.5, 2.5), brain)
    world.make_noise((12.5, 5.5), 20)
    states_in(world, brain, 0.5)
    world.level.add(wm.Box((8.5, 6), (1, 2)))
    assert states_in(world, brain, 15) == ["investigate", "return", "patrol"]


def test_it_minds_neither_its_team_nor_those_it_is_told_to_spare():
    class Lenient(Guard):
        def is_enemy(self, agent, other):
            return other.team == "thieves"

    world, brain = yard(), Lenient()
    guard = post(world, (2.5, 2.5), brain)
    for team, point in ("guards", (5.5, 2.5)), ("cooks", (5.5, 3.5)):
        other = world.spawn(point, team=team)
        world.make_noise(point, 10, other)
    assert states_in(world, brain, 2) == ["patrol"]
    assert guard.sees(other)


def test_shot_at_it_takes_cover_and_then_searches_where_the_shot_came_from():
    world, brain = yard(), Guard(cover_time=1)
    guard = post(world, (30.5, 2.5), brain, radius=3)
    brain.take_cover((20.5, 6.5))
    run_until(world, lambda: guard.crouching)
    assert brain.state == "cover"
    assert not wm.line_of_sight(world.level, (20.5, 6.5), guard.position, target_height=0.8)
    run_until(world, lambda: brain.state == "search")
    assert not guard.crouching
    assert guard.cover is None
    assert guard.goal == (20.5, 6.5)


class Timid(Guard):
    def fears(self, agent, other):
        return True


def test_a_timid_guard_hides_and_moves_when_it_is_outflanked():
    world, brain = yard(), Timid(cover_time=30)
    guard = post(world, (29.5, 6.5), brain, fov=360)
    ogre = world.spawn((22.5, 6.5), team="ogres")
    run_until(world, lambda: guard.crouching)
    assert guard.position.x > 28
    ogre.teleport((31.5, 6.5))
    world.step(DT)
    assert guard.sees(ogre)
    run_until(world, lambda: guard.status is wm.AgentStatus.ARRIVED and not guard.sees(ogre))
    assert not wm.line_of_sight(world.level, ogre.position, guard.position, target_height=0.8)
    assert brain.state == "cover"


def test_it_calls_teammates_within_its_radius():
    world = yard()
    caller = post(world, (10.5, 5.5), Guard(call_radius=6))
    near, far = post(world, (6.5, 2.5), Guard(), facing=180), post(world, (1.5, 1.5), Guard(), facing=180)
    thief = world.spawn((16.5, 5.5), team="thieves")
    run_until(world, lambda: near.brain.state == "search", seconds=1)
    assert (caller.brain.state, far.brain.state) == ("chase", "patrol")
    assert near.goal == thief.position


def test_it_outlives_the_removal_of_its_target():
    world, brain = yard(), Guard(search_time=1)
    post(world, (10.5, 5.5), brain)
    thief = world.spawn((16.5, 5.5), team="thieves")
    run_until(world, lambda: brain.state == "chase")
    world.make_noise(thief.position, 20, thief)
    world.remove(thief)
    assert brain.target is None
    assert states_in(world, brain, 8) == ["search", "return", "patrol"]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda world: pickle.loads(pickle.dumps(world))])
def test_a_copy_in_mid_chase_goes_on_the_same(clone):
    world = yard()
    guard = post(world, (10.5, 5.5), Guard([(10.5, 5.5), (10.5, 2.5)]))
    world.spawn((15.5, 5.5), team="thieves").go_to((31.5, 8.5))
    run_until(world, lambda: guard.brain.state == "chase")
    twin = clone(world)
    assert states_in(twin, twin.agent(0).brain, 8) == states_in(world, guard.brain, 8)
    assert twin.agents.positions.tobytes() == world.agents.positions.tobytes()


@pytest.mark.parametrize(
    "options", [{"patrol": [1, 2, 3]}, {"pause": -1}, {"patrol_speed": 0}, {"call_radius": "far"}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(wm.InputError, match=next(iter(options))):
        Guard(**options)
