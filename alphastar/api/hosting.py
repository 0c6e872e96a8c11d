"""Work in a process that is the user's."""

from collections.abc import Iterator
from contextlib import contextmanager

from alphastar.training.run.progress import Reporter


@contextmanager
def working(quiet: bool) -> Iterator[Reporter]:
    """Workers give torch one thread each. The caller gets its own number back."""
    import torch

    reporter, threads = Reporter(), torch.get_num_threads()
    reporter.console.quiet = quiet
    try:
        yield reporter
    finally:
        torch.set_num_threads(threads)
