"""Who goes first. Of two who go the same way it is the one in front, and otherwise the higher in rank."""

from waymind.core.jit import inlined
from waymind.motion.bodies import BodyRow
from waymind.motion.peers import PeerRow

# How a body stands to another.
MEETS, LEADS, FOLLOWS = range(3)

SAME_WAY = 0.3  # a cosine
_OVERTAKING_SPEED = 1.1  # of the other's
_UNHINDERED_SHARE = 0.7  # of its desired speed


@inlined
def goes_first(body: BodyRow | PeerRow, other: BodyRow | PeerRow) -> bool:
    standing = relation(body, other)
    return standing == LEADS or (standing == MEETS and body.rank > other.rank)


@inlined
def relation(body: BodyRow | PeerRow, other: BodyRow | PeerRow) -> int:
    """Asked the other way round, it gives the matching answer."""
    if agreement(body, other) <= SAME_WAY:
        return MEETS
    if is_in_front(body, other):
        return LEADS if _stays_behind(other, body) else MEETS
    return FOLLOWS if _stays_behind(body, other) else MEETS


@inlined
def agreement(body: BodyRow | PeerRow, other: BodyRow | PeerRow) -> float:
    """The cosine between their ways, or zero if either is in no stream."""
    return body.way_x * other.way_x + body.way_y * other.way_y


@inlined
def is_in_front(body: BodyRow | PeerRow, other: BodyRow | PeerRow) -> bool:
    lead = (body.x - other.x) * (body.way_x + other.way_x) + (body.y - other.y) * (body.way_y + other.way_y)
    return lead > 0.0 or (lead == 0.0 and (body.x, body.y) > (other.x, other.y))


@inlined
def _stays_behind(back: BodyRow | PeerRow, front: BodyRow | PeerRow) -> bool:
    """The heavier has right of way, and the faster overtakes one who is slow of its own accord."""
    desired = front.desired_vx**2 + front.desired_vy**2
    is_faster = back.desired_vx**2 + back.desired_vy**2 > _OVERTAKING_SPEED**2 * desired
    is_unhindered = front.vx * front.desired_vx + front.vy * front.desired_vy > _UNHINDERED_SHARE * desired
    return back.mass <= front.mass and not (is_faster and is_unhindered)
