"""Changes a number, a value or some bytes of a save, and makes its checksums right again."""

import copy
import io
import json
import math

import numpy as np

from tests.saves.tools import packed

INTEGERS = [-(2**63), -(2**31), -2, -1, 0, 1, 2, 3, 7, 31, 63, 255, 2**15, 2**31 - 1, 2**62, 2**63 - 1]
FLOATS = [
    math.nan,
    math.inf,
    -math.inf,
    0.0,
    -1.0,
    1e-300,
    1e-9,
    0.5,
    1.0,
    31.9,
    1e4,
    1e9,
    -1e12,
    1e12,
    1e30,
    1e300,
]
VALUES = [None, True, False, "", "x", [], {}, [[]], {"$ref": 0}, {"$agent": 0}, {"$obstacle": 0}, 10**400]


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def mutated(members, rng):
    """A save, and what was done to it."""
    members, changes = dict(members), []
    for _ in range(pick(rng, [1, 1, 1, 2, 4])):
        large = [name for name in members if name.endswith(("index.json", "bytes.npy"))]
        name = pick(rng, ["world/index.json"] * 10 + large * 3 + [*members])
        mutate = mutate_json if name.endswith(".json") else mutate_table
        try:
            members[name], change = (mutate if rng.random() < 0.95 else mutate_bytes)(members[name], rng)
        except Exception:  # an earlier change has spoiled the member
            members[name], change = mutate_bytes(members[name], rng)
        changes.append(f"{name}: {change}")
    return packed(members), changes


def mutate_bytes(content, rng):
    at, new = int(rng.integers(len(content) + 1)), rng.bytes(rng.integers(3))
    return content[:at] + new + content[at + pick(rng, [1, 2, len(content)]) :], f"{new} at {at}"


def mutate_table(content, rng):
    table = np.load(io.BytesIO(content))
    if table.dtype.names is None:
        return mutate_buffer(content, rng)
    if rng.random() < 0.1:
        rows = rng.integers(len(table), size=len(table) + pick(rng, [-1, 0, 0, 1]))
        return npy(table[rows]), "rows drawn at random"
    name, rows = pick(rng, table.dtype.names), pick(rng, [rng.integers(len(table)), ...])
    value = other_number(table[name].dtype, pick(rng, table[name]), rng)
    table[name][rows] = value
    return npy(table), f"{name}[{rows}] = {value}"


def mutate_buffer(content, rng):
    dtype = np.dtype(pick(rng, ["u1", "i4", "i8", "f8"]))
    new, at = other_number(dtype, 1, rng).tobytes(), int(rng.integers(128, len(content) - 8))
    return content[:at] + new + content[at + len(new) :], f"{new} at {at}"


def other_number(dtype, usual, rng):
    choices = [usual, float(usual) + 1] * 3 + (FLOATS if dtype.kind == "f" else INTEGERS)
    with np.errstate(all="ignore"):
        return np.array(pick(rng, choices)).astype(dtype)


def npy(table):
    file = io.BytesIO()
    np.save(file, table)
    return file.getvalue()


def places_in(node, path=()):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key, (*path, key)
        if isinstance(value, dict | list):
            yield from places_in(value, (*path, key))


def mutate_json(content, rng):
    document = json.loads(content)
    places = list(places_in(document))
    holder, key, path = pick(rng, places)
    old, chance = holder[key], rng.random()
    if chance < 0.05:
        del holder[key]
        return json.dumps(document).encode(), f"{path} deleted"
    if chance < 0.2:
        other, its_key, _ = pick(rng, places)
        holder[key] = copy.deepcopy(other[its_key])
    elif chance < 0.3 or not isinstance(old, int | float):
        holder[key] = pick(rng, VALUES)
    elif isinstance(old, bool):
        holder[key] = not old
    else:
        holder[key] = pick(rng, [old + 1, old - 1] * 3 + (INTEGERS if isinstance(old, int) else FLOATS))
    return json.dumps(document).encode(), f"{path} = {str(holder[key])[:60]}"
