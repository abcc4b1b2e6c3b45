"""The state machines by which obstacles and links are crossed, as frozen data."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal, get_args

from waymind.core import checks
from waymind.core.errors import LimitError, bad_input
from waymind.core.frozen import set_fields
from waymind.core.limits import MAX_SIDE, MAX_TRAVERSALS

Mark = Literal["entry", "near", "far", "exit"]
MARKS: tuple[Mark, ...] = get_args(Mark)


@dataclass(frozen=True)
class Phase:
    """One state of a `Traversal`.

    Attributes:
        name: What `agent.phase` and `PhaseChanged` report.
        to: Where the body is when the phase ends: still at the `"entry"`, touching the `"near"` side
            of the obstacle, clear of its `"far"` side, or at the `"exit"`. `None` stays in place,
            except in the last phase, which always ends at the exit.
        duration: Seconds. `None` takes as long as the distance needs at `speed`.
        speed: A share of the body's top speed.
        elevation: How high the body is when the phase ends, as a share of the obstacle's height.
        arc: How much higher it is halfway through, as such a share.
        crouching: Whether the body crouches.
        wait: Whether the phase lasts until the game calls `agent.end_phase()`.
    """

    name: str
    _: KW_ONLY
    to: Mark | None = None
    duration: float | None = None
    speed: float = 1.0
    elevation: float = 0.0
    arc: float = 0.0
    crouching: bool = False
    wait: bool = False

    def __post_init__(self) -> None:
        checks.instance(self.name, "a phase's name", str)
        if self.to is not None and not (isinstance(self.to, str) and self.to in MARKS):
            raise bad_input("to", f"None or one of {', '.join(MARKS)}", self.to)
        set_fields(
            self,
            duration=None if self.duration is None else checks.non_negative(self.duration, "duration"),
            speed=checks.positive(self.speed, "speed"),
            elevation=checks.non_negative(self.elevation, "elevation"),
            arc=checks.non_negative(self.arc, "arc"),
            crouching=checks.flag(self.crouching, "crouching"),
            wait=checks.flag(self.wait, "wait"),
        )


@dataclass(frozen=True)
class Traversal:
    """A way across an obstacle or along a link: a state machine, and its price to the planner.

    Lengths are in tiles, so that one traversal serves levels in pixels and in metres alike.

    Attributes:
        name: What obstacles, `Body.abilities` and events call it.
        phases: The states, in order.
        cost: What crossing an obstacle costs on top of walking as far, in tiles of walking.
        capacity: How many may cross one obstacle at a time. `None` is any number.
        max_span: The widest stretch of obstacle that it crosses, in tiles.
        run_up: How far before the entry the first phase starts, in tiles, where there is room.
    """

    name: str
    phases: Sequence[Phase]
    _: KW_ONLY
    cost: float = 1.0
    capacity: int | None = None
    max_span: float = 4.0
    run_up: float = 0.0

    def __post_init__(self) -> None:
        checks.instance(self.name, "a traversal's name", str)
        if not isinstance(self.phases, list | tuple) or not self.phases:
            raise bad_input("phases", "a list of at least one Phase", self.phases)
        phases = tuple(checks.instance(phase, "each phase", Phase) for phase in self.phases)
        marks = [phase.to for phase in phases if phase.to]
        if marks != sorted(marks, key=MARKS.index):
            raise bad_input("the phases' ends", f"in the order {', '.join(MARKS)}", marks)
        set_fields(
            self,
            phases=phases,
            cost=checks.positive(self.cost, "cost"),
            capacity=None if self.capacity is None else checks.whole(self.capacity, "capacity", least=1),
            max_span=checks.between(checks.positive(self.max_span, "max_span"), "max_span", 0, MAX_SIDE),
            run_up=checks.between(self.run_up, "run_up", 0, MAX_SIDE),
        )


PLAIN_LINK = Traversal("link", [Phase("travel")])
JUMP = Traversal(
    "jump",
    [
        Phase("run_up", to="near"),
        Phase("airborne", to="far", arc=1.25),
        Phase("land", to="exit", duration=0.15),
    ],
    cost=1.0,
    max_span=2.0,
    run_up=1.0,
)
CLIMB = Traversal(
    "climb",
    [
        Phase("ascend", to="near", duration=0.6, elevation=1.0),
        Phase("cross", to="far", speed=0.6, elevation=1.0),
        Phase("descend", to="exit", duration=0.4),
    ],
    cost=4.0,
    capacity=1,
    max_span=4.0,
)
CROUCH = Traversal(
    "crouch",
    [
        Phase("duck", to="near", duration=0.25, crouching=True),
        Phase("crawl", to="far", speed=0.5, crouching=True),
        Phase("rise", to="exit", duration=0.25),
    ],
    cost=3.0,
    capacity=1,
    max_span=8.0,
)


class Traversals:
    """The traversals that a level knows. Kernels refer to one by its index, and to a set by bits."""

    def __init__(self) -> None:
        self.known = [PLAIN_LINK, JUMP, CLIMB, CROUCH]

    def index(self, traversal: str | Traversal) -> int:
        """Find a traversal by name, where the first of that name wins, or learn a new one."""
        if isinstance(traversal, str):
            return self._named(traversal, "traversal")[0]
        if traversal not in self.known:
            if len(self.known) == MAX_TRAVERSALS:
                count = MAX_TRAVERSALS + 1
                raise bad_input("a level's traversals", f"at most {MAX_TRAVERSALS}", count, LimitError)
            self.known.append(traversal)
        return self.known.index(traversal)

    def allowed(self, abilities: Iterable[str | Traversal] | None) -> int:
        """The bits of the traversals that a body with these abilities may use."""
        if abilities is None:
            return -1
        indices = {self.index(PLAIN_LINK)}
        for ability in abilities:
            if isinstance(ability, str):
                indices.update(self._named(ability, "an ability"))
            else:
                indices.update(i for i, known in enumerate(self.known) if known.name == ability.name)
        return sum(1 << index for index in indices)

    def _named(self, name: str, role: str) -> list[int]:
        indices = [index for index, known in enumerate(self.known) if known.name == name]
        if not indices:
            names = ", ".join(dict.fromkeys(known.name for known in self.known[1:]))
            raise bad_input(role, f"a Traversal or a name that the level knows ({names})", name)
        return indices


def check_traversal(value: object, name: str = "traversal") -> None:
    if not isinstance(value, str | Traversal):
        raise bad_input(name, "a name or a Traversal", value)
