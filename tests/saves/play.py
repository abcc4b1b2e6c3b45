"""Plays a world that has been loaded from anything, as a game would."""

from tests.saves.tools import AGENT


def exercise(world):
    look_at(world)
    for dt in 1 / 60, 1 / 60, 0.4, 0.8:
        world.step(dt)
    look_at(world)
    world.remove(world.agents[:1])
    world.agents.go_to(world.level.origin + world.level.size / 4, partial=True, queue=True)
    world.step(0.1)


def look_at(world):
    for agent in world.agents:
        for name in AGENT.split():
            getattr(agent, name)
        dict(agent.memory)
