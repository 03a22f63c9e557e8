"""The Python face of a game.

Each method reads its arguments first, since that can run Python code, and then does its work in a critical
section, which keeps it atomic where there is no GIL. Those for each move are too short to afford a
memoryview, and write their new arrays through raw pointers.
"""

cimport cython
cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport Py_TYPE, PyObject, PyTypeObject
from libc.stdint cimport int8_t, int32_t, uint8_t, uint64_t
from libc.stdlib cimport free, malloc

from ponnuki._core.support.arguments cimport (
    data_of,
    enable_avx2,
    mask_output,
    new_grid,
    plain_integer,
    read_integer,
    read_player,
    refusal,
)
from ponnuki._core.scoring.area cimport area_alone
from ponnuki._core.rules.cells cimport color_of, opponent, player_of
from ponnuki._core.rules.union_find cimport (
    Chains,
    action_at,
    contacts_of,
    list_stones,
    point_at,
    scratch_list,
    write_stones,
)
from ponnuki._core.rules.consistency cimport broken_invariant
from ponnuki._core.rules.flood cimport Points
from ponnuki._core.rules.game cimport (
    Game,
    MoveRules,
    ScoreRules,
    action_or_pass,
    apply_event,
    compensation,
    event_of,
    game_copy,
    game_free,
    game_is_over,
    game_new,
    give_turn,
    is_plain_area,
    is_valid_event,
    key_of,
    last_move_entry,
    make_move,
    point_or_pass,
    prisoners,
    resume,
    rewind_cells,
    set_up,
    stones_captured,
    undo_move,
    unpack,
)
from ponnuki._core.rules.history cimport Cursor, Entry, earlier, from_now, is_move, reserve
from ponnuki._core.rules.legality cimport judge
from ponnuki._core.rules.liberties cimport list_liberties, write_liberty_counts
from ponnuki._core.rules.mask cimport count_points, list_actions, write_mask
from ponnuki._core.rules.symmetry cimport least_key
from ponnuki._core.rules.status cimport LEGAL, LONGEST_SIDE

import numpy as np

from ponnuki import coordinates, errors
from ponnuki._support import attributes
from ponnuki.rules import Rules, bonus_for, ko_number, tax_number

cdef extern from "Python.h":
    bint PyObject_GC_IsTracked(object instance)
    void PyObject_GC_UnTrack(void* instance)

cnp.import_array()

cdef enum:
    EVENTS_BETWEEN_SIGNALS = 1024

cdef tuple NO_ARGUMENTS = ()


cdef int refuse_uninitialized(BoardCore board) except -1:
    raise errors.not_initialized(board)


cdef inline Game* copy_or_raise(const Game* source) except NULL:
    cdef Game* game = game_copy(source)
    if game == NULL:
        raise MemoryError
    return game


cdef inline int reserve_or_raise(Game* game) except -1:
    if not reserve(&game.history):
        raise MemoryError
    return 0


cdef Game* snapshot(BoardCore board) except NULL:
    with cython.critical_section(board):
        return copy_or_raise(game_of(board))


cdef BoardCore twin(BoardCore board, const Game* game):
    # Straight to the allocator, so that no subclass's `__new__` runs.
    cdef BoardCore other = <BoardCore>(<PyTypeObject*>BoardCore).tp_new(
        type(board), <PyObject*>NO_ARGUMENTS, NULL
    )
    with cython.critical_section(board):
        other.game, other._rules, other._komi = copy_or_raise(game), board._rules, board._komi
    if not PyObject_GC_IsTracked(board):
        PyObject_GC_UnTrack(<void*>other)
    return other


cdef inline bint may_have_attributes(BoardCore board) noexcept:
    """Tell whether a board's class has added a `__dict__` or slots."""
    cdef PyTypeObject* kind = Py_TYPE(board)
    return kind.tp_dictoffset != 0 or kind.tp_basicsize != (<PyTypeObject*>BoardCore).tp_basicsize


