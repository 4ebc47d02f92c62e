"""NumPy arrays to and from GLib.Bytes."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING, Any

from gi.repository import Gio, GLib

from ._typelibs import typelib

# NumPy takes longer to import than a small job takes to run, so it is imported where it is used.
if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike, NDArray

# Of a larger array, a piece at a time goes through the processor's cache, so that only one copy is made.
_PIECE_SIZE = 1 << 18


def array_to_bytes(array: NDArray[Any], head: bytes = b"") -> GLib.Bytes:
    """Through `bytes`, which PyGObject takes at once. It would walk any other buffer an item at a time."""
    if array.nbytes <= _PIECE_SIZE:
        return GLib.Bytes.new(head + array.tobytes())

    stream = Gio.MemoryOutputStream.new_resizable()
    stream.truncate(len(head) + array.nbytes, None)
    stream.write_all(head, None)
    step = max(1, _PIECE_SIZE * len(array) // array.nbytes)
    for start in range(0, len(array), step):
        stream.write_all(array[start:start + step].tobytes(), None)
    stream.close(None)
    return stream.steal_as_bytes()


def bytes_to_array(data: GLib.Bytes, dtype: DTypeLike, *row_shape: int) -> NDArray[Any]:
    import numpy as np

    return np.frombuffer(data.get_data() or b"", dtype).reshape(-1, *row_shape)


def as_numbers(values: ArrayLike, what: str) -> NDArray[Any]:
    import numpy as np

    array = np.asarray(values)
    if array.dtype.kind not in "uif":
        raise TypeError(f"The {what} must be real numbers, not {array.dtype}")
    return array


def array_to_floats(array: NDArray[Any]) -> GLib.Bytes:
    """The library rounds wider numbers, since it refuses those whose differences float32 would lose."""
    import numpy as np

    if np.can_cast(array.dtype, "float32"):
        return array_to_bytes(array.astype("float32", copy=False))
    wide, head = array.astype("float64") if array.itemsize > 8 else array, io.BytesIO()
    npy: Any = np.lib.format
    npy.write_array_header_1_0(head, {"descr": wide.dtype.str, "fortran_order": False, "shape": wide.shape})
    return typelib.parse_vectors(array_to_bytes(wide, head.getvalue()))[0]
