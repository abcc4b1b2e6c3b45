"""Where each agent rests, and the gathering that it has joined round a goal that many share."""

from waymind.core.arrays import Record
from waymind.core.jit import helper
from waymind.motion.bodies import BodyRow


class RestRow(Record):
    home_x: float  # where it goes back to after making way
    home_y: float
    spot_x: float  # the point that it rests on or near, and that others may share
    spot_y: float
    arrived_x: float  # where it was when it came to rest
    arrived_y: float
    settled: bool  # whether it is in a gathering, so that those who come later must not push it
    hub: int  # the slot of the first to have arrived there
    # On the hub alone.
    gathered_area: float  # the sum of the squared radii of all who have
    loose_until: float  # until when the whole gathering gives ground


@helper
def set_home(rest: RestRow, x: float, y: float) -> None:
    rest.home_x, rest.home_y = x, y


@helper
def set_spot(rest: RestRow, x: float, y: float) -> None:
    rest.spot_x, rest.spot_y = x, y


@helper
def note_arrival(rest: RestRow, body: BodyRow) -> None:
    rest.arrived_x, rest.arrived_y = body.x, body.y


@helper
def set_settled(rest: RestRow, settled: bool) -> None:
    rest.settled = settled


@helper
def leave_gathering(rest: RestRow, slot: int, body: BodyRow) -> None:
    """Be the hub of a gathering of one, where the body is."""
    rest.settled, rest.hub, rest.gathered_area = False, slot, body.radius**2
    rest.spot_x, rest.spot_y = body.x, body.y


@helper
def join_gathering(rest: RestRow, hub: RestRow, hub_slot: int, radius: float) -> None:
    if not (rest.settled and rest.hub == hub_slot):
        hub.gathered_area += radius**2
    rest.settled, rest.hub = True, hub_slot


@helper
def loosen_gathering(hub: RestRow, until: float) -> None:
    hub.loose_until = until
