"""The colours, after Okabe and Ito's set for colour-blind readers. Each meaning has its own shape too."""

from waymind.draw.canvas import Color

CLEAR: Color = (0, 0, 0, 0)
NIGHT: Color = (13, 16, 23, 255)
PANEL: Color = (26, 31, 42, 255)
FLOOR: Color = (52, 60, 77, 255)
GREY: Color = (150, 160, 178, 255)
WHITE: Color = (240, 243, 248, 255)
SKY: Color = (86, 180, 233, 255)
BLUE: Color = (48, 132, 255, 255)
GREEN: Color = (0, 170, 125, 255)
MINT: Color = (140, 240, 205, 255)
YELLOW: Color = (240, 228, 66, 255)
ORANGE: Color = (240, 160, 20, 255)
RED: Color = (240, 90, 30, 255)
PINK: Color = (250, 140, 200, 255)
VIOLET: Color = (170, 130, 255, 255)
BROWN: Color = (104, 80, 52, 255)
SAND: Color = (222, 190, 140, 255)
NAVY: Color = (14, 48, 96, 255)
ASH: Color = (108, 112, 122, 255)
STEEL: Color = (66, 92, 132, 255)

INKS = (GREY, WHITE, SKY, BLUE, GREEN, MINT, YELLOW, ORANGE, RED, PINK, BROWN)
TEAMS = (WHITE, ORANGE, SKY, PINK, MINT, YELLOW)


def faded(color: Color, opacity: float) -> Color:
    return (*color[:3], round(color[3] * opacity))


def mixed(color: Color, other: Color, share: float) -> Color:
    """An opaque colour, `share` of the way from one to the other."""
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(color[:3], other[:3], strict=True))
    return red, green, blue, 255