cdef inline void hide_from_collector(BoardCore board) noexcept:
    """A plain Board can be in no cycle, and visiting a search's boards took up to 37% of its time."""
    cdef bint is_plain = Py_TYPE(board).tp_base == <PyTypeObject*>BoardCore and not may_have_attributes(board)
    if is_plain and type(board._rules) is Rules:
        PyObject_GC_UnTrack(<void*>board)


cdef Game* new_game(object shape, object rules, int handicap, long long cap) except NULL:
    cdef int rows = read_integer("rows", shape[0], LONGEST_SIDE)
    cdef int cols = read_integer("cols", shape[1], LONGEST_SIDE)
    cdef MoveRules moves = MoveRules(ko_number(rules), rules.suicide, rules.button, cap)
    cdef ScoreRules scoring = ScoreRules(
        rules.scoring == "area", tax_number(rules), rules.friendly_pass, rules.removes_dead_stones
    )
    cdef int bonus = bonus_for(rules, handicap) if handicap else 0
    cdef Game* game = game_new(rows, cols)
    if game == NULL:
        raise MemoryError
    game.rules, game.scoring, game.handicap, game.bonus = moves, scoring, handicap, bonus
    return game


cdef inline int read_move(BoardCore board, object move) except -1:
    cdef Chains* chains = &game_of(board).chains
    cdef long long action = plain_integer(move)
    if 0 <= action <= chains.area:
        return action
    return coordinates.to_action(move, (chains.rows, chains.cols))


cdef list sorted_actions(const Chains* chains, Points points):
    cdef int index
    cdef list actions = [action_at(chains, points.items[index]) for index in range(points.count)]
    actions.sort()
    return actions


