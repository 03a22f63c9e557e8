"""What the environments share: a board, its planes, its result and its pictures."""

from typing import Any

import numpy as np

from ponnuki._common.handicap import star_points
from ponnuki._support import checks, pickles
from ponnuki._support.constants import BLACK, WHITE
from ponnuki._support.types import Array, DTypeLike, EncodingName, MaxMoves, RulesName, Seed, Size
from ponnuki.batch import Batch
from ponnuki.board import Board
from ponnuki.planes import encoder_for, encoder_options
from ponnuki.rules import Rules

RENDER_MODES = ["ansi", "human", "rgb_array"]
_PICKLE_FORMAT = 1


class EnvGame:
    def __init__(
        self,
        size: Size,
        rules: Rules | RulesName,
        *,
        komi: float | None = None,
        handicap: Any = 0,
        max_moves: MaxMoves = "auto",
        encoding: EncodingName = "alphazero",
        history: int = 8,
        dtype: DTypeLike = bool,
        channels_last: bool = False,
    ) -> None:
        self.start = Board(size, rules, komi=komi, handicap=handicap, max_moves=max_moves)
        if self.start.max_moves in (0, 1):
            raise ValueError(f"max_moves must give each player a move, not be {max_moves}")
        self.board = self.start.copy()
        self._use_planes(encoding, history, dtype, channels_last)

    def _use_planes(
        self, encoding: EncodingName, history: int, dtype: DTypeLike, channels_last: bool
    ) -> None:
        encoder = encoder_for(encoding, history, dtype, channels_last)
        self.plane_shape, self.dtype = encoder.encoding.shape_for(self.board.shape), encoder.encoding.dtype
        self.global_count, self._plane_options = encoder.encoding.global_count, encoder_options(encoder)

    def batch(self, count: int, threads: int, seed: Seed) -> Batch:
        """Return a batch with this game's rules and planes, whose rows wait at the end of a game."""
        encoding, history, dtype, channels_last = self._plane_options
        return Batch(
            count,
            self.start.shape,
            self.start.rules,
            komi=self.start.komi,
            encoding=encoding,
            history=history,
            dtype=dtype,
            channels_last=channels_last,
            max_moves=self.start.max_moves,
            autoreset=False,
            threads=threads,
            seed=seed,
        )

    def restart(self) -> None:
        self.board = self.start.copy()

    def _seen_by(self, player: int) -> Board:
        view = self.board.copy()
        # OpenSpiel's planes have no point of view, and its last one says who is really to move.
        if self._plane_options[0] != "openspiel":
            view.player = player
        return view

    def planes(self, player: int) -> Array:
        """Return the planes with `player`'s stones as its own, whoever is to move."""
        encoding, history, dtype, channels_last = self._plane_options
        return self._seen_by(player).observe(
            encoding, history=history, dtype=dtype, channels_last=channels_last
        )

    def extras(self, player: int) -> dict[str, Array]:
        """Return what goes with the planes: the action mask, and for KataGo's the globals."""
        extras = {"action_mask": self.action_mask(player)}
        if self.global_count:
            extras["globals"] = self._seen_by(player).observe_globals()
        return extras

    def action_mask(self, player: int) -> Array:
        return (self.board.legal_mask() & (player == self.board.player)).astype(np.int8)

    @property
    def is_truncated(self) -> bool:
        return self.board.is_over and self.board.consecutive_passes < 2

    def result_for(self, player: int) -> tuple[float, dict[str, Any]]:
        """Return the reward and the info."""
        if not self.board.is_over:
            return 0.0, {}
        outcome = self.board.outcome()
        return float(player * outcome.winner), {"score": outcome.score}

    def render(self, mode: str | None) -> Any:
        if mode == "human":
            print(self.board)
        elif mode is not None:
            return str(self.board) if mode == "ansi" else draw(self.board)
        return None

    def __getstate__(self) -> dict[str, Any]:
        return {"format": _PICKLE_FORMAT, **vars(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        with pickles.opened(state, "environment", _PICKLE_FORMAT) as fields:
            self.start, self.board = fields["start"], fields["board"]
            if not (isinstance(self.start, Board) and isinstance(self.board, Board)):
                raise TypeError("its games are not Boards")
            if self.board.shape != self.start.shape:
                raise ValueError("its games differ in shape")
            self._use_planes(*fields["_plane_options"])


def game_for(size: Size, rules: Rules | RulesName, options: dict[str, Any]) -> EnvGame:
    """Return the game for an environment's options, or raise for one that is unknown."""
    known = EnvGame.__init__.__kwdefaults__ or {}
    if unknown := options.keys() - known.keys():
        raise TypeError(
            f"an environment has no option {min(unknown)!r}; those of its game are {', '.join(known)}"
        )
    return EnvGame(size, rules, **options)


def checked_render_mode(mode: str | None) -> str | None:
    return None if mode is None else checks.choice("render_mode", mode, RENDER_MODES)


_WOOD, _INK, _SHELL, _RED = (227, 187, 107), (22, 22, 22), (248, 248, 244), (224, 60, 49)


def draw(board: Board) -> Array:
    rows, cols = board.shape
    cell = 25 if max(rows, cols) <= 40 else 7
    half = cell // 2
    image = np.full((rows * cell, cols * cell, 3), _WOOD, np.uint8)
    image[half::cell, half:-half] = image[half:-half, half::cell] = _INK
    tiles = image.reshape(rows, cell, cols, cell, 3).swapaxes(1, 2)
    distance = np.hypot(*(np.indices((cell, cell)) - half)) / cell

    def paint(points: Array | list[int], radius: float, color: tuple[int, int, int]) -> None:
        places = np.divmod(np.array(points, int), cols)
        cover = np.clip((radius - distance) * cell + 0.5, 0, 1)[..., None]
        tiles[places] = cover * color + (1 - cover) * tiles[places]

    paint(star_points(board.shape), 0.12, _INK)
    paint(np.flatnonzero(np.isin(board.stones, (BLACK, WHITE))), 0.48, _INK)
    paint(np.flatnonzero(board.stones == WHITE), 0.44, _SHELL)
    if board.last_move is not None and board.last_move != board.pass_action:
        paint([board.last_move], 0.16, _RED)
    return image
