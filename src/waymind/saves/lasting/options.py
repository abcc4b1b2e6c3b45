"""What an order's routes are planned with, besides the level."""

from collections.abc import Iterable, Iterator

from waymind.level.body import Body
from waymind.paths import FlowField
from waymind.saves.reader import Cast
from waymind.saves.records import Fields, Record, overlays_record
from waymind.saves.spans import MAGNITUDE
from waymind.world.store.plan_options import PlanOptions


def merged(each: Iterable[PlanOptions | None]) -> Iterator[PlanOptions | None]:
    """The first of those that are alike stands for all, as every order keeps its own copy of `extra_cost`."""
    firsts: dict[int, list[PlanOptions]] = {}
    for options in each:
        if options is not None:
            alike = firsts.setdefault(options.digest, [])
            if not (first := next(filter(options.is_like, alike), None)):
                alike.append(options)
            options = first or options
        yield options


def options_record(options: PlanOptions) -> Record:
    return Record(
        overlays_record(options.extra_cost, options.closed),
        body=options.body,
        field=options.flow_field,
        within=options.within,
    )


def options_in(fields: Fields, cast: Cast) -> PlanOptions:
    options = PlanOptions(
        fields.of("body", Body),
        *fields.overlays(cast.state.frame),
        fields.optional("field", FlowField),
        fields.number("within", MAGNITUDE),
    )
    options.profile(cast.state.plan_options.planner)  # only to refuse a body that does not suit the level
    return options
