"""Describes the public API as plain data. Record a release with `python -m tests.released.surface VERSION`.

Each key names one thing that a program may rely on, and its value is all that must stay so.
"""

import contextlib
import dataclasses
import enum
import inspect
import io
import json
import sys
import tempfile
from pathlib import Path

import typer

import waymind as wm
from waymind import envs
from waymind.cli import main
from waymind.cli.app import app

MODULES = wm, wm.steering, wm.events, wm.brains, wm.brains.tree, wm.draw, envs, envs.hide_and_seek_v0
# The library makes these and hands them out, so how they are constructed is private.
HANDED_OUT = (
    *(wm.Agent, wm.Area, wm.FlowField, wm.Group, wm.Memory, wm.Obstacle, wm.Path),
    *(wm.Positions, wm.Reach, wm.Search, wm.View, wm.Views),
)
PROTOCOLS = "add bool contains getitem iter len mul neg radd rmul rsub sub truediv"
LEVEL = """<map orientation="orthogonal" width="7" height="3" tilewidth="16" tileheight="16">
 <layer name="Walls"><data encoding="csv">0,0,0,1,0,0,0, 0,0,0,0,0,0,0, 0,0,0,1,0,0,0</data></layer>
 <objectgroup name="Things">
  <object id="1" name="spawn" x="8" y="8"><point/></object>
  <object id="2" name="fence" x="48" y="16" width="16" height="16">
   <properties><property name="traversal" value="jump"/></properties>
  </object>
 </objectgroup>
</map>"""
JSON_COMMANDS = {"run": ["--seconds", "0.1"], "path": ["8,24", "104,24"], "sight": ["8,24"], "inspect": []}


def parameters(name, function):
    """Each parameter's position and default. One without a default is listed under `required` too."""
    required = []
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"{name}({each.kind.description})", True
            continue
        if each.kind is not each.KEYWORD_ONLY:
            yield f"{name}({each.name}) position", position
        yield f"{name}({each.name}) by keyword", each.kind is not each.POSITIONAL_ONLY
        if each.default is each.empty:
            required.append(each.name)
        else:
            yield f"{name}({each.name}) default", repr(each.default)
    yield f"{name} required", required


def members(name, kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("waymind")]
    for key in sorted({key for base in ours for key in (*vars(base), *inspect.get_annotations(base))}):
        member = inspect.getattr_static(kind, key, None)
        if key.startswith("_"):
            continue
        if isinstance(member, classmethod | staticmethod) or inspect.isfunction(member):
            yield from parameters(f"{name}.{key}", getattr(kind, key))
        else:
            yield f"{name}.{key}", member.value if isinstance(member, enum.Enum) else "readable"
            if isinstance(member, property) and member.fset:
                yield f"{name}.{key} settable", True


def described_class(name, kind):
    yield from members(name, kind)
    for base in kind.__mro__[1:-1]:
        if (
            base.__name__ in wm.__all__
            or base.__name__ in wm.steering.__all__
            or base.__module__ == "builtins"
        ):
            yield f"{name} is a {base.__name__}", True
    if issubclass(kind, enum.Enum | Exception):
        return
    yield from ((f"{name}.__{key}__", True) for key in PROTOCOLS.split() if hasattr(kind, f"__{key}__"))
    yield from (
        (f"{name} matches {key} at", at) for at, key in enumerate(getattr(kind, "__match_args__", ()))
    )
    if kind.__hash__:
        yield f"{name} is hashable", True
    if issubclass(kind, tuple):
        yield f"{name} unpacks into", len(kind._fields)
    if kind not in HANDED_OUT and (
        dataclasses.is_dataclass(kind) or not getattr(kind, "_is_protocol", False)
    ):
        yield from parameters(name, kind)


def library():
    for module in MODULES:
        for key in module.__all__:
            name, thing = f"{module.__name__}.{key}", getattr(module, key)
            yield name, "exported"
            if inspect.isclass(thing):
                yield from described_class(name, thing)
            elif inspect.isfunction(thing):
                yield from parameters(name, thing)
    yield from ((f"waymind.draw.LAYERS has {layer}", True) for layer in wm.draw.LAYERS)
    yield from ((f"waymind.Level.{key}", "readable") for key in vars(wm.Level(1, 1)) if key[0] != "_")


def flags():
    yield from (
        (f"waymind {flag}", True) for each in typer.main.get_command(app).params for flag in each.opts
    )
    for name, command in typer.main.get_command(app).commands.items():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        yield f"waymind {name} required", [each.name for each in command.params if each.required]
        for each in command.params:
            usage = {
                "is_flag": getattr(each, "is_flag", False),
                "default": repr(each.default),
                "repeats": each.multiple,
            }
            spellings = [f"argument {arguments.index(each)}"] if each in arguments else each.opts
            yield from ((f"waymind {name} {spelling}", usage) for spelling in spellings)


def keys_in(name, value):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{name} {key}", True
            yield from keys_in(f"{name} {key}", inner)
    elif isinstance(value, list):
        for inner in value:
            yield from keys_in(f"{name} []", inner)


def json_keys():
    with tempfile.TemporaryDirectory() as folder:
        level = Path(folder, "keep.tmx")
        level.write_text(LEVEL)
        for command, arguments in JSON_COMMANDS.items():
            with contextlib.redirect_stdout(io.StringIO()) as out:
                main([command, str(level), *arguments, "--json"])
            yield from keys_in(f"waymind {command} --json", json.loads(out.getvalue()))


def surface():
    return dict(sorted([*library(), *flags(), *json_keys()], key=lambda item: item[0]))


def breaks(released, present):
    """What a program written against a release could no longer count on. Additions are no breaks."""
    for key, value in released.items():
        if key not in present:
            yield f"{key}: gone"
        elif not (set(present[key]) <= set(value) if key.endswith(" required") else present[key] == value):
            yield f"{key}: {value} is now {present[key]}"


if __name__ == "__main__":
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in surface().items())
    Path(__file__).with_name(f"{sys.argv[1]}.json").write_text(f"{{\n{lines}\n}}\n")
