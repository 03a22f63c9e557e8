"""The C-level interface, for `cimport`. capi.pxd declares it; there is nothing here for Python.

A caller's true `suicide` may be any number but 0, and the core needs exactly 1.
"""

from libc.stdint cimport int8_t

from ponnuki._core.arrays.flood cimport ArrayFlood, array_flood_close, array_flood_open
from ponnuki._core.arrays.mask cimport mask_repetition, write_array_mask
from ponnuki._core.arrays.move cimport INT8_CELLS, NO_KO, NO_STONE, ko_point_after, step_array
from ponnuki._core.kernels.dispatch cimport kernels
from ponnuki._core.rules.status cimport MAX_SIDE
from ponnuki._core.scoring.area cimport area_of_array


cdef inline int check_board(const signed char* board, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
    if not (1 <= rows <= MAX_SIDE and 1 <= cols <= MAX_SIDE):
        return BAD_SIZE
    if board == NULL:
        return BAD_POINTER
    return OK if kernels.are_stones(board, rows * cols, 1, False) else BAD_CELL


cdef int step(
    signed char* board, Py_ssize_t rows, Py_ssize_t cols, int player, Py_ssize_t action, bint suicide
) noexcept nogil:
    cdef int status = check_board(board, rows, cols)
    if status != OK:
        return status
    if player != 1 and player != -1:
        return BAD_PLAYER
    if not 0 <= action <= rows * cols:
        return BAD_ACTION
    return step_array(INT8_CELLS, board, board, rows, cols, action, player, <int>suicide != 0)


cdef int checked_mask(
    const signed char* board,
    Py_ssize_t rows,
    Py_ssize_t cols,
    int player,
    const signed char* history,
    Py_ssize_t history_count,
    Py_ssize_t ko,
    bint suicide,
    unsigned char* mask,
) noexcept nogil:
    cdef ArrayFlood flood
    cdef Py_ssize_t index
    cdef int status = check_board(board, rows, cols)
    for index in range(history_count):
        if status != OK:
            break
        status = check_board(history + (index * rows * cols), rows, cols)
    if status != OK:
        return status
    if player != 1 and player != -1:
        return BAD_PLAYER
    if not NO_KO <= ko < rows * cols:
        return BAD_ACTION
    if mask == NULL or history_count < 0:
        return BAD_POINTER
    if not array_flood_open(&flood, rows, cols):
        return NO_MEMORY
    write_array_mask(&flood, <int8_t*>board, player, ko, suicide, mask)
    for index in range(history_count):
        mask_repetition(
            &flood, <int8_t*>board, <int8_t*>history + (index * flood.area), player, suicide, mask
        )
    array_flood_close(&flood)
    return OK


cdef int legal_mask(
    const signed char* board,
    Py_ssize_t rows,
    Py_ssize_t cols,
    int player,
    const signed char* history,
    Py_ssize_t history_count,
    bint suicide,
    unsigned char* mask,
) noexcept nogil:
    return checked_mask(board, rows, cols, player, history, history_count, NO_KO, <int>suicide != 0, mask)


cdef int legal_mask_with_ko(
    const signed char* board,
    Py_ssize_t rows,
    Py_ssize_t cols,
    int player,
    Py_ssize_t ko_point,
    bint suicide,
    unsigned char* mask,
) noexcept nogil:
    return checked_mask(board, rows, cols, player, NULL, 0, ko_point, <int>suicide != 0, mask)


cdef int ko_point(
    const signed char* board,
    Py_ssize_t rows,
    Py_ssize_t cols,
    Py_ssize_t action,
    Py_ssize_t captured,
    Py_ssize_t* point,
) noexcept nogil:
    cdef int status = BAD_POINTER if point == NULL else check_board(board, rows, cols)
    if status != OK:
        return status
    if not (0 <= action <= rows * cols and 0 <= captured <= rows * cols):
        return BAD_ACTION
    cdef int found = ko_point_after(<int8_t*>board, rows, cols, action, captured)
    if found == NO_STONE:
        return BAD_ACTION
    point[0] = found
    return OK


cdef int area_score(
    const signed char* board, Py_ssize_t rows, Py_ssize_t cols, double komi, double* score
) noexcept nogil:
    cdef ArrayFlood flood
    cdef int status = BAD_POINTER if score == NULL else check_board(board, rows, cols)
    if status != OK:
        return status
    if not array_flood_open(&flood, rows, cols):
        return NO_MEMORY
    score[0] = area_of_array(&flood, <int8_t*>board, NULL) - komi
    array_flood_close(&flood)
    return OK
