"""A small world in which all that a save can hold is under way at once."""

import math

import numpy as np

import waymind as wm
from tests.saves import game
from tests.saves.game import Key, Loot, Side
from tests.world.scenes import DT, divided, play
from waymind import steering
from waymind.brains import Guard, State, StateMachine
from waymind.brains import tree as bt

FOGS = (Side.GUARDS,)
WADE = wm.Traversal("wade", [wm.Phase("in", to="near"), wm.Phase("through", speed=0.15, crouching=True)])


def busy_level():
    yard = divided(40, 28, 20, doors=[3, 4, 12, 22])
    yard.markers = [wm.Marker(1, "gate", "exit", wm.Vec2(38.5, 1.5), properties={"toll": 3})]
    yard.paint("mud", wm.Box((12, 14), (4, 4)), cost=3, speed=0.6)
    yard.set_cells(wm.Box((30.5, 24), (1, 8)), True, height=1, traversal="jump")
    yard.add(wm.Box((8.5, 24), (1, 8), traversal=WADE, height=0, name="brook"))
    yard.add(wm.Box((20.5, 12.5), (1, 1), traversal=wm.Door(Key("iron"), close_after=2), name="door"))
    yard.add(wm.Box((20.5, 22.5), (1, 1), traversal=wm.Door(open_time=4), name="slow door"))
    yard.add(wm.Box((33.5, 8.5), (1, 3), height=1.2, name="cart"))
    yard.add(wm.Polygon([(24, 17), (27, 17), (27, 19)], blocks_movement=False, name="smoke"))
    yard.add(wm.Lamp((26, 6), 12))
    level = wm.Level.join({"yard": yard, "cellar": wm.Level(12, 8, origin=(100, 100))})
    stairs = level.areas["cellar"].to_level((101.5, 101.5))
    level.add(wm.Link((38.5, 26.5), stairs, instant=True, traversal=wm.Door(), name="stairs"))
    level.add(wm.Link((1.5, 0.5), (38.5, 0.5), cost=30, one_way=True))
    level.ambient_light = 0.6
    return level


def busy_world():
    level = busy_level()
    world, finder = wm.World(level, seed=7, threads=1, planning_budget=60), wm.Pathfinder(level)
    cast = world.data
    add_walkers(world, finder, cast)
    add_watchers(world, cast)
    add_thinkers(world, cast)
    world.fog_of_war(Side.GUARDS)
    play(world, 2.5)

    cast["ghost"] = world.spawn((27.5, 5.5), team=Side.THIEVES)
    play(world, 0.7)
    cast["runner"].go_to(
        level.areas["cellar"].to_level((109.5, 105.5)), extra_cost=np.ones(level.cell_states.shape)
    )
    play(world, 2, until=lambda: cast["runner"].route.size == 0 and is_searching(world))
    world.step(DT)

    # What has happened since the last step.
    world.remove(cast["ghost"])
    world.make_noise((26, 8), 9, cast["thief"])
    cast["rubble"] = level.add(wm.Circle((3, 18), 1))
    level.remove(cast["rubble"])
    level.move(level.obstacles("cart")[0], (33.5, 9.5))
    level.obstacles("cart")[0].load = 3
    cast |= {"loot": [Loot("gem", 9)], "visited": {(1, 2)}, "heights": np.arange(6, dtype="f4").reshape(2, 3)}
    cast["path"] = finder.find((2, 2), (30, 3))
    return world


def is_searching(world):
    return world._sim.state.plan_options.planner._suspended is not None


