"""Random scenes of orders, and the rules that they are judged by: from positions and the level alone."""

from dataclasses import dataclass, field

import numpy as np

import waymind as wm
from tests.world.scenes import Status, depth_in_walls, have_arrived, of_kind

KINDS = ["own points", "point", "range", "sight", "agent", "shape", "obstacle", "field", "mixed", "formation"]
SHAPES = ["keep", "line", "column", "wedge", "box"]
SLACK_RADII = 0.25  # by which a body at rest may be out of its range
TOUCHING = 1.3  # times two radii together: the farthest apart that bodies rest against each other
ROOMY = 1.25  # the same: how far from all others a place must be to count as plainly free


@dataclass
class Order:
    goal: object
    options: dict = field(default_factory=dict)
    points: list | None = None  # of a flow field


@dataclass
class Scene:
    world: wm.World
    orders: dict  # by agent
    dt: float

    def give_orders(self):
        first = next(iter(self.orders.values()))
        if "formation" in first.options:
            self.world.group(self.orders).go_to(first.goal, **first.options)
            return
        for agent, order in self.orders.items():
            agent.go_to(order.goal, **order.options)


def random_level(rng):
    columns, rows = rng.integers(12, 20, 2).tolist()
    level = wm.Level.from_array(rng.random((rows, columns)) < rng.choice([0, 0.05, 0.1, 0.15]))
    column, barrier = int(rng.integers(4, columns - 4)), rng.choice(["none", "doors", "fence", "link"])
    if barrier == "fence":
        level.add(wm.Box((column + 0.5, rows / 2), (1, rows), height=1, traversal="jump"))
    elif barrier != "none":
        doors = rng.integers(rows, size=3 if barrier == "doors" else 0)
        for row in set(range(rows)) - set(doors.tolist()):
            level.set_cells((column, row), True, True)
    if barrier == "link":
        row = int(rng.integers(1, rows - 1))
        for side in (-1, 2):
            level.set_cells(wm.Box((column + side, row + 0.5), (2, 3)))
        level.add(wm.Link((column - 0.5, row + 0.5), (column + 1.5, row + 0.5), traversal="climb"))
    return level


def random_body(rng):
    return wm.Body(
        radius=rng.choice([0.25, 0.35, 0.4, 0.45]),
        max_speed=rng.choice([2, 3, 5]),
        mass=rng.choice([1, 1, 1, 4]),
        strafes=bool(rng.random() < 0.85),
        turn_rate=rng.choice([240, 720]),
    )


def random_scene(seed, kind=None, count=None):
    rng = np.random.default_rng(seed)
    kind, count = kind or KINDS[seed % len(KINDS)], count or int(rng.integers(2, 11))
    level = random_level(rng)
    crate = level.add(wm.Box(rng.integers(3, 9, 2) + 0.5, rng.choice([1, 3], 2)))
    cells = _connected_cells(level, rng)
    if len(cells) < 6 * count or min(_outside_by(crate.shape, cell) for cell in cells) > 0.5:
        return random_scene(seed + 10**6 * len(KINDS), kind, count)
    world, spots, like = wm.World(level), iter(rng.permutation(cells)), rng.random() < 0.5
    agents = [world.spawn(next(spots), None if like else random_body(rng)) for _ in range(count)]

    def new_order(kind):
        point = tuple(next(spots).tolist())
        if kind in ("range", "sight"):
            return Order(point, {"within": rng.choice([0.5, 1.5, 4]), "in_sight": kind == "sight"})
        if kind == "agent":
            return Order(world.spawn(point), {"within": rng.choice([0, 2])})
        if kind == "shape":
            return Order(
                rng.choice([wm.Circle(point, 1.2), wm.Box(point, (3, 2), angle=rng.choice([0, 30]))])
            )
        if kind == "obstacle":
            return Order(crate, {"within": rng.choice([0, 1.5])})
        if kind == "field":
            points = [point, tuple(next(spots).tolist())]
            return Order(wm.Pathfinder(level).flow_field(points), {"within": rng.choice([0, 1.2])}, points)
        if kind == "formation":
            return Order(point, {"formation": str(rng.choice(SHAPES))})
        return Order(point)

    if kind == "mixed":
        orders = [new_order(other) for other in rng.choice(KINDS[:-2], 3)]
    else:
        orders = [new_order(kind) for _ in range(count if kind == "own points" else 1)]
    by_agent = {agent: orders[number % len(orders)] for number, agent in enumerate(agents)}
    return Scene(world, by_agent, 1 / rng.choice([10, 20, 30, 60, 144]))


def _connected_cells(level, rng):
    """The centres of the free cells that one of them has a way to."""
    cells = np.argwhere(level.cell_states == 0)[:, ::-1] + 0.5
    start, finder = rng.choice(cells), wm.Pathfinder(level)
    return cells[[finder.reachable(start, cell) for cell in cells]]


def no_wall_between(level, a, b, plainly=False):
    """A line that grazes a corner has none, but not plainly."""
    points = np.linspace(a, b, 2 + int(20 * np.hypot(*np.subtract(a, b))))
    return depth_in_walls(level, points, 0.02).max() < (1e-9 if plainly else 0.02 - 1e-9)


