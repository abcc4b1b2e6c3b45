"""The strips above and below a picture: its title, and what its marks mean."""

from collections.abc import Iterable

from waymind.draw.canvas import Canvas
from waymind.draw.lettering import text_width
from waymind.draw.palette import FLOOR, GREY, NIGHT, PANEL, WHITE, faded
from waymind.draw.pen import Key, Pen

TITLE_HEIGHT = 32
ROW_HEIGHT = 22
PADDING = 12
TEXT_SIZE = 13
_GLYPH_WIDTH = 24
_SPACING = 16


class Legend:
    """Keys, set in as many rows as a width needs."""

    def __init__(self, keys: Iterable[Key], width: int) -> None:
        listed = list(keys)
        places = flowed([_GLYPH_WIDTH + text_width(key.label, TEXT_SIZE) for key in listed], width)
        self._placed = list(zip(listed, places, strict=True))
        self.height = (places[-1][1] + 1) * ROW_HEIGHT + 10 if places else 0

    def draw(self, canvas: Canvas, top: float) -> None:
        pen = Pen(canvas)
        pen.rectangle(0, top, canvas.size[0], top + self.height, PANEL)
        for key, (left, row) in self._placed:
            middle = top + 5 + (row + 0.5) * ROW_HEIGHT
            _draw_glyph(pen, key, left + 9, middle)
            if not key.is_lit:
                pen.rectangle(left - 1, middle - 9, left + 20, middle + 9, faded(PANEL, 0.7))
            canvas.text(
                left + _GLYPH_WIDTH, middle, key.label, faded(WHITE, 1 if key.is_lit else 0.4), TEXT_SIZE
            )


def flowed(widths: Iterable[float], width: int) -> list[tuple[float, int]]:
    """The left edge and the row of each item, when they are wrapped like words."""
    places, left, row = [], float(PADDING), 0
    for own in widths:
        if left > PADDING and left + own > width - PADDING:
            left, row = PADDING, row + 1
        places.append((left, row))
        left += own + _SPACING
    return places


def draw_title(canvas: Canvas, title: str, status: str = "") -> None:
    """A bar along the top. The title gives way to the status, which is on the right."""
    width, middle = canvas.size[0], TITLE_HEIGHT / 2
    Pen(canvas).rectangle(0, 0, width, TITLE_HEIGHT, PANEL)
    status_left = width - PADDING - text_width(status, TEXT_SIZE)
    kept = len(title)
    while kept and text_width(title, 15) > status_left - 2 * PADDING:
        kept -= 1
        title = title[:kept] + "..."
    canvas.text(PADDING, middle, title, WHITE, 15)
    canvas.text(status_left, middle, status, GREY, TEXT_SIZE)


def _draw_glyph(pen: Pen, key: Key, x: float, y: float) -> None:
    color, across = key.color, [(x - 9, y), (x + 9, y)]
    match key.glyph:
        case "square":
            pen.rectangle(x - 7, y - 7, x + 7, y + 7, GREY)
            pen.rectangle(x - 6, y - 6, x + 6, y + 6, FLOOR)
            pen.rectangle(x - 6, y - 6, x + 6, y + 6, color)
        case "frame":
            pen.lines([pen.square((x, y), 6)], color, 1.5)
        case "lock":
            pen.fill([pen.square((x, y), 7)], color)
            pen.keyholes((x, y), 4.5, NIGHT)
        case "target":
            pen.rings((x, y), 6, color, 1.5)
            pen.discs((x, y), 3, color)
        case "disc":
            pen.discs((x, y), 5.5, color)
        case "ring":
            pen.rings((x, y), 6, color, 1.5)
        case "line" | "dashes":
            pen.segments(across, color, 2, dashed=key.glyph == "dashes")
        case "arrow":
            pen.arrows(across[0], across[1], color, 1.5)
        case "diamond":
            pen.diamonds((x, y), 5, color)
        case "cone":
            pen.fill([[across[0], *pen.arc(across[0], 17, -26, 52)]], color)
        case "cross":
            pen.crosses((x, y), 4.5, color)
        case "tracks":
            pen.discs((x, y), 7, color)
            pen.tracks((x, y), (7, 0), color)
