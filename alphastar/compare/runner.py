"""Running a study: each free core takes a task whose needs are met, and finished ones are passed over."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from alphastar.compare.errands import Errand, Outcome, run_errand
from alphastar.compare.findings import Findings
from alphastar.compare.folder import RESULTS, Record, StudyFolder
from alphastar.compare.plan import plan_study
from alphastar.compare.plot import plot_findings
from alphastar.compare.report import write_csv, write_json
from alphastar.compare.study import Study
from alphastar.compare.tasks import Task
from alphastar.errors import UsageError
from alphastar.runtime import usable_cores
from alphastar.training.games.warm_up import compile_once
from alphastar.training.run.config import WorkersConfig
from alphastar.training.run.progress import Reporter
from alphastar.training.workers.crew import hire


def run_study(study: Study, out: Path, reporter: Reporter, jobs: int = 0, address: str = "") -> Findings:
    """With `jobs` tasks at once, or one on each core; on the Ray cluster at `address`, if given."""
    plan, folder = plan_study(study), StudyFolder(out.absolute())
    tasks, paths = plan.tasks, [folder.root / name for name in RESULTS]
    with folder.claim(tasks):
        schedule = _Schedule(tasks, folder, reporter, is_remote=bool(address))
        if schedule.has_work:
            for path in paths:  # They would be of an earlier study.
                path.unlink(missing_ok=True)
            compile_once(reporter)
            jobs = jobs if address else min(jobs or usable_cores(), len(tasks) - len(schedule.records))
            for outcome in _outcomes(schedule, WorkersConfig(count=jobs, address=address), reporter):
                schedule.take(outcome)
        if schedule.failures:
            raise UsageError(
                "\n".join(["These failed, and all that does not need them is done:", *schedule.failures])
            )
        findings = Findings.of(study, plan, schedule.records)
        for write, path in zip((write_json, write_csv, plot_findings), paths, strict=True):
            write(findings, path)
        return findings


def _outcomes(schedule: "_Schedule", workers: WorkersConfig, reporter: Reporter) -> Iterator[Outcome]:
    if workers.count == 1 and not workers.address:
        yield from map(run_errand, iter(schedule.next_errand, None))
        return
    with hire(workers, reporter.say) as crew:
        # To a crew, None is no job for now. It asks again after each outcome.
        errands: Iterator[Any] = iter(schedule.next_errand, ...)
        yield from crew.map(run_errand, errands)


class _Schedule:
    def __init__(
        self, tasks: Sequence[Task], folder: StudyFolder, reporter: Reporter, is_remote: bool
    ) -> None:
        self._folder, self._reporter, self._is_remote = folder, reporter, is_remote
        self._ranks = {task: rank for rank, task in enumerate(tasks)}
        self._graph = TopologicalSorter({task: task.needs for task in tasks})
        self._places: dict[Task, Path] = {}
        self._ready: list[Task] = []
        self._under_way: dict[Path, Task] = {}
        self.records: dict[Task, Record] = {}
        self.failures: list[str] = []
        self._graph.prepare()
        self._look_ahead()
        if self.records and self._ready:
            reporter.say(f"{len(self.records)} of {len(tasks)} tasks were finished before.")

    @property
    def has_work(self) -> bool:
        return bool(self._ready)

    def next_errand(self) -> Errand | None:
        if not self._ready:
            return None
        task = min(self._ready, key=self._ranks.__getitem__)
        self._ready.remove(task)
        errand = Errand(task.prepare(*(self._places[need] for need in task.needs)), self._places[task])
        self._under_way[errand.place] = task
        self._folder.begin(task, errand.place)
        if task.run or not task.needs:
            self._reporter.say(f"Started: {task.title}.")
        return errand.packed() if self._is_remote else errand

    def take(self, outcome: Outcome) -> None:
        task = self._under_way.pop(outcome.place)
        outcome.deliver()
        if outcome.failure:
            self.failures.append(f"  {task.title}: {outcome.failure}")
            self._reporter.say(f"Failed: {task.title}: {outcome.failure}")
        elif self._is_finished(task):
            took = timedelta(seconds=round(self.records[task].cpu_s))
            self._reporter.say(
                f"{len(self.records)}/{len(self._ranks)} done: {task.title}, in {took} of CPU."
            )
            self._look_ahead()

    def _is_finished(self, task: Task) -> bool:
        if record := Record.find(self._places[task]):
            self.records[task] = record
            self._graph.done(task)
        return record is not None

    def _look_ahead(self) -> None:
        while tasks := self._graph.get_ready():
            for task in tasks:
                self._places[task] = self._folder.place(task, [self.records[need] for need in task.needs])
                if not self._is_finished(task):
                    self._ready.append(task)
