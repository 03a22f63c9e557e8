"""A game of Go as a Python object: the hot methods and the properties of `Board`, which is its subclass.

Each method reads its arguments first, because that can run Python code. It then does its work in a critical
section, which keeps it atomic where there is no GIL. The methods that engines call for every move are too
short to afford a memoryview, so they write their new arrays through raw pointers.
"""

cimport cython
cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport Py_TYPE, PyObject, PyTypeObject
from libc.stdint cimport int8_t, int32_t, uint8_t, uint64_t
from libc.stdlib cimport free, malloc

from ponnuki._core.rules.cells cimport FILLED, STONE, color_of, opponent, player_of
from ponnuki._core.rules.consistency cimport broken_invariant
from ponnuki._core.rules.game cimport (
    Game, MoveRules, ScoreRules, action_or_pass, apply_event, compensation, event_of, game_copy, game_free,
    game_is_over, game_new, game_replace, give_turn, is_plain_area, is_valid_event, key_of, last_move_entry,
    make_move, point_or_pass, prisoners, resume, set_up_stones, stones_captured, undo_move, unpack_event,
)
from ponnuki._core.rules.history cimport Cursor, Entry, cursor_at_newest, next_older
from ponnuki._core.rules.inspection cimport (
    describe_chain, describe_chains, last_captured_in, liberties_after_stone,
)
from ponnuki._core.rules.legality cimport check_move, write_mask
from ponnuki._core.rules.liberties cimport write_liberty_counts
from ponnuki._core.rules.mask cimport count_points, list_actions
from ponnuki._core.rules.status cimport LEGAL, MAX_SIDE, OUT_OF_MEMORY
from ponnuki._core.rules.symmetry cimport lowest_symmetric_key
from ponnuki._core.rules.union_find cimport Chains, action_at, point_at, pseudo_liberties_of, write_stones
from ponnuki._core.scoring.area cimport count_area
from ponnuki._core.scoring.pass_alive cimport Benson, benson_close, benson_open, mark_pass_alive
from ponnuki._core.scoring.territory cimport count_territory, score_with_all_alive
from ponnuki._core.support.arguments cimport (
    data_of, mask_output, new_grid, plain_integer, read_integer, read_player, refusal,
)

import numpy as np

from ponnuki import coordinates, errors
from ponnuki._common.count import exact_score
from ponnuki._support import pickles
from ponnuki.rules import bonus_for

cdef extern from "Python.h":
    bint PyObject_GC_IsTracked(object instance)
    void PyObject_GC_UnTrack(void* instance)

cnp.import_array()

cdef enum:
    EVENTS_BETWEEN_SIGNALS = 1024

cdef tuple NO_ARGUMENTS = (), REASONS = errors.REASONS


cdef int refuse_uninitialized(BoardCore board) except -1:
    raise errors.not_initialized(board)


cdef Game* copy_or_raise(const Game* source) except NULL:
    cdef Game* game = game_copy(source)
    if game == NULL:
        raise MemoryError
    return game


cdef Game* snapshot(BoardCore board) except NULL:
    with cython.critical_section(board):
        return copy_or_raise(game_of(board))


cdef BoardCore board_like(BoardCore board, const Game* game):
    # Straight to the allocator, so that no subclass's `__new__` runs.
    cdef BoardCore other = <BoardCore>(<PyTypeObject*>BoardCore).tp_new(
        type(board), <PyObject*>NO_ARGUMENTS, NULL
    )
    with cython.critical_section(board):
        other.game, other._rules = copy_or_raise(game), board._rules
    if not PyObject_GC_IsTracked(board):
        PyObject_GC_UnTrack(<void*>other)
    return other


cdef inline bint may_have_attributes(BoardCore board) noexcept:
    """Tell whether a board's class has added a `__dict__` or slots."""
    cdef PyTypeObject* kind = Py_TYPE(board)
    return kind.tp_dictoffset != 0 or kind.tp_basicsize != (<PyTypeObject*>BoardCore).tp_basicsize


