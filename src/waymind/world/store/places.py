"""Where each agent rests, or is going to: the place that its order has claimed, or else its home."""

from waymind.core.arrays import Int32, Record, UInt8
from waymind.core.jit import helper
from waymind.motion.bodies import BodyRow
from waymind.world.store.orders import OrderRow

NO_PLACE = 0
STATION = 1  # a point on its formation's march, which is no claim
# Claims. Each displaces those before it.
OUTSIDE = 2  # against those who fill the range
IN_RANGE = 3
ON_POINT = 4

# Whether its own gathering keeps it from the range.
OPEN = 0
CUT_OFF = 1  # from its place, so a bypass is to be sought
NO_BYPASS = 2
SHUT_OUT = 3  # for this body the range has no room, until the gathering or the ground changes


class PlaceRow(Record):
    x: float
    y: float
    kind: UInt8
    wanted: bool  # whether it needs a place, or another than this one
    is_reordered: bool  # whether its order has been repeated since the range was last looked at
    access: UInt8
    setbacks: Int32  # how often those at rest have kept it from a place
    fellows: Int32  # how many the gathering has had at most, since it was shut out
    anchor_x: float  # where the goal was when the place was claimed
    anchor_y: float
    waiting_since: float  # when it first had to make do with a place outside


@helper
def strength_of(place: PlaceRow) -> int:
    """The kind of claim that its ground counts as. Nothing displaces a home, or one who is shut out."""
    return ON_POINT if place.kind < OUTSIDE or place.access == SHUT_OUT else place.kind + 0


@helper
def claim_place(place: PlaceRow, kind: int, x: float, y: float, order: OrderRow, now: float) -> None:
    if place.kind != OUTSIDE:
        place.waiting_since = now
    if place.access != SHUT_OUT or kind != OUTSIDE:
        place.access = OPEN
    place.kind, place.x, place.y, place.wanted = kind, x, y, False
    place.anchor_x, place.anchor_y = order.x, order.y


@helper
def move_place(place: PlaceRow, x: float, y: float) -> None:
    place.x, place.y = x, y


@helper
def release_place(place: PlaceRow, body: BodyRow) -> None:
    """Give up any claim, and be at home where the body is."""
    place.kind, place.wanted, place.is_reordered = NO_PLACE, False, False
    move_place(place, body.x, body.y)
    forget_setbacks(place)


@helper
def want_place(place: PlaceRow) -> None:
    place.wanted = True


@helper
def note_reorder(place: PlaceRow, is_reordered: bool) -> None:
    place.is_reordered = is_reordered


@helper
def note_setback(place: PlaceRow, access: int) -> None:
    place.setbacks += 1
    if place.access != SHUT_OUT:
        place.access = access


@helper
def note_no_bypass(place: PlaceRow) -> None:
    place.access = NO_BYPASS


@helper
def note_fellows(place: PlaceRow, count: int) -> None:
    """If the gathering has lost anyone, there may be room again."""
    if count < place.fellows:
        forget_setbacks(place)
    place.fellows = count


@helper
def forget_setbacks(place: PlaceRow) -> None:
    place.access, place.setbacks, place.fellows = OPEN, 0, 0
