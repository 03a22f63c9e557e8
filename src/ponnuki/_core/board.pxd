# What the other bindings may use of a board.

from ponnuki._core.rules.game cimport Game


cdef class BoardCore:
    cdef Game* game  # set once, so a method that has seen it can rely on it
    cdef readonly object _rules
    cdef public double _komi


cdef int refuse_uninitialized(BoardCore board) except -1
cdef Game* snapshot(BoardCore board) except NULL  # a private copy, for the caller to free
cdef BoardCore twin(BoardCore board, const Game* game)  # of the same class, rules and komi, on a copy


cdef inline Game* game_of(BoardCore board) except NULL:
    """Return a board's own game. Only its shape and rules may be read outside its critical section."""
    if board.game == NULL:
        refuse_uninitialized(board)
    return board.game
