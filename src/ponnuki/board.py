"""The Board: all that is not hot, on top of the backend's core.

Each call of the core is atomic. A method that needs several works on a copy, so it is atomic too.
"""

from __future__ import annotations

import copy
import copyreg
import dataclasses
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, Self, SupportsIndex

import numpy as np

from ponnuki import _analysis, symmetry
from ponnuki._backend import core
from ponnuki._common import count, encodings, events
from ponnuki._common.bitboards import by_color, from_actions
from ponnuki._common.chains import Group, as_group, group_at, no_stone_at, stone_at
from ponnuki._common.handicap import handicap_points
from ponnuki._support import checks, pickles, seeds
from ponnuki._support.constants import BLACK, COLOR_NAMES, EMPTY, NO_CAP, WHITE
from ponnuki.coordinates import to_action, to_points, to_rectangle, to_vertex
from ponnuki.planes import encoder_for, observe_globals, one_symmetry
from ponnuki.rules import DEFAULT, Rules, as_rules, default_komi

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ponnuki._analysis.candidates import Analysis
    from ponnuki._analysis.estimate import Estimate, Estimator
    from ponnuki._analysis.solution import Solution
    from ponnuki._support.types import (
        Array,
        ArrayLike,
        Crop,
        DTypeLike,
        EncodingName,
        Events,
        MarkName,
        Mask,
        MaxMoves,
        Move,
        RulesName,
        Seed,
        Size,
        Stones,
    )
    from ponnuki.outcome import Outcome

__all__ = ["Board", "Playouts"]

_MAX_DISCS = 12  # of an analysis's candidates
_MAX_PLAYOUTS = 2**31 - 1
_PICKLE_FORMAT = 4  # the earlier ones list the first five, eight or ten arguments of `Rules`
_INT32 = np.dtype(np.int32)


class Playouts:
    """The results of `Board.playouts`."""

    __slots__ = {
        "moves": "The length of each playout, passes included: int32[count].",
        "ownership": "The mean owner of each point, from -1 (White) to 1 (Black): float64[rows, cols].",
        "scores": "Each playout's area score, komi included: float64[count].",
    }

    def __init__(self, scores: Array, moves: Array, ownership: Array) -> None:
        self.scores: NDArray[np.float64] = scores
        self.moves: NDArray[np.int32] = moves
        self.ownership: NDArray[np.float64] = ownership

    def __repr__(self) -> str:
        return f"<Playouts: {len(self.scores)}, Black wins {np.mean(self.scores > 0):.1%}>"


