"""Notices when a body is held up, and when it is stuck."""

from waymind.core.jit import inlined
from waymind.motion import controls
from waymind.motion.bodies import NOBODY
from waymind.world import lifecycle
from waymind.world.status import ARRIVED, MOVING, STUCK
from waymind.world.store.places import OUTSIDE
from waymind.world.store.progress import HOLD_UP_SECONDS, watch_headway
from waymind.world.store.tables import AgentRows

# Seconds without headway before a body is stuck: after a refusal, at a standstill, and in any case.
_REFUSED_SECONDS, _STANDSTILL_SECONDS, _LONGEST_STALL_SECONDS = 2.0, 12.0, 30.0
_SLOW_SECONDS = 1.0  # of going slowly, which count as a standstill


@inlined
def is_held_up(agent: AgentRows) -> bool:
    """Whether another body keeps it back, or stands in the lane of its crossing."""
    return may_be_held_up(agent) and (agent.turn.occupant != NOBODY or agent.body.blocker != NOBODY)


@inlined
def may_be_held_up(agent: AgentRows) -> bool:
    """As far as can be told without its body."""
    is_slow = max(agent.progress.slow_seconds, 0.5 * agent.progress.stalled_seconds) > HOLD_UP_SECONDS
    return is_slow or agent.turn.occupant != NOBODY


@inlined
def watch_for_sticking(agent: AgentRows, remaining: float, now: float, dt: float) -> None:
    """Note the cells that are left to walk, and mark the agent stuck, or moving again, if that is due."""
    body, life, progress = agent.body, agent.life, agent.progress
    is_stuck = life.status == STUCK
    least_gain = body.radius if is_stuck else min(0.25 * body.radius, HOLD_UP_SECONDS * body.top_speed)
    watch_headway(progress, remaining, least_gain, dt)
    if is_stuck and progress.stalled_seconds == 0.0:
        lifecycle.mark_moving(life)
    elif is_stuck:
        controls.force_swerve(body, 0.0)
    elif progress.stalled_seconds > _REFUSED_SECONDS and progress.stalled_seconds > _longest_stall(
        agent, now
    ):
        if life.status == ARRIVED:  # and cannot get back from making way
            lifecycle.lose_place(agent, now)
        elif life.status == MOVING and (agent.order.settles or agent.place.kind < OUTSIDE):
            lifecycle.mark_stuck(life)


@inlined
def _longest_stall(agent: AgentRows, now: float) -> float:
    if now < agent.yielding.refused_at + _REFUSED_SECONDS:
        return _REFUSED_SECONDS
    is_at_standstill = agent.progress.slow_seconds > _SLOW_SECONDS and not agent.body.waits
    return _STANDSTILL_SECONDS if is_at_standstill else _LONGEST_STALL_SECONDS
