"""Devices, contexts and programs."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from kiln import _native
from kiln._array import Array, Shape, device_layout, on_host
from kiln._errors import ArgumentError, CompileError
from kiln._lenders import Lenders, Streams

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike, NDArray

Path = str | os.PathLike[str]


class Device(NamedTuple):
    """The main properties of a device. `kiln info` prints the rest."""

    selector: str
    """Such as "cuda:0"; pass it to `Context`."""
    backend: str
    """One of "cpu", "check", "cuda" and "hip"."""
    name: str
    target: str
    """What kernels are compiled for, such as "sm_90"."""
    is_gpu: bool
    compute_units: int
    """Multiprocessors, or CPU threads."""
    warp_size: int
    memory_bytes: int
    max_shared_bytes: int
    max_block_threads: int


def devices() -> list[Device]:
    """Lists the usable devices, with GPUs first and `check` last."""
    return [Device(*fields) for fields in _native.devices()]


def _texts(name: str, items: Iterable[Path]) -> list[bytes]:
    if isinstance(items, str | bytes | os.PathLike):
        raise ArgumentError(f"{name} takes a list, so write [{items!r}]")
    return [os.fsencode(item) for item in items]


def _define(name: str, value: object) -> str:
    if isinstance(value, bool) or getattr(value, "dtype", None) == np.dtype(bool):
        value = int(bool(value))
    return name if value is None else f"{name}={value}"


def _is_path(text: object) -> bool:
    if isinstance(text, str):
        return bool(re.fullmatch(r"[^\n;{}#]*\.(cu|cuh|cpp|h|hip)", text)) and "//" not in text
    return isinstance(text, os.PathLike)


class Context:
    """A device, with its memory, its programs, and one queue on which its work runs in order.

    `device` is a selector such as "cpu", "check", "gpu" or "cuda:1". The default is KILN_DEVICE,
    or else a GPU, or else the CPU. On a GPU the work runs on the default stream, or on `stream`: a
    stream of CuPy or PyTorch, or a handle. A `with` block waits for the work at its end.
    """

    device: Device

    def __init__(self, device: str | Device | None = None, *, stream: object = None) -> None:
        if not isinstance(device, str | Device | None):
            raise ArgumentError(f'the device is {device!r}; name it, as in "cpu" or "cuda:0"')
        self._native = _native.Context(device.selector if isinstance(device, Device) else device)
        self.device = Device(*self._native.device())
        handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream or 0))
        if not isinstance(handle, int) or handle < 0:
            raise ArgumentError(f"stream is {stream!r}, which is neither a stream nor a handle")
        self._streams = Streams(self._native, handle)
        wrapped = handle if self.device.is_gpu else None
        self._queue = _native.Queue(self._native, wrapped, stream, Lenders(self._streams))

    def __repr__(self) -> str:
        return f"kiln.Context({self.device.selector!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *rest: object) -> None:
        if kind is None:
            self.wait()

    @property
    def allocated_bytes(self) -> int:
        """The size of all the context's arrays that are not yet freed."""
        return self._native.live_bytes()

    def wait(self) -> None:
        """Waits for the queued work, and raises the first error that it reported."""
        self._queue.wait()

    def program(
        self,
        text: str | None = None,
        path: Path | None = None,
        *,
        name: str | None = None,
        defines: Mapping[str, object] | Iterable[str] = (),
        include_dirs: Iterable[Path] = (),
        headers: Mapping[str, str] | None = None,
        options: Iterable[str] = (),
        instances: Iterable[str] = (),
        warp_size: int = 32,
        no_contraction: bool = False,
    ) -> Program:
        """Compiles CUDA C from `text` or from the file `path`, or loads it from the cache.

        name: the file name that messages give to `text`.
        defines: such as {"N": 4} or ["N=4", "FAST"].
        headers: the text of headers that exist only in memory, by name.
        options: for the compiler, such as ["--use_fast_math"].
        instances: template kernels to build now, such as ["sum<float>"].
        warp_size: 32, or 64 on the CPU and on AMD's CDNA GPUs.
        no_contraction: never fuse a * b + c.
        """
        if _is_path(text):
            raise ArgumentError(f"the text looks like a file's name, so write path={text!r}")
        if isinstance(defines, Mapping):
            defines = [_define(*define) for define in defines.items()]
        handle = _native.Program(
            self._queue,
            text,
            None if path is None else os.fsencode(path),
            name,
            _texts("defines", defines),
            _texts("include_dirs", include_dirs),
            _texts("headers", [part for header in (headers or {}).items() for part in header]),
            _texts("options", options),
            _texts("instances", instances),
            warp_size,
            no_contraction,
        )
        return Program(handle)

    def empty(self, shape: Shape, dtype: DTypeLike = np.float64) -> Array:
        """Allocates an array on the device, and does not set its items."""
        return Array(self, shape, dtype)

    def zeros(self, shape: Shape, dtype: DTypeLike = np.float64) -> Array:
        """Allocates an array on the device, and sets all its bytes to zero."""
        array = Array(self, shape, dtype)
        array._fill(b"\0")
        return array

    def array(self, values: Any, dtype: DTypeLike | None = None) -> Array:
        """Copies `values` into a new array on the device.

        They may be anything that NumPy takes. They may also be an array on this context's device,
        which cannot change its `dtype` on the way.
        """
        layout = device_layout(values, self)
        if layout is None:
            values = on_host(values, dtype)
            layout = values.shape, values.dtype
        shape, own_type = layout
        array = Array(self, shape, own_type if dtype is None else dtype)
        if dtype is None:
            array._copy(values, False)
        else:
            array.set(values)
        return array


class Program:
    """Compiled source, from `Context.program`. `program["name"]` gives one of its kernels."""

    def __init__(self, handle: _native.Program) -> None:
        self._native = handle
        self._kernels: dict[str, _native.Kernel] = {}

    def __getitem__(self, name: str) -> _native.Kernel:
        """Gives a kernel by its name in the source: "blur", "image::blur" or "sum<float>"."""
        if name not in self._kernels:
            self._kernels[name] = self._native.kernel(name)
        return self._kernels[name]

    def __contains__(self, name: str) -> bool:
        """Whether `program[name]` gives a kernel."""
        try:
            self[name]
        except (ArgumentError, CompileError):
            return False
        return True

    __iter__ = None  # or Python would try program[0]

    @property
    def log(self) -> str:
        """The compiler's warnings."""
        return self._native.log()

    def write(self, name: str, values: ArrayLike) -> None:
        """Copies `values` to the start of a __device__ or __constant__ variable.

        As in a launch, an array must have the variable's type, and one number is converted to it.
        """
        self._native.copy_variable(name, np.array(values, order="C"), True)

    def read(self, name: str, dtype: DTypeLike, shape: Shape = ()) -> NDArray[Any]:
        """Waits, and reads the start of a __device__ or __constant__ variable of that type."""
        values = np.empty(shape, dtype)
        self._native.copy_variable(name, values, False)
        return values
