"""Each role's rules: whom a learner plays, when it is snapshotted and when it resets.

They follow Vinyals et al. (2019), "Multi-agent learning" in Methods, and the paper's pseudocode.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from league import pfsp
from league.errors import LeagueError
from league.members import Member, Role, ancestors, champion_of
from league.results import Form
from league.settings import LeagueSettings, Scheme

Weighting = Callable[[Float[np.ndarray, " P"]], Float[np.ndarray, " P"]]


@dataclass(frozen=True)
class Matchmaker:
    """The rules as they apply to one learner at one moment. `members` are listed oldest first."""

    learner: Member
    members: Sequence[Member]
    form: Mapping[str, Form]
    settings: LeagueSettings
    rival: Member | None = None

    def choose_opponent(self, rng: np.random.Generator) -> Member:
        """Draw the learner's next opponent. For self-play it is the learner."""
        if (rival := self._rival) and rng.random() < self.settings.rival_share:
            return rival
        match self.learner.role:
            case Role.MAIN:
                return self._main_opponent(rng)
            case Role.MAIN_EXPLOITER:
                return self._main_exploiter_opponent(rng)
            case Role.LEAGUE_EXPLOITER:
                return self._league_exploiter_opponent(rng)

    def snapshot_is_due(self, steps: int) -> bool:
        """Whether the learner, at `steps` in total, has earned a snapshot or run out of time for one."""
        share = 1 if self.learner.role is Role.MAIN else self.settings.exploiter_steps_share
        elapsed_steps = (steps - self.learner.steps) / share
        if elapsed_steps < self.settings.snapshot_steps:
            return False
        if self.settings.scheme is not Scheme.LEAGUE:
            return True
        return elapsed_steps >= self.settings.forced_snapshot_steps or self._beats_all_targets()

    def resets_after_snapshot(self, rng: np.random.Generator) -> bool:
        """Draw whether the learner goes back to its starting weights."""
        if self.learner.role is Role.LEAGUE_EXPLOITER:
            return rng.random() < self.settings.reset_probability
        return self.learner.role is Role.MAIN_EXPLOITER

    def _main_opponent(self, rng: np.random.Generator) -> Member:
        match self.settings.scheme:
            case Scheme.LEAGUE:
                return self._league_opponent(rng)
            case Scheme.FICTITIOUS if self._pool:
                return self._draw(self._pool, np.ones_like, rng)
            case Scheme.PFSP if self._pool:
                return self._draw(self._pool, self._hard_weights, rng)
            case Scheme.CHAMPION:
                main = self._draw_main(rng)
                champion = champion_of(main, self.members)
                return next((member for member in self._pool if member.name == champion), main)
        return self._draw_main(rng)

    def _league_opponent(self, rng: np.random.Generator) -> Member:
        branch = rng.random()
        if branch >= self.settings.verification_share + self.settings.self_play_share and self._pool:
            return self._draw(self._pool, self._hard_weights, rng)
        main = self._draw_main(rng)
        if branch < self.settings.verification_share and (weaknesses := self._weaknesses(main)):
            return self._draw(weaknesses, self._hard_weights, rng)
        outmatched = self._win_rate(main) <= self.settings.outmatched_win_rate
        return self._practice_opponent(main, rng) if outmatched else main

    def _main_exploiter_opponent(self, rng: np.random.Generator) -> Member:
        target = self._draw_main(rng)
        # The paper's text, where its pseudocode sends every such game to the snapshots. Some games must
        # stay with the target, or the win rate that ends the curriculum would never move.
        struggling = self._win_rate(target) < self.settings.curriculum_win_rate
        if struggling and rng.random() < self.settings.curriculum_share:
            return self._practice_opponent(target, rng)
        return target

    def _league_exploiter_opponent(self, rng: np.random.Generator) -> Member:
        if not self._pool:
            raise LeagueError(f"{self.learner.name!r} has nobody to play. Add a frozen player first.")
        return self._draw(self._pool, pfsp.capped_weights, rng)

    def _weaknesses(self, main: Member) -> list[Member]:
        """The snapshots that verification plays: exploits if one works, else forgotten ones, else none."""
        exploits = [member for member in self._pool if member.role is Role.MAIN_EXPLOITER]
        if (self._win_rates(exploits) < self.settings.exploited_win_rate).any():
            return exploits
        # Newer snapshots should be harder, so win rates that only fall with time show no forgetting.
        history = ancestors(main, self.members)
        rises = np.flatnonzero(np.diff(self._win_rates(history)) > 0)
        suspects = history[: rises[-1] + 2] if rises.size else []
        return suspects if (self._win_rates(suspects) < self.settings.forgotten_win_rate).any() else []

    def _practice_opponent(self, main: Member, rng: np.random.Generator) -> Member:
        """A past version of `main` at about the learner's level, or `main` if it has none."""
        history = ancestors(main, self.members)
        return self._draw(history, pfsp.variance_weights, rng) if history else main

    def _beats_all_targets(self) -> bool:
        if self._rival:
            targets = [self._rival]
        else:
            targets = self.mains if self.learner.role is Role.MAIN_EXPLOITER else self._pool
        return bool(targets) and all(
            form.games >= self.settings.min_games and form.win_rate() > self.settings.snapshot_win_rate
            for form in map(self._form_against, targets)
        )

    def _draw_main(self, rng: np.random.Generator) -> Member:
        mains = self.mains
        if not mains:
            raise LeagueError(f"{self.learner.name!r} has nobody to exploit. Add a main agent first.")
        return mains[rng.integers(len(mains))]

    def _draw(self, candidates: Sequence[Member], weighting: Weighting, rng: np.random.Generator) -> Member:
        weights = weighting(self._win_rates(candidates))
        return candidates[rng.choice(len(candidates), p=pfsp.probabilities(weights))]

    def _hard_weights(self, win_rates: Float[np.ndarray, " P"]) -> Float[np.ndarray, " P"]:
        return pfsp.hard_weights(win_rates, self.settings.hard_exponent)

    @property
    def _rival(self) -> Member | None:
        """None too for one that has retired, or that a fork has made the learner's own rival."""
        rival = self.rival
        return rival if rival and not rival.retired and rival.name != self.learner.name else None

    @property
    def mains(self) -> list[Member]:
        return [member for member in self.members if member.role is Role.MAIN and member.is_learning]

    @property
    def _pool(self) -> list[Member]:
        return [member for member in self.members if member.frozen]

    def _form_against(self, opponent: Member) -> Form:
        return self.form.get(opponent.name, Form())

    def _win_rate(self, opponent: Member) -> float:
        return self._form_against(opponent).win_rate(self.settings.prior_games)

    def _win_rates(self, opponents: Sequence[Member]) -> Float[np.ndarray, " P"]:
        return np.array([self._win_rate(opponent) for opponent in opponents])
