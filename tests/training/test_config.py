from fnmatch import filter as matching

import pytest

from alphastar.errors import UsageError
from alphastar.training.run.config_files import LIMITS, PRESETS, flatten, load_config
from tests.damage import mutations, rounds


@pytest.mark.parametrize("preset", sorted(path.stem for path in PRESETS.glob("*.toml")))
def test_every_preset_has_the_papers_three_lstm_layers(preset):
    assert load_config(preset).model.core_layers == 3


def test_overrides_go_over_the_file_and_the_file_over_its_bases(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_bytes('base = "sc2"\r\nseed = 3\r\n[league]\r\nframes = 7 # é\r\n'.encode("utf-8-sig"))
    config = load_config(str(path), ["seed=4", "model.pointer=recurrent", "league.games={main=5}"])
    assert (config.seed, config.league.frames, config.engine, config.model.pointer) == (
        4,
        7,
        "sc2",
        "recurrent",
    )
    assert config.model.cell_size == load_config("demo").model.cell_size
    assert (config.league.games.main, config.league.games.main_exploiter) == (
        5,
        load_config("demo").league.games.main_exploiter,
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("seed = ", "not valid TOML"),
        ('base = "mine.toml"', "must be a preset"),
        ("[modle]\ncore_width = 8", "Did you mean 'model'"),
        ('bsae = "demo"', "Did you mean 'base'"),
        ("[rl]\nLearning-Rate = 1", "Did you mean 'learning_rate'"),
        ("[league]\nseed = 1", "no setting 'league.seed'. Did you mean 'seed'"),
        ("unroll_length = 1", "Did you mean 'rl.unroll_length'"),
        ("[league.learners.x.follow]\nodrer = []", "Did you mean 'order'"),
        ('game.race = "protos"', "Did you mean 'Protoss'"),
        ('league.rules.scheme = "Self-Play"', "Did you mean 'self_play'"),
        ('rl.learning_rate = "0,001"', "'0,001'.*valid number"),
        ('datasets = "C:\\Users"', "single quotes"),
        ("model.core_width = 1_000_000", "core_width may be 4,096 at most"),
        ("model.unit_layers = 1_000_000", "unit_layers may be 64 at most"),
        ("model = { core_width = 4096, core_layers = 8 }", "over 500,000,000 weights"),
        ("league.population.main = 1_000_000_000", "the limit is 1,000"),
        pytest.param("seed = " + "[" * 5000, "not valid TOML", id="nested lists"),
        pytest.param("a." * 2000 + "a = 1", "tables deep", id="nested tables"),
        pytest.param("#" * 2**20 + "\n", "the limit for such a file is 1 MiB", id="large"),
        ("[model]\nunit_heads = 5", "multiple of unit_heads"),
        ('[computer]\ndifficulties = ["Easy"]', "needs engine sc2"),
        ('engine = "sc2"\n[computer]\ndifficulties = ["Esy"]', "Did you mean 'Easy'"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(UsageError, match=message):
        load_config(str(tmp_path / "mine.toml"))


def test_utf_16_is_refused_with_the_fix(tmp_path):
    (tmp_path / "mine.toml").write_text("seed = 1", encoding="utf-16")
    with pytest.raises(UsageError, match="Save it as UTF-8"):
        load_config(str(tmp_path / "mine.toml"))


def test_every_limit_is_on_a_setting_that_exists():
    config = load_config("smoke", ["league.learners.x={games=1, rl={unrolls=1}}"])
    assert [pattern for pattern in LIMITS if not matching(flatten(config.model_dump()), pattern)] == []


@rounds(200)
def test_a_damaged_file_gives_a_config_or_a_short_message(tmp_path, count):
    path, messages = tmp_path / "mine.toml", []
    for content in mutations((PRESETS / "skirmish.toml").read_bytes(), count):
        path.write_bytes(content)
        try:
            load_config(str(path))
        except UsageError as error:
            messages.append(str(error))
    assert 0 < len(messages) < count and max(map(len, messages)) < 500
