"""A study's findings as a picture: a panel for each measure, and a row for each variant."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from alphastar.compare.findings import FORGETTING, OPPONENTS, RELATIVE, RESPONSE, TITLES, Findings
from league.files import atomic_path
from league.results import EVEN

_INK, _SEED_INK, _FAINT = "#1f5fa8", "#d9822b", "#777777"


def plot_findings(findings: Findings, path: Path) -> None:
    measures, variants, count = findings.measures, findings.variants, len(findings.seeds)
    figure = Figure(figsize=(1.8 + 2.9 * len(measures), 1.6 + 0.5 * len(variants)), layout="constrained")
    (panels,) = figure.subplots(1, len(measures), sharey=True, squeeze=False)
    for axes, measure in zip(panels, measures, strict=True):
        _draw(axes, findings, measure)
    panels[0].set_yticks(range(len(variants)), [f"{name} ({one.ships})" for name, one in variants.items()])
    panels[0].set_ylim(len(variants) - 0.5, -0.6)
    key = f"Dots and bars: the mean of {count} seeds, and its 95% interval. Ticks: each seed."
    figure.supxlabel(key if count > 1 else "One seed, and so no intervals.", fontsize=9, color=_FAINT)
    with atomic_path(path) as temporary:
        figure.savefig(temporary, dpi=130)


def _draw(axes: Axes, findings: Findings, measure: str) -> None:
    opponents = len(findings.variants[findings.reference].by_opponent)
    remark = {
        RELATIVE: f"against {findings.reference}; higher is better",
        OPPONENTS: f"mean of {opponents}; higher is better",
        FORGETTING: "lower means more is forgotten",
        RESPONSE: "lower is better",
    }[measure]
    axes.set_title(TITLES[measure], loc="left", fontsize=10, fontweight="bold", pad=18)
    axes.annotate(remark, (0, 1), (0, 5), "axes fraction", "offset points", fontsize=9, color=_FAINT)
    axes.axvline(EVEN, color=_FAINT, linewidth=0.8, linestyle=":")
    for row, result in enumerate(findings.variants.values()):
        if (estimate := result.measures.get(measure)) is None:
            absence = "the reference" if measure == RELATIVE else "has no past"
            axes.text(EVEN, row, absence, ha="center", va="center", color=_FAINT, backgroundcolor="white")
            continue
        if estimate.interval:
            axes.plot(estimate.interval, (row, row), color=_INK, linewidth=2, solid_capstyle="butt")
        axes.plot(estimate.by_seed, [row + 0.18] * len(estimate.by_seed), "|", color=_SEED_INK, mew=1.5)
        axes.plot(estimate.mean, row, "o", color=_INK)
        label, spot = f"{estimate.mean:.0%}", (estimate.mean, row)
        axes.annotate(label, spot, (0, 6), textcoords="offset points", ha="center", fontsize=8)
    axes.set_xlim(-0.06, 1.06)
    axes.set_xticks([0, 0.25, 0.5, 0.75, 1])
    axes.xaxis.set_major_formatter(PercentFormatter(xmax=1))
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)
