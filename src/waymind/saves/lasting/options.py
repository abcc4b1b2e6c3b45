"""What an order's routes are planned with, besides the level."""

from waymind.level.body import Body
from waymind.paths import FlowField
from waymind.saves.reader import Cast
from waymind.saves.records import Fields, Record, patch_record
from waymind.saves.spans import MAGNITUDE
from waymind.saves.values.routes import extra_cost_in
from waymind.world.store.plan_options import PlanOptions


def options_record(options: PlanOptions) -> Record:
    return Record(
        body=options.body,
        extra_cost=options.extra_cost,
        blocked=patch_record(options.closed),
        field=options.flow_field,
        within=options.within,
    )


def options_in(fields: Fields, cast: Cast) -> PlanOptions:
    options = PlanOptions(
        fields.of("body", Body),
        extra_cost_in(fields, cast.level),
        fields.patch("blocked", cast.state.frame),
        fields.optional("field", FlowField),
        fields.number("within", MAGNITUDE),
    )
    options.profile(cast.state.plan_options.planner)  # only to refuse a body that does not suit the level
    return options
