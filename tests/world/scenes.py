"""Ways to play a scene and to judge it, with none of the library's geometry."""

import numpy as np

import waymind as wm

DT = 1 / 60
Status = wm.AgentStatus


def play(world, seconds, until=None, dt=DT, each=None):
    """Step until a condition holds or the time is up, and return the events."""
    events = []
    for _ in range(round(seconds / dt)):
        events += world.step(dt)
        if each:
            each()
        if until and until():
            break
    return events


def of_kind(events, kind):
    return [event for event in events if isinstance(event, kind)]


def have_arrived(agents):
    return lambda: all(agent.status is Status.ARRIVED for agent in agents)


def depth_in_walls(level, positions, radii, solid=None):
    """How far each disc reaches into a wall or past the edge, in cells."""
    points = (np.reshape(positions, (-1, 2)) - level.origin) / level.cell_size
    radii = np.broadcast_to(radii, len(points)) / level.cell_size
    reach = int(radii.max(initial=0)) + 1
    solid = np.pad(level.cell_states != 0 if solid is None else solid, reach, constant_values=True)
    around = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T
    cells = np.floor(points).astype(int)[:, None] + around
    distances = np.linalg.norm(points[:, None] - np.clip(points[:, None], cells, cells + 1), axis=2)
    distances[~solid[cells[..., 1] + reach, cells[..., 0] + reach]] = np.inf
    return np.maximum(radii - distances.min(axis=1), 0)


def keeps_out_of_walls(world):
    """A check to run after each step. Those who are crossing may be over what they cross."""

    def check():
        group, level = world.agents, world.level
        depths = depth_in_walls(level, group.positions, group.radii)
        assert depths[group.statuses != Status.CROSSING].max(initial=0) < 1e-6

    return check


def deepest_overlap(positions, radius):
    x, y = positions.T
    distances = np.hypot(x - x[:, None], y - y[:, None])
    np.fill_diagonal(distances, np.inf)
    return 2 * radius - distances.min()


def ring(center, radius, count):
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return center + radius * np.column_stack([np.cos(angles), np.sin(angles)])


def divided(columns, rows, column, doors):
    """A level with a wall down one column, open in the given rows."""
    walls = np.zeros((rows, columns), bool)
    walls[:, column] = True
    walls[list(doors), column] = False
    return wm.Level.from_array(walls)
