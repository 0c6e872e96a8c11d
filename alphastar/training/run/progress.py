"""Live progress on standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console, RenderableType
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

_LOG_LINE_SECONDS = 20

Advance = Callable[[int, str], None]
"""Takes how much is done so far, and a short remark."""


class Reporter:
    def __init__(self) -> None:
        self.console = Console(stderr=True, markup=False, highlight=False)
        self._began = time.monotonic()

    def say(self, message: str) -> None:
        minutes, seconds = divmod(int(time.monotonic() - self._began), 60)
        self.console.print(f"[{minutes:2d}:{seconds:02d}] {message}", soft_wrap=True)

    def show(self, renderable: RenderableType) -> None:
        self.console.print(renderable)

    @contextmanager
    def task(self, title: str, total: int, done: int = 0) -> Iterator[Advance]:
        """A bar on a terminal; in a log, a line now and then."""
        columns = (
            TextColumn(title),
            BarColumn(20),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            TextColumn("{task.description}", markup=False),
        )
        last_line = began = time.monotonic()
        with Progress(
            *columns,
            console=self.console,
            transient=True,
            disable=not self.console.is_terminal,
            refresh_per_second=2,
        ) as bar:
            task = bar.add_task("", total=total, completed=done)

            def advance(completed: int, remark: str) -> None:
                nonlocal last_line
                bar.update(task, completed=completed, description=remark)
                if bar.disable and time.monotonic() - last_line >= _LOG_LINE_SECONDS:
                    last_line = time.monotonic()
                    share, rate = min(completed / total, 1), (completed - done) / (last_line - began)
                    left = f", {timedelta(seconds=round(total * (1 - share) / rate))} left" if rate else ""
                    self.say(f"{title} {share:.0%}{left}: {remark}")

            yield advance
