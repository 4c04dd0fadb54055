from collections.abc import Sequence
from typing import Any, SupportsIndex, final

_Axes = SupportsIndex | tuple[SupportsIndex, ...] | list[int]
_DeviceFields = tuple[str, str, str, str, bool, int, int, int, int, int]

CPU: int
CUDA: int
HOST_DEVICES: tuple[int, ...]
OPERATIONS: dict[str, int]

@final
class Range:
    """What a launch runs over, from kiln.blocks or kiln.over."""

def blocks(grid: _Axes, block: _Axes, *, shared_bytes: int = 0, cooperative: bool = False) -> Range:
    """A grid of blocks, as in CUDA. Each size is an integer, or a tuple (x, y) or (x, y, z)."""

def over(
    x: _Axes, y: SupportsIndex = 1, z: SupportsIndex = 1, /, *, shared_bytes: int = 0
) -> Range:
    """Exactly that many threads on each axis, in blocks that Kiln chooses."""

@final
class Kernel:
    """A kernel, from program["name"]."""

    @property
    def name(self) -> str:
        """The kernel's name in the source."""

    def launch(self, range: Range, /, *arguments: object) -> None:
        """Runs the kernel. With arrays on the host, the results are in them on return."""

    def resident_blocks(self, block_threads: int, shared_bytes: int = 0) -> int:
        """Gives the number of such blocks that fills the device, as for a cooperative launch."""

@final
class Context:
    def __new__(cls, selector: str | None, /) -> Context: ...
    def device(self) -> _DeviceFields: ...
    def dlpack_device(self) -> tuple[int, int]: ...
    def live_bytes(self) -> int: ...

@final
class Queue:
    def __new__(
        cls, context: Context, stream: int | None, stream_owner: object, lenders: object, /
    ) -> Queue: ...
    def wait(self) -> None: ...

@final
class Program:
    def __new__(
        cls,
        queue: Queue,
        text: str | None,
        path: bytes | None,
        name: str | None,
        defines: list[bytes],
        include_dirs: list[bytes],
        headers: list[bytes],
        options: list[bytes],
        instances: list[bytes],
        warp_size: int,
        no_contraction: bool,
        /,
    ) -> Program: ...
    def kernel(self, name: str, /) -> Kernel: ...
    def log(self) -> str: ...
    def copy_variable(self, name: str, values: object, is_write: bool, /) -> None: ...

class Memory:
    def __init__(
        self,
        queue: Queue,
        shape: Sequence[int],
        model: object,
        base: Memory = ...,
        offset: int = 0,
        /,
    ) -> None: ...
    @property
    def address(self) -> int:
        """The first item's address on the device, for a pointer inside a struct."""

    def _copy(self, other: object, is_source: bool, /) -> None: ...
    def _fill(self, value: bytes, /) -> None: ...
    def _lend(self, is_versioned: bool, is_copy: bool, is_unordered: bool, /) -> Any: ...

def version() -> str: ...
def devices() -> list[_DeviceFields]: ...
def sort(is_descending: bool, keys: Memory, values: Memory = ..., /) -> None: ...
def scan(to: Memory, items: Memory, is_inclusive: bool, /) -> None: ...
def scan_by_key(to: Memory, keys: Memory, values: Memory, is_inclusive: bool, /) -> None: ...
def select(to: Memory, items: Memory, flags: Memory, /) -> int: ...
def unique(to: Memory, keys: Memory, /) -> int: ...
def reduce_by_key(
    to_keys: Memory, to: Memory, keys: Memory, values: Memory, operation: int, /
) -> int: ...
def bounds(places: Memory, keys: Memory, wanted: Memory, is_upper: bool, /) -> None: ...
def reduce(items: Memory, operation: int, /) -> int | float: ...
