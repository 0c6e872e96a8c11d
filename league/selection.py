"""Population-based training (Jaderberg et al., 2017): a weak main agent becomes a fork of a strong one."""

import numpy as np

from league.members import Member
from league.settings import LeagueSettings
from league.store import ResultStore


def stronger_peer(learner: Member, store: ResultStore, settings: LeagueSettings) -> Member | None:
    """The latest snapshot of the peer that is furthest ahead of `learner`, if by more than the margin.

    Peers are the other learners of its role and race, but for pinned ones, whose traits are theirs alone.
    """
    snapshots = [
        snapshot
        for peer in store.members()
        if peer.is_learning and not peer.pinned and (peer.role, peer.race) == (learner.role, learner.race)
        if (snapshot := store.member(peer.source or "")) and snapshot.parent == peer.name != learner.name
    ]
    if learner.pinned or not snapshots:
        return None
    leads = [_lead(snapshot, learner, store, settings.min_games) for snapshot in snapshots]
    return snapshots[int(np.argmax(leads))] if max(leads) > settings.give_way_margin else None


def _lead(snapshot: Member, learner: Member, store: ResultStore, min_games: int) -> float:
    """The mean difference in win rate over the frozen players that both have met, `snapshot` among them.

    Matchmaking gives each learner its own opponents, so overall win rates cannot be compared. An opponent
    counts as much as the thinner of the two records against it.
    """
    own, theirs = store.form(learner.name), store.form(snapshot.name)
    gaps, weights, games = [], [], 0
    for opponent in store.members():
        form = own.get(opponent.name)
        other = form if opponent.name == snapshot.name else theirs.get(opponent.name)
        if opponent.frozen and form and other:
            gaps.append((0.5 if opponent.name == snapshot.name else other.win_rate()) - form.win_rate())
            weights.append(min(form.weight, other.weight))
            games += min(form.games, other.games)
    return float(np.average(gaps, weights=weights)) if games >= min_games else 0.0
