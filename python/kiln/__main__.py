"""The `kiln` command, which is a program inside the package."""

import os
import signal
import sys


def main() -> None:
    """Replaces this process with the command."""
    # Python ignores these signals, and the command would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    # Kiln looks for NVIDIA's wheels in the environment that the program's name leads to.
    name = os.path.join(os.path.dirname(sys.executable), "kiln")
    os.execv(os.path.join(os.path.dirname(__file__), "bin", "kiln"), [name, *sys.argv[1:]])


if __name__ == "__main__":
    main()
