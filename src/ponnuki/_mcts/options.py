"""What both backends are told about a search."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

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


def score_utility(options: Options, area: int, lead: Any, expected_lead: Any) -> Any:
    """Return what a lead adds to a value. It lies between `-score_weight` and `score_weight`."""
    gain = lead - expected_lead
    return (options.score_weight * gain) / (abs(gain) + (area**0.5))
