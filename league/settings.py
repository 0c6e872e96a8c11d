"""The numbers in a league's rules."""

from enum import StrEnum
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from league.errors import LeagueError

Probability = Annotated[float, Field(ge=0, le=1)]


class Scheme(StrEnum):
    """How main agents find their opponents. All but the first are there to compare with."""

    LEAGUE = "league"
    SELF_PLAY = "self_play"
    FICTITIOUS = "fictitious"
    PFSP = "pfsp"
    CHAMPION = "champion"


class LeagueSettings(BaseModel):
    """Defaults follow Vinyals et al. (2019) where that paper gives a number."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    scheme: Scheme = Scheme.LEAGUE

    snapshot_steps: int = Field(gt=0)
    """Steps after one snapshot from which a learner can earn the next (2e9 in the paper)."""
    forced_snapshot_steps: int = Field(gt=0)
    """Steps after one snapshot at which the next is taken whatever the results (4e9 in the paper)."""
    exploiter_steps_share: float = Field(default=1.0, gt=0)
    """An exploiter's two limits, as a share of those. One with few games needs it to keep up."""
    snapshot_win_rate: Probability = 0.7
    """A learner earns a snapshot by exceeding this against all its targets."""
    min_games: int = Field(default=20, ge=1)
    """Games needed against each target before a win rate can earn a snapshot."""
    reset_probability: Probability = 0.25
    """The chance that a league exploiter resets after a snapshot."""
    restart_from_main_probability: Probability = 0.0
    """The chance that an exploiter's reset forks a main agent's latest snapshot, and not its origin."""
    give_way_margin: Probability = 0.2
    """A main agent whose win rates trail a peer's by more than this becomes a fork of it. 1 for never."""
    rival_share: Probability = 0.75
    """The share of its games that a learner with a rival spends on it."""

    challenge_games: int = Field(default=400, ge=1)
    """Under the champion scheme, the games between each snapshot and the champion (Silver et al., 2017)."""
    challenge_win_rate: Probability = 0.55
    """The win rate in them at which the snapshot becomes the champion."""

    self_play_share: Probability = 0.35
    """A main agent's share of games against current main agents."""
    verification_share: Probability = 0.15
    """A main agent's share of games that look for weaknesses. What the two shares leave goes to PFSP."""
    hard_exponent: float = Field(default=2.0, gt=0)
    """The p of the hard PFSP weighting, (1 - x)^p."""
    outmatched_win_rate: Probability = 0.3
    """At or under this against another main agent, a main agent plays that one's snapshots instead."""
    exploited_win_rate: Probability = 0.3
    """Under this against a main exploiter's snapshot, a main agent counts as exploited."""
    forgotten_win_rate: Probability = 0.7
    """Under this against an old main snapshot, a main agent counts as having forgotten it."""
    curriculum_win_rate: Probability = 0.2
    """Under this against a main agent, a main exploiter practises on that agent's snapshots."""
    curriculum_share: Probability = 0.5
    """The share of such a main exploiter's games that go to the snapshots."""

    decay: float = Field(default=0.99, gt=0, le=1)
    """Each game first multiplies its pair's matchmaking counts by this."""
    prior_games: float = Field(default=1.0, ge=0)
    """Imaginary draws that matchmaking adds to each pair.

    With none, one lucky first win gives an opponent a PFSP weight of zero, and it is never drawn again. The
    paper needs none because its evaluators keep playing every pair.
    """

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if self.forced_snapshot_steps < self.snapshot_steps:
            raise LeagueError(
                f"forced_snapshot_steps ({self.forced_snapshot_steps}) is under snapshot_steps "
                f"({self.snapshot_steps}). Make it at least as large."
            )
        if self.self_play_share + self.verification_share > 1:
            raise LeagueError("self_play_share and verification_share add up to over 1. Lower one of them.")
        return self
