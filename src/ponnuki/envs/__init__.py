"""Go as a PettingZoo or Gymnasium environment. Each needs the extra of that name.

Importing this module registers Gymnasium's ids, such as "ponnuki/Go9x9-v0".
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Literal

from ponnuki._support.constants import BLACK
from ponnuki.envs._game import RENDER_MODES, game_for
from ponnuki.rules import DEFAULT, Rules

if TYPE_CHECKING:
    from gymnasium.vector import AutoresetMode

    from ponnuki._support.types import ArrayLike, Move, RenderMode, RulesName, Size
    from ponnuki.batch import Timestep
    from ponnuki.board import Board
    from ponnuki.envs._gymnasium import GoEnv
    from ponnuki.envs._pettingzoo import GoAECEnv
    from ponnuki.envs._vector import GoVectorEnv

__all__ = ["gymnasium_env", "pettingzoo_env", "vector_env"]


def pettingzoo_env(
    size: Size = 19,
    rules: Rules | RulesName = DEFAULT,
    *,
    render_mode: RenderMode | None = None,
    **options: Any,
) -> GoAECEnv:
    """Return an AEC environment for the agents "black_0" and "white_0".

    An observation is a dict of "observation" and "action_mask". `render_mode` is "ansi", "human" or
    "rgb_array". The `options` are `komi`, `handicap`, `max_moves`, `encoding`, `history`, `dtype` and
    `channels_last`, as for `Board` and `Batch`, except that channels are last by default.
    """
    with _needing("pettingzoo"):
        from ponnuki.envs._pettingzoo import GoAECEnv
    return GoAECEnv(game_for(size, rules, {"channels_last": True, **options}), render_mode)


def gymnasium_env(
    size: Size = 19,
    opponent: Callable[[Board], Move] | None = None,
    rules: Rules | RulesName = DEFAULT,
    *,
    player: int = BLACK,
    illegal: Literal["raise", "lose"] = "raise",
    render_mode: RenderMode | None = None,
    last_pass: bool = False,
    **options: Any,
) -> GoEnv:
    """Return an environment in which the agent is `player`, and `opponent(board)` answers each move.

    With no opponent, that is a random legal stone outside its own eyes. `info["action_mask"]` has the legal
    actions; another one raises, or loses the game. A finished game's mask is all False, or with `last_pass`
    allows the pass. The `options` are those of `pettingzoo_env`, with channels first by default.
    """
    with _needing("gymnasium"):
        from ponnuki.envs._gymnasium import GoEnv
    return GoEnv(game_for(size, rules, options), opponent, player, illegal, render_mode, last_pass)


def vector_env(
    count: int,
    size: Size = 19,
    opponent: Callable[[Board], Move] | None = None,
    rules: Rules | RulesName = DEFAULT,
    *,
    batch_opponent: Callable[[Timestep], ArrayLike] | None = None,
    player: int = BLACK,
    illegal: Literal["raise", "lose"] = "raise",
    threads: int = 1,
    render_mode: RenderMode | None = None,
    max_episode_steps: int | None = None,
    autoreset_mode: AutoresetMode | Literal["NextStep", "SameStep", "Disabled"] = "NextStep",
    **options: Any,
) -> GoVectorEnv:
    """Return a Gymnasium VectorEnv of `count` games like `gymnasium_env`'s, on one `Batch`.

    `batch_opponent(timestep)` answers in every row at once, in place of `opponent`. After
    `max_episode_steps` of the agent's moves a game is truncated with no score, as by Gymnasium's `TimeLimit`.
    `autoreset_mode` is Gymnasium's. By default, the step after a game's end ignores that row's action and
    starts a new game; until then its mask allows only the pass.
    """
    with _needing("gymnasium"):
        from ponnuki.envs._vector import GoVectorEnv
    game = game_for(size, rules, options)
    settings = player, illegal, threads, render_mode, max_episode_steps, autoreset_mode
    return GoVectorEnv(count, game, opponent, batch_opponent, *settings)


def _make(**options: Any) -> GoEnv:
    """Whatever is made by an id may be put in a vector environment."""
    return gymnasium_env(**{"last_pass": True, **options})


# `gymnasium.make` looks here for the modes that it can also offer as lists of frames.
_make.metadata = {"render_modes": RENDER_MODES}  # type: ignore[attr-defined]


def _make_vec(num_envs: int, **options: Any) -> GoVectorEnv:
    return vector_env(num_envs, **options)


def _register() -> None:
    import gymnasium

    for name, size in {"Go": 19, "Go9x9": 9, "Go13x13": 13, "Go19x19": 19}.items():
        if (env_id := f"ponnuki/{name}-v0") not in gymnasium.registry:
            makers: dict[str, Any] = {
                "entry_point": f"{__name__}:_make",
                "vector_entry_point": f"{__name__}:_make_vec",
            }
            gymnasium.register(env_id, kwargs={"size": size}, **makers)


@contextlib.contextmanager
def _needing(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"this environment needs the {extra} extra: pip install {extra}") from error


with contextlib.suppress(ImportError):
    _register()
