"""The array types that kernels take. The annotations double as their compiled signatures."""

from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias, TypeVar, get_origin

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
FloatGrid: TypeAlias = Annotated[NDArray[np.float64], Layout(np.float64, 2)]
Points: TypeAlias = FloatGrid  # (n, 2)

Table: TypeAlias = NDArray[Any]  # of records: annotate it with `Layout(ITS_DTYPE)`
Row: TypeAlias = Any  # one record of a table, whose fields kernels reach as attributes

Scalar = TypeVar("Scalar", bound=np.generic)


def layout_in(hint: Any) -> Layout | None:
    """The layout that an annotation asks for, if it is an array's."""
    marks = hint.__metadata__ if get_origin(hint) is Annotated else ()
    return next((mark for mark in marks if isinstance(mark, Layout)), None)


def record(**fields: DTypeLike) -> np.dtype[np.void]:
    """The type of a table's rows."""
    return np.dtype(list(fields.items()), align=True)


def with_room(array: NDArray[Scalar], rows: int) -> NDArray[Scalar]:
    """The array itself if it has this many rows, or else a longer copy padded with zeros."""
    if rows <= len(array):
        return array
    longer = np.zeros((max(rows, len(array) * 3 // 2), *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer
