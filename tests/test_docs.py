"""Every example in the manual runs, parses or loads."""

import re
import shlex
import sys
import textwrap
import tomllib
from pathlib import Path

import pytest
import typer

import alphastar
from alphastar.cli.main import app
from alphastar.compare.study import load_study
from alphastar.game.scenario import find_scenario
from alphastar.training.games.players import find_player
from alphastar.training.run.config_files import load_config

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"# (\w+\.(?:py|toml))\n")


def blocks(page, language):
    found = FENCE.findall(page.read_text(encoding="utf-8"))
    return [textwrap.dedent(text) for _, kind, text in found if kind == language]


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    assert pages
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def in_a_readers_folder(page, tmp_path, monkeypatch):
    """It holds each block of the page that opens with a file's name."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    for text in blocks(page, "python") + blocks(page, "toml"):
        if named := FILE_NAME.match(text):
            Path(named[1]).write_text(text, encoding="utf-8")
    yield
    for path in tmp_path.glob("*.py"):
        sys.modules.pop(path.stem, None)


@pages_with("python")
def test_the_python_examples_run(page, in_a_readers_folder):
    examples = blocks(page, "python")
    Path("ladder").mkdir()
    if any("game.asreplay" in text for text in examples):
        alphastar.match("bot:teacher", "bot:teacher", 1, map="stalkers-and-zealots", save_replays="saved")
        next(Path("saved").iterdir()).rename("game.asreplay")
    names = {"__name__": "__main__"}
    for number, text in enumerate(examples, 1):
        exec(compile(text, f"{page.name}, example {number}", "exec"), names)


def check_command(words):
    """Parse it as the program would, and load any config and built-in player that it names."""
    command, context, name = typer.main.get_command(app), None, "alphastar"
    while hasattr(command, "get_command"):
        context, (name, *words) = typer.Context(command, context, name), words
        command = command.get_command(context, name)
        assert command, f"There is no command {name!r}."
    given = command.make_context(name, list(words), context).params
    if name == "compare":
        options = {key: given[key] or () for key in ("variants", "overrides", "only")}
        load_study(given["source"], base=given["base"], reference=given["reference"], **options)
    elif "overrides" in given:
        config = given["config"]
        is_readers_own = config.endswith(".toml") and not Path(config).is_file()
        engine = [f"engine={given['engine']}"] if given.get("engine") else []
        load_config("smoke" if is_readers_own else config, [*(given["overrides"] or ()), *engine])
    for word in words:
        if word.startswith(("bot:", "sc2:", "pretrained:")):
            find_player(word)


@pages_with("sh")
def test_the_commands_parse(page, in_a_readers_folder):
    for text in blocks(page, "sh"):
        for line in text.replace("\\\n", " ").splitlines():
            if found := re.search(r"(?:^|&& |bin/|^\w+=\S+ )alphastar (.*?)(?: [|>&].*)?$", line):
                check_command(shlex.split(found[1], comments=True))


@pytest.mark.parametrize(
    "line",
    [
        "league payof RUN",
        "match bot:teacher",
        "match bot:teacher bot:teacher --game 3",
        "match bot:teacher bot:nobody",
        "train demo --out RUN --set league.frame=3",
        "train dem --out RUN",
    ],
)
def test_a_wrong_command_would_be_caught(line):
    with pytest.raises(Exception, match=r"[Tt]here is no|Missing|No such option|neither"):
        check_command(line.split())


@pages_with("toml")
def test_the_configs_studies_and_scenarios_load(page, in_a_readers_folder):
    for number, text in enumerate(blocks(page, "toml")):
        path = Path(f"{page.stem}-{number}.toml").absolute()
        path.write_text(text, encoding="utf-8")
        keys = tomllib.loads(text)
        load = find_scenario if "sides" in keys else load_study if "variants" in keys else load_config
        assert load(str(path))
