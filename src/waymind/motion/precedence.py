"""Who goes first. Of two who go the same way it is the one in front, and otherwise the higher in rank."""

from waymind.core.jit import inlined
from waymind.core.jit.simd import Lanes, where
from waymind.motion.bodies import BodyRow
from waymind.motion.peers import PeerRow, Peers

# How a body stands to another.
MEETS, LEADS, FOLLOWS = range(3)

SAME_WAY = 0.3  # a cosine
_OVERTAKING_SPEED = 1.1  # of the other's
_UNHINDERED_SHARE = 0.7  # of its desired speed


@inlined
def goes_first(body: BodyRow, other: BodyRow) -> bool:
    standing: int = relation(body, other)
    return standing == LEADS or (standing == MEETS and body.rank > other.rank)


@inlined
def relation(body: BodyRow, other: BodyRow | Peers) -> Lanes:
    """Asked the other way round, it gives the matching answer."""
    if_in_front = where(_stays_behind(other, body), LEADS, MEETS)
    if_behind = where(_stays_behind(body, other), FOLLOWS, MEETS)
    return where(
        agreement(body, other) > SAME_WAY, where(is_in_front(body, other), if_in_front, if_behind), MEETS
    )


@inlined
def agreement(body: BodyRow, other: BodyRow | PeerRow | Peers) -> Lanes:
    """The cosine between their ways, or zero if either is in no stream."""
    return body.way_x * other.way_x + body.way_y * other.way_y


@inlined
def is_in_front(body: BodyRow | Peers, other: BodyRow | Peers) -> Lanes:
    x, y = body.x - other.x, body.y - other.y
    lead = x * (body.way_x + other.way_x) + y * (body.way_y + other.way_y)
    return where(lead != 0.0, lead, where(x != 0.0, x, y)) > 0.0


@inlined
def _stays_behind(back: BodyRow | Peers, front: BodyRow | Peers) -> Lanes:
    """The heavier has right of way, and the faster overtakes one who is slow of its own accord."""
    desired = front.desired_vx * front.desired_vx + front.desired_vy * front.desired_vy
    its_own = back.desired_vx * back.desired_vx + back.desired_vy * back.desired_vy
    is_hindered = front.vx * front.desired_vx + front.vy * front.desired_vy <= _UNHINDERED_SHARE * desired
    return (back.mass <= front.mass) & ((its_own <= _OVERTAKING_SPEED**2 * desired) | is_hindered)
