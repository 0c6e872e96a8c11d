import pytest

from alphastar.errors import UsageError
from alphastar.training.config_files import PRESETS, load_config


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
        ("seed = ", "not valid TOML"),
        ('base = "mine.toml"', "must be a preset"),
        ("[modle]\ncore_width = 8", "Did you mean 'model.core_width'"),
        ("[model]\nunit_heads = 5", "multiple of unit_heads"),
        ('[computer]\ndifficulties = ["Easy"]', "needs engine sc2"),
        ('engine = "sc2"\n[computer]\ndifficulties = ["Esy"]', "Did you mean 'Easy'"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(UsageError, match=message):
        load_config(str(tmp_path / "mine.toml"))
