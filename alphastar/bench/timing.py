"""Rates by this process's CPU time, which other work on the machine disturbs less than the clock."""

import statistics
import time
from collections.abc import Callable

_FEWEST_RUNS = 5
_LEAST_S = 1.0


def rate(work: Callable[[], int]) -> float:
    """`work` returns how much it did."""
    began = time.process_time()
    return work() / (time.process_time() - began)


def median_rate(work: Callable[[], int]) -> float:
    """After one run that loads the kernels and grows the heap."""
    work()
    rates, began = list[float](), time.process_time()
    while len(rates) < _FEWEST_RUNS or time.process_time() - began < _LEAST_S:
        rates.append(rate(work))
    return statistics.median(rates)
