"""Where searches take their targets to be."""

import numpy as np

from waymind.draw.grids import Mosaic
from waymind.draw.palette import CLEAR, RED, faded
from waymind.draw.pen import Key, Pen
from waymind.world.handles.group import Group

_SHADES = [faded(RED, opacity) for opacity in np.linspace(0.1, 0.6, 12).tolist()]

LIKELY = Key("likely hiding place", "square", _SHADES[-1])


def draw_likelihoods(pen: Pen, group: Group) -> None:
    for search in group.searches:
        likelihood = search.likelihood
        if peak := likelihood.max():
            codes = np.ceil(likelihood / peak * len(_SHADES)).astype(np.uint8)
            Mosaic(codes, (CLEAR, *_SHADES)).draw(pen, group.world.level)
            pen.explain(LIKELY)
