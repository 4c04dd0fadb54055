"""How a context borrows the arrays of other libraries through DLPack.

DLPack orders the consumer's work after the producer's, but not the producer's next work after the
consumer's. Kiln knows how to ask CuPy and PyTorch for their current stream, so it orders both ways
with events, and needs none if that stream is its own. With any other library's array, a
launch waits.
"""

import sys
from collections.abc import Callable
from functools import partial
from operator import methodcaller
from typing import Any, NamedTuple

from kiln import _native

MOST_STREAMS = 64
LEGACY_STREAM = 1  # CUDA's and DLPack's name for the default stream, which is also 0


class Lender(NamedTuple):
    """One library's part. The extension reads the fields by position."""

    export: Callable[[Any], object]
    """Gives an array's DLPack capsule."""
    current_stream: Callable[[], Any] | None = None
    own_streams: tuple[Any, ...] = ()
    """Results of `current_stream` that are the context's own. They spare a call into Python."""
    queue_on: Callable[[Any], _native.Queue | None] | None = None
    """Gives a queue on any other result, or None if that too is the context's own stream."""
    exchange: object = None
    """DLPack's table of C functions, which is faster than a capsule."""
    is_fixed: bool = False
    """An array keeps its address, type and size for life."""
    is_read_only: bool = False


class Streams:
    """A context's own stream, and those of the other libraries."""

    def __init__(self, context: _native.Context, stream: int) -> None:
        self._context = context
        self._device_type, self._device = context.dlpack_device()
        self._own = {0, LEGACY_STREAM} if stream <= LEGACY_STREAM else {stream}
        self._stream = stream or (LEGACY_STREAM if self._device_type == _native.CUDA else 0)
        self._queues: dict[int, _native.Queue] = {}

    def is_own(self, stream: int | None) -> bool:
        """Whether a stream, as DLPack names it, is the context's."""
        return (stream or 0) in self._own

    def _queue_on(self, stream: int, owner: object = None) -> _native.Queue | None:
        if self.is_own(stream):
            return None
        if stream not in self._queues:
            if len(self._queues) == MOST_STREAMS:
                del self._queues[next(iter(self._queues))]
            self._queues[stream] = _native.Queue(self._context, stream, owner, None)
        return self._queues[stream]

    def cupy(self, cupy: Any) -> Lender:
        return Lender(
            methodcaller("__dlpack__", stream=-1),
            partial(cupy.cuda.get_current_stream, self._device),
            (cupy.cuda.Stream.null,) if self.is_own(0) else (),
            lambda stream: self._queue_on(stream.ptr, stream),
            is_fixed=True,
        )

    def torch(self, torch: Any) -> Lender:
        to_dlpack = torch.utils.dlpack.to_dlpack
        # The public call builds a Stream object, which takes longer than a launch.
        current_stream = getattr(torch._C, "_cuda_getCurrentRawStream", None) or (
            lambda device: torch.cuda.current_stream(device).cuda_stream
        )

        def export(tensor: Any) -> object:
            if tensor.is_conj() or tensor.is_neg():
                raise BufferError("it is a lazy view; call resolve_conj() or resolve_neg()")
            return to_dlpack(tensor)

        return Lender(
            export,
            partial(current_stream, self._device),
            tuple(self._own),
            self._queue_on,
            getattr(torch.Tensor, "__dlpack_c_exchange_api__", None),
        )

    def export(self, array: Any) -> object:
        """Asks any library for an array's capsule, for use on the context's stream."""
        device_type, device = array.__dlpack_device__()
        is_here = device_type not in _native.HOST_DEVICES and self._device_type != _native.CPU
        stream = self._stream if is_here and device == self._device else None
        try:
            return array.__dlpack__(stream=stream, max_version=(1, 0), copy=False)
        except TypeError:  # from before DLPack 1.0
            return array.__dlpack__(stream=stream)


class Lenders(dict[type, Lender]):
    """The lender of each type of array. It makes one when it first meets the type."""

    def __init__(self, streams: Streams) -> None:
        self._streams = streams

    def __missing__(self, kind: type) -> Lender:
        torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
        if torch and issubclass(kind, torch.Tensor):
            lender = self._streams.torch(torch)
        elif cupy and issubclass(kind, cupy.ndarray):
            lender = self._streams.cupy(cupy)
        elif hasattr(kind, "__dlpack__"):
            # JAX's arrays are immutable, but its capsules do not say so.
            lender = Lender(self._streams.export, is_read_only=kind.__module__.startswith("jax"))
        else:
            raise KeyError(kind)
        # The extension borrows the fields, so one that another thread made first must stay.
        return self.setdefault(kind, lender)
