"""Prints each requirement of waymind and of its tests, pinned to its declared floor."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
extras = project["optional-dependencies"]
tested = [*re.findall(r"\w+", extras["test"][0])[1:], "test"]  # its first entry names the other extras
for requirement in [*project["dependencies"], *(each for name in tested for each in extras[name])]:
    if floor := re.match(r"([\w-]+)>=([\d.]+)", requirement):
        print(f"{floor[1]}=={floor[2]}")
