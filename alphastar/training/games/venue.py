"""Where games are played: which engine, and how it is run."""

from dataclasses import dataclass

from alphastar.errors import UsageError, suggest
from alphastar.game.engine import Engine
from alphastar.sc2.install import Install
from alphastar.sim.engine import Sim
from alphastar.sim.maps import check_map
from alphastar.training.run.config import Sc2Config

ENGINES = ("sim", "sc2")

_SIM_GAMES_AT_ONCE = 200
_FIRST_CHOICE_MAPS = ("Simple64", "AcropolisLE", "SimSmall")


@dataclass(frozen=True)
class Venue:
    """The built-in engine, unless it has an install."""

    install: Install | None = None
    config: Sc2Config = Sc2Config()  # noqa: RUF009 - frozen.

    @classmethod
    def named(cls, engine: str, config: Sc2Config) -> "Venue":
        if engine not in ENGINES:
            raise UsageError(f"There is no engine {engine!r}.{suggest(engine, ENGINES)}")
        return cls(Install.find() if engine == "sc2" else None, config)

    @property
    def context(self) -> dict[str, str]:
        """What every result is recorded under."""
        if self.install is None:
            return {"engine": Sim.name, "rules_hash": Sim.rules_hash}
        return {"engine": "sc2", "rules_hash": self.install.rules_hash}

    @property
    def games_at_once(self) -> int:
        """On one worker."""
        return self.config.games if self.install else _SIM_GAMES_AT_ONCE

    def maps(self, sim_maps: tuple[str, ...]) -> tuple[str, ...]:
        """The two engines have no map in common, so each has its own setting."""
        if self.install is None:
            return sim_maps
        present = self.install.map_names()
        return self.config.maps or (
            next((name for name in _FIRST_CHOICE_MAPS if name in present), "Simple64"),
        )

    def check_map(self, name: str) -> None:
        if self.install is None:
            check_map(name)
        else:
            self.install.find_map(name)

    def open(self, games: int) -> Engine:
        if self.install is None:
            return Sim(games)
        from alphastar.sc2.engine import Sc2  # Only here is pysc2 needed.

        return Sc2(games, self.install, self.config.deadline_s, self.config.games_per_launch)
