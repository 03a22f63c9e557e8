"""Turns the statistics at the roots into policy targets and moves. docs/search.md has the formulas."""

from __future__ import annotations

import numpy as np

from ponnuki._common import gumbel
from ponnuki._common.search import Options, RootStatistics, score_utility
from ponnuki._support.types import Array, Mask

SMALLEST_GAMMA = 1e-30  # of the Dirichlet noise; a smaller one could make a prior of 0
_LCB_DEVIATIONS = 5
_LCB_VISIT_SHARE = 0.15  # of the most visited move's, for a move to be chosen by its bound


def keep_allowed(roots: RootStatistics, allowed: Mask) -> None:
    """Remove the moves that are not allowed, which may have visits from earlier runs."""
    removed = roots.visits * ~allowed
    before, after = 1 + roots.visits.sum(axis=1), 1 + (roots.visits - removed).sum(axis=1)
    roots.values[:] = ((roots.values * before) - (roots.q * removed).sum(axis=1)) / after
    roots.leads[:] = ((roots.leads * before) - (roots.move_leads * removed).sum(axis=1)) / after
    roots.visits *= allowed
    roots.by_move *= allowed
    priors = roots.search_priors * allowed
    is_changed = (priors != roots.search_priors).any(axis=1) & priors.any(axis=1)
    priors[is_changed] /= priors[is_changed].sum(axis=1, keepdims=True)
    roots.search_priors[:] = priors


def utilities_of(roots: RootStatistics, options: Options) -> Array:
    """Return each move's mean value, with any score utility."""
    if not options.score_weight:
        return roots.q
    area = roots.visits.shape[1] - 1
    utilities: Array = roots.q + score_utility(options, area, roots.move_leads, roots.leads[:, None])
    return utilities


def by_visits(roots: RootStatistics, options: Options, explores: Mask, uses_lcb: bool) -> tuple[Array, Array]:
    """Return the policies and the actions of PUCT."""
    visits, utilities = roots.visits, utilities_of(roots, options)
    actions = _best_of_the_most(visits, utilities)
    if options.forced_playouts:
        visits = np.where(explores[:, None], _pruned(roots, utilities, actions, options), visits)
    if uses_lcb:
        actions = _by_lower_confidence_bound(roots, utilities, visits)
    totals = visits.sum(axis=1, keepdims=True)
    policies = np.divide(visits, totals, out=roots.search_priors.copy(), where=totals > 0, dtype=np.float32)
    return policies, np.where(totals[:, 0] > 0, actions, roots.search_priors.argmax(axis=1))


def _pruned(roots: RootStatistics, utilities: Array, best: Array, options: Options) -> Array:
    """Return the visits after KataGo's policy target pruning.

    Each move but the best loses as many visits as it can while its PUCT score stays below the best move's.
    """
    rows, totals = np.arange(len(best)), roots.visits.sum(axis=1, keepdims=True)
    exploration = options.c_puct * np.sqrt(1 + totals) * roots.search_priors
    best_score = utilities[rows, best] + (exploration[rows, best] / (1 + roots.visits[rows, best]))
    margin = best_score[:, None] - utilities
    fewest = np.floor(np.divide(exploration, margin, out=np.full(margin.shape, np.inf), where=margin > 0))
    fewest[rows, best] = np.inf
    pruned: Array = np.minimum(roots.visits, fewest).astype(np.int64)
    return pruned


def margins_of(roots: RootStatistics) -> Array:
    """Return how far each move's lower confidence bound lies below its value."""
    visits = np.maximum(roots.visits, 1).astype(float)
    # The second term keeps a move with one or two visits from looking certain.
    variance = np.maximum(roots.mean_squares - (roots.q**2), 0) + (2 / (1 + (visits**3)))
    margins: Array = _LCB_DEVIATIONS * np.sqrt(variance / visits)
    return margins


def _by_lower_confidence_bound(roots: RootStatistics, utilities: Array, counted_visits: Array) -> Array:
    bounds = utilities - margins_of(roots)
    has_enough = counted_visits >= _LCB_VISIT_SHARE * counted_visits.max(axis=1, keepdims=True)
    actions: Array = np.where(has_enough, bounds, -np.inf).argmax(axis=1)
    return actions


def by_halving(
    roots: RootStatistics, options: Options, earlier_visits: Array, gumbels: Array
) -> tuple[Array, Array]:
    """Return the improved policies, and the actions that won the sequential halving."""
    utilities = utilities_of(roots, options)
    logits = gumbel.improved_logits(roots.search_priors, roots.visits, utilities, roots.network_values)
    new_visits = np.where(roots.search_priors > 0, roots.visits - earlier_visits, -1)
    return _softmax(logits), _best_of_the_most(new_visits, gumbels + logits)


def _best_of_the_most(counts: Array, scores: Array) -> Array:
    """Return the action with the highest count, and among those the one with the highest score."""
    actions: Array = np.where(counts == counts.max(axis=1, keepdims=True), scores, -np.inf).argmax(axis=1)
    return actions


def _softmax(logits: Array) -> Array:
    """Return the softmax of each row. A row that is all -inf becomes all 0."""
    weights = np.exp(logits - np.nan_to_num(logits.max(axis=1, keepdims=True)))
    shares: Array = (weights / np.maximum(weights.sum(axis=1, keepdims=True), 1)).astype(np.float32)
    return shares


def sampled(policies: Array, actions: Array, temperatures: Array, rng: np.random.Generator) -> Array:
    """Draw each row's action in proportion to `policy ** (1 / temperature)`, or at 0 keep the one given."""
    # The greatest log weight plus Gumbel noise is a fair draw, and nothing overflows at any temperature.
    noise = rng.gumbel(size=policies.shape) * temperatures[..., None]
    drawn = (gumbel.log_of(policies) + noise).argmax(axis=1)
    return np.where((temperatures > 0) & policies.any(axis=1), drawn, actions)
