"""One exception for each of the C library's statuses."""

import re
from typing import NamedTuple


class Error(Exception):
    """Any failure of Kiln. Its text is the library's whole message."""


class ArgumentError(Error):
    """A wrong argument, an unknown kernel, a range past a limit, or a malformed setting."""


class DeviceError(Error):
    """There is no such device, or its driver failed."""


class OutOfMemoryError(Error, MemoryError):
    """The host or the device is out of memory."""


class CompileError(Error):
    """The source does not compile, or its compiler is missing. The text has the compiler's log."""


class FileError(Error):
    """A named file cannot be read or written."""


class Finding(NamedTuple):
    """One fault that the `check` device found in a kernel's source."""

    kind: str
    """Such as "data race" or "out-of-bounds write"."""
    file: str
    line: int
    text: str
    """The whole report, with the threads and the addresses."""


class KernelError(Error):
    """A kernel raised an error, failed an assert or faulted, or `check` found a fault in it."""

    @property
    def findings(self) -> list[Finding]:
        """Those of the `check` device's findings that have a line. Other devices give none."""
        reports = re.finditer(r"^(\w[\w -]*?) at (.+):(\d+)(?:\n  .*)+", str(self), re.MULTILINE)
        return [Finding(found[1], found[2], int(found[3]), found[0]) for found in reports]


BY_STATUS = {
    "KILN_ERROR_ARGUMENT": ArgumentError,
    "KILN_ERROR_DEVICE": DeviceError,
    "KILN_ERROR_MEMORY": OutOfMemoryError,
    "KILN_ERROR_COMPILE": CompileError,
    "KILN_ERROR_KERNEL": KernelError,
    "KILN_ERROR_FILE": FileError,
}
