import os
import time

from alphastar import compiling
from alphastar.game import kernel_cache
from alphastar.training.games.warm_up import compile_once
from alphastar.training.run.progress import Reporter


def test_only_kernel_folders_that_have_long_gone_unused_are_removed(tmp_path, monkeypatch):
    monkeypatch.setattr(kernel_cache, "cache_root", lambda: tmp_path)
    for name, days in {f"sim-{'a' * 16}": 15, f"sim-{'b' * 16}": 13, "maps": 99}.items():
        (tmp_path / name).mkdir()
        os.utime(tmp_path / name, (time.time() - days * 86_400,) * 2)
    kernel_cache.remove_unused()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["maps", f"sim-{'b' * 16}"]


def test_a_part_is_compiled_until_that_has_once_succeeded(tmp_path, monkeypatch):
    monkeypatch.setattr(compiling, "cache_folder", lambda package: tmp_path)
    said = []
    for part in (compiling.Part("a failure", "model", "nothing"), compiling.FEATURES, compiling.FEATURES):
        compiling.compile_ahead([part], said.append)
    assert len(said) == 2 and compiling.FEATURES.title in said[1]


def test_every_part_compiles():
    compile_once(Reporter())
    parts = [part for part in vars(compiling).values() if isinstance(part, compiling.Part)]
    assert [part.title for part in parts if not part.receipt.exists()] == []
