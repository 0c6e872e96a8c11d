import pytest

from alphastar.compare.plan import plan_study
from alphastar.compare.study import load_study
from alphastar.errors import UsageError
from alphastar.training.run.roster import roster

TWO = "plain", "other:rl.upgo_weight=0"


def test_only_the_leagues_have_exploiters_and_each_scheme_ships_its_own_result():
    variants = load_study("schemes").variants
    assert {name: (len(roster(one.config)), one.ships) for name, one in variants.items()} == {
        "league": (3, "nash"),
        "specialists": (5, "nash"),
        "mains_alone": (1, "nash"),
        "self_play": (1, "latest"),
        "fictitious": (1, "nash"),
        "rule_55": (1, "champion"),
        "self_play_nash": (1, "nash"),
    }
    assert {one.config.league.frames_of for one in variants.values()} == {"all"}


def test_each_ingredient_is_on_where_the_study_says_whatever_the_preset_becomes():
    def parts(config):
        rl, has_teacher = config.rl, not config.starts_at_random
        has_z = rl.z_share and rl.pseudo_reward_share and rl.build_order_weight and rl.cumulative_weight
        kl = rl.teacher_kl_weight or rl.opening_kl_weight
        return has_teacher, bool(has_teacher and kl), bool(has_teacher and has_z), bool(rl.upgo_weight)

    variants = load_study("ingredients").variants
    assert {name: parts(one.config) for name, one in variants.items() if one.is_trained} == {
        "random_weights": (False, False, False, True),
        "from_imitation": (True, False, False, True),
        "teacher_kl": (True, True, False, True),
        "z_rewards": (True, True, True, True),
        "no_upgo": (True, True, True, False),
    }


def test_work_that_is_the_same_is_planned_once():
    more = "wider:model.core_width=64", "latest:ships=latest", "alone:ships=imitation"
    plan = plan_study(load_study(base="skirmish", variants=TWO + more, seeds=2))
    first = {name: trials[0] for name, trials in plan.trials.items()}
    assert len({trial.imitation for trials in plan.trials.values() for trial in trials}) == 4
    assert first["plain"].imitation is first["other"].imitation is not first["wider"].imitation
    assert first["plain"].run is first["latest"].run is not first["other"].run and not first["alone"].run
    responses = [trial.best_response.needs[0] for trial in first.values()]
    assert {response.needs[0] for response in responses} == {first["plain"].imitation}
    assert len({response.basis["league.frames"] for response in responses}) == 1
    assert plan.opponents == ["Zealot teacher", "Stalker teacher", "VoidRay teacher"]


def test_scaling_keeps_the_proportions():
    study = load_study("schemes", scale=0.1)
    league = study.variants["league"].config.league
    assert (league.frames, league.rules.snapshot_steps, study.measures.games) == (50_000, 2500, 40)
    assert study.response.league.frames == 10_000 + study.base.rl.critic_warm_up_frames
    assert study.base.imitation == load_study("schemes").base.imitation


def test_a_file_and_the_command_line_say_the_same(tmp_path):
    (tmp_path / "base.toml").write_text('base = "skirmish"')
    text = 'base = "base.toml"\nseeds = 2\n[measures]\ngames = 8\n[variants.plain]\n[variants.other]\n'
    (tmp_path / "study.toml").write_text(text + "rl.upgo_weight = 0\n", "utf-8-sig", newline="\r\n")
    typed = load_study(base="skirmish", variants=TWO, overrides=["measures.games=8"], seeds=2)
    assert load_study(str(tmp_path / "study.toml")) == typed
    assert typed.changes("other") == {"rl.upgo_weight": 0}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"source": "skirmish"}, "give it as --base"),
        ({"base": None}, "Name a study"),
        ({"variants": ["plain"]}, "2 to 30 variants"),
        ({"variants": ["plain", "again"]}, "are the same"),
        ({"variants": ["plain", "../up:rl.upgo_weight=0"]}, "cannot name a variant"),
        ({"variants": ["plain", "b:rl.upgo=0"]}, "variant b: .*no setting 'rl.upgo'"),
        ({"variants": ["plain", "b:league.frames=999999"]}, "the same league.frames"),
        ({"variants": ["plain", "b:league.frames_of=main"]}, "Every run of a study has"),
        ({"variants": ["plain", "b:ships=champion"]}, "no champion"),
        ({"variants": ["plain", "b:ships=lattest"]}, "Did you mean 'latest'"),
        ({"overrides": ["seed=1"]}, "--seeds"),
        ({"overrides": ["measures.game=4"]}, "Did you mean 'games'"),
        ({"overrides": ["measures.response_rl.rate=1"]}, "response_rl: there is no setting 'rate'"),
        ({"overrides": ["measures.opponents=bot:hard"]}, "cannot play in a scenario"),
        ({"overrides": ["league.frames=100"]}, "warming up"),
        ({"reference": "plane"}, "Did you mean 'plain'"),
        ({"seeds": 10**12}, "1 to 100 seeds"),
        ({"scale": float("nan")}, "--scale"),
    ],
)
def test_a_bad_study_is_refused_with_the_cause(changes, message):
    with pytest.raises(UsageError, match=message):
        plan_study(load_study(**{"base": "skirmish", "variants": TWO} | changes))


def test_an_edited_rival_is_another_study(tmp_path):
    bot = tmp_path / "mine.py"
    source = "from alphastar import PythonBot\nclass Idle(PythonBot):\n    race = 'Protoss'\n"
    variants, bases = ["plain", f"hunter:league.learners.main.rival=py:{bot}:Idle"], []
    for comment in ("", "", "# Edited."):
        bot.write_text(f"{source}    def step(self, view): pass\n{comment}")
        plan = plan_study(load_study(base="skirmish", variants=variants, seeds=1))
        bases.append(plan.trials["hunter"][0].run.basis)
    assert bases[0] == bases[1] != bases[2]
