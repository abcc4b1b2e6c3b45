"""What a character notices, as frozen data."""

from dataclasses import KW_ONLY, dataclass

from waymind.core import checks
from waymind.core.errors import bad_input
from waymind.core.frozen import set_fields


@dataclass(frozen=True)
class Senses:
    """How an agent sees, hears and remembers. It notices other teams, or everyone if it has none.

    Attributes:
        fov: The width of its cone of sight, in degrees.
        radius: How far it sees. By default 10 tiles. It may be infinite.
        notice_time: The seconds that it takes to spot someone at `radius`. Nearer, it takes less, down to
            a quarter. Zero is instant.
        calm_time: The seconds in which full awareness of someone out of sight falls to nothing.
        lose_radius: How far it keeps sight of someone whom it has spotted. By default a fifth more than
            `radius`, so that one who stands on the rim does not flicker.
        near_radius: How far it sees all round. By default, just far enough to notice a touch.
        hearing: How many times its loudness a noise carries to this agent. Zero is deaf.
        memory_time: The seconds for which it remembers someone. It may be infinite.
        dark_radius: How far it sees someone who is in no light. By default a quarter of `radius`.
        suspicion: The awareness, from 0 to 1, at which it reports `Suspicious`. With `None`, it never does.
    """

    fov: float = 120.0
    radius: float | None = None
    _: KW_ONLY
    notice_time: float = 0.5
    calm_time: float = 3.0
    lose_radius: float | None = None
    near_radius: float | None = None
    hearing: float = 1.0
    memory_time: float = 20.0
    dark_radius: float | None = None
    suspicion: float | None = None

    def __post_init__(self) -> None:
        for name in "radius", "lose_radius", "near_radius", "dark_radius":
            if getattr(self, name) is not None:
                set_fields(self, **{name: checks.non_negative(getattr(self, name), name, infinite=True)})
        set_fields(
            self,
            fov=checks.between(self.fov, "fov", 0, 360),
            notice_time=checks.non_negative(self.notice_time, "notice_time"),
            calm_time=checks.non_negative(self.calm_time, "calm_time", infinite=True),
            hearing=checks.non_negative(self.hearing, "hearing"),
            memory_time=checks.non_negative(self.memory_time, "memory_time", infinite=True),
        )
        if self.radius is not None and self.lose_radius is not None and self.lose_radius < self.radius:
            raise bad_input("lose_radius", f"at least the radius, {self.radius:g}", self.lose_radius)
        if self.radius is not None and self.dark_radius is not None and self.dark_radius > self.radius:
            raise bad_input("dark_radius", f"at most the radius, {self.radius:g}", self.dark_radius)
        if self.suspicion is not None:
            set_fields(self, suspicion=checks.between(self.suspicion, "suspicion", 0, 1))


def checked_senses(senses: object) -> Senses | None:
    return None if senses is None else checks.instance(senses, "senses", Senses)
