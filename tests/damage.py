"""Seeded damage to the bytes of a file, for fuzzing its reader."""

import tracemalloc
from contextlib import contextmanager

import numpy as np
import pytest

_WORDS = (
    b"\0\0\0\0",
    b"\xff\xff\xff\xff",
    b"\xff\xff\xff\x7f",
    b"-1",
    b"1e999",
    b'"',
    b"[",
    b"\n",
    b"9" * 12,
)


def rounds(quick):
    """Runs a test with `count` of `quick`, and under `make test-full` with thirty times as many."""
    return pytest.mark.parametrize("count", [quick, pytest.param(30 * quick, marks=pytest.mark.slow)])


def mutations(content, count, within=None, keep_length=False):
    """Copies with one fault each, in the first `within` bytes."""
    rng = np.random.default_rng(count)
    for _ in range(count):
        at, word = rng.integers(within or len(content)), _WORDS[rng.integers(len(_WORDS))]
        before, after = content[:at], content[at:]
        faults = (
            bytes([after[0] ^ 1 << rng.integers(8)]) + after[1:],
            (word + after[len(word) :])[: len(after)],
            word + after,
            after[rng.integers(1, 20) :],
            b"",
        )
        yield before + faults[rng.integers(2 if keep_length else len(faults))]


def survivors(path, contents, read, error):
    """What `read` makes of each content that it takes. It must refuse some, and only by the file's name."""
    taken, refusals = [], []
    for content in contents:
        path.write_bytes(content)
        try:
            taken.append(read(path))
        except error as refusal:
            refusals.append(str(refusal))
    assert refusals and [message for message in refusals if path.name not in message] == []
    return taken


@contextmanager
def in_little_memory(mib):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < mib * 2**20
    finally:
        tracemalloc.stop()
