"""Whatever a game does with areas, links, doors and keys, the world stays sound and its routes cheapest."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import initialize, invariant, precondition, rule

import waymind as wm
from tests.formats.editors import layer, properties, tmx, write_world
from tests.paths.joined import KEYS, doors_of, without_doors
from tests.paths.twins import center, dijkstra
from tests.world import test_any_history as history
from tests.world.scenes import Status, depth_in_walls, of_kind
from tests.world.test_any_history import SIDE, picks, points, steps
from waymind.events import DoorClosed, DoorOpened, PhaseChanged

doors = st.builds(
    wm.Door,
    st.sampled_from([None, None, *KEYS]),
    st.sampled_from([0, 0.3, 2]),
    st.sampled_from([None, 0, 0, 0.5]),
)
keyrings = st.lists(st.sampled_from(KEYS))


class AnyTown(history.AnyCampaign):
    """A campaign on three areas, which with the walls after them fill a level of the same size."""

    @initialize(seed=picks, crowd=st.lists(points, min_size=4))
    def start(self, seed, crowd):
        rng = np.random.default_rng(seed)
        shapes = {"street": (4, 12), "hall": (4, 4), "attic": (4, 4)}
        self.level = wm.Level.join(
            [(name, wm.Level.from_array(rng.random(shape) < 0.05)) for name, shape in shapes.items()]
        )
        self.settle(seed, crowd)

    def settle(self, seed, crowd):
        assert self.level.size == (SIDE, SIDE)
        street, hall, attic = self.level.areas.values()
        self.level.add(wm.Box(street.to_level((6.5, 2)), (1, 4), traversal=wm.Door(close_after=0)))
        self.link(street.to_level((1.5, 1.5)), hall.to_level((1.5, 1.5)), None)
        self.stairs(
            hall.to_level((2.5, 2.5)), attic.to_level((1.5, 1.5)), wm.Door("iron", close_after=0), False
        )
        self.world, self.wraps, self.open = wm.World(self.level, seed), False, set()
        self.finder = wm.Pathfinder(self.level)
        crowd = np.array([self.level.nearest_free(point) for point in crowd])
        self.world.spawn_many(crowd, wm.Body(keys=["iron"])).go_to(np.roll(crowd, 1, axis=0))

    def is_open_to(self, area, other):
        return area is other

    def indoors(self, point):
        area = list(self.level.areas.values())[int(point[0] + point[1]) % 3]
        return point if self.level.area_at(point) else area.to_level(np.mod(point, 4))

    @rule(start=points, end=points, traversal=history.traversals)
    def link(self, start, end, traversal):
        super().link(tuple(self.indoors(start)), tuple(self.indoors(end)), traversal)

    @rule(start=points, end=points, door=st.none() | doors, one_way=st.booleans())
    def stairs(self, start, end, door, one_way):
        start, end = tuple(self.indoors(start)), tuple(self.indoors(end))
        if start != end:
            self.level.add(wm.Link(start, end, instant=True, traversal=door, one_way=one_way))

    @rule(point=points, size=history.sizes, angle=st.sampled_from([0, 90, 30]), door=doors)
    def hang_door(self, point, size, angle, door):
        self.level.add(wm.Box(self.indoors(point), size, angle, traversal=door))

    @precondition(lambda self: doors_of(self.level))
    @rule(which=picks, door=doors, dt=steps)
    def set_door(self, which, door, dt):
        self.level.set_door(doors_of(self.level)[which % len(doors_of(self.level))], door)
        self.advance(dt)

    @rule(who=picks, keys=keyrings, opens_doors=st.booleans(), dt=steps)
    def change_keys(self, who, keys, opens_doors, dt):
        self.pick(who).body = replace(self.pick(who).body, keys=keys, opens_doors=opens_doors)
        self.advance(dt)

    @rule(start=points, goal=points, keys=keyrings)
    def ask_the_way(self, start, goal, keys):
        body, ends = wm.Body(keys=keys), [center(self.level.cell_at(self.indoors(p))) for p in (start, goal)]
        plain = without_doors(self.level, body)
        if not np.isfinite(plain.cell_costs[plain.cell_at(ends[0])[::-1]]):
            return
        cost = wm.Pathfinder(plain).find(*ends, smooth=False).cost
        assert self.finder.find(*ends, body, smooth=False).cost == pytest.approx(cost)
        assert self.finder.nearest(ends[0], ends[1:], body).cost == pytest.approx(cost)
        assert self.finder.reach(ends[0], np.inf, body).path_to(ends[1]).cost == pytest.approx(cost)
        links = [each.shape for each in plain.obstacles() if isinstance(each.shape, wm.Link)]
        if 2 not in plain.cell_states and all(
            p == center(plain.cell_at(p)) for k in links for p in (k.start, k.end)
        ):
            assert dijkstra(plain, plain.cell_at(ends[0]))[plain.cell_at(ends[1])[::-1]] == pytest.approx(
                cost
            )

    def advance(self, dt):
        group = self.world.agents
        was_shut = {door: door.enabled for door in doors_of(self.level)}
        is_placed = depth_in_walls(self.level, group.positions, group.radii) == 0
        areas, was_crossing = [agent.area for agent in group], set(self.open)
        events = super().advance(dt)
        for event in of_kind(events, DoorOpened | DoorClosed):
            assert was_shut[event.obstacle] == isinstance(event, DoorOpened)
            was_shut[event.obstacle] = isinstance(event, DoorClosed)
        assert was_shut == {door: door.enabled for door in was_shut}
        for event in of_kind(events, DoorOpened):
            assert event.agent.body.opens_doors
            assert event.obstacle.shape.traversal.key in {None, *event.agent.body.keys}
        crossers = was_crossing | {event.agent for event in of_kind(events, PhaseChanged)}
        for agent, area in zip(group, areas, strict=True):
            assert self.is_open_to(agent.area, area) or area is None or agent in crossers
            assert agent.area is not None or not is_placed[list(group).index(agent)]
        return events

    def check_walls(self):
        """An area may have been built over, and have no room for a body, which must then stay where it is."""
        group = self.world.agents
        depths = depth_in_walls(self.level, group.positions, group.radii)
        spots = np.mgrid[0 : 2 * SIDE, 0 : 2 * SIDE].reshape(2, -1).T / 2
        for agent in group[(depths >= 1e-6) & (group.statuses != Status.CROSSING)]:
            roomy = spots[depth_in_walls(self.level, spots, agent.radius) == 0]
            assert not any(
                not agent.area or self.is_open_to(agent.area, self.level.area_at(at)) for at in roomy
            )


class AnyWorldFile(AnyTown):
    """An isometric Tiled world, whose street and hall adjoin. Its attic lies in the bend between them."""

    @initialize(seed=picks, crowd=st.lists(points, min_size=4))
    def start(self, seed, crowd):
        rng, maps = np.random.default_rng(seed), {}
        for name, left, top, columns, rows in (
            ("street", 0, 0, 16, 5),
            ("hall", 0, 5, 6, 11),
            ("attic", 7, 6, 9, 10),
        ):
            walls = layer("Walls", (rng.random((rows, columns)) < 0.05) * 1)
            doors = layer("Doors", (rng.random((rows, columns)) < 0.02) * 1, properties(traversal="door"))
            content = tmx(
                walls, doors, orientation="isometric", width=columns, height=rows, tilewidth=2, tileheight=1
            )
            maps[f"{name}.tmx"] = content, left - top - rows + 5, (left + top) / 2
        with TemporaryDirectory() as folder:
            self.level = wm.load_level(write_world(Path(folder), maps))
        self.screen = self.level.to_screen((3, 1))
        self.settle(seed, crowd)

    def is_open_to(self, area, other):
        return area is other or (area and other and "attic" not in (area.name, other.name))

    @invariant()
    def is_shown_as_before(self):
        assert self.level.to_screen((3, 1)) == self.screen == (7, 2)


TestAnyWorldFile = AnyWorldFile.TestCase
TestAnyWorldFile.settings = settings(max_examples=20, stateful_step_count=25)
TestAnyTown = AnyTown.TestCase
TestAnyTown.settings = settings(max_examples=40, stateful_step_count=25)
