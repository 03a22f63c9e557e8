"""The PettingZoo environment."""

import copy
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from ponnuki._support.constants import BLACK, WHITE
from ponnuki._support.types import Array
from ponnuki.board import Board
from ponnuki.envs._game import RENDER_MODES, EnvGame, checked_render_mode

_PLAYERS = {"black_0": BLACK, "white_0": WHITE}
_AGENTS = {player: agent for agent, player in _PLAYERS.items()}


class GoAECEnv(AECEnv):  # type: ignore[misc]
    """Go for two agents. `envs.pettingzoo_env` makes one."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": "ponnuki_go_v0",
        "render_modes": RENDER_MODES,
        "render_fps": 2,
        "is_parallelizable": False,
    }

    def __init__(self, game: EnvGame, render_mode: str | None) -> None:
        super().__init__()
        self._game, self.render_mode = game, checked_render_mode(render_mode)
        self.possible_agents = list(_PLAYERS)
        actions, dtype = game.board.pass_action + 1, game.dtype.type
        self.action_spaces: dict[str, Any] = {agent: spaces.Discrete(actions) for agent in _PLAYERS}
        parts: dict[str, Any] = {
            "observation": spaces.Box(0, 1, game.plane_shape, dtype),
            "action_mask": spaces.Box(0, 1, (actions,), np.int8),
        }
        if game.global_count:
            largest = 2 + (actions / 20)  # the komi is clipped, and then scaled
            parts["globals"] = spaces.Box(-largest, largest, (game.global_count,))
        self.observation_spaces = {agent: spaces.Dict(**copy.deepcopy(parts)) for agent in _PLAYERS}
        self.reset()

    @property
    def board(self) -> Board:
        """A copy of the game."""
        return self._game.board.copy()

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._game.restart()
        self.agents = self.possible_agents.copy()
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._update()

    def observe(self, agent: str) -> dict[str, Array]:
        player = _PLAYERS[agent]
        return {"observation": self._game.planes(player), **self._game.extras(player)}

    def step(self, action: Any) -> None:
        if not self.agents:
            raise RuntimeError("the game is over and both agents have left it; call reset() to start another")
        if self._game.board.is_over:
            self._was_dead_step(action)
            return
        self._game.board.play(action)
        self._update()
        self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def _update(self) -> None:
        blacks_reward, info = self._game.result_for(BLACK)
        self.rewards = {agent: (player * blacks_reward) + 0.0 for agent, player in _PLAYERS.items()}
        self.infos = {agent: info.copy() for agent in _PLAYERS}
        self.terminations = dict.fromkeys(self.agents, self._game.board.is_over)
        self.truncations = dict.fromkeys(self.agents, self._game.is_truncated)
        self.agent_selection = _AGENTS[self._game.board.player]

    def render(self) -> Any:
        return self._game.render(self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""
