"""The nodes of a search tree, and the choice of a simulation's move. docs/search.md has the formulas.

Virtual losses are not kept in the nodes. They are counted afresh from the leaves that await evaluation, so
an interruption can leave none behind.
"""

from __future__ import annotations

import dataclasses
import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from ponnuki._common import gumbel
from ponnuki._common.search import Options, score_utility
from ponnuki._support.types import Array, Mask

_LOWEST_LOGIT = -60  # relative to the best, so that no possible move has a prior of 0


class Edge(NamedTuple):
    """A move that has been tried. Its sums are for the player who makes it."""

    visits: int = 0
    value_sum: float = 0.0
    square_sum: float = 0.0
    lead_sum: float = 0.0
    child: Node | None = None  # None until the position after the move has been evaluated

    @property
    def mean_lead(self) -> float:
        return self.lead_sum / max(self.visits, 1)


@dataclasses.dataclass(eq=False, slots=True)
class Node:
    """An evaluated position.

    `value` and `lead` are for the player to move, and Black's ownership is positive.
    """

    priors: Array  # all 0 if the game is over
    value: float
    lead: float
    final_ownership: Array | None = None
    is_terminal: bool = False
    is_uncounted: bool = False  # a terminal node that was not counted, and has its parent's evaluation
    edges: dict[int, Edge] = dataclasses.field(default_factory=dict)

    def means(self) -> tuple[float, float, float]:
        """Return the mean value, squared value and lead, over its own evaluation and its visits."""
        edges = self.edges.values()
        count = 1 + sum(edge.visits for edge in edges)
        return (
            (self.value + sum(edge.value_sum for edge in edges)) / count,
            ((self.value**2) + sum(edge.square_sum for edge in edges)) / count,
            (self.lead + sum(edge.lead_sum for edge in edges)) / count,
        )

    def child(self, action: int) -> Node | None:
        return self.edges.get(action, Edge()).child

    def awaits_evaluation(self, action: int, virtual_losses: Counter[int]) -> bool:
        return virtual_losses[action] > 0 and self.child(action) is None

    def as_root(self) -> Node:
        """Return this node without the visits to its uncounted children, so that they can be counted."""
        uncounted = [action for action, edge in self.edges.items() if edge.child and edge.child.is_uncounted]
        return dataclasses.replace(self, edges=self.edges | dict.fromkeys(uncounted, Edge()))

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
    return normalized(np.exp(np.maximum(masked - masked.max(), _LOWEST_LOGIT)) * np.isfinite(masked))


def normalized(weights: Array) -> Array:
    priors: Array = (weights / (weights.sum(dtype=float) or 1)).astype(np.float32)
    return priors


def root_priors(priors: Array, allowed: Mask, explores: bool, gammas: Array, options: Options) -> Array:
    """Return a root's priors with the allowed moves, the temperature and the Dirichlet noise applied."""
    if not allowed.all():
        priors = normalized(priors * allowed)
    if not (explores and priors.any()):
        return priors
    if options.root_temperature != 1:
        flattened = (priors.astype(float) / priors.max()) ** (1 / options.root_temperature)
        priors = normalized(np.maximum(flattened, 1e-30).astype(np.float32) * (priors > 0))
    if options.noise_weight:
        shares, weight = gammas * (priors > 0), options.noise_weight
        noise = shares / shares.sum()
        priors = (((1 - weight) * priors.astype(float)) + (weight * noise)).astype(np.float32)
    return priors


def choose_by_puct(
    node: Node,
    virtual_losses: Counter[int],
    options: Options,
    may_add_edge: bool,
    expected_lead: float,
) -> int | None:
    """Return the move with the highest score.

    `expected_lead` is the root's, as this node's player sees it.
    """
    visits = {action: edge.visits + virtual_losses[action] for action, edge in node.edges.items()}
    node_visits, area = sum(visits.values()), len(node.priors) - 1
    exploration = options.c_puct * math.sqrt(1 + node_visits)
    unvisited_priors, visited_priors, scores = node.priors * may_add_edge, 0.0, {}
    for action, edge in node.edges.items():
        prior, count = float(node.priors[action]), visits[action]
        unvisited_priors[action] = 0 if count else prior
        visited_priors += prior if count else 0
        if count and prior and not node.awaits_evaluation(action, virtual_losses):
            mean = (edge.value_sum - virtual_losses[action]) / count
            mean += score_utility(options, area, edge.mean_lead, expected_lead)
            scores[action] = mean + ((exploration * prior) / (1 + count))
    best_unvisited = int(unvisited_priors.argmax())
    if unvisited_priors[best_unvisited]:
        value, _, lead = node.means()
        mean = value + score_utility(options, area, lead, expected_lead)
        mean -= options.fpu * math.sqrt(visited_priors)
        scores[best_unvisited] = mean + (exploration * float(unvisited_priors[best_unvisited]))
    return max(sorted(scores), key=scores.__getitem__, default=None)


def choose_forced_playout(root: Node, virtual_losses: Counter[int], k: float) -> int | None:
    """Return the lowest move that has some visits, but fewer than `sqrt(k * prior * all visits)`."""
    visits = {action: edge.visits + virtual_losses[action] for action, edge in root.edges.items()}
    total = sum(visits.values())
    visited = (action for action, edge in root.edges.items() if edge.visits)
    return min((a for a in visited if visits[a] ** 2 < k * float(root.priors[a]) * total), default=None)


def draw_moves(root: Node, gumbels: Array) -> dict[int, int]:
    """Return the moves that sequential halving considers, each with the visits that it has so far."""
    best = np.argsort(-(gumbels + gumbel.log_of(root.priors)), kind="stable")[: gumbel.MAX_CONSIDERED]
    return {action: root.edges.get(action, Edge()).visits for action in best.tolist() if root.priors[action]}


def choose_by_halving(
    root: Node,
    virtual_losses: Counter[int],
    considered: dict[int, int],
    gumbels: Array,
    budget: int,
    options: Options,
) -> int | None:
    """Return the move whose turn it is.

    A new phase waits for all evaluations, and until then there is none.
    """
    if not considered:
        return None
    visits, q = np.zeros(len(root.priors), np.int64), np.zeros(len(root.priors))
    expected_lead = root.means()[2]
    for action, edge in root.edges.items():
        if edge.visits and root.priors[action]:
            visits[action], q[action] = edge.visits, edge.value_sum / edge.visits
            q[action] += score_utility(options, len(q) - 1, edge.mean_lead, expected_lead)
    new_visits = {a: (int(visits[a]) + virtual_losses[a]) - earlier for a, earlier in considered.items()}
    scheduled, starts_phase = gumbel.schedule_at(sum(new_visits.values()), len(considered), budget)
    if starts_phase and virtual_losses.total():
        return None
    wanted = max((count for count in new_visits.values() if count <= scheduled), default=0)
    logits = gumbel.improved_logits(root.priors[None], visits[None], q[None], np.array([root.value]))
    due = [action for action in considered if new_visits[action] == wanted]
    ready = [action for action in due if not root.awaits_evaluation(action, virtual_losses)]
    return max(sorted(ready), key=(gumbels + logits[0]).item, default=None)
