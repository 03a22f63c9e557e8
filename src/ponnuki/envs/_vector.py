"""The Gymnasium vector environment."""

from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from ponnuki._support import checks
from ponnuki._support.types import Array, ArrayLike, Mask, Move
from ponnuki.batch import Timestep
from ponnuki.board import Board
from ponnuki.coordinates import to_action
from ponnuki.envs._game import RENDER_MODES, EnvGame, checked_render_mode
from ponnuki.errors import IllegalMoveError


class GoVectorEnv(gymnasium.vector.VectorEnv[Any, Any, Any]):
    """Many games of Go for one agent against a fixed opponent. `envs.vector_env` makes one."""

    metadata = {  # noqa: RUF012
        "render_modes": RENDER_MODES,
        "render_fps": 2,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }
    _max_steps: int | None = None  # also for a stored pickle, which may lack it

    def __init__(
        self,
        count: int,
        game: EnvGame,
        opponent: Callable[[Board], Move] | None,
        batch_opponent: Callable[[Timestep], ArrayLike] | None,
        player: int,
        illegal: str,
        threads: int,
        render_mode: str | None,
        max_steps: int | None,
        autoreset_mode: AutoresetMode | str,
    ) -> None:
        self.metadata = self.metadata | {"autoreset_mode": AutoresetMode(autoreset_mode)}
        if max_steps is not None:
            self._max_steps = checks.integer("max_episode_steps", max_steps, 1)
        for name, function in ("opponent", opponent), ("batch_opponent", batch_opponent):
            if function is not None and not callable(function):
                raise TypeError(f"{name} must be a function, or None, not {checks.show(function)}")
        if opponent is not None and batch_opponent is not None:
            raise ValueError("opponent and batch_opponent must not both be given")
        self._opponent, self._batch_opponent, self._player = opponent, batch_opponent, checks.player(player)
        self._illegal_loses = checks.choice("illegal", illegal, ("raise", "lose")) == "lose"
        self._game, self._threads, self._pass = game, threads, game.start.pass_action
        self._batch = game.batch(count, threads, None)
        self.num_envs, self.render_mode = len(self._batch), checked_render_mode(render_mode)
        self.single_action_space = gymnasium.spaces.Discrete(self._pass + 1)
        self.single_observation_space = gymnasium.spaces.Box(0, 1, game.plane_shape, game.dtype.type)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self._is_running, self._opponent_view = False, self._batch.reset([])
        self._masks = self._opponent_view.legal_mask.copy()
        self._ended: dict[int, Board] = {}  # the games that are waiting to be replaced, by row

    def board(self, i: int) -> Board:
        """Return a copy of the game in row `i`."""
        running = self._batch.board(i)
        return self._ended.get(int(i), running).copy()

    def action_masks(self) -> Mask:
        """Return the legal actions, under the name that maskable algorithms look for."""
        return self._masks.copy()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        rows = self._rows_in(options["reset_mask"]) if options and "reset_mask" in options else None
        number = None if seed is None else checks.index("seed", seed, "one integer for all the rows")
        super().reset(seed=number)
        if rows is not None and len(rows) < self.num_envs:
            seen = self._reset_rows(rows)
            return seen.observation, self._info(seen)
        self._is_running, self._ended, self._steps = False, {}, np.zeros(self.num_envs, np.int64)
        self._batch = self._game.batch(self.num_envs, self._threads, self.np_random)
        self._restart(range(self.num_envs))
        seen = self._batch.reset([])
        if self._game.start.player != self._player:
            seen = self._batch.step(self._answers(seen))
        self._is_running = True
        return seen.observation, self._info(seen)

    def _rows_in(self, mask: Any) -> list[int]:
        if not (isinstance(mask, np.ndarray) and mask.dtype == bool and mask.shape == (self.num_envs,)):
            raise ValueError(f"reset_mask must be an array of {self.num_envs} bools, not {checks.show(mask)}")
        if not (self._is_running or mask.all()):
            raise gymnasium.error.ResetNeeded("call reset() for all the rows before resetting some")
        rows: list[int] = np.flatnonzero(mask).tolist()
        return rows

    def _reset_rows(self, rows: list[int]) -> Timestep:
        """Start new games in some rows, with any opening move of the opponent's, and show all the rows."""
        self._is_running = False  # if the opponent fails, those games are left halfway
        self._restart(rows)
        if self._game.start.player != self._player:
            others = sorted(set(range(self.num_envs)).difference(rows))
            answers = np.asarray(self._answers(self._batch.reset([]), others))
            for row in rows:
                opened = self._game.start.copy()
                opened.play(answers[row])
                self._batch.set_board(row, opened)
        self._is_running, self._steps[rows] = True, 0
        self._ended = {row: self._ended[row] for row in set(self._ended).difference(rows)}
        seen = self._batch.reset([])
        for row, board in self._ended.items():
            self._show_end(seen, row, board)
        return seen

    def _replace_ended_games(
        self, last_observations: Array, last_info: dict[str, Any]
    ) -> tuple[Array, dict[str, Any]]:
        """Reset within the step. Return the new observations, and an info that has the final ones."""
        rows = list(self._ended)
        seen = self._reset_rows(rows)
        info = self._info(seen)
        for row in rows:
            names = [name for name in last_info if not name.startswith("_") and last_info[f"_{name}"][row]]
            final_info = {name: last_info[name][row] for name in names}
            self._add_info(info, {"final_obs": last_observations[row], "final_info": final_info}, row)
        return seen.observation, info

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Mask, Mask, dict[str, Any]]:
        if not self._is_running:
            raise gymnasium.error.ResetNeeded("call reset() to start the games")
        mode = self.metadata["autoreset_mode"]
        if mode == AutoresetMode.DISABLED and self._ended:
            raise gymnasium.error.ResetNeeded(
                f"the game in row {min(self._ended)} is over; reset it with reset_mask"
            )
        moves, forfeits = self._read(actions)
        seen, batch = self._play_round(moves, list(forfeits)), self._batch
        if self._max_steps is not None:
            self._steps += 1
            self._steps[list(self._ended)] = 0
        is_out_of_steps = np.zeros(self.num_envs, bool)
        if self._max_steps is not None:
            is_out_of_steps = self._steps >= self._max_steps
        ended_rows = np.flatnonzero(seen.terminated | is_out_of_steps).tolist()
        self._ended = {row: batch.board(row) for row in ended_rows}
        for row, (board, _) in forfeits.items():
            self._ended[row] = board
            seen.terminated[row], seen.truncated[row], seen.score[row] = True, False, np.nan
        for row, board in self._ended.items():
            self._show_end(seen, row, board)
        seen.truncated |= is_out_of_steps
        is_scored = ~np.isnan(seen.score)
        rewards = np.where(is_scored, np.sign(seen.score) * self._player, 0.0)
        rewards[list(forfeits)] = -1
        info = self._info(seen)
        if is_scored.any():
            info["score"], info["_score"] = np.where(is_scored, seen.score, 0.0), is_scored
        for row, (_, reason) in forfeits.items():
            self._add_info(info, {"illegal": reason}, row)
        observations = seen.observation
        if mode == AutoresetMode.SAME_STEP and self._ended:
            observations, info = self._replace_ended_games(observations, info)
        if self.render_mode == "human":
            self.render()
        return observations, rewards, seen.terminated, seen.truncated, info

    def _play_round(self, moves: Array, forfeited: list[int]) -> Timestep:
        """Play the agent's moves and the answers. A new game starts where its first mover has the turn."""
        batch, restarting = self._batch, list(self._ended)
        agent_opens = self._game.start.player == self._player
        between = batch.step(moves, self._opponent_view)
        self._is_running = False  # if the opponent fails, the games are left halfway through a step
        if restarting and not agent_opens:
            self._restart(restarting)
            between = batch.reset([])  # resets nothing, and shows the games
        idle = [*forfeited, *restarting] if agent_opens else forfeited
        seen = batch.step(self._answers(between, idle))
        if restarting and agent_opens:
            self._restart(restarting)
            seen = batch.reset([])
        self._is_running = True
        return seen

    def _read(self, actions: ArrayLike) -> tuple[Array, dict[int, tuple[Board, str]]]:
        """Return the moves for the batch, and the game and the reason for each that forfeits."""
        moves = self._one_a_row("actions", actions, list(self._ended))
        forfeits: dict[int, tuple[Board, str]] = {}
        is_legal = self._masks[np.arange(self.num_envs), moves]
        if not self._illegal_loses:
            return moves, forfeits
        for row in np.flatnonzero(~is_legal).tolist():
            board = self._batch.board(row)
            try:
                board.play(moves[row])
            except IllegalMoveError as error:
                forfeits[row], moves[row] = (board, error.reason), self._pass
        return moves, forfeits

    def _one_a_row(self, name: str, actions: ArrayLike, ignored: list[int] | Mask) -> Array:
        """Return the actions with a pass in the ignored rows, where any integer will do."""
        if np.shape(actions) != (self.num_envs,):
            raise ValueError(f"{name} must have shape ({self.num_envs},), not {np.shape(actions)}")
        numbers = np.asarray(actions)
        if numbers.dtype.kind in "iu" and not checks.hides_a_bool(actions):
            actions = numbers = numbers.copy()
            numbers[ignored] = 0
        moves = checks.integers(name, actions, self._pass)
        moves[ignored] = self._pass
        return moves

    def _restart(self, rows: range | list[int]) -> None:
        for row in rows:
            self._batch.set_board(row, self._game.start)

    def _answers(self, timestep: Timestep, idle: list[int] | None = None) -> ArrayLike:
        """Return the opponent's actions. The games in the `idle` rows no longer matter."""
        if self._opponent is None and self._batch_opponent is None:
            return self._batch.sample(eyes=False, passes=False)
        is_waiting = ~timestep.terminated
        is_waiting[idle or []] = False
        if self._batch_opponent is not None:
            timestep.legal_mask[:, -1] = True
            return self._one_a_row("the opponent's actions", self._batch_opponent(timestep), ~is_waiting)
        answers = np.full(self.num_envs, self._pass)
        if self._opponent is not None:
            for row in np.flatnonzero(is_waiting).tolist():
                answers[row] = to_action(self._opponent(self._batch.board(row)), self._game.start.shape)
        return answers

    def _show_end(self, seen: Timestep, row: int, board: Board) -> None:
        """The last position is shown from the agent's side, whoever ended the game, and allows a pass."""
        self._game.board = board
        seen.observation[row] = self._game.planes(self._player)
        seen.legal_mask[row] = np.arange(self._pass + 1) == self._pass
        if seen.globals is not None:
            seen.globals[row] = self._game.extras(self._player)["globals"]

    def _info(self, seen: Timestep) -> dict[str, Any]:
        self._masks = seen.legal_mask
        info = {"action_mask": seen.legal_mask.astype(np.int8), "_action_mask": np.ones(self.num_envs, bool)}
        if seen.globals is not None:
            info |= {"globals": seen.globals, "_globals": np.ones(self.num_envs, bool)}
        return info

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        frames = []
        for row in range(self.num_envs):
            self._game.board = self.board(row)
            frames.append(self._game.render(self.render_mode))
        return None if self.render_mode == "human" else tuple(frames)
