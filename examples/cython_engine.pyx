# cython: language_level=3, freethreading_compatible=True
"""A Cython engine that plays through ponnuki's C-level interface, without the GIL.

Build it with:  cythonize -i cython_engine.pyx
"""

from ponnuki.capi cimport area_score, ko_point, legal_mask, legal_mask_with_ko, step


def replay(signed char[:, ::1] board, int player, const Py_ssize_t[::1] actions):
    """Play the actions in place. Return the stones captured, or the first negative status."""
    cdef Py_ssize_t move, rows = board.shape[0], cols = board.shape[1]
    cdef signed char* cells = &board[0, 0]
    cdef int status = 0, captured = 0
    with nogil:
        for move in range(actions.shape[0]):
            status = step(cells, rows, cols, player, actions[move], True)
            if status < 0:
                break
            captured += status
            player = -player
    return captured if status >= 0 else status


def survey(signed char[:, ::1] board, int player, signed char[:, :, ::1] history, unsigned char[::1] mask):
    """Write the legal moves under positional superko, and return the area score with a komi of 7.5."""
    cdef Py_ssize_t rows = board.shape[0], cols = board.shape[1], count = history.shape[0]
    cdef signed char* earlier = &history[0, 0, 0] if count else NULL
    cdef double score = 0
    cdef int status
    if mask.shape[0] != rows * cols + 1 or (history.shape[1], history.shape[2]) != (rows, cols):
        raise ValueError("history and mask must fit the board")
    with nogil:
        status = legal_mask(&board[0, 0], rows, cols, player, earlier, count, False, &mask[0])
        status = status or area_score(&board[0, 0], rows, cols, 7.5, &score)
    if status:
        raise ValueError(f"status {status}")
    return score


def play(signed char[:, ::1] board, int player, Py_ssize_t action, unsigned char[::1] mask):
    """Play in place, write the opponent's legal moves under simple ko, and return the ko point or -1."""
    cdef Py_ssize_t ko = -1, rows = board.shape[0], cols = board.shape[1]
    if mask.shape[0] != rows * cols + 1:
        raise ValueError("mask must fit the board")
    cdef int captured = step(&board[0, 0], rows, cols, player, action, False)
    cdef int status = min(captured, 0) or ko_point(&board[0, 0], rows, cols, action, captured, &ko)
    status = status or legal_mask_with_ko(&board[0, 0], rows, cols, -player, ko, False, &mask[0])
    if status:
        raise ValueError(f"status {status}")
    return ko
