"""Times rivals that take turns."""

import time
from collections.abc import Callable

Call = Callable[[], object]


def race(calls: dict[str, Call], repeats: int, finish: Call = lambda: None) -> dict[str, float]:
    """Gives the seconds of one call, from each rival's best batch."""
    best = dict.fromkeys(calls, float("inf"))
    for _ in range(9):
        for name, call in calls.items():
            start = time.perf_counter()
            for _ in range(repeats):
                call()
            finish()
            best[name] = min(best[name], (time.perf_counter() - start) / repeats)
    return best