def _outside_by(shape, point):
    if isinstance(shape, wm.Circle):
        return shape.center.distance_to(point) - shape.radius
    offset = np.abs((wm.Vec2(*point) - shape.center).rotated(-shape.angle)) - np.divide(shape.size, 2)
    return np.hypot(*offset.clip(0)) + min(offset.max(), 0)


def is_in_range(level, agent, order, point, slack):
    """With slack under zero, whether it plainly is."""
    goal, within = order.goal, order.options.get("within", 0)
    if isinstance(goal, wm.Obstacle):
        center, half = np.array(goal.shape.center), np.divide(goal.shape.size, 2) + 0.05
        is_near = _outside_by(goal.shape, point) <= max(within, 1.25 * agent.radius) + slack
        return is_near and (
            slack > 0 or no_wall_between(level, point, np.clip(point, center - half, center + half))
        )
    if isinstance(goal, wm.Box | wm.Circle):
        return _outside_by(goal, point) <= slack
    if isinstance(goal, wm.Agent):
        within, goal = max(within, 1.125 * (agent.radius + goal.radius)), goal.position
    elif "formation" in order.options:
        goal = agent.goal
    elif order.points:
        goal = agent.goal
        assert goal in order.points
    if np.hypot(*np.subtract(point, goal)) > max(within + slack, 1e-9):
        return False
    if order.options.get("in_sight"):
        return wm.line_of_sight(level, point, goal)
    return no_wall_between(level, point, goal, plainly=slack < 0)


def _extent_of_range(agent, order):
    """No point of it is farther from `agent.goal`, which for a shape or an obstacle is a place near it."""
    within = order.options.get("within", 0)
    if isinstance(order.goal, wm.Obstacle | wm.Box | wm.Circle):
        shape = getattr(order.goal, "shape", order.goal)
        return shape.center.distance_to(agent.goal) + 2.2 + max(within, 1)
    return max(within, 1.1)


def free_place_in_range(scene, agent):
    """A point of the range that the agent can get to and that is plainly free, if there is one."""
    level, order, others = scene.world.level, scene.orders[agent], scene.world.agents
    others = others[others.ids != agent.id]
    points = np.mgrid[: 4 * level.columns, : 4 * level.rows].reshape(2, -1).T / 4
    points = points[np.hypot(*(points - agent.goal).T) <= _extent_of_range(agent, order)]
    gaps = np.linalg.norm(points[:, None] - others.positions, axis=2) / (others.radii + agent.radius)
    points = points[
        (gaps.min(axis=1, initial=9) > ROOMY) & (depth_in_walls(level, points, agent.radius) == 0)
    ]
    finder, blocked = wm.Pathfinder(level), np.zeros(level.cell_states.shape, bool)
    if isinstance(order.goal, wm.Agent):  # who does not make way for its trackers
        blocked[level.cell_at(order.goal.position)[::-1]] = True
    for point in points:
        if is_in_range(level, agent, order, point, -0.2 * agent.radius):
            if finder.reachable(agent.position, point, blocked, body=agent.body):
                return point
    return None


def rests_against_the_range(scene, agent):
    """Whether a chain of bodies that touch, with no wall between, leads to one that takes up the range."""
    level, order = scene.world.level, scene.orders[agent]
    chain = [agent]
    for link in chain:
        for other in scene.world.agents:
            if other in chain or link.position.distance_to(other.position) > TOUCHING * (
                link.radius + other.radius
            ):
                continue
            if no_wall_between(level, link.position, other.position):
                if is_in_range(level, agent, order, other.position, agent.radius + other.radius):
                    return True
                chain.append(other)
    return False


def fault_of_arrival(scene, agent):
    """Why an agent has no right to be `ARRIVED` where it is, or `None`. It may have begun to make way."""
    level, order = scene.world.level, scene.orders[agent]
    if is_in_range(
        level, agent, order, agent.position, SLACK_RADII * agent.radius + agent.velocity.length * scene.dt
    ):
        return None
    if not rests_against_the_range(scene, agent):
        return "out of range, and against nobody"
    if (place := free_place_in_range(scene, agent)) is not None:
        return f"out of range, with room at {place}"
    return None


def play_out(scene, seconds=120, each=None):
    """Play until all have arrived and stood for three seconds. Returns the rules that were broken."""
    world, group, faults = scene.world, scene.world.group(scene.orders), []
    scene.give_orders()
    still_since, positions = 0, world.agents.positions
    while world.time < still_since + 3 or not have_arrived(group)():
        if world.time > seconds:
            return [*faults, f"no rest: {[agent.status.name for agent in group]}"]
        for _ in range(round(0.2 / scene.dt)):
            for event in of_kind(world.step(scene.dt), wm.events.Arrived):
                if fault := fault_of_arrival(scene, event.agent):
                    faults.append(f"event: {event.agent} at {world.time:.2f} s is {fault}")
        if each:
            each()
        before, positions = positions, world.agents.positions
        if np.abs(positions - before).max() > 1e-6 or Status.CROSSING in group.statuses:
            still_since = world.time
    for agent in group:
        if fault := fault_of_arrival(scene, agent):
            faults.append(f"rest: {agent} is {fault}")
    if world.step(10) or np.abs(world.agents.positions - positions).max() > 1e-6:
        faults.append("woke: rest is not rest")
    return faults
