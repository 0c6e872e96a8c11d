"""What a finished study shows: each variant's figures, and which pairs of variants differ."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

from alphastar.compare.estimates import LEVEL, Estimate, difference, holm, win_rate
from alphastar.compare.folder import VERSION, Record
from alphastar.compare.plan import Plan
from alphastar.compare.study import Ships, Study
from alphastar.compare.tasks import Task
from league.payoff import Series
from league.results import EVEN

RELATIVE, OPPONENTS, FORGETTING, RESPONSE = "relative_performance", "opponents", "forgetting", "best_response"
TITLES = {
    RELATIVE: "Relative population performance",
    OPPONENTS: "Against fixed opponents",
    FORGETTING: "Against hardest past self",
    RESPONSE: "Best response wins",
}

Pair = tuple[str, str]


@dataclass(frozen=True)
class Result:
    """One variant's. The lists have an entry for each seed."""

    ships: Ships
    changes: dict[str, Any]
    frames: list[int]
    league_cpu_s: list[float]
    imitation_cpu_s: list[float]
    measures: dict[str, Estimate]
    by_opponent: dict[str, Estimate]
    by_variant: dict[str, Estimate]
    """Relative population performance against each of the others."""


@dataclass(frozen=True)
class Verdict:
    """Of one pair of variants, on one measure."""

    estimate: Estimate
    """The first's relative population performance, or else its win rate less the second's."""
    better: str | None
    is_firm: bool
    """It stands after Holm's correction for all the pairs that this measure compares."""


@dataclass(frozen=True)
class Findings:
    seeds: tuple[int, ...]
    reference: str
    context: dict[str, str]
    variants: dict[str, Result]
    verdicts: dict[Pair, dict[str, Verdict]]
    cpu_s: float
    notes: list[str]

    @classmethod
    def of(cls, study: Study, plan: Plan, records: Mapping[Task, Record]) -> "Findings":
        scores = _Scores(plan, records)
        pairs = list(combinations(study.variants, 2))
        edges = {RELATIVE: {pair: win_rate(scores.contests[pair]) for pair in pairs}}
        for measure, own in scores.measures.items():
            edges[measure] = {(a, b): difference(own[a], own[b]) for a, b in pairs if a in own and b in own}
        verdicts = {measure: judge(measure, estimates) for measure, estimates in edges.items()}
        return cls(
            study.seeds,
            study.reference,
            plan.context,
            {name: _result(name, study, plan, records, scores) for name in study.variants},
            {pair: {key: some[pair] for key, some in verdicts.items() if pair in some} for pair in pairs},
            round(sum(record.cpu_s for record in records.values()), 3),
            _notes(study, plan, records),
        )

    @property
    def measures(self) -> list[str]:
        """Those that any variant has."""
        return [key for key in TITLES if any(key in result.measures for result in self.variants.values())]

    @property
    def not_told_apart(self) -> list[Pair]:
        return [pair for pair, some in self.verdicts.items() if not any(one.better for one in some.values())]

    def to_json(self) -> dict[str, Any]:
        return {
            "version": VERSION,
            "seeds": self.seeds,
            "reference": self.reference,
            **self.context,
            "variants": {name: asdict(result) for name, result in self.variants.items()},
            "pairs": [
                {"first": first, "second": second} | {key: asdict(one) for key, one in verdicts.items()}
                for (first, second), verdicts in self.verdicts.items()
            ],
            "not_told_apart": self.not_told_apart,
            "cpu_s": self.cpu_s,
            "notes": self.notes,
        }


def judge(measure: str, estimates: Mapping[Pair, Estimate]) -> dict[Pair, Verdict]:
    adjusted, verdicts = holm([estimate.p for estimate in estimates.values()]), {}
    for ((first, second), estimate), p in zip(estimates.items(), adjusted, strict=True):
        is_higher = estimate.mean > (EVEN if measure == RELATIVE else 0)
        better = first if is_higher != (measure == RESPONSE) else second
        verdicts[first, second] = Verdict(estimate, better if estimate.p < LEVEL else None, bool(p < LEVEL))
    return verdicts


class _Scores:
    """The records' games, as one series for each seed."""

    def __init__(self, plan: Plan, records: Mapping[Task, Record]) -> None:
        def series(tasks: Iterable[Task | None]) -> list[list[Series]]:
            return [[Series(**one) for one in records[task].figures["series"]] for task in tasks if task]

        self.contests: dict[Pair, list[Series]] = {}
        for (first, second), tasks in plan.contests.items():
            self.contests[first, second] = own = [one for (one,) in series(tasks)]
            self.contests[second, first] = [Series(one.losses, one.draws, one.wins) for one in own]
        self.measures: dict[str, dict[str, list[Series]]] = {OPPONENTS: {}, FORGETTING: {}, RESPONSE: {}}
        self.by_opponent = {}
        for name, trials in plan.trials.items():
            for measure, own_scores in self.measures.items():
                seeds = [_pooled(some) for some in series(getattr(trial, measure) for trial in trials)]
                if seeds and all(one.games for one in seeds):
                    own_scores[name] = seeds
            by_opponent = zip(*series(trial.opponents for trial in trials), strict=True)
            self.by_opponent[name] = dict(zip(plan.opponents, by_opponent, strict=True))


def _pooled(some: Sequence[Series]) -> Series:
    return Series(
        sum(one.wins for one in some), sum(one.draws for one in some), sum(one.losses for one in some)
    )


def _result(name: str, study: Study, plan: Plan, records: Mapping[Task, Record], scores: _Scores) -> Result:
    trials = plan.trials[name]
    runs = [
        records[trial.run].figures if trial.run else {"frames": 0, "league_cpu_s": 0.0} for trial in trials
    ]
    by_variant = {other: win_rate(scores.contests[name, other]) for other in study.variants if other != name}
    measures = {RELATIVE: by_variant[study.reference]} if name != study.reference else {}
    return Result(
        study.variants[name].ships,
        study.changes(name),
        [int(run["frames"]) for run in runs],
        [run["league_cpu_s"] for run in runs],
        [records[trial.imitation].cpu_s for trial in trials],
        measures | {measure: win_rate(own[name]) for measure, own in scores.measures.items() if name in own},
        {opponent: win_rate(seeds) for opponent, seeds in scores.by_opponent[name].items()},
        by_variant,
    )


def _notes(study: Study, plan: Plan, records: Mapping[Task, Record]) -> list[str]:
    notes = []
    if len(study.seeds) == 1:
        notes.append("One seed says nothing of the luck of training, so there are no intervals.")
    if (versions := len({record.code for record in records.values()})) > 1:
        notes.append(
            f"These results come from {versions} versions of the code, since it changed while the study was "
            "under way. If that could matter, run the study again in a new folder."
        )
    counts = {
        name: {len(records[trial.forgetting].figures["players"]) - 1 for trial in trials if trial.forgetting}
        for name, trials in plan.trials.items()
    }
    if len(found := set[int]().union(*counts.values())) > 1:
        short = [name for name, own in counts.items() if own and min(own) < max(found)]
        notes.append(
            f"The main agent of {', '.join(short)} has fewer snapshots than others, and so fewer past selves "
            f"to lose to. Set measures.snapshots={max(min(found), 1)} to compare forgetting fairly."
        )
    return notes
