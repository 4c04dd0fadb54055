"""Runs CUDA C kernels on a GPU or on the CPU, and checks them for races and overruns.

    context = kiln.Context()
    program = context.program(path="saxpy.cu")
    program["saxpy"].launch(kiln.blocks(4, 256), 2.0, x, y, len(y))

The arguments may be numbers, NumPy arrays, Kiln's own arrays, or any array with `__dlpack__`.
"""

from kiln._array import Array
from kiln._context import Context, Device, Program, devices
from kiln._errors import (
    ArgumentError,
    CompileError,
    DeviceError,
    Error,
    FileError,
    Finding,
    KernelError,
    OutOfMemoryError,
)
from kiln._native import Kernel, Range, blocks, over, version

__version__ = version()

__all__ = [
    "ArgumentError",
    "Array",
    "CompileError",
    "Context",
    "Device",
    "DeviceError",
    "Error",
    "FileError",
    "Finding",
    "Kernel",
    "KernelError",
    "OutOfMemoryError",
    "Program",
    "Range",
    "blocks",
    "devices",
    "over",
]

# Tracebacks and help() then give the names that a user writes.
for _name in __all__:
    globals()[_name].__module__ = __name__
