"""The manual's pictures of a scan, of hide and seek, and of learning it."""

import runpy
from pathlib import Path

import numpy as np
from PIL import Image

import waymind as wm
from waymind.envs import hide_and_seek_v0


def scans(path: Path) -> None:
    level = wm.Level(24, 10)
    level.add(wm.Box((14.5, 3), (1, 6)))
    level.add(wm.Box((4, 7), (2, 2), height=1.2, traversal="climb"))
    pair = wm.World(level).spawn_many([(7.5, 3.5), (12, 7.5)])
    wm.draw.image(
        pair, pair.scan(48, radius=7), show=("cells", "obstacles", "cones", "agents"), size=(720, 300)
    ).save(path)


def hide_and_seek(path: Path) -> None:
    env = hide_and_seek_v0.vector_env(1, render_mode="rgb_array")
    env.reset(seed=3)
    env.step(np.zeros(8, int))
    Image.fromarray(env.render()[0]).resize((360, 360), Image.Resampling.LANCZOS).save(path)


def learning(path: Path) -> None:
    example = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "learn_to_seek.py"))
    example["plot"](list(example["train"]())).save(path)


PICTURES = {"arrays.png": scans, "hide-and-seek.png": hide_and_seek, "learning.png": learning}
