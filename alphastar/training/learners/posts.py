"""Which worker does what in the league: the parts of each learner, and whose games each one plays."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from alphastar.training.games.venue import Venue
from alphastar.training.workers.worker import Worker


@dataclass(eq=False)
class Post:
    """What the coordinator last told one rollout worker, and heard from it."""

    games: dict[str, int]
    """For each learner that it serves."""
    unbooked: dict[str, int] = field(default_factory=dict)
    lives: dict[str, int] = field(default_factory=dict)
    held: dict[str, tuple[int, int]] = field(default_factory=dict)
    """The life and the frames of each agent whose weights it has."""
    refreshed_at: float = 0.0


def learner_teams(learners: int, workers: Sequence[Worker], span: int) -> list[list[Worker]]:
    """The first is the run's main agent. It learns most, so it shares no worker if there is another."""
    span = min(span, len(workers))
    teams = [list(workers[first : first + span]) for first in range(0, len(workers) - span + 1, span)]
    return [teams[0], *(teams[-1 - place % max(len(teams) - 1, 1)] for place in range(learners - 1))]


def new_posts(
    games: dict[str, int], posts: Sequence[Post], count: int, learners_each: int, venue: Venue
) -> list[Post]:
    """So many more, each for the learners that have fewest so far. With 0 `learners_each`, for them all."""
    served = Counter(name for post in posts for name in post.games)
    learners_each = max(learners_each or len(games), -(-len(games) // max(len(posts) + count, 1)))
    added = []
    for _ in range(count):
        chosen = sorted(games, key=lambda name: served[name])[:learners_each]
        served.update(chosen)
        own = {name: wanted for name, wanted in games.items() if name in chosen}
        if venue.install is not None:  # The real game has its own limit, shared in the same proportions.
            own = {
                name: max(venue.games_at_once * wanted // sum(own.values()), 1)
                for name, wanted in own.items()
            }
        added.append(Post(own))
    return added
