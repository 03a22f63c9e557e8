"""The Gymnasium environment."""

from collections.abc import Callable
from typing import Any

import gymnasium

from ponnuki._support import checks
from ponnuki._support.types import Array, Mask, Move
from ponnuki.board import Board
from ponnuki.envs._game import RENDER_MODES, EnvGame, checked_render_mode
from ponnuki.errors import IllegalMoveError


class GoEnv(gymnasium.Env[Any, Any]):
    """Go for one agent against a fixed opponent. `envs.gymnasium_env` makes one."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 2}  # noqa: RUF012
    _allows_last_pass = _is_forfeited = False  # also for a stored pickle, which may lack them

    def __init__(
        self,
        game: EnvGame,
        opponent: Callable[[Board], Move] | None,
        player: int,
        illegal: str,
        render_mode: str | None,
        last_pass: bool = False,
    ) -> None:
        if opponent is not None and not callable(opponent):
            raise TypeError(f"opponent must be a function of a Board, or None, not {checks.show(opponent)}")
        self._game, self._opponent, self._player = game, opponent, checks.player(player)
        self._illegal_loses = checks.choice("illegal", illegal, ("raise", "lose")) == "lose"
        self.render_mode = checked_render_mode(render_mode)
        self.action_space = gymnasium.spaces.Discrete(game.board.pass_action + 1)
        self.observation_space = gymnasium.spaces.Box(0, 1, game.plane_shape, game.dtype.type)
        self._is_running, self._allows_last_pass = False, bool(last_pass)

    @property
    def board(self) -> Board:
        """A copy of the game."""
        return self._game.board.copy()

    def action_masks(self) -> Mask:
        """Return the legal actions, under the name that maskable algorithms look for."""
        mask = self._game.board.legal_mask() & (not self._is_forfeited)
        mask[-1] |= self._allows_last_pass
        return mask

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        self._game.board, self._is_running = self._answered(self._game.start.copy()), True
        self._is_forfeited = False
        return self._game.planes(self._player), self._game.extras(self._player)

    def step(self, action: Move) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if not self._is_running:
            raise gymnasium.error.ResetNeeded("call reset() to start a game")
        game, board = self._game, self.board
        info: dict[str, Any]
        try:
            board.play(action)
        except IllegalMoveError as error:
            if not self._illegal_loses:
                raise
            reward, info, self._is_running = -1.0, {"illegal": error.reason}, False
            self._is_forfeited = True
        else:
            game.board = self._answered(board)
            (reward, info), self._is_running = game.result_for(self._player), not game.board.is_over
        if self.render_mode == "human":
            self.render()
        info |= game.extras(self._player)
        info["action_mask"][:] = self.action_masks()
        return game.planes(self._player), reward, not self._is_running, game.is_truncated, info

    def _answered(self, board: Board) -> Board:
        """Let the opponent move, if it is its turn."""
        if board.is_over or board.player == self._player:
            return board
        if self._opponent is not None:
            board.play(self._opponent(board.copy()))
        else:
            stones = board.legal_actions(eyes=False)[:-1]
            board.play(self.np_random.choice(stones) if stones.size else board.pass_action)
        return board

    def render(self) -> Any:
        return self._game.render(self.render_mode)
