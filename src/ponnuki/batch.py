"""Many games, stepped in one call."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, Any, SupportsIndex, cast

import numpy as np

from ponnuki._analysis.estimate import score_of_ending
from ponnuki._backend import core
from ponnuki._common.batch import BatchArguments, BatchOptions
from ponnuki._support import checks, pickles, seeds
from ponnuki.board import Board
from ponnuki.planes import encoder_for, encoder_options
from ponnuki.rules import DEFAULT, Rules

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ponnuki._support.types import (
        Array,
        ArrayLike,
        DTypeLike,
        EncodingName,
        Mask,
        MaxMoves,
        RulesName,
        Seed,
        Size,
    )

__all__ = ["Batch", "Timestep"]

_PICKLE_FORMAT = 2  # 1 had one komi for all the rows
_MAX_GAMES = 2**30
_OWN_ATTRIBUTES = ("_arguments", "_blank", "_core", "_encoder", "_options")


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


def _komis(komi: Any, count: int) -> Array:
    """Return a checked komi for each row."""
    if not isinstance(komi, list | tuple) and not getattr(komi, "ndim", 0):
        return np.full(count, checks.komi(komi))
    if len(komi) != count:
        raise ValueError(f"komi must be one number, or one for each of {count} rows, not {len(komi)}")
    return np.array([checks.komi(one) for one in (komi if isinstance(komi, list | tuple) else komi.tolist())])


class Batch:
    """`count` games of one size and one set of rules, which a single call steps and encodes.

    >>> batch = Batch(256, size=9)
    >>> batch.step(batch.sample()).observation.shape
    (256, 17, 9, 9)

    `komi` is one number, or one for each row. The plane options are those of `Board.observe`. A game that
    ends is scored by `Board.outcome`. With `autoreset`, its row starts a new one within that step. Results do
    not depend on `threads`. `seed` is for `sample`.
    """

    def __init__(
        self,
        count: SupportsIndex,
        size: Size = 19,
        rules: Rules | RulesName = DEFAULT,
        *,
        komi: ArrayLike | None = None,
        encoding: EncodingName = "alphazero",
        history: int = 8,
        dtype: DTypeLike = bool,
        channels_last: bool = False,
        max_moves: MaxMoves = "auto",
        autoreset: bool = True,
        threads: SupportsIndex = 1,
        seed: Seed = None,
    ) -> None:
        blank = Board(size, rules, max_moves=max_moves)
        encoder = encoder_for(encoding, history, dtype, channels_last)
        self._start(count, blank, komi, encoder, bool(autoreset), threads, seeds.key_for(seed))

    def _start(
        self,
        count: object,
        blank: Board,
        komi: ArrayLike | None,
        encoder: core.Encoder,
        autoreset: bool,
        threads: object,
        key: int,
    ) -> None:
        games, workers = checks.integer("count", count, 1, _MAX_GAMES), checks.threads(threads)
        encoding = encoder.encoding
        if blank.is_over:
            raise ValueError("max_moves must be at least 1 in a Batch, not 0")
        bytes_per_point = 22 + (encoding.channels * encoding.dtype.itemsize) + (encoding.channels // 8)
        checks.memory(games * (1000 + blank.pass_action * bytes_per_point), f"count of {games}")
        komis = _komis(blank.komi if komi is None else komi, games)
        self._blank, self._encoder = blank, encoder
        self._arguments = BatchArguments(games, blank.shape, encoding)
        self._options = BatchOptions(komis, autoreset, workers, key, score_of_ending)
        self._core = core.BatchCore(blank, encoder, self._arguments, self._options)

    def __len__(self) -> int:
        return len(self._options.komis)

    def __repr__(self) -> str:
        (rows, cols), name = self._blank.shape, self._encoder.encoding.name
        planes = name if isinstance(name, str) else "custom"
        return f"<Batch of {len(self)} {rows}x{cols} games, {planes} planes>"

    def reset(self, where: ArrayLike | None = None) -> Timestep:
        """Start new games, and report on all rows.

        `where` is a bool mask or a list of rows; None means all. `reset([])` only reports.
        """
        rows = np.arange(len(self)) if where is None else checks.rows("where", where, len(self))
        timestep = self._new_timestep()
        self._core.reset(rows, timestep)
        return timestep

    def step(self, actions: ArrayLike, out: Timestep | None = None) -> Timestep:
        """Play one action in each game. `out` is an earlier Timestep, whose arrays are written again.

        One illegal action raises IllegalMoveError, which names its row, and no game advances.
        """
        if out is None:
            out = self._new_timestep()
        elif not isinstance(out, Timestep):
            raise TypeError(f"out must be a Timestep from an earlier call, not {type(out).__name__}")
        self._core.step(actions, out)
        return out

    def _new_timestep(self) -> Timestep:
        arrays = {name: np.empty(shape, dtype) for name, (shape, dtype) in self._arguments.outputs.items()}
        return (_KataGoTimestep if "globals" in arrays else Timestep)(**arrays)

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
        """Start row `i` from a board's position, history and komi. The rules and the cap stay the batch's."""
        row, position, cap = self._row(i), self._same_shaped(board).copy(), self._blank.max_moves
        if position.rules.button != self._blank.rules.button:  # its passes count differently
            position = position.with_rules(self._blank.rules)
        if position.consecutive_passes >= 2 or (cap is not None and position.move_count >= cap):
            cause = "two passes" if position.consecutive_passes >= 2 else f"max_moves, {cap}"
            raise ValueError(f"board must be a running game, but this one has reached {cause}")
        self._core.write(row, position, False)

    def _row(self, i: SupportsIndex) -> int:
        return checks.integer("i", i, 0, len(self) - 1)

    def _same_shaped(self, board: object) -> Board:
        if not isinstance(board, Board):
            raise TypeError(f"board must be a Board, not {checks.show(board)}")
        if board.shape != self._blank.shape:
            raise ValueError(f"board must have the batch's shape {self._blank.shape}, not {board.shape}")
        return board

    def __getstate__(self) -> dict[str, Any]:
        games, stream = self._core.read(range(len(self)))
        return {
            "format": _PICKLE_FORMAT,
            "blank": self._blank,
            "komis": self._options.komis.tolist(),
            "encoding": encoder_options(self._encoder),
            "autoreset": self._options.autoreset,
            "threads": self._options.threads,
            "stream": stream,
            "games": games,
            "attributes": pickles.added_attributes(self, _OWN_ATTRIBUTES),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        with pickles.opened(state, "Batch", _PICKLE_FORMAT) as fields:
            stored, games = fields["blank"], list(fields["games"])
            blank = Board(stored.shape, stored.rules, max_moves=stored.max_moves)
            komi = fields["komis"] if fields["format"] >= 2 else stored.komi
            encoder = encoder_for(*fields["encoding"])
            key = checks.integer("stream", fields["stream"], 0, seeds.WORD)
            self._start(len(games), blank, komi, encoder, bool(fields["autoreset"]), fields["threads"], key)
            for row, (current, finished) in enumerate(games):
                self._core.write(row, self._same_shaped(current), False)
                if finished is not None:
                    self._core.write(row, self._same_shaped(finished), True)
            pickles.restore_attributes(self, fields.get("attributes", {}))