class Board(core.BoardCore):
    """A game of Go, with its rules and its whole history.

    >>> board = Board(9, "japanese")
    >>> board.play("E5")  # it returns the number of stones captured
    0
    >>> board["E5"], board.why_illegal("E5"), board.vertex(board.undo())
    (1, 'occupied', 'E5')

    `size` is `n` or `(rows, cols)`. `handicap` is a count of stones, placed as GTP does, or a list of
    points; White then moves first. `komi` defaults to that of the rules. The game ends at two passes in a
    row, or at `max_moves`.
    """

    __slots__ = ()

    def __init__(
        self,
        size: Size = 19,
        rules: Rules | RulesName = DEFAULT,
        *,
        komi: float | None = None,
        handicap: SupportsIndex | Iterable[Move] = 0,
        max_moves: MaxMoves = None,
    ) -> None:
        shape, rules = checks.shape(size), as_rules(rules)
        points = [] if type(handicap) is int and handicap == 0 else handicap_points(handicap, shape)
        komi = default_komi(rules, len(points)) if komi is None else checks.komi(komi)
        cap = checks.move_cap(max_moves, shape[0] * shape[1])
        self._start(shape, rules, komi, len(points), cap, type(self) is Board and type(rules) is Rules)
        if points:
            stones = [events.pack(events.STONE, BLACK, point) for point in points]
            self._apply(events.array([*stones, events.pack(events.TURN, WHITE)]))

    @classmethod
    def from_array(
        cls,
        stones: ArrayLike,
        player: SupportsIndex = BLACK,
        rules: Rules | RulesName = DEFAULT,
        *,
        komi: float | None = None,
        ko_point: Move | None = None,
        max_moves: MaxMoves = None,
    ) -> Self:
        """Return a board that starts from an array of -1, 0 and 1.

        `ko_point` is a ko that `player` may not retake at once, or None or -1. A group without liberties is
        refused.
        """
        cells, mover = core.read_stones(stones, "stones"), checks.player(player)
        if cls is Board and komi is None and max_moves is None:
            # The usual call has nothing left to check, and __init__ would be a fifth of its time.
            board, rules = cls.__new__(cls), as_rules(rules)
            board._start(cells.shape, rules, rules.komi, 0, NO_CAP, type(rules) is Rules)
        else:
            board = cls(cells.shape, rules, komi=komi, max_moves=max_moves)
        if not board._load(cells):
            board._apply(events.NONE, needs_liberties=True)  # which names the group in its error
        board.player = mover
        if ko_point is not None and not (isinstance(ko_point, int | np.integer) and ko_point == -1):
            point = to_action(ko_point, cells.shape, "ko_point")
            if not _is_ko(cells, mover, point):
                name = to_vertex(point, cells.shape)
                raise ValueError(f"ko_point must be where {COLOR_NAMES[mover]} could take a ko, not {name}")
            board._apply(events.array([events.pack(events.KO, action=point)]))
        return board

    @classmethod
    def from_text(
        cls,
        diagram: str,
        player: SupportsIndex = BLACK,
        rules: Rules | RulesName = DEFAULT,
        *,
        komi: float | None = None,
        ko_point: Move | None = None,
        max_moves: MaxMoves = None,
    ) -> Self:
        """Like `from_array`, for what `str(board)` prints, or bare rows of `X O .` or `B W .`.

        A diagram has only the stones. `from_string` reads the turn and all the rest too.
        """
        from ponnuki._diagrams import text

        stones = text.parse(diagram)
        return cls.from_array(stones, player, rules, komi=komi, ko_point=ko_point, max_moves=max_moves)

    @classmethod
    def from_string(cls, text: str) -> Self:
        """Return the position that `to_string` wrote. A bad one raises a ValueError that names the field."""
        from ponnuki._common import one_line

        position = one_line.read(text)
        shape, area, player = position.stones.shape, position.stones.size, position.player
        # This checks the stones and the ko point.
        history = Board.from_array(position.stones, player, ko_point=position.ko_point).events.tolist()
        for side, taken in zip((BLACK, WHITE), position.prisoners, strict=True):
            history += events.prisoners(side, taken, area)
        if position.is_cleaning_up:
            two_passes = [events.pack(events.MOVE, passer, area) for passer in (player, -player)]
            history += [*two_passes, events.pack(events.RESUME)] * count.CLEANUP_PASS_PAIRS
        passers = [position.button] * bool(position.button) + [player, -player][2 - position.passes :]
        for passer in passers:
            history += [events.pack(events.TURN, passer), events.pack(events.MOVE, passer, area)]
        if passers or position.is_cleaning_up:
            history.append(events.pack(events.TURN, player))
            history += [] if position.ko_point is None else [events.pack(events.KO, action=position.ko_point)]
        cap = len(events.moves(events.array(history))) if position.is_at_move_cap else None
        terms: dict[str, Any] = {"komi": position.komi, "handicap": position.handicap, "max_moves": cap}
        return cls.from_events(history, shape, position.rules, **terms)

    def to_string(self) -> str:
        """Return the position as one line, such as "3x3 3/1X1/3 w - 0 0/0 6.5 japanese".

        It has the size, stones, turn, ko point, passes, prisoners, komi and rules.
        Like FEN, it has no earlier positions, so superko starts afresh from it. A position that play cannot
        reach, such as a record's group with no liberties, raises ValueError.
        """
        from ponnuki._common import one_line

        board = self.copy()
        Board.from_array(board.stones, board.player, ko_point=board.ko_point)  # as `from_string` checks it
        passers = (player for player, action in board.moves if action == board.pass_action)
        is_cleaning_up = count.cleanup_moves(board) is not None
        # A stone that cost no point is worth as much as a prisoner.
        free_black, free_white = count.free_stones(board, board.outcome().dead) if is_cleaning_up else (0, 0)
        position = one_line.Fields(
            stones=board.stones,
            player=board.player,
            ko_point=board.ko_point,
            passes=board.consecutive_passes,
            prisoners=(board.captures(BLACK) + free_black, board.captures(WHITE) + free_white),
            komi=board.komi,
            rules=board.rules,
            handicap=board.handicap,
            button=next(passers, 0) if board.rules.button else 0,
            is_cleaning_up=is_cleaning_up,
            is_at_move_cap=board.is_over and board.consecutive_passes < 2,
        )
        return one_line.write(position)

    @classmethod
    def from_events(
        cls,
        events: ArrayLike,
        size: Size = 19,
        rules: Rules | RulesName = DEFAULT,
        *,
        komi: float | None = None,
        handicap: SupportsIndex = 0,
        max_moves: MaxMoves = None,
    ) -> Self:
        """Return the board that has had these `events`, as `apply_events` carries them out.

        `handicap` is only the number that the rules count, since its stones are among the events.
        """
        shape, rules, board = checks.shape(size), as_rules(rules), cls.__new__(cls)
        area = shape[0] * shape[1]
        stones = checks.integer("handicap", handicap, 0, area)
        komi = default_komi(rules, stones) if komi is None else checks.komi(komi)
        cap = checks.move_cap(max_moves, area)
        board._start(shape, rules, komi, stones, cap, cls is Board and type(rules) is Rules)
        board.apply_events(events)
        return board

    @property
    def events(self) -> Events:
        """Everything that has happened on the board, oldest first, as int32: moves, set-up and turns."""
        return self._events()

    def apply_events(self, events: ArrayLike) -> None:
        """Carry out `events` from a board of this size. A move is made even if the rules forbid it."""
        packed: Any = events
        if not (type(packed) is np.ndarray and packed.dtype is _INT32 and packed.flags.carray):
            packed = checks.integers("events", events, 2**31 - 1).astype(np.int32, order="C")
        if packed.ndim != 1:
            raise ValueError(f"events must be a list of integers, not an array of shape {packed.shape}")
        self._apply(packed)

    def set_up(
        self, black: Iterable[Move] = (), white: Iterable[Move] = (), empty: Iterable[Move] = ()
    ) -> None:
        """Add or remove stones without making a move, as SGF's AB, AW and AE do. Nothing is captured.

        It raises ValueError, and changes nothing, if a chain would be left with no liberty. `undo` takes the
        stones back together with the move before them.
        """
        colors: dict[int, int] = {}
        for name, color, moves in (("black", BLACK, black), ("white", WHITE, white), ("empty", EMPTY, empty)):
            for point in to_points(moves, self.shape, name):
                if colors.setdefault(point, color) != color:
                    raise ValueError(f"{to_vertex(point, self.shape)} cannot be set up in two ways at once")
        added = events.array([events.pack(events.STONE, color, point) for point, color in colors.items()])
        self._apply(added, needs_liberties=True)

    def transformed(self, k: SupportsIndex) -> Self:
        """Return the same game as if it had been played under the symmetry `k` of `ponnuki.symmetry`."""
        played, number = self._events(), int(symmetry.read_symmetries(checks.index("k", k), self.shape, ()))
        board = self._blank(self.rules, self.handicap)
        images = symmetry.images_for(self.shape)[number]
        board._apply(events.with_actions(played, images[played >> events.ACTION_SHIFT]))
        return board

    def with_rules(self, rules: Rules | RulesName) -> Self:
        """Return the same game under other rules.

        The komi stays, and so do any moves that the new rules forbid.
        """
        played, board = self._events(), self._blank(as_rules(rules), self.handicap)
        board._apply(played)
        return board

    @property
    def rules(self) -> Rules:
        """The rules, as given. `komi` can differ from theirs."""
        return self._rules

    @property
    def komi(self) -> float:
        """The points added to White's score. It can be set at any time."""
        return self._komi

    @komi.setter
    def komi(self, value: float) -> None:
        self._komi = checks.komi(value)

    @property
    def max_moves(self) -> int | None:
        """The number of moves at which the game ends, or None."""
        return None if self._cap == NO_CAP else self._cap

    @property
    def moves(self) -> list[tuple[int, int]]:
        """The `(player, action)` of each move so far."""
        return events.moves(self._events())

    __iter__ = None  # or Python would iterate by indexing

    def vertex(self, action: Move) -> str:
        """Return the name of an action on this board, such as "D4" or "pass"."""
        return to_vertex(to_action(action, self.shape), self.shape)

    def group(self, action: Move) -> Group:
        """Return the chain that has a stone on this point. Raises ValueError if there is none."""
        group = group_at(self, action)
        if group.color == EMPTY:
            raise no_stone_at(action, self.shape)
        return group

    def chains(self) -> list[Group]:
        """Return every chain as a `Group`, in the order of their first stones."""
        return [as_group(chain, self.shape) for chain in self._chains()]

    def ownership(self, dead: Iterable[Move] = (), seki: Iterable[Move] = ()) -> Stones:
        """Return BLACK, WHITE or 0 for each point: the living stones and what they surround."""
        board = self.copy()
        return count.exact_count(board, *count.dead_and_seki(board, dead, seki))[2]

    def outcome(self, dead: Iterable[Move] | None = None, seki: Iterable[Move] = ()) -> Outcome:
        """Return who wins and by how much, if the game ends here.

        >>> print(Board.from_text(". X . O . .", komi=0.5).outcome())
        W+1.5

        The rules say whether dead stones come off, and if so they are judged. A game that is over is then
        counted as it stands. One that stops short of its passes is first finished on a copy, and one with
        open borders gets an estimate. Give `dead` to name the dead yourself, and any board is counted as it
        stands. A stone in `dead` or `seki` names its chain.
        """
        return _analysis.estimate.outcome_of(self.copy(), dead, seki)

    def result(self, dead: Iterable[Move] | None = None, seki: Iterable[Move] = ()) -> str:
        """Return the `outcome` as SGF spells a result: "B+3.5", "W+0.5", or "0" for a draw."""
        return str(self.outcome(dead, seki))

    @property
    def winner(self) -> int | None:
        """The winner of the `outcome`: BLACK, WHITE, or 0 for a draw. It is None until the game is over."""
        board = self.copy()
        return board.outcome().winner if board.is_over else None

    def dead_stones(self, seed: Seed = 0) -> list[int]:
        """Return the sorted actions of the stones that the players would take off: `estimate(seed).dead`.

        Small enclosed groups are read out, and playouts judge the rest. Pass-alive stones are never dead.
        """
        return self._estimator(seed).dead

    def final_score(self, seed: Seed = 0) -> float:
        """Return the count with the `dead_stones` taken off, whatever the rules say about those.

        Once the borders are closed, this is `estimate(seed).score`.
        """
        return self._estimator(seed).final_score()

    def estimate(self, seed: Seed = 0) -> Estimate:
        """Return the dead stones, the sekis, the ownership and the score, and how sure they are.

        It works in mid-game too.
        """
        return self._estimator(seed).estimate()

    def _estimator(self, seed: Seed) -> Estimator:
        return _analysis.estimate.Estimator(self.copy(), seeds.key_for(seed))

    def pass_alive(self) -> Stones:
        """Return, as `int8[rows, cols]`, what each colour keeps even if it always passes.

        That is its uncapturable chains (Benson's algorithm) and the small regions that they enclose, dead
        stones included. 0 does not mean dead: most living groups are not pass-alive.
        """
        return _analysis.position.pass_alive(self)

    def ladders(self) -> Mask:
        """Return which stones are in a chain of one or two liberties that a ladder catches.

        Each chain is read alone, whoever is to move. Nets and superko play no part.
        """
        caught = np.zeros(self.shape, bool)
        core.find_ladders(self, encodings.LADDER_BUDGET, caught)
        return caught

    def ladder(self, stone: Move) -> list[int] | None:
        """Return the actions by which a ladder captures the chain at `stone`, or None if it does not.

        The player to move starts, and the owner resists for as long as possible.
        """
        board = self._uncapped_copy()
        return _analysis.ladder.ladder(board, stone_at(board, stone))

    def solve(
        self,
        stone: Move | None = None,
        *,
        within: tuple[Move, Move] | None = None,
        region: Iterable[Move] | None = None,
        max_nodes: SupportsIndex = 3_000_000,
    ) -> Solution:
        """Read out the life or death of a group, with `player` to move.

        It is the group that the position is a problem about or, if `stone` is given, just the chain there.
        Play stays in the rectangle `within`, given by two opposite corners, and on the points of `region`.
        The status is "unknown" if it depends on the open board, or if `max_nodes` positions do not settle
        it. The GIL is released.
        """
        board, budget = self._uncapped_copy(), checks.integer("max_nodes", max_nodes, 1)
        board.resume()
        position = _analysis.position.Position(board, by_color(board.pass_alive()))
        limit = position.grid.all
        if within is not None:
            rows, cols = to_rectangle(within, self.shape, "within")
            limit &= from_actions(row * self.shape[1] + col for row in rows for col in cols)
        if region is not None:
            points = from_actions(to_points(region, self.shape, "region"))
            limit &= points | (position.grid.beside(points) & ~position.empty)
        if stone is None:
            return _analysis.solution.solve(position, None, limit, budget)
        point = stone_at(board, stone)
        if region is not None:
            limit |= position.liberties(position.chains(1 << point)[0])
        return _analysis.solution.solve(position, point, limit, budget)

    def _uncapped_copy(self) -> Self:
        """Return the same game with no `max_moves`, so that reading does not run into the end of the game."""
        board = self.copy()
        board._cap = NO_CAP
        return board

    def playouts(
        self, count: SupportsIndex, seed: Seed = None, policy: Literal["uniform", "tactical"] = "uniform"
    ) -> Playouts:
        """Play `count` random games to the end from here, without filling own eyes, and leave the board be.

        With `policy="tactical"` they answer ataris and respect seki, and take a few times as long.
        They use simple ko, no suicide and area scoring, whatever the rules. The GIL is released.
        """
        games = checks.integer("count", count, 1, _MAX_PLAYOUTS)
        is_tactical = checks.choice("policy", policy, ("uniform", "tactical")) == "tactical"
        board = self.copy()
        scores, moves, owned = np.empty(games), np.empty(games, np.int32), np.zeros(self.shape, np.int64)
        core.run_playouts(board, seeds.key_for(seed), is_tactical, scores, moves, owned)
        scores -= board._compensation
        return Playouts(scores, moves, owned / games)

    def observe(
        self,
        encoding: EncodingName = "alphazero",
        *,
        history: int = 8,
        dtype: DTypeLike = bool,
        channels_last: bool = False,
        symmetry: int = 0,
        out: Array | None = None,
    ) -> Array:
        """Return input planes for a network: `(channels, rows, cols)` unless `channels_last`.

        `encoding` is "alphazero", "pgx", "leela", "openspiel", "katago", or a list of feature names such as
        "own" and "liberties". `history` is the number of positions shown, `dtype` is bool, uint8, int8,
        float16 or float32, and `symmetry` is a `k` of `ponnuki.symmetry`.
        """
        encoder = encoder_for(encoding, history, dtype, channels_last)
        if not (type(symmetry) is int and 0 <= symmetry <= 3):
            symmetry = one_symmetry(symmetry, self.shape)
        if out is not None:
            checks.output(out, encoder.encoding.shape_for(self.shape), encoder.encoding.dtype)
        return encoder.one(self, symmetry, out)

    def observe_globals(self) -> NDArray[np.float32]:
        """Return the 19 numbers that go with KataGo's planes: the komi, the rules and the last passes."""
        values: NDArray[np.float32] = observe_globals([self])[0]
        return values

    def to_svg(
        self,
        *,
        ownership: ArrayLike | None = None,
        policy: ArrayLike | None = None,
        dead: Iterable[Move] = (),
        numbers: bool | range | tuple[int, int] = False,
        first_number: SupportsIndex | None = None,
        labels: Mapping[Any, object] | None = None,
        marks: Mapping[Any, MarkName] | None = None,
        caption: str = "",
        crop: Crop = None,
        analysis: Analysis | None = None,
        style: Literal["wood", "print"] = "wood",
        size: SupportsIndex | None = None,
        coordinates: bool = True,
    ) -> str:
        """Return a picture as SVG, with the last move marked. It is a string that a notebook displays.

        `ownership` has a number from -1 to 1 for each point, and `policy` a weight for each point or action.
        The groups in `dead` are faded. `labels` maps points to text, and `marks` to "triangle", "square",
        "circle", "cross" or "selected". `crop` is two opposite corners of the part to draw, or "auto" for the
        part that has stones. An `analysis` of this position shows its candidates and its ownership.

        `style="print"` is black and white, and `size` is the width in pixels.

        `numbers` is True for all the moves, or `(first, last)`. They are drawn as in a book: numbered, on the
        position before the first, with no stone lifted, and with notes such as "12 at 5" below. With
        `first_number=1` the first of them is shown as 1, as in a variation. `caption` goes below the board.
        """
        from ponnuki._diagrams import figures, svg

        board = self.copy()
        faded = set(count.named_chains(board, dead, "dead"))
        last_move = board.last_move if numbers is False else None
        discs = []
        if analysis is not None:
            if not isinstance(analysis, _analysis.candidates.Analysis):
                raise TypeError(f"analysis must be an Analysis, not {checks.show(analysis)}")
            if analysis.board is not None and not np.array_equal(analysis.board.stones, board.stones):
                raise ValueError("analysis must be of this position")
            mover = (analysis.board or board).player
            if ownership is None and analysis.ownership is not None:
                ownership = mover * np.asarray(analysis.ownership)
            discs = [svg.Disc(move.action, move.win_rate, move.visits) for move in analysis[:_MAX_DISCS]]
        return svg.render(
            figures.figure_of(board, numbers, first_number, coordinates),
            last_move=last_move,
            ownership=ownership,
            policy=policy,
            dead=faded,
            discs=discs,
            labels=labels,
            marks=marks,
            caption=caption,
            crop=crop,
            style=style,
            size=size,
            coordinates=coordinates,
        )

    def _repr_svg_(self) -> str:
        return str(self.to_svg())

    def __str__(self) -> str:
        from ponnuki._diagrams import text

        return text.render(self.stones)

    def __repr__(self) -> str:
        board, (rows, cols) = self.copy(), self.shape
        moves = f"{board.move_count} move{'s' * (board.move_count != 1)}"
        turn = "over" if board.is_over else f"{COLOR_NAMES[board.player]} to play"
        return f"<{type(self).__name__} {rows}x{cols}, komi {board.komi:g}, {moves}, {turn}>"

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        if type(self).__getstate__ is not Board.__getstate__:  # a subclass says what is to be copied
            make, arguments, state = self.__reduce__()
            twin: Self = memo.setdefault(id(self), make(*arguments))
            twin.__setstate__(copy.deepcopy(state, memo))
            return twin
        twin = memo[id(self)] = self.copy()
        pickles.restore_attributes(twin, copy.deepcopy(self._added_attributes(), memo))
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        arguments: tuple[Any, ...] = getattr(self, "__getnewargs__", tuple)()
        return copyreg.__newobj__, (type(self), *arguments), self.__getstate__()  # type: ignore[attr-defined]

    def __getstate__(self) -> dict[str, Any]:
        board = self.copy()
        return {
            "format": _PICKLE_FORMAT,
            "shape": self.shape,
            "rules": dataclasses.asdict(self._rules),
            "komi": board._komi,
            "handicap": self.handicap,
            "max_moves": self.max_moves,
            "events": board._events().astype("<i4").tobytes(),
            "attributes": self._added_attributes() or None,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        with pickles.opened(state, "Board", _PICKLE_FORMAT) as fields:
            rows, cols = checks.shape(fields["shape"])
            handicap = checks.integer("handicap", fields["handicap"], 0, rows * cols)
            cap = checks.move_cap(fields["max_moves"], rows * cols)
            packed = np.frombuffer(fields["events"], "<i4").astype(np.int32)
            rules = Rules(**fields["rules"]) if fields["format"] >= 4 else Rules(*fields["rules"])
            if fields["format"] < 3:  # a handicap then lowered any komi
                rules = dataclasses.replace(rules, handicap_komi=0.5)
            self._start((rows, cols), rules, checks.komi(fields["komi"]), handicap, cap, type(self) is Board)
            self._apply(packed)
            pickles.restore_attributes(self, fields["attributes"] or {})


# So that `help(Board)` lists `play` and its kin with the other methods, and not under the backend's class.
for _name, _member in vars(core.BoardCore).items():
    if not _name.startswith("_") and _name not in vars(Board):
        setattr(Board, _name, _member)


def ended_now(board: Board) -> Board:
    """Return a copy of a game that is over, by `max_moves` if need be, so that its outcome is counted."""
    ended = board.copy()
    if not ended.is_over:
        ended._cap = ended.move_count
    return ended


def _is_ko(stones: Stones, player: int, point: int) -> bool:
    if point == stones.size or stones.flat[point] != EMPTY:
        return False
    trial = Board.from_array(stones, player)
    return trial.is_legal(point) and trial.play(point) == 1 and trial.ko_point is not None
