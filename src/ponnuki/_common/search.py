"""What a search tells its backend, what the backend reports, and the evaluations that both refuse."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from collections.abc import Callable

    from ponnuki._support.types import Array, Mask


class Options(NamedTuple):
    """The options of `Search`, checked."""

    c_puct: float
    fpu: float
    score_weight: float
    noise_weight: float
    root_temperature: float
    forced_playouts: float
    uses_gumbel: bool
    evaluates_endings: bool
    reevaluates_roots: bool
    symmetries: bool
    max_nodes: int
    threads: int
    key: int  # of the random numbers
    judge: Callable[[Any], Any]  # returns the Outcome of a finished board


class RootArrays(NamedTuple):
    """What each row's root is to do. `Search` writes these, and the backend reads them as it selects."""

    simulations_left: Array  # the backend counts this down
    explores: Mask  # whether noise, the temperature and forced playouts apply
    allowed: Mask  # for each action
    gammas: Array  # for each action, a gamma variate for the Dirichlet noise
    gumbels: Array  # for each action, its Gumbel noise


class SelfPlayOptions(NamedTuple):
    """The options of `self_play` that decide each move, checked."""

    simulations: int
    fast_simulations: int
    full_share: float
    resign: float
    temperature: Callable[[int], float]  # by the number of moves so far
    alpha: float  # of the Dirichlet noise
    shares_alpha: bool  # whether that is divided among the legal moves
    gumbel_scale: float
    uses_lcb: bool


@dataclasses.dataclass(eq=False, slots=True)
class RunningGame:
    """A game of self-play. The backend replaces its board, and adds to its lists, at each move."""

    board: Any
    policies: list[Array | None]
    values: list[float]
    move_limit: int
    stones_to_pass: float
    may_resign: bool
    would_resign: int = 0
    has_ended: bool = False


def score_utility(options: Options, area: int, lead: Any, expected_lead: Any) -> Any:
    """Return what a lead adds to a value. It lies between `-score_weight` and `score_weight`."""
    gain = lead - expected_lead
    return (options.score_weight * gain) / (abs(gain) + (area**0.5))


class RootStatistics:
    """Arrays with a row for each root, for its player to move. All are 0 until the root has been evaluated.

    The backend fills `visits`, `ownership` and the three stacked arrays. The others are views of those.
    """

    def __init__(self, rows: int, actions: int, has_ownership: bool = False) -> None:
        self.visits = np.zeros((rows, actions), np.int64)
        self.by_move = np.zeros((3, rows, actions))
        self.priors = np.zeros((2, rows, actions), np.float32)
        self.by_root = np.zeros((4, rows))
        self.ownership = np.full((rows, (actions - 1) * has_ownership), np.nan)  # Black's is positive
        self.q, self.move_leads, self.mean_squares = self.by_move
        self.search_priors, self.network_priors = self.priors
        self.network_values, self.values, self.network_leads, self.leads = self.by_root


_LARGEST_VALUE = 1.01  # rounding can take a value just past 1, and the backends clip it
OUTPUT_NAMES = ("logits", "values", "lead", "ownership")


def check_batch(was_updated: bool, output_count: int, earlier_count: int, score_weight: float) -> None:
    """Raise if a batch cannot be updated with this many arrays.

    `earlier_count` is the number in the search's earlier evaluations, or 0 if it has had none.
    """
    if was_updated:
        raise ValueError("these leaves have already been updated")
    if earlier_count not in (0, output_count):
        expected, given = (", ".join(OUTPUT_NAMES[:count]) for count in (earlier_count, output_count))
        raise ValueError(f"every evaluation must have the arrays of the first, ({expected}), not ({given})")
    if score_weight and output_count < 3:
        raise ValueError("with a score_weight, an evaluation must have a lead: (logits, values, lead)")


def check_outputs(
    masks: Mask, logits: Array, values: Array, lead: Array | None = None, ownership: Array | None = None
) -> None:
    """Raise for the first number that a search cannot use. The logits of a finished game are ignored."""
    is_running = np.asarray(masks.any(axis=1))
    is_bad = (np.isnan(logits) | (logits == np.inf)) & is_running[:, None]
    _refuse("logits", logits, is_bad, "finite or -inf")
    _refuse("values", values, ~(np.abs(values) <= _LARGEST_VALUE), "from -1 to 1")
    if lead is not None:
        _refuse("lead", lead, ~np.isfinite(lead), "finite")
    if ownership is not None:
        _refuse("ownership", ownership, ~(np.abs(ownership) <= _LARGEST_VALUE), "from -1 to 1")
    has_no_move = is_running & ~(np.isfinite(logits) & masks).any(axis=1)
    if has_no_move.any():
        raise ValueError(f"logits[{has_no_move.argmax()}] must not be -inf for every legal action")


def _refuse(name: str, numbers: Array, is_bad: Mask, expected: str) -> None:
    if is_bad.any():
        index = tuple(np.argwhere(is_bad)[0].tolist())
        raise ValueError(f"{name}[{', '.join(map(str, index))}] must be {expected}, not {numbers[index]!s}")
