"""Whether the goal is in sight, for orders that end on a firing position. Other orders never compile it."""

from waymind.core.jit import helper, kernel, trusting
from waymind.level.clearance import exposed_point
from waymind.sight.lines import sight_is_clear
from waymind.sight.occluders import Occluders, occluders_of
from waymind.world.navigation.goal_range import Ground, ground_of, is_in_range, nearest_of_goal
from waymind.world.store.lives import GO
from waymind.world.store.ranges import note_sight
from waymind.world.store.state import State
from waymind.world.store.tables import AgentRows, Tables, rows_of


def watch_goals(state: State) -> None:
    """Note for each such order whether its body sees the goal now."""
    ground, occluders = ground_of(state, state.grid), occluders_of(state.grid)
    state.has_firing_orders = _watch(state.tables, ground, occluders)


@kernel
@trusting
def _watch(tables: Tables, ground: Ground, occluders: Occluders) -> bool:
    is_needed = False
    for slot in range(len(tables.bodies)):
        agent = rows_of(tables, slot)
        if agent.life.order == GO and agent.order.in_sight:
            is_needed, body = True, agent.body
            is_near = is_in_range(agent, ground, body.x, body.y, body.radius)
            note_sight(agent.range, is_near and sees_goal_from(agent, ground, occluders, body.x, body.y))
    return is_needed


@helper
def sees_goal_from(agent: AgentRows, ground: Ground, occluders: Occluders, x: float, y: float) -> bool:
    """Whether the body, standing at a point, would have a sight line to the nearest of its goal."""
    goal_x, goal_y, gap = nearest_of_goal(agent, ground.edges, x, y)
    if gap <= 0.0 and agent.range.count > 0:
        return True
    goal_x, goal_y = exposed_point(ground.states, ground.stack_ids, goal_x, goal_y, x, y)
    return sight_is_clear(occluders, x, y, agent.body.height, goal_x, goal_y, agent.range.goal_height)
