"""A study's findings as tables and sentences, as JSON and as CSV."""

import csv
import json
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from statistics import fmean

from rich.console import RenderableType
from rich.table import Column, Table

from alphastar.compare.estimates import LEVEL, Estimate
from alphastar.compare.findings import OPPONENTS, RELATIVE, RESPONSE, TITLES, Findings, Verdict
from league.files import atomic_path


def describe(findings: Findings) -> list[RenderableType]:
    variants, count = findings.variants, len(findings.seeds)
    by_opponent = {name: result.by_opponent for name, result in variants.items()}
    by_variant = {f"{place} {name}": one.by_variant for place, (name, one) in enumerate(variants.items(), 1)}
    method = f", as means of {count} seeds over their 95% intervals" if count > 1 else ""
    return [
        "",
        f"Win rates in percent{method}. Relative population performance is against {findings.reference}.",
        _summary(findings),
        "",
        "Against each fixed opponent:",
        _matrix(by_opponent, {name: name for name in by_opponent[findings.reference]}),
        "",
        "Relative population performance of row against column:",
        _matrix(by_variant, {name: str(place) for place, name in enumerate(variants, 1)}),
        "",
        *_pairs(findings),
        *findings.notes,
    ]


def _table(*titles: str) -> Table:
    return Table(*(Column(title, overflow="fold") for title in titles), box=None, padding=(0, 2, 0, 0))


def _cell(estimate: Estimate | None) -> str:
    if estimate is None:
        return "-"
    bounds = [f"{100 * bound:.0f}" for bound in estimate.interval or ()]
    return f"{100 * estimate.mean:.0f}\n{'-'.join(bounds)}".rstrip()


def _summary(findings: Findings) -> Table:
    titles = (TITLES[key] + " (lower is better)" * (key == RESPONSE) for key in findings.measures)
    table = _table("Variant", "Ships", "League\nCPU", *titles)
    for column in table.columns[:3]:
        column.no_wrap = True
    for column in table.columns[3:]:
        column.max_width = len("performance")
    for name, result in findings.variants.items():
        cpu = timedelta(seconds=round(fmean(result.league_cpu_s)))
        table.add_row(
            name, result.ships, str(cpu), *(_cell(result.measures.get(key)) for key in findings.measures)
        )
    return table


def _matrix(rows: Mapping[str, Mapping[str, Estimate]], columns: Mapping[str, str]) -> Table:
    """`columns` gives each one's title."""
    table = _table("", *columns.values())
    for name, estimates in rows.items():
        table.add_row(name, *(_cell(estimates.get(column)) for column in columns))
    return table


def _winner(verdict: Verdict | None) -> str:
    return "-" if verdict is None else (verdict.better or "?") + "*" * verdict.is_firm


def _pairs(findings: Findings) -> list[RenderableType]:
    same = findings.not_told_apart
    if len(same) == len(findings.verdicts):
        return ["No two variants can be told apart on any measure. That does not show them to be equal."]
    table = _table("Pair", *(TITLES[key] for key in findings.measures))
    for pair, verdicts in findings.verdicts.items():
        if pair not in same:
            table.add_row(", ".join(pair), *(_winner(verdicts.get(key)) for key in findings.measures))
    compared = sum(map(len, findings.verdicts.values()))
    listed = "; ".join(" and ".join(pair) for pair in same)
    return [
        "The better of each pair, or ? where these seeds cannot tell:",
        table,
        f"Among equal variants, luck would name one in up to {compared * LEVEL:.1f} of these {compared} "
        "comparisons on average. A * stands after correcting for the number of pairs.",
        f"Cannot be told apart on any measure: {listed}." if same else "Every pair differs on some measure.",
    ]


def write_json(findings: Findings, path: Path) -> None:
    with atomic_path(path) as temporary:
        temporary.write_text(json.dumps(findings.to_json(), indent=1, allow_nan=False), encoding="utf-8")


def write_csv(findings: Findings, path: Path) -> None:
    """A row for each figure. Text from outside follows a measure's name, so none can be a formula."""
    with atomic_path(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        seeds = (f"seed_{seed}" for seed in findings.seeds)
        writer.writerow(["variant", "ships", "measure", "mean", "low", "high", "games", *seeds])
        for name, result in findings.variants.items():
            estimates = result.measures | {
                f"{OPPONENTS}/{key}": one for key, one in result.by_opponent.items()
            }
            estimates |= {f"{RELATIVE}/{key}": one for key, one in result.by_variant.items()}
            rows = {
                key: (one.mean, *(one.interval or (None, None)), one.games, *one.by_seed)
                for key, one in estimates.items()
            }
            for key in ("frames", "league_cpu_s", "imitation_cpu_s"):
                rows[key] = (fmean(getattr(result, key)), None, None, None, *getattr(result, key))
            for key, numbers in rows.items():
                writer.writerow([name, result.ships, key, *(one and round(one, 6) for one in numbers)])
