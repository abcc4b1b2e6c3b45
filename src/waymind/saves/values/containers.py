"""Containers and random generators: each as a list of parts, to fill a blank one with."""

import random
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np


class Container(NamedTuple):
    kind: type
    parts_of: Callable[[Any], Iterable[Any]]
    fill: Callable[[Any, Sequence[Any]], object]
    blank: Callable[[], Any] | None = None  # by default, its kind


def _keys_and_values(mapping: Any) -> Iterable[Any]:
    return chain.from_iterable(mapping.items())


def _fill_mapping(blank: Any, parts: Sequence[Any]) -> None:
    for key, value in zip(parts[::2], parts[1::2], strict=True):
        blank[key] = value


def _fill_defaultdict(blank: defaultdict[Any, Any], parts: Sequence[Any]) -> None:
    blank.default_factory = parts[-1]
    _fill_mapping(blank, parts[:-1])


def _fill_generator(blank: np.random.Generator, parts: Sequence[Any]) -> None:
    (blank.bit_generator.state,) = parts


def _state_of_generator(generator: np.random.Generator) -> list[Any]:
    if type(generator.bit_generator) is not np.random.PCG64:
        raise ValueError("of NumPy's generators, only that of `default_rng` can be saved")
    return [generator.bit_generator.state]


CONTAINERS = {
    "$list": Container(list, iter, list.extend),
    "$set": Container(set, iter, set.update),
    "$dict": Container(dict, _keys_and_values, _fill_mapping),
    "$ordered_dict": Container(OrderedDict, _keys_and_values, _fill_mapping),
    "$counter": Container(Counter, _keys_and_values, _fill_mapping),
    "$defaultdict": Container(
        defaultdict, lambda d: [*_keys_and_values(d), d.default_factory], _fill_defaultdict
    ),
    "$deque": Container(deque, lambda d: [*d, d.maxlen], lambda d, parts: d.__init__(parts[:-1], parts[-1])),
    "$bytearray": Container(bytearray, lambda b: [bytes(b)], lambda b, parts: b.extend(memoryview(*parts))),
    "$namespace": Container(
        SimpleNamespace, lambda n: _keys_and_values(vars(n)), lambda n, parts: _fill_mapping(vars(n), parts)
    ),
    "$random": Container(random.Random, random.Random.getstate, lambda r, parts: r.setstate(tuple(parts))),
    "$generator": Container(
        np.random.Generator, _state_of_generator, _fill_generator, lambda: np.random.default_rng(0)
    ),
}
TAGS = {container.kind: tag for tag, container in CONTAINERS.items()}
