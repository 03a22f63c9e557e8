"""One game's search tree. docs/search.md has the formulas.

Virtual losses are not kept in the nodes: they are counted afresh from the leaves that are out. So an
interruption can leave none behind.
"""

from __future__ import annotations

import dataclasses
import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ponnuki._mcts import gumbel

if TYPE_CHECKING:
    from ponnuki._mcts.options import Options
    from ponnuki._support.types import Array, Mask

_LOWEST_LOGIT = -60  # below the best; so a possible move never has a prior of 0


class Edge(NamedTuple):
    visits: int = 0
    total: float = 0.0  # for the player who makes the move
    child: Node | None = None  # None too if the move ends the game


@dataclasses.dataclass(eq=False, slots=True)
class Node:
    priors: Array
    value: float
    edges: dict[int, Edge] = dataclasses.field(default_factory=dict)

    def statistics(self) -> tuple[Array, Array]:
        """Return the visits and the mean value of each action."""
        visits, means = np.zeros(len(self.priors), np.int64), np.zeros(len(self.priors))
        for action, edge in self.edges.items():
            visits[action], means[action] = edge.visits, edge.total / max(edge.visits, 1)
        return visits, means

    def mean(self) -> float:
        edges = self.edges.values()
        return (self.value + sum(edge.total for edge in edges)) / (1 + sum(edge.visits for edge in edges))

    def child(self, action: int) -> Node | None:
        return self.edges.get(action, Edge()).child

    def is_awaited(self, action: int, pending: dict[int, int]) -> bool:
        return action in pending and self.child(action) is None

    def size(self) -> int:
        """Count this node, and one for each edge below it."""
        nodes, count = [self], 1
        while nodes:
            edges = nodes.pop().edges.values()
            count += len(edges)
            nodes += [edge.child for edge in edges if edge.child is not None]
        return count


def priors_from(logits: Array, legal: Mask) -> Array:
    masked = np.where(legal, logits.astype(float), -np.inf)
    weights = np.exp(np.maximum(masked - masked.max(), _LOWEST_LOGIT)) * np.isfinite(masked)
    priors: Array = (weights / weights.sum()).astype(np.float32)
    return priors


def with_noise(priors: Array, gammas: Array, weight: float) -> Array:
    shares = gammas * (priors > 0)
    noisy: Array = (((1 - weight) * priors.astype(float)) + (weight * (shares / shares.sum()))).astype(
        np.float32
    )
    return noisy


def choose_by_puct(node: Node, pending: dict[int, int], options: Options, may_grow: bool) -> int | None:
    """`pending` has the node's virtual losses, by action."""
    tries = {action: edge.visits + pending.get(action, 0) for action, edge in node.edges.items()}
    curiosity = options.c_puct * math.sqrt(1 + sum(tries.values()))
    unexplored = node.priors * may_grow
    scores, explored = {}, 0.0
    for action, edge in node.edges.items():
        prior, count = float(node.priors[action]), tries[action]
        unexplored[action] = 0 if count else prior
        explored += prior if count else 0
        if count and not node.is_awaited(action, pending):
            mean = (edge.total - pending.get(action, 0)) / count
            scores[action] = mean + ((curiosity * prior) / (1 + count))
    likeliest = int(unexplored.argmax())
    if unexplored[likeliest]:
        mean = node.mean() - (options.fpu * math.sqrt(explored))
        scores[likeliest] = mean + (curiosity * float(unexplored[likeliest]))
    return max(sorted(scores), key=scores.__getitem__, default=None)


def draw_candidates(root: Node, gumbels: Array) -> dict[int, int]:
    """Return the most appealing actions, each with the visits that it has so far."""
    best = np.argsort(-(gumbels + gumbel.log_of(root.priors)), kind="stable")[: gumbel.MAX_CANDIDATES]
    return {action: root.edges.get(action, Edge()).visits for action in best.tolist() if root.priors[action]}


def choose_by_halving(
    root: Node, pending: dict[int, int], candidates: dict[int, int], gumbels: Array, simulations: int
) -> int | None:
    visits, means = root.statistics()
    tries = {
        action: (int(visits[action]) + pending.get(action, 0)) - earlier
        for action, earlier in candidates.items()
    }
    scheduled, halves = gumbel.stage_at(sum(tries.values()), len(candidates), simulations)
    if halves and pending:
        return None
    due = max(count for count in tries.values() if count <= scheduled)
    logits = gumbel.improved_logits(root.priors[None], visits[None], means[None], np.array([root.value]))
    ready = [action for action in tries if tries[action] == due and not root.is_awaited(action, pending)]
    return max(sorted(ready), key=(gumbels + logits[0]).item, default=None)
