"""The stars that a night can earn, and the cards that tell of them."""

from collections.abc import Sequence

from waymind.cli.demos.stealth.heist import Heist
from waymind.draw.canvas import Color
from waymind.draw.lettering import text_width
from waymind.draw.palette import GREY, MINT, NIGHT, WHITE, YELLOW, faded
from waymind.draw.pen import Pen

PAR_SECONDS = 45

_Line = tuple[str, Color, int]  # with its size


def feats_of(heist: Heist) -> dict[str, bool]:
    """Each is worth a star, to a thief who gets away."""
    return {
        "never spotted": not heist.was_spotted,
        "every purse": not heist.purses,
        f"under {PAR_SECONDS} seconds": heist.seconds < PAR_SECONDS,
    }


class Scores:
    """The stars and the seconds of each escape so far."""

    def __init__(self) -> None:
        self._escapes: list[tuple[int, float]] = []

    @property
    def best(self) -> tuple[int, float] | None:
        """The quickest of those with the most stars."""
        return max(self._escapes, key=lambda escape: (escape[0], -escape[1]), default=None)

    def add(self, heist: Heist) -> None:
        if heist.outcome == "escaped":
            self._escapes.append((sum(feats_of(heist).values()), heist.seconds))


def draw_briefing(pen: Pen, heist: Heist) -> None:
    lines = [
        ("Take the gem, and reach the exit", WHITE, 20),
        ("Keep to the dark: guards see little there.", GREY, 14),
        (f"Stars: {', '.join(feats_of(heist))}", YELLOW, 14),
    ]
    _draw_card(pen, heist, lines)


def draw_verdict(pen: Pen, heist: Heist, scores: Scores | None) -> None:
    """With no `scores` there is no player, and the headline is all."""
    has_escaped = heist.outcome == "escaped"
    lines = [("Got away with the gem!", MINT, 28) if has_escaped else ("Caught!", WHITE, 28)]
    if scores:
        if has_escaped:
            for feat, is_done in feats_of(heist).items():
                lines.append((f"Star: {feat}", YELLOW, 17) if is_done else (f"Missed: {feat}", GREY, 17))
        else:
            lines.append(("Run for the dark, then slip behind those who search.", GREY, 15))
        if best := scores.best:
            lines.append((f"Your best: {best[0]} of 3 stars, in {best[1]:.1f} s", WHITE, 15))
        lines.append(("Press R for another night", WHITE, 15))
    _draw_card(pen, heist, lines)


def _draw_card(pen: Pen, heist: Heist, lines: Sequence[_Line]) -> None:
    gap, screen = 10, Pen(pen.canvas)
    x, y = pen.camera.to_screen(heist.level.size / 2).tolist()
    half_width = max(text_width(text, size) for text, _, size in lines) / 2 + 2 * gap
    half_height = sum(size + gap for _, _, size in lines) / 2 + gap
    screen.rectangle(x - half_width, y - half_height, x + half_width, y + half_height, faded(NIGHT, 0.92))
    top = y - half_height + gap
    for text, color, size in lines:
        pen.canvas.text(x - text_width(text, size) / 2, top + (size + gap) / 2, text, color, size)
        top += size + gap
