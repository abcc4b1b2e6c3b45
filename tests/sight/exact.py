"""The sight rule in exact arithmetic, by brute force: nudge the line every way, and clip it to each block."""

import math
from fractions import Fraction
from functools import partial
from itertools import pairwise, product

NEAR = Fraction(1, 10**20)
# Sizes that differ enough to cross the three planes through a point in any order.
NUDGES = [NEAR**2 * size for size in (1, -1, 10**9, -(10**9), Fraction(1, 10**9), Fraction(-1, 10**9))]
SKY = 1000


def boxes_of(scene):
    """Each block as its cell and its range on each axis. A ring of walls surrounds the level."""
    columns, rows = scene.level.columns, scene.level.rows
    blocks = dict(scene.blocks)
    for column, row in product(range(-1, columns + 1), range(-1, rows + 1)):
        if not (0 <= column < columns and 0 <= row < rows):
            blocks[column, row] = [(0, math.inf)]
    return [
        ((column, column + 1), (row, row + 1), (Fraction(base or -SKY), Fraction(min(top, SKY))))
        for (column, row), spans in blocks.items()
        for base, top in spans
    ]


def clip(start, run, box, low, high):
    """The shares between which a line touches a box, or None."""
    for origin, step, (least, most) in zip(start, run, box, strict=True):
        if step:
            enter, leave = sorted(((least - origin) / step, (most - origin) / step))
            low, high = max(low, enter), min(high, leave)
        if low > high or not (step or least <= origin <= most):
            return None
    return low, high


def is_stuck(start, run, boxes, share):
    near = [box for box in boxes if clip(start, run, box, share, share)]
    point = [origin + step * share for origin, step in zip(start, run, strict=True)]
    if any(all(least < at < most for at, (least, most) in zip(point, box, strict=True)) for box in near):
        return True
    for nudge in product(NUDGES, repeat=3):
        nudged = [origin + offset for origin, offset in zip(start, nudge, strict=True)]
        if not any(clip(nudged, run, box, share - NEAR, share + NEAR) for box in near):
            return False
    return True


def stops(boxes, a, b):
    """For each point or stretch where the line between two (x, y, height) is stopped: its first share,
    and a function that tells whether some of the boxes alone would stop it there."""
    start = [Fraction(value) for value in a]
    run = [Fraction(end) - origin for origin, end in zip(start, b, strict=True)]
    touches = {box: shares for box in boxes if (shares := clip(start, run, box, Fraction(0), Fraction(1)))}
    shares = sorted({Fraction(0), Fraction(1)}.union(*touches.values()))
    for share, following in pairwise(shares):
        for probe in filter(None, (share, (share + following) / 2)):
            if is_stuck(start, run, touches, probe):
                yield share, partial(is_stuck, start, run, share=probe)


def first_stop(boxes, a, b):
    return next((share for share, _ in stops(boxes, a, b)), None)
