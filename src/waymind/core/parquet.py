"""Writes columns of numbers as Parquet, through pyarrow."""

import os
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any, TypeAlias

from numpy.typing import NDArray

from waymind.core.extras import import_extra
from waymind.core.files import replacing

Columns: TypeAlias = dict[str, NDArray[Any]]


def import_parquet() -> ModuleType:
    return import_extra("pyarrow.parquet", "saving as Parquet", "pyarrow")


def write_parquet(path: str | os.PathLike[str], parts: Sequence[Columns], notes: Mapping[str, str]) -> None:
    """One table of the rows of each part in turn, with `notes` as its metadata."""
    parquet = import_parquet()
    import pyarrow

    table = pyarrow.concat_tables([pyarrow.table(part, metadata=notes) for part in parts])
    with replacing(path) as file:
        parquet.write_table(table, file)
