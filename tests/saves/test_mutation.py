"""Whatever is changed in a save, with its checksums made right, it is refused or it can be played."""

import io
from collections import Counter

import numpy as np
import pytest

import waymind as wm
from tests.saves.busy import busy_world
from tests.saves.game import TYPES
from tests.saves.mutation import mutated
from tests.saves.tools import AGENT, lasting_part, members_of, saved


def look_at(world):
    for agent in world.agents:
        for name in AGENT.split():
            getattr(agent, name)
        dict(agent.memory)


def play(world):
    look_at(world)
    for dt in 1 / 60, 1 / 60, 0.4, 0.8:
        world.step(dt)
    look_at(world)
    world.remove(world.agents[:1])
    world.agents.go_to(world.level.origin + world.level.size / 4, partial=True, queue=True)
    world.step(0.1)
    assert np.isfinite(world.agents.positions).all()


@pytest.mark.parametrize("exact", [True, False])
def test_a_changed_save_is_refused_or_can_be_played(exact):
    save, outcomes = saved(busy_world(), TYPES), Counter()
    members = members_of(save if exact else lasting_part(save))
    for seed in range(150):
        changed, changes = mutated(members, np.random.default_rng(seed))
        print(seed, changes)
        try:
            world = wm.load_world(io.BytesIO(changed), TYPES)
        except wm.SaveFileError:
            outcomes["refused"] += 1
        else:
            play(world)
            outcomes["played"] += 1
    assert min(outcomes["refused"], outcomes["played"]) > 30