cdef Game* new_game(object shape, object rules, int handicap, long long cap) except NULL:
    cdef int rows = read_integer("rows", shape[0], MAX_SIDE), cols = read_integer("cols", shape[1], MAX_SIDE)
    cdef bytes compiled = rules._for_core
    cdef const uint8_t* fields = compiled
    cdef MoveRules moves = MoveRules(fields[0], fields[1], fields[2], cap)
    cdef ScoreRules scoring = ScoreRules(fields[3], fields[4], fields[5], fields[6])
    cdef int bonus = bonus_for(rules, handicap) if handicap else 0
    cdef Game* game = game_new(rows, cols)
    if game == NULL:
        raise MemoryError
    game.rules, game.scoring, game.handicap, game.bonus = moves, scoring, handicap, bonus
    return game


cdef int read_other_move(const Chains* chains, object move, str name) except -1:
    """Return the action for a move that is not a plain integer. Python reads all but the usual spellings."""
    cdef long long row = -1, col = -1
    cdef Py_UCS4 character
    cdef Py_ssize_t place
    if type(move) is tuple and len(<tuple>move) == 2:
        row, col = plain_integer((<tuple>move)[0]), plain_integer((<tuple>move)[1])
    elif type(move) is str and 2 <= len(<str>move) <= 3 and "A" <= (<str>move)[0] <= "Z":
        character, row = (<str>move)[0], 0
        col = -1 if character == "I" else (<int>character - ord("A")) - (character > "I")
        for place in range(1, len(<str>move)):
            character = (<str>move)[place]
            row = (10 * row) + (<int>character - ord("0")) if "0" <= character <= "9" else -MAX_SIDE
        row = chains.rows - row
    if 0 <= row < chains.rows and 0 <= col < chains.cols:
        return (row * chains.cols) + col
    return coordinates.to_action(move, (chains.rows, chains.cols), name)


cdef inline int read_move(BoardCore board, object move, str name="action") except -1:
    cdef Chains* chains = &game_of(board).chains
    cdef long long action = plain_integer(move)
    return action if 0 <= action <= chains.area else read_other_move(chains, move, name)


cdef inline int apply_events(Game* game, const int32_t[::1] packed) except -1:
    cdef Py_ssize_t index
    for index in range(packed.shape[0]):
        reserve_or_raise(game)
        apply_event(game, unpack_event(packed[index]))
        if (index + 1) % EVENTS_BETWEEN_SIGNALS == 0:
            PyErr_CheckSignals()
    return 0


cdef int check_liberties(const Chains* chains) except -1:
    cdef int action, point
    for action in range(chains.area):
        point = point_at(chains, action)
        if (chains.cells[point] & STONE) and pseudo_liberties_of(chains, point) == 0:
            raise errors.no_liberties(action, (chains.rows, chains.cols))
    return 0


