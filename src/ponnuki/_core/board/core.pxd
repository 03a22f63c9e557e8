# What the other modules may use of a board.

from ponnuki._core.rules.game cimport Game
from ponnuki._core.rules.history cimport reserve_entry


cdef class BoardCore:
    cdef Game* game  # set once, so a method that has seen it can rely on it
    cdef readonly object _rules


cdef int refuse_uninitialized(BoardCore board) except -1
cdef Game* copy_or_raise(const Game* source) except NULL
cdef Game* snapshot(BoardCore board) except NULL  # a private copy, for the caller to free
# Of the same class and rules, with a copy of the game.
cdef BoardCore board_like(BoardCore board, const Game* game)


cdef inline Game* game_of(BoardCore board) except NULL:
    """Return a board's own game. Only its shape and rules may be read outside its critical section."""
    if board.game == NULL:
        refuse_uninitialized(board)
    return board.game


cdef inline int reserve_or_raise(Game* game) except -1:
    if not reserve_entry(&game.history):
        raise MemoryError
    return 0
