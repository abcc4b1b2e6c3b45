"""Searches for a route that have run out of budget, and go on in the next step."""

from waymind.core.arrays import as_table
from waymind.level.grid import BEFORE_ANY_EDIT
from waymind.paths.planner import Planner, Profile, Suspended
from waymind.paths.records import RequestRow
from waymind.saves.exact.worker import worker_in, worker_record
from waymind.saves.lasting.options import options_in, options_record
from waymind.saves.reader import Cast
from waymind.saves.records import Fields, Record, overlays_record
from waymind.saves.spans import MAGNITUDE, index_into
from waymind.world.navigation.path_queue import PathQueue, SuspendedRequest


def queue_record(queue: PathQueue) -> Record | None:
    if (old := queue._suspended) is None:
        return None
    request = _request_record(old.request.item(0))
    return Record(request, slot=old.slot, wanted_at=old.wanted_at, options=options_record(old.options))


def request_in(fields: Fields, cast: Cast) -> SuspendedRequest:
    return SuspendedRequest(
        fields.number("slot", index_into(len(cast.state.tables.bodies))),
        fields.number("wanted_at", MAGNITUDE),
        as_table(RequestRow, [_request_in(fields, cast)]),
        options_in(fields.record("options"), cast),
    )


def planner_record(planner: Planner) -> Record | None:
    if (old := planner._suspended) is None:
        return None
    return Record(
        _request_record(old.request) | overlays_record(old.extra_cost, old.closed),
        profile=tuple(old.profile),
        is_edited=old.version != planner.grid.version,
        worker=worker_record(old.worker),
    )


def fill_planner(planner: Planner, fields: Fields, cast: Cast) -> None:
    planner._suspended = Suspended(
        Profile(*fields.of("profile", tuple)),  # which is only ever compared
        _request_in(fields, cast),
        *fields.overlays(cast.state.frame),
        BEFORE_ANY_EDIT if fields.flag("is_edited") else planner.grid.version,
        worker_in(fields.record("worker"), planner.grid),
    )
    planner._make_unsaved()


def _request_record(request: tuple[float, ...]) -> Record:
    return Record(start=request[:2], goal=request[2:4], partial=request[4])


def _request_in(fields: Fields, cast: Cast) -> tuple[float, float, float, float, bool]:
    extent, anywhere = cast.extent, cast.extent.offset()["x"]
    return (
        *fields.point("start", extent.x, extent.y),
        *fields.point("goal", anywhere, anywhere),
        fields.flag("partial"),
    )