cdef class BoardCore:
    def __dealloc__(self):
        game_free(self.game)

    def _start(self, shape, rules, double komi, int handicap, long long cap, bint is_acyclic=False):
        """Give a new board its game.

        The garbage collector skips a board that `is_acyclic`, and its copies. In a Python tree search that
        keeps its boards, visiting them took up to 37% of the time.
        """
        cdef Game* game = new_game(shape, rules, handicap, cap)
        with cython.critical_section(self):
            if self.game == NULL:
                game.komi, self._rules, self.game = komi, rules, game
                if is_acyclic:
                    PyObject_GC_UnTrack(<void*>self)
                return
        game_free(game)
        raise errors.already_initialized(self)

    def _apply(self, const int32_t[::1] packed, bint needs_liberties=False):
        """Carry out all the events, or none. With `needs_liberties`, no chain may be left without one."""
        cdef Game* game = game_of(self)
        cdef Game* trial = NULL
        cdef Py_ssize_t index
        for index in range(packed.shape[0]):
            if not is_valid_event(game, unpack_event(packed[index])):
                raise errors.bad_event(packed[index])
        with cython.critical_section(self):
            if packed.shape[0] < EVENTS_BETWEEN_SIGNALS and not needs_liberties:
                apply_events(game, packed)  # nothing can interrupt so few, so they need no copy
                return
            trial = copy_or_raise(game)
            try:
                apply_events(trial, packed)
                if needs_liberties:
                    check_liberties(&trial.chains)
                game_replace(game, trial)
            finally:
                game_free(trial)

    def _load(self, const int8_t[:, ::1] stones):
        """Set up an array's stones on an empty board. Tell whether every chain has a liberty."""
        cdef Game* game = game_of(self)
        cdef int legality = LEGAL
        cdef bint fits
        with cython.critical_section(self):
            fits = stones.shape[0] == game.chains.rows and stones.shape[1] == game.chains.cols
            fits = fits and game.history.length == 0
            if fits:
                legality = set_up_stones(game, stones)
        if not fits:
            raise errors.not_empty(self)
        if legality == OUT_OF_MEMORY:
            raise MemoryError
        return legality == LEGAL

    def _events(self):
        cdef Cursor cursor
        cdef Py_ssize_t index
        cdef int32_t[::1] view
        cdef Game* game = snapshot(self)
        try:
            view = packed = np.empty(game.history.length, np.int32)
            cursor = cursor_at_newest(&game.history)
            for index in reversed(range(game.history.length)):
                view[index] = event_of(game, next_older(&cursor))
            return packed
        finally:
            game_free(game)

    def play(self, action, player=None):
        """Make a move, and return the number of opposing stones that it captures.

        >>> Board.from_text(". X O .").play("D1")
        1

        `action` may also be `(row, col)`, a vertex such as "D4", or "pass". `player` moves out of turn.
        Raises IllegalMoveError, and then changes nothing.
        """
        cdef int number = read_move(self, action)
        cdef int color = 0 if player is None else color_of(read_player(player))
        cdef Game* game = self.game
        cdef int legality, point = point_or_pass(game, number), captured = 0
        with cython.critical_section(self):
            color = color or game.color
            legality = check_move(game, point, color)
            if legality == LEGAL:
                reserve_or_raise(game)
                captured = stones_captured(make_move(game, point, color, NULL))
        if legality != LEGAL:
            raise refusal(legality, player_of(color), number, game.chains.rows, game.chains.cols, None)
        return captured

    def undo(self):
        """Take back the last move, and return its action. It raises IndexError if there is none.

        >>> board = Board(3)
        >>> board.play("B2"), board.undo(), board.move_count
        (0, 4, 0)

        Everything is as it was before that move. Handicap stones and other starting stones stay.
        """
        cdef Game* game = game_of(self)
        with cython.critical_section(self):
            if game.move_count:
                return action_or_pass(game, undo_move(game))
        raise errors.nothing_to_undo()

    def copy(self):
        """Return an independent board with the same history."""
        board = board_like(self, game_of(self))
        if may_have_attributes(self):
            pickles.restore_attributes(board, self._added_attributes())
        return board

    def _blank(self, rules, int handicap):
        """Return an empty board of the same class, size, komi and cap, with the same added attributes."""
        cdef Game* game = new_game(self.shape, rules, handicap, game_of(self).rules.cap)
        try:
            game.komi = self._komi
            board = board_like(self, game)
        finally:
            game_free(game)
        board._rules = rules
        if may_have_attributes(self):
            pickles.restore_attributes(board, self._added_attributes())
        return board

    def _added_attributes(self):
        return pickles.added_attributes(self)

    def resume(self):
        """Let a game go on after two passes.

        It does nothing in a running game, and raises ValueError in one that has reached `max_moves`.
        """
        cdef Game* game = game_of(self)
        with cython.critical_section(self):
            if game.move_count < game.rules.cap:
                if game_is_over(game):
                    reserve_or_raise(game)
                    resume(game)
                return
        raise errors.cannot_resume(game.rules.cap)

    def is_legal(self, action, player=None):
        """Tell whether `play` would accept this move. A point off the board raises ValueError."""
        cdef int number = read_move(self, action)
        cdef int color = 0 if player is None else color_of(read_player(player))
        with cython.critical_section(self):
            return check_move(self.game, point_or_pass(self.game, number), color or self.game.color) == LEGAL

    def why_illegal(self, action, player=None):
        """Return why `play` would refuse this move, as `IllegalMoveError.reason` says it, or None."""
        cdef int legality, number = read_move(self, action)
        cdef int color = 0 if player is None else color_of(read_player(player))
        with cython.critical_section(self):
            legality = check_move(self.game, point_or_pass(self.game, number), color or self.game.color)
        return None if legality == LEGAL else REASONS[legality - 1]

    def liberties_after(self, action, player=None):
        """Return the liberties that a stone's chain would have after this move, without playing it.

        It is 0 for a suicide. Ko makes no difference. An occupied point, or a pass, raises ValueError.
        """
        cdef int number = read_move(self, action)
        cdef int color = 0 if player is None else color_of(read_player(player))
        cdef Game* game = snapshot(self)
        cdef int point = point_or_pass(game, number)
        try:
            if game.chains.cells[point] & FILLED:
                raise errors.not_an_empty_point(number, self.shape)
            return liberties_after_stone(&game.chains, point, color or game.color)
        finally:
            game_free(game)

    def legal_mask(self, *, eyes=True, out=None):
        """Return which of the `rows * cols + 1` actions are legal. In a finished game, none is.

        `eyes=False` also leaves out the mover's own eyes. `out` is a bool array to write into.
        """
        cdef bint keeps_eyes = eyes
        mask = mask_output(out, game_of(self).chains.area)
        with cython.critical_section(self):
            write_mask(self.game, keeps_eyes, <uint8_t*>data_of(mask))
        return mask

    def legal_actions(self, *, eyes=True):
        """Return the actions that `legal_mask` allows, in order, so the pass is last."""
        cdef bint keeps_eyes = eyes
        cdef int area = game_of(self).chains.area
        cdef cnp.npy_intp count
        cdef uint8_t* mask = <uint8_t*>malloc(area + 1)
        if mask == NULL:
            raise MemoryError
        try:
            with cython.critical_section(self):
                write_mask(self.game, keeps_eyes, mask)
            count = count_points(mask, area) + mask[area]
            actions = cnp.PyArray_SimpleNew(1, &count, cnp.NPY_INTP)
            if count:
                list_actions(mask, area, <Py_ssize_t*>data_of(actions), count)
            return actions
        finally:
            free(mask)

    def canonical_key(self):
        """Return `(key, k)`: the least `key` over the symmetries, and which one.

        Positions that are the same but for a symmetry get one key. `ponnuki.symmetry` with `k` turns this
        board's planes, policies and actions into that common orientation. Of equal keys, the lowest `k` is
        chosen.
        """
        cdef uint64_t key
        cdef int k
        with cython.critical_section(self):
            k = lowest_symmetric_key(game_of(self), &key)
        return key, k

    def score(self, dead=(), seki=()):
        """Return Black's points minus White's, counting the board exactly as it stands.

        A stone in `dead` names its whole chain, and all other stones count as alive. A stone in `seki` says
        that its group has no territory, for the few sekis that do not show in their shape.
        """
        cdef int area
        cdef bint is_plain = is_plain_area(game_of(self))
        if dead is not NO_ARGUMENTS or seki is not NO_ARGUMENTS or (not is_plain and self._rules.cleanup):
            return exact_score(board_like(self, self.game), dead, seki)
        if not is_plain:
            copy = snapshot(self)
            try:
                return score_with_all_alive(copy)
            finally:
                game_free(copy)
        with cython.critical_section(self):
            if not count_area(&game_of(self).chains, &area):
                raise MemoryError
            return area - compensation(self.game)

    def _count(self, list dead, list seki, bint sekis_by_shape, int tax, int8_t[:, ::1] owners):
        """Write each point's owner once the dead are removed. Return Black's tax on groups, and White's."""
        cdef Game* game = snapshot(self)
        try:
            return count_territory(&game.chains, dead, seki, sekis_by_shape, tax, &owners[0, 0])
        finally:
            game_free(game)

    def _pass_alive(self, int8_t[:, ::1] out):
        """Write `Board.pass_alive` into `out`, and tell whether the game is played out."""
        cdef Game* game = snapshot(self)
        cdef Benson benson
        cdef bint is_played_out
        if not benson_open(&benson, &game.chains):
            game_free(game)
            raise MemoryError
        with nogil:
            is_played_out = mark_pass_alive(&benson, &game.chains, game.rules.allows_suicide, &out[0, 0])
            benson_close(&benson)
            game_free(game)
        return is_played_out

    def captures(self, player):
        """Return the stones that this player has taken, the opponent's suicides included."""
        cdef int victim = opponent(color_of(read_player(player)))
        with cython.critical_section(self):
            return prisoners(game_of(self), victim)[0]

    def _chain(self, action):
        cdef int number = read_move(self, action)
        cdef Game* game = snapshot(self)
        try:
            return describe_chain(game, point_or_pass(game, number))
        finally:
            game_free(game)

    def __getitem__(self, point):
        """Return BLACK, WHITE or EMPTY for `board["E5"]`, `board[row, col]` or `board[action]`."""
        cdef int action = read_move(self, point, "point")
        if action == self.game.chains.area:
            raise errors.not_a_point()
        with cython.critical_section(self):
            return player_of(self.game.chains.cells[point_at(&self.game.chains, action)])

    def _chains(self):
        cdef Game* game = snapshot(self)
        try:
            return describe_chains(game)
        finally:
            game_free(game)

    def liberty_counts(self):
        """Return, as `int32[rows, cols]`, the liberties of each stone's chain."""
        cdef Chains* chains = &game_of(self).chains
        result = new_grid(chains.rows, chains.cols, cnp.NPY_INT32)
        with cython.critical_section(self):
            if not write_liberty_counts(chains, <int32_t*>data_of(result)):
                raise MemoryError
        return result

    def _check_consistency(self):
        cdef const char* broken
        with cython.critical_section(self):
            broken = broken_invariant(game_of(self))
        if broken != NULL:
            raise AssertionError(f"this no longer holds: {broken.decode()}")

    @property
    def shape(self):
        """`(rows, cols)`."""
        return game_of(self).chains.rows, self.game.chains.cols

    @property
    def pass_action(self):
        """The action that passes: `rows * cols`."""
        return game_of(self).chains.area

    @property
    def handicap(self):
        """The number of handicap stones."""
        return game_of(self).handicap

    @property
    def _compensation(self):
        with cython.critical_section(self):
            return compensation(game_of(self))

    @property
    def _komi(self):
        with cython.critical_section(self):
            return game_of(self).komi

    @_komi.setter
    def _komi(self, double komi):
        with cython.critical_section(self):
            game_of(self).komi = komi

    @property
    def _cap(self):
        return game_of(self).rules.cap

    @_cap.setter
    def _cap(self, long long cap):
        game_of(self).rules.cap = cap

    @property
    def player(self):
        """BLACK or WHITE: who is to move. Giving the turn to the other player lifts any ko."""
        with cython.critical_section(self):
            return player_of(game_of(self).color)

    @player.setter
    def player(self, value):
        cdef int color = color_of(read_player(value))
        cdef Game* game = game_of(self)
        with cython.critical_section(self):
            if color != game.color:
                reserve_or_raise(game)
                give_turn(game, color)

    @property
    def move_count(self):
        """The number of moves so far, passes included."""
        with cython.critical_section(self):
            return game_of(self).move_count

    @property
    def consecutive_passes(self):
        """The passes since the last stone or `resume`: 0, 1 or 2."""
        with cython.critical_section(self):
            return game_of(self).passes

    @property
    def is_over(self):
        """Whether two passes or `max_moves` have ended the game."""
        with cython.critical_section(self):
            return game_is_over(game_of(self))

    @property
    def ko_point(self):
        """The action that would retake a ko at once, or None."""
        with cython.critical_section(self):
            return action_at(&self.game.chains, self.game.ko) if game_of(self).ko else None

    @property
    def last_move(self):
        """The last action, or None."""
        cdef const Entry* entry
        with cython.critical_section(self):
            entry = last_move_entry(game_of(self))
            return None if entry == NULL else action_or_pass(self.game, entry.point)

    @property
    def last_captured(self):
        """The points that the last move emptied, in order."""
        cdef const Entry* entry
        with cython.critical_section(self):
            entry = last_move_entry(game_of(self))
            if entry == NULL or entry.removed_sides == 0:
                return []
        cdef Game* game = snapshot(self)
        try:
            return last_captured_in(game)
        finally:
            game_free(game)

    @property
    def stones(self):
        """A new `int8[rows, cols]` array of BLACK, WHITE and EMPTY."""
        cdef Chains* chains = &game_of(self).chains
        stones = new_grid(chains.rows, chains.cols, cnp.NPY_INT8)
        with cython.critical_section(self):
            write_stones(chains, chains.cells, <int8_t*>data_of(stones))
        return stones

    @property
    def hash(self):
        """A 64-bit Zobrist hash of the stones, the same on every backend, platform and release."""
        with cython.critical_section(self):
            return game_of(self).chains.hash

    @property
    def key(self):
        """A 64-bit hash of the stones, the player, the ko point, the passes and the button."""
        cdef Game* game = game_of(self)
        with cython.critical_section(self):
            return key_of(game, game.chains.hash, game.ko)
