"""Arrays in a device's memory, and the algorithms on them."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex

import numpy as np

from kiln import _native
from kiln._errors import ArgumentError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike, NDArray

    from kiln._context import Context

Shape = SupportsIndex | Sequence[SupportsIndex]
Index = SupportsIndex | slice | tuple[SupportsIndex | slice, ...]


def _extents(shape: Shape) -> tuple[int, ...]:
    if isinstance(shape, int):
        return (int(shape),)
    extents: Any = shape if isinstance(shape, tuple) or np.iterable(shape) else [shape]
    return tuple(map(operator.index, extents))


@functools.lru_cache
def _model(dtype: np.dtype[Any]) -> NDArray[Any]:
    """An empty array of the type, from which the extension reads the items' layout."""
    if dtype.kind not in "biufcV":
        raise ArgumentError(f"kernels have no type like {dtype}")
    return np.empty(0, dtype)


@functools.lru_cache
def _sum_type(items: np.dtype[Any]) -> np.dtype[Any]:
    """As in NumPy, small integers widen to 64 bits."""
    return np.dtype({"b": np.int64, "i": np.int64, "u": np.uint64}.get(items.kind, items))


def device_layout(values: Any, context: Context) -> tuple[tuple[int, ...], np.dtype[Any]] | None:
    """The shape and the type of an array that need not pass through the host, and else None."""
    if isinstance(values, Array):
        return (values.shape, values.dtype) if values.context is context else None
    if isinstance(values, np.ndarray):
        return None
    find_device = getattr(values, "__dlpack_device__", None)
    if not find_device or find_device()[0] in _native.HOST_DEVICES:
        return None
    try:
        return tuple(values.shape), np.dtype(str(values.dtype).removeprefix("torch."))
    except TypeError:
        raise ArgumentError(f"NumPy has no type {values.dtype}; ml_dtypes may add it") from None


def on_host(values: Any, dtype: DTypeLike | None) -> NDArray[Any]:
    """The values as a contiguous NumPy array."""
    if hasattr(values, "__dlpack__") and not hasattr(values, "__array__"):
        values = np.from_dlpack(values)
    return np.asarray(values, dtype, order="C")


