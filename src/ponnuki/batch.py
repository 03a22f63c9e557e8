"""Many games, stepped in one call."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, Any, SupportsIndex, cast

import numpy as np

from ponnuki import _encodings, _internal
from ponnuki._backend import core
from ponnuki._support import attributes, checks, pickles, seeds
from ponnuki.board import Board
from ponnuki.rules import DEFAULT, Rules

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ponnuki._support.types import Array, ArrayLike, DTypeLike, Mask, MaxMoves, Seed, Size

_PICKLE_FORMAT = 1
_MAX_GAMES = 2**30
_OWN_ATTRIBUTES = ("_autoreset", "_blank", "_core", "_count", "_encoding", "_fields", "_threads")
_SCALAR_FIELDS = {"player": "i1", "reward": "f4", "terminated": "?", "truncated": "?", "score": "f8"}


@dataclasses.dataclass(eq=False, kw_only=True)
class Timestep:
    """What a `Batch` reports, with one row for each game.

    `observation`, `legal_mask` and `player` describe the position to move from. The rest describe the move
    just made: `reward` is for its player, `terminated` says that it ended the game, `truncated` that the cap
    did so, and `score` is NaN until then. `globals` goes with KataGo's planes, and is None with any others.
    """

    observation: Array
    legal_mask: Mask
    player: NDArray[np.int8]
    reward: NDArray[np.float32]
    terminated: Mask
    truncated: Mask
    score: NDArray[np.float64]
    # Not a field, so that code which goes through the fields meets only arrays.
    globals = cast("NDArray[np.float32] | None", None)


@dataclasses.dataclass(eq=False, kw_only=True)
class _KataGoTimestep(Timestep):
    globals: NDArray[np.float32]


def _final_score(board: Board) -> float:
    return board.outcome().score


class Batch:
    """`count` games of one size and one set of rules, which a single call steps and encodes.

    The plane options are those of `Board.observe`. A game that ends is scored by `Board.outcome`. With
    `autoreset`, its row starts a new one within that step. Results do not depend on `threads`. `seed` is for
    `sample`.
    """

    def __init__(
        self,
        count: SupportsIndex,
        size: Size = 19,
        rules: Rules | str = DEFAULT,
        *,
        komi: float | None = None,
        encoding: str = "alphazero",
        history: int = 8,
        dtype: DTypeLike = bool,
        channels_last: bool = False,
        max_moves: MaxMoves = "auto",
        autoreset: bool = True,
        threads: SupportsIndex = 1,
        seed: Seed = None,
    ) -> None:
        blank = Board(size, rules, komi=komi, max_moves=max_moves)
        recipe = _encodings.get(encoding, history, dtype, channels_last)
        self._start(count, blank, recipe, bool(autoreset), threads, seeds.key_for(seed))

    def _start(
        self,
        count: object,
        blank: Board,
        recipe: _encodings.Encoding,
        autoreset: bool,
        threads: object,
        key: int,
    ) -> None:
        games = checks.integer("count", count, 1, _MAX_GAMES)
        workers = checks.threads(threads)
        if blank.is_over:
            raise ValueError("max_moves must be at least 1 in a Batch, not 0")
        bytes_a_point = 22 + (recipe.channels * recipe.dtype.itemsize) + (recipe.depth // 4)
        checks.memory(games * (1000 + blank.pass_action * bytes_a_point), f"count of {games}")
        self._blank, self._encoding, self._count = blank, recipe, games
        self._autoreset, self._threads = autoreset, workers
        self._fields: dict[str, tuple[tuple[int, ...], np.dtype[Any]]] = {
            "observation": ((games, *recipe.shape_for(blank.shape)), recipe.dtype),
            "legal_mask": ((games, blank.pass_action + 1), np.dtype(bool)),
            **{name: ((games,), np.dtype(dtype)) for name, dtype in _SCALAR_FIELDS.items()},
        }
        if recipe.has_globals:
            self._fields["globals"] = ((games, _encodings.GLOBALS), np.dtype(np.float32))
        self._core = core.BatchCore(games, blank, recipe, autoreset, workers, key, _final_score)

    def __len__(self) -> int:
        return self._count

    def __repr__(self) -> str:
        rows, cols = self._blank.shape
        return f"<Batch of {self._count} {rows}x{cols} games, {self._encoding.name} planes>"

    def reset(self, where: ArrayLike | None = None) -> Timestep:
        """Start new games, and report on all rows.

        `where` is a bool mask or a list of rows; None means all. `reset([])` only reports.
        """
        wanted = np.arange(self._count) if where is None else where
        rows = np.asarray(wanted)
        if rows.ndim != 1 or (rows.dtype == bool and len(rows) != self._count):
            expected = f"a bool mask of length {self._count} or a list of rows"
            raise ValueError(f"where must be {expected}, not an array of shape {rows.shape}")
        rows = (
            np.flatnonzero(rows) if rows.dtype == bool else checks.integers("where", wanted, self._count - 1)
        )
        if where is not None and len(set(rows.tolist())) < len(rows):
            raise ValueError("where must not list a row twice; a mask of 0 and 1 needs the dtype bool")
        timestep, buffers = self._outputs(None)
        self._core.reset(rows, buffers)
        return timestep

    def step(self, actions: ArrayLike, out: Timestep | None = None) -> Timestep:
        """Play one action in each game. `out` is an earlier Timestep, whose arrays are written again.

        One illegal action raises IllegalMoveError, which names its row, and no game advances.
        """
        array = np.asarray(actions)
        if array.shape != (self._count,):
            raise ValueError(f"actions must have shape ({self._count},), not {array.shape}")
        fits_the_core = array.dtype.kind == "i" or (array.dtype.kind == "u" and array.max() < 2**63)
        if not fits_the_core or checks.hides_a_bool(actions):
            array = checks.integers("actions", actions, self._blank.pass_action)
        timestep, buffers = self._outputs(out)
        self._core.step(array.astype(np.intp), buffers)
        return timestep

    def _outputs(self, out: Timestep | None) -> tuple[Timestep, tuple[Array, ...]]:
        if out is None:
            arrays = {name: np.empty(*form) for name, form in self._fields.items()}
            out = (_KataGoTimestep if self._encoding.has_globals else Timestep)(**arrays)
        elif isinstance(out, Timestep):
            arrays = {
                f"out.{name}": checks.output(getattr(out, name), shape, dtype, f"out.{name}")
                for name, (shape, dtype) in self._fields.items()
            }
            checks.disjoint(arrays)
        else:
            raise TypeError(f"out must be a Timestep from an earlier call, not {type(out).__name__}")
        planes, *rest = arrays.values()
        return out, (_encodings.as_bytes(planes), *rest)

    def sample(self, *, eyes: bool = True, passes: bool = True) -> NDArray[np.intp]:
        """Return an action for each game, uniform over its legal ones, the pass included.

        `eyes=False` leaves out the mover's own eyes, and `passes=False` leaves out the pass unless nothing
        else is left. A finished row gets a pass.
        """
        return self._core.sample(bool(eyes), bool(passes))

    def board(self, i: SupportsIndex) -> Board:
        """Return a copy of the game in row `i`."""
        return self._read(i)[0]

    def finished(self, i: SupportsIndex) -> Board:
        """Return the game that last ended in row `i`, with its moves. Raises ValueError if none has."""
        board = self._read(i)[1]
        if board is None:
            raise ValueError(f"no game has ended in row {i} yet")
        return board

    def _read(self, i: SupportsIndex) -> tuple[Board, Board | None]:
        games: list[tuple[Board, Board | None]] = self._core.read([self._row(i)])[0]
        return games[0]

    def set_board(self, i: SupportsIndex, board: Board) -> None:
        """Start row `i` from a board's position and history. The rules, komi and cap stay the batch's."""
        row, position = self._row(i), self._same_shaped(board).copy()
        if position.rules.button != self._blank.rules.button:  # its passes count differently
            position = _internal.under_rules(position, self._blank.rules)
        cap = _internal.move_cap(self._blank)
        if position.consecutive_passes >= 2 or position.move_count >= cap:
            cause = "two passes" if position.consecutive_passes >= 2 else f"max_moves, {cap}"
            raise ValueError(f"board must be a running game, but this one has reached {cause}")
        self._core.write(row, position, False)

    def _row(self, i: SupportsIndex) -> int:
        return checks.integer("i", i, 0, self._count - 1)

    def _same_shaped(self, board: object) -> Board:
        if not isinstance(board, Board):
            raise TypeError(f"board must be a Board, not {checks.show(board)}")
        if board.shape != self._blank.shape:
            raise ValueError(f"board must have the batch's shape {self._blank.shape}, not {board.shape}")
        return board

    def __getstate__(self) -> dict[str, Any]:
        games, stream = self._core.read(range(self._count))
        recipe = self._encoding
        return {
            "format": _PICKLE_FORMAT,
            "blank": self._blank,
            "encoding": (recipe.name, recipe.history, recipe.dtype.name, recipe.channels_last),
            "autoreset": self._autoreset,
            "threads": self._threads,
            "stream": stream,
            "games": games,
            "attributes": attributes.added_to(self, _OWN_ATTRIBUTES),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        with pickles.opened(state, "Batch", _PICKLE_FORMAT) as fields:
            stored, games = fields["blank"], list(fields["games"])
            blank = Board(stored.shape, stored.rules, komi=stored.komi, max_moves=_internal.max_moves(stored))
            recipe = _encodings.get(*fields["encoding"])
            key = checks.integer("stream", fields["stream"], 0, seeds.WORD)
            self._start(len(games), blank, recipe, bool(fields["autoreset"]), fields["threads"], key)
            for row, (current, finished) in enumerate(games):
                self._core.write(row, self._same_shaped(current), False)
                if finished is not None:
                    self._core.write(row, self._same_shaped(finished), True)
            attributes.restore(self, fields.get("attributes", {}))
