"""The arrays and tables that kernels take. The annotations double as their compiled signatures."""

import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Generic,
    TypeAlias,
    TypeVar,
    cast,
    get_origin,
    overload,
)

import numpy as np
from numpy.typing import DTypeLike, NDArray


@dataclass(frozen=True)
class Layout:
    """Marks an annotation as a writable, C-ordered array of this type and rank."""

    dtype: DTypeLike
    ndim: int = 1


Flags: TypeAlias = Annotated[NDArray[np.bool_], Layout(np.bool_)]
Bytes: TypeAlias = Annotated[NDArray[np.uint8], Layout(np.uint8)]
Ints: TypeAlias = Annotated[NDArray[np.int32], Layout(np.int32)]
Longs: TypeAlias = Annotated[NDArray[np.int64], Layout(np.int64)]
Floats: TypeAlias = Annotated[NDArray[np.float64], Layout(np.float64)]

BoolGrid: TypeAlias = Annotated[NDArray[np.bool_], Layout(np.bool_, 2)]
ByteGrid: TypeAlias = Annotated[NDArray[np.uint8], Layout(np.uint8, 2)]
IntGrid: TypeAlias = Annotated[NDArray[np.int32], Layout(np.int32, 2)]
LongGrid: TypeAlias = Annotated[NDArray[np.int64], Layout(np.int64, 2)]
FloatGrid: TypeAlias = Annotated[NDArray[np.float64], Layout(np.float64, 2)]
Points: TypeAlias = FloatGrid  # (n, 2)

# Narrow fields of a row. Plain `int` and `float` are 64 bits wide.
UInt8: TypeAlias = Annotated[int, np.uint8]
UInt16: TypeAlias = Annotated[int, np.uint16]
UInt32: TypeAlias = Annotated[int, np.uint32]
Int32: TypeAlias = Annotated[int, np.int32]
Float32: TypeAlias = Annotated[float, np.float32]

_PLAIN_FIELDS = {bool: np.bool_, int: np.int64, float: np.float64}


class Record:
    """The base of a type of row, whose annotations give NumPy its dtype and mypy its fields.

    None is ever made: a row is a view into a table. Kernels write `row.field`, and Python `row["field"]`.
    """

    _dtype: ClassVar[np.dtype[np.void]]

    def __init_subclass__(cls) -> None:
        hints = inspect.get_annotations(cls).items()
        fields = [(name, _PLAIN_FIELDS.get(hint) or hint.__metadata__[0]) for name, hint in hints]
        cls._dtype = np.dtype(fields, align=True)

    if TYPE_CHECKING:

        def __getitem__(self, field: str) -> Any: ...
        def __setitem__(self, field: str, value: Any) -> None: ...
        def item(self) -> tuple[Any, ...]: ...


Row = TypeVar("Row", bound=Record)
Array = TypeVar("Array", bound=NDArray[Any])

if TYPE_CHECKING:
    Index: TypeAlias = int | np.integer[Any]

    class Table(np.ndarray[Any, np.dtype[np.void]], Generic[Row]):
        @overload  # type: ignore[override]
        def __getitem__(self, key: Index | tuple[Index, Index]) -> Row: ...
        @overload
        def __getitem__(self, key: str | list[str]) -> NDArray[Any]: ...
        @overload
        def __getitem__(self, key: slice | tuple[slice, Index] | NDArray[Any]) -> "Table[Row]": ...
        def __getitem__(self, key: Any) -> Any: ...
        def __iter__(self) -> Iterator[Row]: ...  # type: ignore[override]
        def item(self, index: int) -> tuple[Any, ...]: ...  # type: ignore[override]
        def ravel(self) -> "Table[Row]": ...  # type: ignore[override]
        def take(self, indices: NDArray[Any]) -> "Table[Row]": ...  # type: ignore[override]

else:

    class Table:
        """`Table[SomeRow]` is the annotation of a one-dimensional array of such rows."""

        def __class_getitem__(cls, row: Any) -> Any:
            return (
                np.ndarray
                if row is Any or isinstance(row, TypeVar)
                else Annotated[np.ndarray, Layout(dtype_of(row))]
            )


def dtype_of(row: type[Record]) -> np.dtype[np.void]:
    """The fields in the order of their annotations, aligned as in C."""
    return row._dtype


def new_table(row: type[Row], shape: int | tuple[int, int]) -> Table[Row]:
    """A table with every field zero."""
    return cast("Table[Row]", np.zeros(shape, dtype_of(row)))


def layout_in(hint: Any) -> Layout | None:
    """The layout that an annotation asks for, if it is an array's."""
    marks = hint.__metadata__ if get_origin(hint) is Annotated else ()
    return next((mark for mark in reversed(marks) if isinstance(mark, Layout)), None)


def as_table(row: type[Row], rows: Any) -> Table[Row]:
    """A contiguous table of an array or a list of tuples. It is a copy only if it has to be."""
    return cast("Table[Row]", np.ascontiguousarray(rows, dtype_of(row)))


def table_over(row: type[Row], buffer: bytes | bytearray) -> Table[Row]:
    """A table that is a view of some bytes."""
    return cast("Table[Row]", np.frombuffer(buffer, dtype_of(row)))


def with_room(array: Array, rows: int) -> Array:
    """The array itself if it has this many rows, or else a longer copy padded with zeros."""
    if rows <= len(array):
        return array
    longer = np.zeros((max(rows, len(array) * 3 // 2), *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return cast(Array, longer)


def bytes_of(table: NDArray[np.void]) -> ByteGrid:
    """A view with a row of bytes for each record, which NumPy writes far sooner than a field at a time."""
    return table.view(np.uint8).reshape(len(table), table.itemsize)


def pairs_from(table: NDArray[np.void], field: str, indices: Longs) -> Points:
    """A new (n, 2) array of a float field and the next. As one complex number, they take half the time."""
    offset = cast(Any, table.dtype.fields)[field][1]
    pairs = bytes_of(table)[:, offset : offset + 16].view(np.complex128)[:, 0]
    return pairs[indices].view(np.float64).reshape(-1, 2)


def joined(*tables: Table[Row]) -> Table[Row]:
    """A new table of all the rows. They go as bytes: NumPy copies records slowly, a field at a time."""
    return cast(
        "Table[Row]", np.concatenate([table.view(np.uint8) for table in tables]).view(tables[0].dtype)
    )


def are_equal(table: Table[Row], other: Table[Row]) -> bool:
    """Field by field, since NumPy's own comparison of records turns Ctrl-C into a `TypeError`."""
    names = table.dtype.names or ()
    return table.shape == other.shape and all((table[name] == other[name]).all() for name in names)
