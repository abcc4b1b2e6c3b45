"""How far a world has got with its landmarks. The table itself is made again."""

from waymind.level.doors import NO_KEYS
from waymind.level.grid import Grid
from waymind.paths.landmarks.keeping import Account, Landmarks
from waymind.paths.planner import Profile
from waymind.saves.records import Fields, Record
from waymind.saves.spans import ANY_NUMBER, COUNT, INTEGER, MAGNITUDE


def landmarks_record(landmarks: Landmarks) -> Record:
    kind, lead, credit, done = landmarks.account
    return Record(kind=kind and _kind_record(kind), lead=lead, credit=credit, done=done)


def landmarks_in(fields: Fields, grid: Grid) -> Landmarks:
    account = Account(
        None if fields["kind"] is None else _kind_in(fields.record("kind")),
        fields.number("lead", COUNT),
        fields.number("credit", INTEGER),
        fields.number("done", COUNT),
    )
    return Landmarks(grid, mends=False, account=account)


def _kind_record(kind: Profile) -> Record:
    return Record(
        radius=kind.radius,
        abilities=kind.abilities,
        costs=tuple(Record(terrain=name, cost=cost) for name, cost in kind.costs),
        opens_doors=kind.keys is not None,
    )


def _kind_in(fields: Fields) -> Profile:
    return Profile(
        fields.number("radius", MAGNITUDE),
        fields.number("abilities", INTEGER),
        tuple((each.of("terrain", str), each.number("cost", ANY_NUMBER)) for each in fields.records("costs")),
        keys=NO_KEYS if fields.flag("opens_doors") else None,
    )
