"""What each route has booked of the traffic, as a run of entries for each agent."""

import numpy as np

from waymind.paths.delays import new_delays
from waymind.saves.reader import Reader
from waymind.saves.records import Record
from waymind.saves.spans import COUNT, FINITE, Span, index_into, require
from waymind.saves.writer import Writer

_COLUMNS = "indices", "spans", "along", "against"


def write_bookings(out: Writer) -> None:
    if system := out.sim._rerouting:
        bookings = system._bookings.take(out.slots)
        is_entry = np.arange(bookings["indices"].shape[1]) < bookings["count"][:, None]
        out.table("bookings", {"count": bookings["count"]})
        out.table("booked", {name: bookings[name][is_entry] for name in _COLUMNS})
        out.section("rerouting", Record(credit=float(system._credit), next_slot=system._next_slot))


def read_bookings(part: Reader) -> None:
    cast = part.cast
    if system := cast.sim._rerouting:
        bookings, fields = system._bookings, part.section("rerouting")
        system._credit, system._next_slot = fields.number("credit", FINITE), fields.number("next_slot", COUNT)
        width, size = bookings["indices"].shape[1], len(new_delays(cast.state.grid.states.size))
        counts = part.agent_table("bookings", {"count": Span(int, 0, width)})["count"]
        spans = {"indices": index_into(size)} | dict.fromkeys(_COLUMNS[1:], Span(int, 0, 2**15 - 1))
        entries = part.runs("booked", spans, counts)
        stride = 4 * np.where(entries["indices"] & 1, 1, cast.state.frame.columns)  # as `beside` has it
        require(entries["indices"] + stride * (entries["spans"] - 1) < size, "a booking must be on the level")
        delays = np.bincount(
            entries["indices"] >> 2, (entries["along"] + entries["against"]) * entries["spans"]
        )
        require(delays < 2**31, "delays must fit their table")
        rows, places = np.nonzero(np.arange(width) < counts[:, None])
        bookings["count"][cast.slots] = counts
        for name, column in entries.items():
            bookings[name][cast.slots[rows], places] = column
