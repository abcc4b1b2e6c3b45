"""How far a world has got with its landmarks. The table itself is made again."""

from waymind.level.grid import Grid
from waymind.paths.landmarks.keeping import Account, Landmarks
from waymind.saves.exact.groundwork import kind_in, profile_record
from waymind.saves.records import Fields, Record
from waymind.saves.spans import COUNT, INTEGER


def landmarks_record(landmarks: Landmarks) -> Record:
    kind, lead, credit, done = landmarks.account
    return Record(kind=kind and profile_record(kind), lead=lead, credit=credit, done=done)


def landmarks_in(fields: Fields, grid: Grid) -> Landmarks:
    account = Account(
        None if fields["kind"] is None else kind_in(fields.record("kind")),
        fields.number("lead", COUNT),
        fields.number("credit", INTEGER),
        fields.number("done", COUNT),
    )
    return Landmarks(grid, mends=False, account=account)
