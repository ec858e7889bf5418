"""What a benchmark reports, and how it takes a time."""

import time
from typing import NamedTuple


class Figure(NamedTuple):
    """One measured value. A target is met by *at_least* or more, or by *at_most* or less."""

    name: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None


def best_time(action, repeats=3, clock=time.process_time):
    """Return the least number of seconds that *action* takes in *repeats* runs."""
    times = []
    for _ in range(repeats):
        start = clock()
        action()
        times.append(clock() - start)
    return min(times)