class Array(_native.Memory):
    """A contiguous array in a device's memory, from `Context.array`, `zeros` or `empty`.

    Work on it is queued, and returns at once unless its result goes to the host. Its memory is
    freed when Python, the queued work and any library that borrowed it are all done with it.
    The algorithms see its items as one row, whatever its shape.
    """

    __slots__ = ("_context", "_dtype", "_shape")

    def __init__(
        self,
        context: Context,
        shape: Shape,
        dtype: DTypeLike,
        *,
        _in: tuple[Array, int] | None = None,
    ) -> None:
        self._context, self._dtype, self._shape = context, np.dtype(dtype), _extents(shape)
        if self._dtype.subdtype:
            self._dtype, self._shape = self._dtype.base, self._shape + self._dtype.shape
        if self._shape and min(self._shape) < 0:
            raise ArgumentError(f"an array cannot have the shape {self._shape}")
        super().__init__(context._queue, self._shape, _model(self._dtype), *_in or ())

    @property
    def context(self) -> Context:
        """The context that owns the memory."""
        return self._context

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of an item."""
        return self._dtype

    @property
    def shape(self) -> tuple[int, ...]:
        """The extent of each axis. The last axis is the fastest."""
        return self._shape

    @property
    def size(self) -> int:
        """The number of items."""
        return math.prod(self._shape)

    @property
    def nbytes(self) -> int:
        """The size of all the items."""
        return self.size * self._dtype.itemsize

    def __repr__(self) -> str:
        return f"<kiln.Array {self._shape} of {self._dtype} on {self._context.device.selector}>"

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("an array with no axes has no length")
        return self._shape[0]

    def __iter__(self) -> Iterator[Array]:
        return (self[row] for row in range(len(self)))

    def __getitem__(self, rows: Index) -> Array:
        """Gives a view: an index for each of the first axes, of which the last may be a range."""
        if isinstance(rows, tuple):
            if any(isinstance(each, slice) for each in rows[:-1]):
                raise ArgumentError("a kiln.Array is contiguous, so only its last index may be a:b")
            return functools.reduce(operator.getitem, rows, self)
        if not self._shape:
            raise IndexError("the array has no more axes")
        try:
            chosen, rest = range(len(self))[rows], self._shape[1:]
        except IndexError:
            raise IndexError(f"index {rows} is outside an axis of {len(self)} items") from None
        except TypeError:
            raise TypeError(f"an index is an integer or a slice, and not {rows!r}") from None
        if isinstance(chosen, int):
            return self._view(rest, chosen * math.prod(rest))
        if chosen.step != 1:
            raise ArgumentError("a kiln.Array is contiguous, so a slice of it cannot have a step")
        return self._view((len(chosen), *rest), chosen.start * math.prod(rest))

    def __setitem__(self, rows: Index, values: Any) -> None:
        """Fills those rows with one value, or copies an array of their shape into them."""
        if np.isscalar(values):
            self[rows].fill(values)
        else:
            self[rows].set(values)

    def _view(self, shape: Shape, first: int) -> Array:
        return Array(self._context, shape, self._dtype, _in=(self, first * self._dtype.itemsize))

    def reshape(self, shape: Shape, *more: SupportsIndex) -> Array:
        """Gives a view with another shape. One extent may be -1."""
        model = np.broadcast_to(0, self.size).reshape(_extents(shape) + _extents(more))
        return self._view(model.shape, 0)

    def numpy(self) -> NDArray[Any]:
        """Waits for the queued work, and copies the items to a new NumPy array."""
        values = np.empty(self._shape, self._dtype)
        self._copy(values, True)
        return values

    def item(self) -> Any:
        """Waits, and gives the array's only item as a Python value."""
        return self.numpy().item()

    def __eq__(self, other: object) -> Any:
        """Waits, and compares the items on the host, as NumPy does."""
        return self.numpy() == other

    def __ne__(self, other: object) -> Any:
        return self.numpy() != other

    def __contains__(self, value: object) -> bool:
        return value in self.numpy()

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("NumPy gets a copy of a kiln.Array; np.from_dlpack shares on the CPU")
        return np.asarray(self.numpy(), dtype)

    def set(self, values: Any) -> None:
        """Copies an array of the same shape and type into this one, from the host or the device."""
        layout = device_layout(values, self._context)
        if layout is None:
            values = on_host(values, None if hasattr(values, "dtype") else self._dtype)
            layout = values.shape, values.dtype
        if layout != (self._shape, self._dtype):
            raise ArgumentError(f"cannot copy an array {layout[0]} of {layout[1]} into {self}")
        self._copy(values, False)

    def copy(self) -> Array:
        """Gives a copy on the device."""
        copy = Array(self._context, self._shape, self._dtype)
        copy._copy(self, False)
        return copy

    def fill(self, value: ArrayLike) -> None:
        """Sets every item to `value`."""
        if self._dtype.kind in "iu":
            value, limits = int(np.asarray(value).item()), np.iinfo(self._dtype.name)
            if not limits.min <= value <= limits.max:
                raise OverflowError(f"{value} is out of the range of {self._dtype}")
        self._fill(np.array(value, self._dtype).reshape(()).tobytes())

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._context._native.dlpack_device()

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """Lends the memory to another library, after the work that is queued on it.

        The host may not touch the memory of `check`, so that device gives a copy.
        """
        context, device = self._context, self.__dlpack_device__()
        wanted = device if dl_device is None else tuple(dl_device)
        is_versioned = max_version is not None and max_version[0] >= 1
        if wanted not in (device, (_native.CPU, 0)):
            raise BufferError(f"{self} cannot move to DLPack's device {wanted}")
        if wanted != device or context.device.backend == "check":
            if copy is False:
                raise BufferError(f"{self} cannot go to the host without a copy")
            return self.numpy().__dlpack__()
        lent = self.copy() if copy else self
        is_ordered = context.device.is_gpu and context._streams.is_own(stream)
        if not is_ordered and stream != -1:
            context.wait()
        return lent._lend(is_versioned, bool(copy), not is_ordered)

    def _like(self, dtype: DTypeLike | None = None) -> Array:
        return Array(self._context, self.size, self._dtype if dtype is None else dtype)

    def _partner(self, name: str, other: Array, *, is_as_long: bool = True) -> Array:
        if not isinstance(other, Array) or other._context is not self._context:
            raise ArgumentError(f"{name} must be a kiln.Array of the same context")
        if is_as_long and other.size != self.size:
            raise ArgumentError(f"{name} must have {self.size} items, but has {other.size}")
        return other

    def sort(self, values: Array | None = None, *, descending: bool = False) -> None:
        """Sorts the items in place, and moves `values`, of any type, with them. It is stable."""
        partners = [] if values is None else [self._partner("values", values)]
        _native.sort(descending, self, *partners)

    def cumsum(self, dtype: DTypeLike | None = None, *, exclusive: bool = False) -> Array:
        """Gives the running sums. Integers widen to 64 bits, unless `dtype` names another type.

        An exclusive sum leaves out its own item, and so starts at 0.
        """
        sums = self._like(_sum_type(self._dtype) if dtype is None else dtype)
        _native.scan(sums, self, not exclusive)
        return sums

    def cumsum_by_key(self, keys: Array, *, exclusive: bool = False) -> Array:
        """Gives running sums that start again with each run of equal keys."""
        sums = self._like()
        _native.scan_by_key(sums, self._partner("keys", keys), self, not exclusive)
        return sums

    def select(self, flags: Array) -> Array:
        """Gives, in order, the items whose integer or bool flag is not 0. It waits."""
        kept = self._like()
        return kept[: _native.select(kept, self, self._partner("flags", flags))]

    def unique(self) -> Array:
        """Gives the first item of each run of equal items. It waits."""
        kept = self._like()
        return kept[: _native.unique(kept, self)]

    def reduce_by_key(
        self, keys: Array, operation: Literal["sum", "min", "max"] = "sum"
    ) -> tuple[Array, Array]:
        """Gives the key of each run of equal keys, and the result for its items. It waits."""
        if operation not in _native.OPERATIONS:
            raise ArgumentError(f'the operation is "sum", "min" or "max", and not {operation!r}')
        firsts, results = self._partner("keys", keys)._like(), self._like()
        runs = _native.reduce_by_key(firsts, results, keys, self, _native.OPERATIONS[operation])
        return firsts[:runs], results[:runs]

    def searchsorted(self, wanted: Array, side: Literal["left", "right"] = "left") -> Array:
        """Gives, as int64, where each wanted key would go in this sorted array, as NumPy does."""
        if side not in ("left", "right"):
            raise ArgumentError(f'the side is "left" or "right", and not {side!r}')
        if self._partner("wanted", wanted, is_as_long=False).dtype != self._dtype:
            raise ArgumentError(f"the keys are {self._dtype}, but the wanted ones {wanted.dtype}")
        places = Array(self._context, wanted.shape, np.int64)
        _native.bounds(places, self, wanted, side == "right")
        return places

    def sum(self, **keywords: Any) -> Any:
        """Waits, and gives the sum as a NumPy scalar. All types add up in 64 bits.

        With NumPy's keywords, as `np.sum` gives, NumPy does the work on a copy. So do min and max.
        """
        return self._reduce("sum", keywords)

    def min(self, **keywords: Any) -> Any:
        """Waits, and gives the least item as a NumPy scalar. It skips NaNs."""
        return self._reduce("min", keywords)

    def max(self, **keywords: Any) -> Any:
        """Waits, and gives the greatest item as a NumPy scalar. It skips NaNs."""
        return self._reduce("max", keywords)

    def _reduce(self, operation: str, keywords: dict[str, Any]) -> Any:
        if keywords:
            return getattr(self.numpy(), operation)(**keywords)
        if not self.size and operation != "sum":
            raise ArgumentError(f"an empty array has no {operation}")
        result = _native.reduce(self, _native.OPERATIONS[operation])
        dtype = _sum_type(self._dtype) if operation == "sum" else self._dtype
        return np.array(result).astype(dtype)[()]
