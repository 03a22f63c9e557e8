from collections.abc import Iterable
from typing import Any, Self, SupportsIndex

import numpy as np
from numpy.typing import NDArray
from typing_extensions import disjoint_base

from ponnuki._support.types import Events, Mask, Move, Shape, Stones
from ponnuki.rules import Rules

@disjoint_base
class BoardCore:
    _komi: float
    _cap: int
    @property
    def _rules(self) -> Rules: ...
    @property
    def _compensation(self) -> float: ...
    @property
    def shape(self) -> Shape:
        """`(rows, cols)`."""
    @property
    def pass_action(self) -> int:
        """The action that passes: `rows * cols`."""
    @property
    def handicap(self) -> int:
        """The number of handicap stones."""
    @property
    def player(self) -> int:
        """BLACK or WHITE: who is to move. Giving the turn to the other player lifts any ko."""
    @player.setter
    def player(self, value: SupportsIndex) -> None: ...
    @property
    def move_count(self) -> int:
        """The number of moves so far, passes included."""
    @property
    def consecutive_passes(self) -> int:
        """The passes since the last stone or `resume`: 0, 1 or 2."""
    @property
    def is_over(self) -> bool:
        """Whether two passes or `max_moves` have ended the game."""
    @property
    def ko_point(self) -> int | None:
        """The action that would retake a ko at once, or None."""
    @property
    def last_move(self) -> int | None:
        """The last action, or None."""
    @property
    def last_captured(self) -> list[int]:
        """The points that the last move emptied, in order."""
    @property
    def stones(self) -> Stones:
        """A new `int8[rows, cols]` array of BLACK, WHITE and EMPTY."""
    @property
    def hash(self) -> int:
        """A 64-bit Zobrist hash of the stones, the same on every backend, platform and release."""
    @property
    def key(self) -> int:
        """A 64-bit hash of the stones, the player, the ko point, the passes and the button."""
    def play(self, action: Move, player: SupportsIndex | None = None) -> int:
        """Make a move, and return the number of opposing stones that it captures.

        >>> Board.from_text(". X O .").play("D1")
        1

        `action` may also be `(row, col)`, a vertex such as "D4", or "pass". `player` moves out of turn.
        Raises IllegalMoveError, and then changes nothing.
        """
    def undo(self) -> int:
        """Take back the last move, and return its action. It raises IndexError if there is none.

        >>> board = Board(3)
        >>> board.play("B2"), board.undo(), board.move_count
        (0, 4, 0)

        Everything is as it was before that move. Handicap stones and other starting stones stay.
        """
    def copy(self) -> Self:
        """Return an independent board with the same history."""
    def resume(self) -> None:
        """Let a game go on after two passes.

        It does nothing in a running game, and raises ValueError in one that has reached `max_moves`.
        """
    def _added_attributes(self) -> dict[str, Any]: ...
    def is_legal(self, action: Move, player: SupportsIndex | None = None) -> bool:
        """Tell whether `play` would accept this move. A point off the board raises ValueError."""
    def why_illegal(self, action: Move, player: SupportsIndex | None = None) -> str | None:
        """Return why `play` would refuse this move, as `IllegalMoveError.reason` says it, or None."""
    def liberties_after(self, action: Move, player: SupportsIndex | None = None) -> int:
        """Return the liberties that a stone's chain would have after this move, without playing it.

        It is 0 for a suicide. Ko makes no difference. An occupied point, or a pass, raises ValueError.
        """
    def __getitem__(self, point: Move, /) -> int: ...
    def _chains(self) -> list[tuple[int, list[int], list[int]]]: ...
    def legal_mask(self, *, eyes: bool = True, out: Mask | None = None) -> Mask:
        """Return which of the `rows * cols + 1` actions are legal. In a finished game, none is.

        `eyes=False` also leaves out the mover's own eyes. `out` is a bool array to write into.
        """
    def legal_actions(self, *, eyes: bool = True) -> NDArray[np.intp]:
        """Return the actions that `legal_mask` allows, in order, so the pass is last."""
    def canonical_key(self) -> tuple[int, int]:
        """Return `(key, k)`: the least `key` over the symmetries, and which one.

        Positions that are the same but for a symmetry get one key. `ponnuki.symmetry` with `k` turns this
        board's planes, policies and actions into that common orientation. Of equal keys, the lowest `k` is
        chosen.
        """
    def score(self, dead: Iterable[Move] = (), seki: Iterable[Move] = ()) -> float:
        """Return Black's points minus White's, counting the board exactly as it stands.

        A stone in `dead` names its whole chain, and all other stones count as alive. A stone in `seki` says
        that its group has no territory, for the few sekis that do not show in their shape.
        """
    def _load(self, stones: Stones) -> bool: ...
    def _blank(self, rules: Rules, handicap: int) -> Self: ...
    def captures(self, player: SupportsIndex) -> int:
        """Return the stones that this player has taken, the opponent's suicides included."""
    def liberty_counts(self) -> NDArray[np.int32]:
        """Return, as `int32[rows, cols]`, the liberties of each stone's chain."""
    def _start(
        self, shape: Shape, rules: Rules, komi: float, handicap: int, cap: int, is_acyclic: bool = False
    ) -> None: ...
    def _apply(self, packed: Events, needs_liberties: bool = False) -> None: ...
    def _events(self) -> Events: ...
    def _chain(self, action: Move) -> tuple[int, list[int], list[int]]: ...
    def _count(
        self, dead: list[int], seki: list[int], sekis_by_shape: bool, tax: int, owners: Stones
    ) -> tuple[int, int]: ...
    def _pass_alive(self, out: Stones) -> bool: ...
    def _check_consistency(self) -> None: ...

__pyx_capi__: dict[str, object]
