"""`compare`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from alphastar.cli.match import Ray
from alphastar.cli.output import AsJson, emit
from alphastar.errors import UsageError

if TYPE_CHECKING:
    from alphastar.compare.study import Study


def compare(
    source: Annotated[
        str | None, typer.Argument(metavar="[STUDY]", help="schemes, ingredients, or a TOML file.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The study's folder. Give it again to resume.")] = None,
    base: Annotated[str | None, typer.Option(help="The preset or config file that variants change.")] = None,
    variants: Annotated[
        list[str] | None,
        typer.Option("--variant", metavar="NAME[:KEY=VALUE]", help="Add a variant, or a change to one."),
    ] = None,
    overrides: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change the base, or one of `measures`."),
    ] = None,
    seeds: Annotated[int | None, typer.Option(min=1, help="How many, for each variant.")] = None,
    reference: Annotated[str | None, typer.Option(help="The variant that others are set against.")] = None,
    only: Annotated[list[str] | None, typer.Option(help="Keep this variant. May be repeated.")] = None,
    scale: Annotated[float, typer.Option(help="Multiply the league's frames, and the scored games.")] = 1.0,
    jobs: Annotated[int, typer.Option(min=0, help="Tasks at once, one core each. 0 for all cores.")] = 0,
    ray: Ray = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the variants, and train nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Train variants of a config at equal compute over several seeds, and say which differ."""
    from alphastar.compare.study import load_study

    study = load_study(
        source,
        base=base,
        variants=variants or (),
        overrides=overrides or (),
        seeds=seeds,
        reference=reference,
        only=only or (),
        scale=scale,
    )
    if dry_run:
        _outline(study, as_json)
        return
    if out is None:
        raise UsageError("Give --out, the folder for the study's runs and results.")

    from alphastar.compare.folder import RESULTS
    from alphastar.compare.report import describe
    from alphastar.compare.runner import run_study
    from alphastar.training.run.progress import Reporter

    findings = run_study(study, out, Reporter(), jobs, ray or "")
    emit(as_json, findings.to_json(), *describe(findings), "", f"In {out}: {', '.join(RESULTS)}.")


def _outline(study: "Study", as_json: bool) -> None:
    from alphastar.compare.plan import plan_study

    plan, frames = plan_study(study), study.base.league.frames
    response_frames = study.response.league.frames if study.response else 0
    variants, lines = {}, []
    for name, variant in study.variants.items():
        variants[name] = {"ships": variant.ships, "changes": (changes := study.changes(name))}
        listed = ", ".join(f"{key}={json.dumps(value)}" for key, value in changes.items())
        lines.append(f"{name}, shipping {variant.ships}: {listed or 'the base'}")
    runs = sum(task.run is not None for task in plan.tasks)
    data = {"variants": variants, "seeds": study.seeds, "opponents": plan.opponents, "runs": runs}
    emit(
        as_json,
        data | {"frames": frames, "response_frames": response_frames, "tasks": len(plan.tasks)},
        *lines,
        f"Fixed opponents: {', '.join(plan.opponents)}.",
        f"{len(plan.tasks)} tasks, with {runs} runs of {frames:,} frames"
        + (f" and best responses of {response_frames:,}." if response_frames else "."),
    )