def add_walkers(world, finder, cast):
    level = world.level
    cast["squad"] = world.spawn_many([(x, y) for x in (2.5, 4.5) for y in (2.5, 4.5)], wm.Body(max_speed=2))
    cast["squad"].go_to((26, 4), formation="wedge")
    cast["squad"].go_to(finder.flow_field((35, 3)), formation=[(0, 0), (0, 2), (2, 0), (2, 2)], queue=True)
    cast["leader"] = world.spawn((15.5, 12.5), wm.Body(max_speed=2, keys=[Key("iron")], costs={"mud": 9}))
    for goal in (24, 12.5), wm.Circle((28, 13), 1), level.obstacles("cart")[0]:
        cast["leader"].go_to(goal, queue=True)
    cast["escort"] = world.spawn_many([(12, 10), (12, 11)], wm.Body(keys=[Key("iron")]))
    cast["escort"].go_to(cast["leader"], formation="column")
    cast["waders"] = world.spawn_many([(5.5, 22.5), (4.5, 25.5)], wm.Body(strafes=False))
    cast["waders"].go_to((13, 24), within=1)
    cast["caller"] = world.spawn((17.5, 22.5))
    cast["caller"].go_to(finder.flow_field((24.5, 22.5)))
    cast["explorer"] = world.spawn((23.5, 26.5), wm.Body(max_speed=1), knows_level=False)
    cast["explorer"].go_to((36.5, 22.5))
    cast["crowd"] = world.spawn_many([(x, 18.5) for x in (13.5, 14.5, 15.5, 16.5)])
    cast["crowd"].go_to((15, 17))
    cast["runner"] = world.spawn((2.5, 8.5))
    cast["porter"] = world.spawn((37.5, 14.5), wm.Body(max_speed=1))
    cast["porter"].go_to(level.obstacles("cart")[0], in_sight=True)
    cast["locked out"] = world.spawn((18.5, 9.5), wm.Body(radius=1.4))
    cast["locked out"].go_to((20.5, 8.5))
    world.spawn((17.5, 0.5), kinematic=True)
    world.spawn((10.5, 7.5), wm.Body(mass=math.inf)).hold()
    world.spawn((2.5, 12.5)).drive((0, 0.3))


def add_watchers(world, cast):
    senses = wm.Senses(radius=7, fov=360, notice_time=0.2, suspicion=0.5)
    cast["thief"] = world.spawn((24.5, 7.5), team=Side.THIEVES)
    cast["guard"] = world.spawn((27.5, 7.5), wm.Body(max_speed=0.3), senses, Side.GUARDS)
    cast["guard"].brain = Guard([(27.5, 7.5), (30, 9)], call_radius=30, search_radius=5)
    cellar = world.level.areas["cellar"]
    seekers = world.spawn_many(
        cellar.to_level([(104, 104), (105, 104)]), None, wm.Senses(radius=2), Side.GUARDS
    )
    cast["search"] = seekers.search(seekers[0].position, radius=7, target=cast["thief"])
    cast["hider"] = world.spawn((36.5, 10.5))
    cast["hider"].take_cover([(28.5, 8.5)])


def add_thinkers(world, cast):
    birds = world.spawn_many([(24, 20), (25, 21)], wm.Body(max_speed=0.5, avoids=False))
    field = wm.Pathfinder(world.level).flow_field((28, 16))
    birds.steer(steering.Wander(), steering.Separation(), game.drift, steering.FollowFlow(field))
    world.spawn((33, 18)).steer(
        steering.Priority(steering.Evade(cast["thief"], 2), steering.FollowPath([(33, 18), (36, 18)], "loop"))
    )
    cast["crowd"][0].brain = game.Diary()
    cast["crowd"][1].brain = StateMachine({"rest": game.wait, "stand": State(game.wait, wm.Agent.hold)})
    errand = bt.Sequence(bt.Cooldown(9, bt.Wait(0.1)), bt.Timeout(60, bt.GoTo((2.5, 20.5), within=0.5)))
    dozing = bt.Utility((game.eagerness, bt.Repeat(bt.Action(game.doze), 3)))
    root = bt.Selector(
        bt.Invert(bt.Condition(game.is_awake)), bt.When(game.is_awake, bt.Parallel(errand, dozing))
    )
    cast["thinker"] = world.spawn((17.5, 15.5), wm.Body(max_speed=1.5))
    cast["thinker"].brain = bt.Tree(root, interval=0.1)
    cast["thinker"].brain.blackboard["foe"] = cast["thief"]
