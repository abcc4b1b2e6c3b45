"""A river that some can swim, and a gate that takes as long to open as the game says."""

import waymind as wm

SWIM = wm.Traversal(
    "swim",
    [
        wm.Phase("wade", to="near"),
        wm.Phase("swim", to="far", speed=0.5, crouching=True),
        wm.Phase("shake", duration=0.5),
    ],
    cost=3,
    max_span=4,
)
UNLATCH = wm.Traversal("unlatch", [wm.Phase("fumble", to="near", wait=True), wm.Phase("pass")], capacity=1)
FUMBLE_SECONDS = 2  # the length of an animation, say


def race():
    """Send three across the river, and yield the time, the name and the news as things happen."""
    level = wm.Level(20, 10)
    level.add(wm.Box(center=(10.5, 4.5), size=(3, 9), height=0, traversal=SWIM))
    level.add(wm.Box(center=(10.5, 9.5), size=(1, 1), traversal=UNLATCH))  # on the bridge

    world = wm.World(level)
    names = {
        world.spawn((2.5, 1.5), wm.Body(abilities=["swim"])): "otter",
        world.spawn((2.5, 3.5), wm.Body(abilities=["unlatch"])): "farmer",
        world.spawn((2.5, 5.5), wm.Body(abilities=[])): "hen",
    }
    world.agents.go_to(world.agents.positions + wm.Vec2(15, 0))

    animation_ends = {}
    while world.time < 15:
        for event in world.step(1 / 60):
            match event:
                case wm.events.PhaseChanged(agent=agent, phase=phase) if phase:
                    yield world.time, names[agent], phase
                    if phase == "fumble":
                        animation_ends[agent] = world.time + FUMBLE_SECONDS
                case wm.events.Arrived(agent):
                    yield world.time, names[agent], "arrived"
                case wm.events.Unreachable(agent):
                    yield world.time, names[agent], "has no way"
        for agent, end in list(animation_ends.items()):
            if world.time >= end:
                agent.end_phase()
                del animation_ends[agent]


if __name__ == "__main__":
    for time, name, news in race():
        print(f"{time:5.1f} s  {name}: {news}")
