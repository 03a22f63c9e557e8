"""What a board holds, and the properties that report it. core.pyx adds the methods.

Each reads the game in a critical section, which keeps it atomic where there is no GIL.
"""

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject, PyTypeObject
from libc.stdint cimport int8_t

from ponnuki._core.rules.cells cimport color_of, player_of
from ponnuki._core.rules.game cimport (
    Game,
    action_or_pass,
    compensation,
    game_copy,
    game_free,
    game_is_over,
    give_turn,
    key_of,
    last_move_entry,
)
from ponnuki._core.rules.history cimport Entry
from ponnuki._core.rules.inspection cimport last_captured_in
from ponnuki._core.rules.union_find cimport Chains, action_at, write_stones
from ponnuki._core.support.arguments cimport data_of, new_grid, read_player

from ponnuki import errors

cdef extern from "Python.h":
    bint PyObject_GC_IsTracked(object instance)
    void PyObject_GC_UnTrack(void* instance)

cnp.import_array()

cdef tuple NO_ARGUMENTS = ()


cdef int refuse_uninitialized(BoardState board) except -1:
    raise errors.not_initialized(board)


cdef Game* copy_or_raise(const Game* source) except NULL:
    cdef Game* game = game_copy(source)
    if game == NULL:
        raise MemoryError
    return game


cdef Game* snapshot(BoardState board) except NULL:
    with cython.critical_section(board):
        return copy_or_raise(game_of(board))


cdef BoardState board_like(BoardState board, const Game* game):
    # Straight to the allocator, so that no subclass's `__new__` runs.
    cdef BoardState other = <BoardState>(<PyTypeObject*>BoardState).tp_new(
        type(board), <PyObject*>NO_ARGUMENTS, NULL
    )
    with cython.critical_section(board):
        other.game, other._rules = copy_or_raise(game), board._rules
    if not PyObject_GC_IsTracked(board):
        PyObject_GC_UnTrack(<void*>other)
    return other


cdef class BoardState:
    def __dealloc__(self):
        game_free(self.game)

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
