"""The hot methods and the properties of `Board`, which is a subclass. A lock keeps each call atomic."""

from collections.abc import Iterable
from typing import Any, Self, SupportsIndex, cast

import numpy as np

from ponnuki import errors
from ponnuki._common import events
from ponnuki._common.count import exact_score
from ponnuki._fallback import flood
from ponnuki._fallback.arrays import written
from ponnuki._fallback.game import Game, State
from ponnuki._fallback.scoring import count_territory, safe_marks
from ponnuki._support import checks, locks, pickles
from ponnuki._support.constants import BLACK, EMPTY, WHITE
from ponnuki._support.types import Array, Events, Mask, Move, Shape, Stones
from ponnuki.coordinates import to_action
from ponnuki.rules import TAXES, Rules
from ponnuki.symmetry import sources_for


class BoardCore:
    __slots__ = ("_own_game",)
    _own_game: Game

    @property
    def _game(self) -> Game:
        try:
            return self._own_game
        except AttributeError:
            raise errors.not_initialized(self) from None

    @property
    def _state(self) -> State:
        with locks.BOARDS:
            return self._game.state

    @property
    def _rules(self) -> Rules:
        return self._game.rules

    @property
    def _komi(self) -> float:
        return self._game.komi

    @_komi.setter
    def _komi(self, komi: float) -> None:
        self._game.komi = komi

    def _snapshot(self) -> Game:
        game = self._game
        with locks.BOARDS:
            return game.copy()

    def _with_game(self, game: Game) -> Self:
        """Return a board of the same class, with the same added attributes, that holds this game."""
        board = object.__new__(type(self))
        object.__setattr__(board, "_own_game", game)
        pickles.restore_attributes(board, self._added_attributes())
        return board

    def _blank(self, rules: Rules, handicap: int) -> Self:
        return self._with_game(Game(self.shape, rules, handicap, self._cap, self._komi))

    def _start(
        self, shape: Shape, rules: Rules, komi: float, handicap: int, cap: int, is_acyclic: bool = False
    ) -> None:
        if hasattr(self, "_own_game"):
            raise errors.already_initialized(self)
        object.__setattr__(self, "_own_game", Game(shape, rules, handicap, cap, komi))

    def _apply(self, packed: Events, needs_liberties: bool = False) -> None:
        """Carry out all the events, or none. With `needs_liberties`, no chain may be left without one."""
        game = self._game
        with locks.BOARDS:
            trial = game.copy() if len(packed) > 1 or needs_liberties else game  # one event is atomic
            for event in packed.tolist():
                if not trial.is_valid(event):
                    raise errors.bad_event(event)
                trial.apply(event)
            if needs_liberties:
                for chain, liberties in flood.all_chains(trial.cells, trial.neighbors):
                    if not liberties:
                        raise errors.no_liberties(min(chain), game.shape)
            vars(game).update(vars(trial))

    def _load(self, stones: Stones) -> bool:
        """Set up an array's stones on an empty board. Tell whether every chain has a liberty."""
        if stones.shape != self.shape or self._game.newest is not None:
            raise errors.not_empty(self)
        self._apply(events.set_up(stones))
        return all(liberties for _, liberties in flood.all_chains(self._cells(), self._game.neighbors))

    def _events(self) -> Events:
        return events.array(self._snapshot().events())

    def _read_move(self, action: Move, player: SupportsIndex | None) -> tuple[int, int]:
        """Return the action, and the player or 0 for whoever is to move."""
        return to_action(action, self._game.shape), 0 if player is None else checks.player(player)

    def play(self, action: Move, player: SupportsIndex | None = None) -> int:
        """Make a move, and return the number of opposing stones that it captures.

        >>> Board.from_text(". X O .").play("D1")
        1

        `action` may also be `(row, col)`, a vertex such as "D4", or "pass". `player` moves out of turn.
        Raises IllegalMoveError, and then changes nothing.
        """
        game, (point, mover) = self._game, self._read_move(action, player)
        with locks.BOARDS:
            mover = mover or game.state.player
            if reason := game.refusal(point, mover):
                raise errors.illegal_move(mover, point, game.shape, reason)
            before = self.captures(mover)
            game.apply(events.pack(events.MOVE, mover, point))
            return self.captures(mover) - before

    def undo(self) -> int:
        """Take back the last move, and return its action. It raises IndexError if there is none.

        >>> board = Board(3)
        >>> board.play("B2"), board.undo(), board.move_count
        (0, 4, 0)

        Everything is as it was before that move. Handicap stones and other starting stones stay.
        """
        game = self._game
        with locks.BOARDS:
            if not game.state.move_count:
                raise errors.nothing_to_undo()
            return game.undo()

    def copy(self) -> Self:
        """Return an independent board with the same history."""
        return self._with_game(self._snapshot())

    def _added_attributes(self) -> dict[str, Any]:
        return pickles.added_attributes(self, BoardCore.__slots__)

    def resume(self) -> None:
        """Let a game go on after two passes.

        It does nothing in a running game, and raises ValueError in one that has reached `max_moves`.
        """
        game = self._game
        with locks.BOARDS:
            if game.state.move_count >= game.cap:
                raise errors.cannot_resume(game.cap)
            if game.is_over:
                game.apply(events.pack(events.RESUME))

    def is_legal(self, action: Move, player: SupportsIndex | None = None) -> bool:
        """Tell whether `play` would accept this move. A point off the board raises ValueError."""
        return BoardCore.why_illegal(self, action, player) is None

    def why_illegal(self, action: Move, player: SupportsIndex | None = None) -> str | None:
        """Return why `play` would refuse this move, as `IllegalMoveError.reason` says it, or None."""
        game, (point, mover) = self._game, self._read_move(action, player)
        with locks.BOARDS:
            return game.refusal(point, mover or game.state.player)

    def liberties_after(self, action: Move, player: SupportsIndex | None = None) -> int:
        """Return the liberties that a stone's chain would have after this move, without playing it.

        It is 0 for a suicide. Ko makes no difference. An occupied point, or a pass, raises ValueError.
        """
        (point, mover), game = self._read_move(action, player), self._snapshot()
        if point == game.area or game.cells[point] != EMPTY:
            raise errors.not_an_empty_point(point, game.shape)
        game.apply(events.pack(events.MOVE, mover or game.state.player, point))
        return len(flood.chain_at(game.cells, game.neighbors, point)[1]) if game.cells[point] else 0

    def legal_mask(self, *, eyes: bool = True, out: Mask | None = None) -> Mask:
        """Return which of the `rows * cols + 1` actions are legal. In a finished game, none is.

        `eyes=False` also leaves out the mover's own eyes. `out` is a bool array to write into.
        """
        game = self._game
        with locks.BOARDS:
            return written(game.legal_mask(bool(eyes)), out)

    def legal_actions(self, *, eyes: bool = True) -> Array:
        """Return the actions that `legal_mask` allows, in order, so the pass is last."""
        return BoardCore.legal_mask(self, eyes=eyes).nonzero()[0]

    def canonical_key(self) -> tuple[int, int]:
        """Return `(key, k)`: the least `key` over the symmetries, and which one.

        Positions that are the same but for a symmetry get one key. `ponnuki.symmetry` with `k` turns this
        board's planes, policies and actions into that common orientation. Of equal keys, the lowest `k` is
        chosen.
        """
        game = self._snapshot()
        return min((game.key_after(sources), k) for k, sources in enumerate(sources_for(game.shape).tolist()))

    def score(self, dead: Iterable[Move] = (), seki: Iterable[Move] = ()) -> float:
        """Return Black's points minus White's, counting the board exactly as it stands.

        A stone in `dead` names its whole chain, and all other stones count as alive. A stone in `seki` says
        that its group has no territory, for the few sekis that do not show in their shape.
        """
        return exact_score(cast("Any", self._with_game(self._snapshot())), dead, seki)

    def _count(
        self, dead: list[int], seki: list[int], sekis_by_shape: bool, tax: int, owners: Stones
    ) -> tuple[int, int]:
        """Write each point's owner once the dead are removed. Return Black's tax on groups, and White's."""
        cells = self._cells()
        marks, black, white = count_territory(cells, self.shape, dead, seki, sekis_by_shape, TAXES[tax])
        owners.flat[:] = marks
        return black, white

    def captures(self, player: SupportsIndex) -> int:
        """Return the stones that this player has taken, the opponent's suicides included."""
        state = self._state
        return state.black_captures if checks.player(player) == BLACK else state.white_captures

    @property
    def shape(self) -> Shape:
        """`(rows, cols)`."""
        return self._game.shape

    @property
    def pass_action(self) -> int:
        """The action that passes: `rows * cols`."""
        return self._game.area

    @property
    def handicap(self) -> int:
        """The number of handicap stones."""
        return self._game.handicap

    @property
    def _compensation(self) -> float:
        with locks.BOARDS:
            return self._game.compensation

    @property
    def _cap(self) -> int:
        return self._game.cap

    @_cap.setter
    def _cap(self, cap: int) -> None:
        self._game.cap = cap

    @property
    def player(self) -> int:
        """BLACK or WHITE: who is to move. Giving the turn to the other player lifts any ko."""
        return self._state.player

    @player.setter
    def player(self, value: SupportsIndex) -> None:
        game, player = self._game, checks.player(value)
        with locks.BOARDS:
            if player != game.state.player:
                game.apply(events.pack(events.TURN, player))

    @property
    def move_count(self) -> int:
        """The number of moves so far, passes included."""
        return self._state.move_count

    @property
    def consecutive_passes(self) -> int:
        """The passes since the last stone or `resume`: 0, 1 or 2."""
        return self._state.passes

    @property
    def is_over(self) -> bool:
        """Whether two passes or `max_moves` have ended the game."""
        with locks.BOARDS:
            return self._game.is_over

    @property
    def ko_point(self) -> int | None:
        """The action that would retake a ko at once, or None."""
        return self._state.ko

    @property
    def last_move(self) -> int | None:
        """The last action, or None."""
        game = self._game
        with locks.BOARDS:
            entry = game.last_move_entry()
        return None if entry is None else events.unpack(entry.event)[2]

    @property
    def last_captured(self) -> list[int]:
        """The points that the last move emptied, in order."""
        game = self._game
        with locks.BOARDS:
            entry = game.last_move_entry()
        return [] if entry is None else sorted(entry.emptied)

    @property
    def hash(self) -> int:
        """A 64-bit Zobrist hash of the stones, the same on every backend, platform and release."""
        return self._state.hash

    @property
    def key(self) -> int:
        """A 64-bit hash of the stones, the player, the ko point, the passes and the button."""
        with locks.BOARDS:
            return self._game.key

    def _cells(self) -> list[int]:
        game = self._game
        with locks.BOARDS:
            return game.cells.copy()

    @property
    def stones(self) -> Stones:
        """A new `int8[rows, cols]` array of BLACK, WHITE and EMPTY."""
        return np.array(self._cells(), np.int8).reshape(self.shape)

    def _chain(self, action: Move) -> tuple[int, list[int], list[int]]:
        point, cells = to_action(action, self.shape), self._cells()
        if point == len(cells) or cells[point] == EMPTY:
            return EMPTY, [], []
        stones, liberties = flood.chain_at(cells, self._game.neighbors, point)
        return cells[point], sorted(stones), liberties

    def liberty_counts(self) -> Array:
        """Return, as `int32[rows, cols]`, the liberties of each stone's chain."""
        counts = flood.liberty_counts(self._cells(), self._game.neighbors)
        return np.array(counts, np.int32).reshape(self.shape)

    def __getitem__(self, point: Move, /) -> int:
        """Return BLACK, WHITE or EMPTY for `board["E5"]`, `board[row, col]` or `board[action]`."""
        action = to_action(point, self.shape, "point")
        if action == self.pass_action:
            raise errors.not_a_point()
        with locks.BOARDS:
            return self._game.cells[action]

    def _chains(self) -> list[tuple[int, list[int], list[int]]]:
        cells = self._cells()
        chains = flood.all_chains(cells, self._game.neighbors)
        return [(cells[stones[0]], sorted(stones), liberties) for stones, liberties in chains]

    def _pass_alive(self, out: Stones) -> bool:
        """Write `Board.pass_alive` into `out`, and tell whether the game is played out.

        It is if all is pass-alive, but for neutral points that touch both colours.
        """
        game = self._snapshot()
        out.flat[:] = marks = safe_marks(game.cells, game.neighbors, game.rules.suicide)
        return all(
            game.cells[point] == EMPTY
            and {BLACK, WHITE} <= {game.cells[other] for other in game.neighbors[point]}
            for point, mark in enumerate(marks)
            if mark == EMPTY
        )