cdef class BoardCore:
    def __dealloc__(self):
        game_free(self.game)

    def _start(self, shape, rules, double komi, int handicap, long long cap):
        cdef Game* game = new_game(shape, rules, handicap, cap)
        with cython.critical_section(self):
            if self.game == NULL:
                self._rules, self._komi, self.game = rules, komi, game
                hide_from_collector(self)
                return
        game_free(game)
        raise errors.already_initialized(self)

    def _apply(self, const int32_t[::1] packed):
        cdef Game* game = game_of(self)
        cdef Py_ssize_t index
        for index in range(packed.shape[0]):
            if not is_valid_event(game, unpack(packed[index])):
                raise errors.bad_event(packed[index])
        with cython.critical_section(self):
            for index in range(packed.shape[0]):
                reserve_or_raise(game)
                apply_event(game, unpack(packed[index]))
                if (index + 1) % EVENTS_BETWEEN_SIGNALS == 0:
                    PyErr_CheckSignals()

    def _set_up(self, const int8_t[:, ::1] stones):
        cdef Game* game = game_of(self)
        cdef const int8_t* players = &stones[0, 0]
        cdef int action, index, count = 0, area = game.chains.area
        if stones.shape[0] * stones.shape[1] != area:
            raise ValueError(f"{type(self).__name__} did not make a board of the size that it was given")
        cdef int* actions = <int*>malloc((area + 1) * sizeof(int))
        if actions == NULL:
            raise MemoryError
        # Listed first, since a branch on each point could not be predicted.
        for action in range(area):
            actions[count] = action
            count += players[action] != 0
        try:
            with cython.critical_section(self):
                for index in range(count):
                    reserve_or_raise(game)
                    set_up(game, point_at(&game.chains, actions[index]), color_of(players[actions[index]]))
                for index in range(count):
                    if contacts_of(&game.chains, point_at(&game.chains, actions[index])) == 0:
                        return actions[index]
            return None
        finally:
            free(actions)

    def _events(self):
        cdef Cursor cursor
        cdef Py_ssize_t index
        cdef int32_t[::1] view
        cdef Game* game = snapshot(self)
        try:
            view = packed = np.empty(game.history.length, np.int32)
            cursor = from_now(&game.history)
            for index in reversed(range(game.history.length)):
                view[index] = event_of(game, earlier(&cursor))
            return packed
        finally:
            game_free(game)

    def play(self, action, player=None):
        cdef int number = read_move(self, action)
        cdef int color = 0 if player is None else color_of(read_player(player))
        cdef Game* game = self.game
        cdef int verdict, point = point_or_pass(game, number), captured = 0
        with cython.critical_section(self):
            color = color or game.color
            verdict = judge(game, point, color)
            if verdict == LEGAL:
                reserve_or_raise(game)
                captured = stones_captured(make_move(game, point, color, NULL))
        if verdict != LEGAL:
            raise refusal(verdict, player_of(color), number, game.chains.rows, game.chains.cols, None)
        return captured

    def undo(self):
        cdef Game* game = game_of(self)
        with cython.critical_section(self):
            if game.move_count:
                return action_or_pass(game, undo_move(game))
        raise errors.nothing_to_undo()

    def copy(self):
        board = twin(self, game_of(self))
        if may_have_attributes(self):
            attributes.restore(board, self._added_attributes())
        return board

    def _added_attributes(self):
        return attributes.added_to(self)

    def resume(self):
        cdef Game* game = game_of(self)
        with cython.critical_section(self):
            if game.move_count < game.rules.cap:
                if game_is_over(game):
                    reserve_or_raise(game)
                    resume(game)
                return
        raise errors.cannot_resume(game.rules.cap)

    def is_legal(self, action, player=None):
        cdef int number = read_move(self, action)
        cdef int color = 0 if player is None else color_of(read_player(player))
        with cython.critical_section(self):
            return judge(self.game, point_or_pass(self.game, number), color or self.game.color) == LEGAL

    def legal_mask(self, *, eyes=True, out=None):
        cdef bint keeps_eyes = eyes
        mask = mask_output(out, game_of(self).chains.area)
        with cython.critical_section(self):
            write_mask(self.game, keeps_eyes, <uint8_t*>data_of(mask))
        return mask

    def legal_actions(self, *, eyes=True):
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
        cdef uint64_t key
        cdef int k
        with cython.critical_section(self):
            k = least_key(game_of(self), &key)
        return key, k

    def score(self, dead=(), seki=()):
        cdef int area
        if not (is_plain_area(game_of(self)) and dead is NO_ARGUMENTS and seki is NO_ARGUMENTS):
            return self._score_with(dead, seki)
        with cython.critical_section(self):
            if not area_alone(&game_of(self).chains, &area):
                raise MemoryError
            return area - compensation(self.game, self._komi)

    def captures(self, player):
        cdef int victim = opponent(color_of(read_player(player)))
        with cython.critical_section(self):
            return prisoners(game_of(self), victim)[0]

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
            return compensation(game_of(self), self._komi)

    @property
    def _cap(self):
        return game_of(self).rules.cap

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
        cdef Cursor cursor
        cdef const Entry* entry
        cdef Points emptied
        with cython.critical_section(self):
            entry = last_move_entry(game_of(self))
            if entry == NULL or entry.outcome == 0:
                return []
        cdef Game* game = snapshot(self)
        try:
            cursor = from_now(&game.history)
            while game.move_count:
                entry = earlier(&cursor)
                emptied = scratch_list(&game.chains)
                rewind_cells(game.chains.cells, game.chains.stride, entry, &emptied)
                if is_move(entry):
                    return sorted_actions(&game.chains, emptied)
            return []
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

    def _chain(self, action):
        cdef int number = read_move(self, action)
        cdef Game* game = snapshot(self)
        cdef Chains* chains = &game.chains
        cdef Points liberties, stones = scratch_list(chains)
        cdef int point = point_or_pass(game, number), player = player_of(chains.cells[point])
        try:
            if player == 0:
                return 0, [], []
            list_stones(chains, point, &stones)
            liberties = list_liberties(chains, stones)
            return player, sorted_actions(chains, stones), sorted_actions(chains, liberties)
        finally:
            game_free(game)

    def liberty_counts(self):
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


def use_avx2(wanted):
    enable_avx2(wanted)
