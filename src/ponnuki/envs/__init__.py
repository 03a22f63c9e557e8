"""Go as a PettingZoo or Gymnasium environment. Each needs the extra of that name."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Literal

from ponnuki._support.constants import BLACK
from ponnuki.envs._game import EnvGame
from ponnuki.rules import DEFAULT, Rules

if TYPE_CHECKING:
    from ponnuki._support.types import Move, Size
    from ponnuki.board import Board
    from ponnuki.envs._gymnasium import GoEnv
    from ponnuki.envs._pettingzoo import GoAECEnv

__all__ = ["gymnasium_env", "pettingzoo_env"]


def pettingzoo_env(
    size: Size = 19, rules: Rules | str = DEFAULT, *, render_mode: str | None = None, **options: Any
) -> GoAECEnv:
    """Return an AEC environment for the agents "black_0" and "white_0", scored by area.

    An observation is a dict of "observation" and "action_mask". `render_mode` is "ansi", "human" or
    "rgb_array". The `options` are `komi`, `handicap`, `max_moves`, `encoding`, `history`, `dtype` and
    `channels_last`, as for `Board` and `Batch`, except that channels are last by default.
    """
    with _needing("pettingzoo"):
        from ponnuki.envs._pettingzoo import GoAECEnv
    return GoAECEnv(EnvGame(size, rules, **{"channels_last": True, **options}), render_mode)


def gymnasium_env(
    size: Size = 19,
    opponent: Callable[[Board], Move] | None = None,
    rules: Rules | str = DEFAULT,
    *,
    player: int = BLACK,
    illegal: Literal["raise", "lose"] = "raise",
    render_mode: str | None = None,
    **options: Any,
) -> GoEnv:
    """Return an environment in which the agent is `player`, and `opponent(board)` answers each move.

    With no opponent, that is a random legal stone outside its own eyes. `info["action_mask"]` has the legal
    actions; another one raises, or loses the game. The `options` are those of `pettingzoo_env`, with
    channels first by default.
    """
    with _needing("gymnasium"):
        from ponnuki.envs._gymnasium import GoEnv
    return GoEnv(EnvGame(size, rules, **options), opponent, player, illegal, render_mode)


@contextlib.contextmanager
def _needing(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"this environment needs the {extra} extra: pip install {extra}") from error
