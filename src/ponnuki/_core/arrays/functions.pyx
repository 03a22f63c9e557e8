"""The functions on plain arrays.

A call for one board takes about as long as acquiring one memoryview, so it works through raw pointers. A
stack of boards goes to stacks.pyx, by way of `STACKS` if its arguments need converting or are wrong.
"""

cimport numpy as cnp
from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.ref cimport Py_INCREF
from libc.math cimport isfinite
from libc.stdint cimport int32_t, int8_t, uint8_t
from libc.string cimport memcpy

from ponnuki._core.arrays.flood cimport (
    ONE_ROW, WITHOUT_LIBERTY, ArrayFlood, array_flood_close, array_flood_open, index_of,
)
from ponnuki._core.arrays.liberties cimport write_array_liberties
from ponnuki._core.arrays.mask cimport is_legal_on_array, mask_repetition, write_array_mask
from ponnuki._core.arrays.move cimport NO_KO, NO_STONE, ko_point_after, mark_captures, step_array
from ponnuki._core.rules.status cimport IS_KO, IS_OCCUPIED, is_over
from ponnuki._core.scoring.area cimport area_of_array
from ponnuki._core.support.arguments cimport (
    MAX_COUNT, data_of, mask_output, new_grid, plain_integer, read_cap, read_integer, read_player, refusal,
)


import sys

from ponnuki import errors
from ponnuki._common.stacks import Stacks
from ponnuki._support import checks
from ponnuki._common import grids

cnp.import_array()

include "grids.pyx"
include "stacks.pyx"

cdef extern from "Python.h":
    void PyObject_GC_UnTrack(void* instance)

cdef tuple OPPONENTS = (1, -1)  # ready-made objects, for White and for Black


cdef inline int open_for(ArrayFlood* flood, cnp.ndarray stones) except -1:
    if not array_flood_open(flood, stones.shape[0], stones.shape[1]):
        raise MemoryError
    return 0


cdef inline int play_array(
    cnp.ndarray board, void* result, int rows, int cols, int action, int player, bint suicide
) except -1:
    cdef int captured = step_array(
        cell_type_of(board), data_of(board), result, rows, cols, action, player, suicide
    )
    if captured < 0:
        raise refusal(-captured, player, action, rows, cols, None)
    return captured


cdef inline bint can_write_directly(object out, cnp.ndarray board) noexcept:
    if not (cnp.PyArray_CheckExact(out) and cnp.PyArray_ISCARRAY(<cnp.ndarray>out)):
        return False
    if out is board:
        return True
    cdef Py_ssize_t distance = <Py_ssize_t>(<size_t>data_of(out) - <size_t>data_of(board))
    return (
        cnp.PyArray_TYPE(<cnp.ndarray>out) == cnp.PyArray_TYPE(board)
        and cnp.PyArray_SAMESHAPE(<cnp.ndarray>out, board)
        and abs(distance) >= cnp.PyArray_NBYTES(board)
    )


cdef inline int read_ko_point(object ko_point, int area) except -2:
    if ko_point is None or ko_point is ...:
        return NO_KO
    cdef long long point = plain_integer(ko_point)
    return point if NO_KO <= point < area else checks.ko_point(ko_point, area)


def step(
    board, player, action, consecutive_passes=0, move_count=0, *, ko_point=None, max_moves="auto",
    suicide=False, out=None,
):
    """Play one move on a plain array.

    >>> step([[1, -1, 0]], BLACK, 2)
    (array([[1, 0, 1]]), -1, 1, 0, 1, False)

    Returns `(board, player, captured, consecutive_passes, move_count, terminal)`: a new board of the same
    shape and dtype (or `out`, which may be `board` itself), the next player, the number of opposing stones
    captured, and the updated counters. `action` is `row * cols + col`, or `rows * cols` to pass.

    `terminal` is set by two passes in a row, or once `move_count` reaches `max_moves`: `2 * rows * cols`
    for "auto", never for None.

    Raises IllegalMoveError for an occupied point or a suicide; `suicide=True` allows that of two or more
    stones. It knows no history, so it refuses the retake of a ko only if you give that `ko_point`.

    `board` may be a stack, `[n, rows, cols]`. The next four arguments and `ko_point` are then one value or
    one for each board, and each result is an array of `n`.
    """
    cdef bint is_direct = is_plain(board)
    cdef cnp.ndarray cells = <cnp.ndarray>board if is_direct else plain_copy(board)
    dtype = None  # the result's, if it is not that of `cells`
    if cells is None:
        if is_stack(board) and (type(suicide) is bool):
            result = step_stack(
                board, player, action, consecutive_passes, move_count, ko_point, max_moves, suicide, out
            )
            if type(result) is tuple:
                return result
        array = grids.as_boards(board)
        if array.ndim == 3:
            return STACKS.step(
                array, player, action, consecutive_passes, move_count, ko_point, max_moves, suicide, out
            )
        cells, dtype = stones_of(array, "board").copy(), array.dtype
    cdef bint allows_suicide = suicide
    cdef int captured, rows = cells.shape[0], cols = cells.shape[1]
    cdef int mover = read_player(player), point = read_integer("action", action, rows * cols)
    cdef long long passes = read_integer("consecutive_passes", consecutive_passes, MAX_COUNT) + 1
    cdef long long count = read_integer("move_count", move_count, MAX_COUNT) + 1
    cdef long long cap = read_cap(max_moves, rows * cols)

    if ko_point is not None and point == read_ko_point(ko_point, rows * cols):
        raise refusal(IS_OCCUPIED if cells.item(point) else IS_KO, mover, point, rows, cols, None)
    if is_direct and (out is None or can_write_directly(out, cells)):
        result = new_grid(rows, cols, cnp.PyArray_TYPE(cells)) if out is None else out
        captured = play_array(cells, data_of(result), rows, cols, point, mover, allows_suicide)
    else:
        if out is not None:
            checks.output(out, (rows, cols), cells.dtype if dtype is None else dtype)
        result = cells = cells.copy() if is_direct else cells
        captured = play_array(cells, data_of(cells), rows, cols, point, mover, allows_suicide)
        if out is not None:
            result = out
            cnp.PyArray_CopyInto(out, cells)
        elif dtype is not None:
            result = cells.astype(dtype)
    if point != rows * cols:
        passes = 0
    return result, OPPONENTS[mover > 0], captured, passes, count, is_over(passes, count, cap)


cdef list captured_pairs(ArrayFlood* flood):
    """Return the `(row, col)` of each point that a flood has marked WITHOUT_LIBERTY."""
    cdef int row, col, found = 0
    cdef list pairs = PyList_New(flood.captured)
    # The marks are in row-major order, so they need no sort.
    for row in range(flood.rows):
        if found == flood.captured:
            break
        for col in range(flood.cols):
            if flood.marks[(row * flood.cols) + col] == WITHOUT_LIBERTY:
                pair = (row, col)
                # Two integers cannot form a cycle, and leaving that to the collector took 16% longer.
                PyObject_GC_UnTrack(<void*>pair)
                Py_INCREF(pair)
                PyList_SET_ITEM(pairs, found, pair)
                found += 1
    return pairs


def captured_stones(board, row, col, color):
    """Return the `(row, col)` of each stone that a `color` stone here captures.

    The list is in row-major order. `board` is numeric, or rows of "B", "W" and ".". The point may be empty
    or hold the new stone already. If it holds an opposing group without liberties, that group is the
    answer; one with liberties raises IllegalMoveError. Suicide and ko are not checked.
    """
    cdef cnp.ndarray stones = read_letters_or_numbers(board)
    cdef int rows = stones.shape[0], cols = stones.shape[1]
    cdef int row_col = read_integer("row", row, rows - 1) * ONE_ROW
    row_col += read_integer("col", col, cols - 1)
    cdef int player = grids.stone_color(color)
    cdef const int8_t* cells = <int8_t*>data_of(stones)
    cdef ArrayFlood flood
    open_for(&flood, stones)
    try:
        if mark_captures(&flood, cells, row_col, player) == IS_OCCUPIED:
            raise refusal(IS_OCCUPIED, player, index_of(&flood, row_col), rows, cols, None)
        return captured_pairs(&flood)
    finally:
        array_flood_close(&flood)


cdef inline bint fits(cnp.ndarray past, cnp.ndarray stones) noexcept:
    return past is not None and past.shape[0] == stones.shape[0] and past.shape[1] == stones.shape[1]


cdef list read_history(object history, cnp.ndarray stones):
    """Return the earlier boards, as plain int8 arrays of the right shape."""
    cdef list earlier = []
    if history is None:
        return earlier
    past = quick_stones(history)
    if fits(past, stones):
        return [past]
    if type(history) in (list, tuple):
        for board in history:
            past = quick_stones(board)
            if not fits(past, stones):
                break
            earlier.append(past)
        else:
            return earlier
    named = grids.earlier_boards(history, (stones.shape[0], stones.shape[1]))
    return [stones_of(array, name) for name, array in named]


def legal_mask(board, player, *, history=..., ko_point=..., suicide=False, out=None):
    """Return which of the `rows * cols + 1` actions `player` may take. The last is the pass.

    >>> legal_mask([[0, -1, 0, 0]], BLACK, ko_point=None).tolist()
    [False, False, True, True, True]

    `history` is the board before the last move (simple ko), a sequence of earlier boards (positional
    superko) or None. A stone that would recreate one of them is masked; a pass never is.
    `ko_point` is a point to bar, as `ponnuki.ko_point` returns it. One of the two must be given.

    For a stack of boards the result has a row for each, and `history` is a stack or a sequence of stacks.
    """
    if history is ...:
        if ko_point is ...:
            raise errors.ko_forgotten("legal_mask() needs history= or ko_point=")
        history = None
    cdef cnp.ndarray stones = quick_stones(board)
    if stones is None:
        if is_stack(board) and (type(suicide) is bool) and out is None:
            result = mask_stack(board, player, history, None if ko_point is ... else ko_point, suicide)
            if cnp.PyArray_CheckExact(result):
                return result
        array = grids.as_boards(board)
        if array.ndim == 3:
            return STACKS.legal_mask(array, player, history, ko_point, suicide, out)
        stones = stones_of(array, "board")
    cdef int area = stones.shape[0] * stones.shape[1]
    cdef int mover = read_player(player), ko = read_ko_point(ko_point, area)
    cdef bint allows_suicide = suicide
    cdef list earlier = read_history(history, stones)
    result = mask_output(out, area)
    # `out` could share memory with an input, so it is written last.
    draft = result if out is None else mask_output(None, area)
    cdef uint8_t* mask = <uint8_t*>data_of(draft)
    cdef const int8_t* cells = <int8_t*>data_of(stones)
    cdef ArrayFlood flood
    open_for(&flood, stones)
    write_array_mask(&flood, cells, mover, ko, allows_suicide, mask)
    for past in earlier:
        mask_repetition(&flood, cells, <int8_t*>data_of(past), mover, allows_suicide, mask)
    array_flood_close(&flood)
    if out is not None:
        memcpy(data_of(out), mask, area + 1)
    return result


def ko_point(board, action, captured):
    """Return the point that a move has barred by ko, or None. Give it to `legal_mask`.

    `board` and `captured` are what `step` returned for `action`. For a stack of boards the result is an
    array, with -1 for none.
    """
    cdef cnp.ndarray stones = quick_stones(board)
    if stones is None:
        if is_stack(board) and cnp.PyArray_CheckExact(result := ko_stack(board, action, captured)):
            return result
        array = grids.as_boards(board)
        if array.ndim == 3:
            return STACKS.ko_point(array, action, captured)
        stones = stones_of(array, "board")
    cdef int rows = stones.shape[0], cols = stones.shape[1]
    cdef int move = read_integer("action", action, rows * cols)
    cdef int taken = read_integer("captured", captured, rows * cols)
    cdef int point = ko_point_after(<int8_t*>data_of(stones), rows, cols, move, taken)
    if point == NO_STONE:
        raise errors.no_capturing_stone(move, (rows, cols))
    return None if point == NO_KO else point


def area_score(board, komi=0.0):
    """Return Black's area minus White's, minus komi (Tromp-Taylor). No stone is dead.

    For a stack of boards the result is an array, and `komi` may be one too.
    """
    cdef cnp.ndarray stones = quick_stones(board)
    cdef bint is_komi_plain = type(komi) is float and isfinite(<double>komi)
    if stones is None:
        if is_stack(board) and is_komi_plain and (result := area_stack(board, komi)) is not None:
            return result
        array = grids.as_boards(board)
        if array.ndim == 3:
            return STACKS.area_score(array, komi)
        stones = stones_of(array, "board")
    cdef double points = komi if is_komi_plain else checks.komi(komi)
    cdef ArrayFlood flood
    open_for(&flood, stones)
    cdef int total = area_of_array(&flood, <int8_t*>data_of(stones), NULL)
    array_flood_close(&flood)
    return total - points


def is_legal(board, player, action, *, ko_point=..., suicide=False):
    """Tell whether `player` may take an action, as `legal_mask` would. A pass is always legal.

    `ko_point` is the point that a ko bars. It must be given, if only as None or -1, so that ko is not
    forgotten. For a stack of boards the result is an array.
    """
    if ko_point is ...:
        raise errors.ko_forgotten("is_legal() needs ko_point=")
    cdef cnp.ndarray stones = quick_stones(board)
    if stones is None:
        array = grids.as_boards(board)
        if array.ndim == 3:
            return STACKS.is_legal(array, player, action, ko_point, suicide)
        stones = stones_of(array, "board")
    cdef int area = stones.shape[0] * stones.shape[1], mover = read_player(player)
    cdef int point = read_integer("action", action, area), ko = read_ko_point(ko_point, area)
    cdef bint allows_suicide = suicide
    cdef ArrayFlood flood
    open_for(&flood, stones)
    cdef bint verdict = is_legal_on_array(&flood, <int8_t*>data_of(stones), point, mover, ko, allows_suicide)
    array_flood_close(&flood)
    return verdict


cdef cnp.ndarray stones_or_stack(object board):
    """Return a plain int8 array for one board, or for a stack."""
    stones = quick_stones(board)
    if stones is not None:
        return stones
    array = grids.as_boards(board)
    return STACKS.narrow(array, "board") if array.ndim == 3 else stones_of(array, "board")


def liberty_counts(board):
    """Return the liberties of each stone's chain, and 0 for an empty point, as int32 in the board's shape.

    `board` may be a stack.
    """
    cdef cnp.ndarray stones = stones_or_stack(board)
    cdef int rows = stones.shape[stones.ndim - 2], cols = stones.shape[stones.ndim - 1]
    counts = cnp.PyArray_SimpleNew(stones.ndim, stones.shape, cnp.NPY_INT32)
    cdef const int8_t* cells = <int8_t*>data_of(stones)
    cdef Py_ssize_t board_number, area = rows * cols
    for board_number in range(cnp.PyArray_SIZE(stones) // area):
        if not write_array_liberties(cells, rows, cols, <int32_t*>data_of(counts) + (board_number * area)):
            raise MemoryError
        cells += area
    return counts


def ownership(board):
    """Return the owner of each point by `area_score`: BLACK, WHITE or 0, as int8 in the board's shape.

    `board` may be a stack.
    """
    cdef cnp.ndarray stones = stones_or_stack(board)
    cdef Py_ssize_t start = 0, size = cnp.PyArray_SIZE(stones)
    cdef ArrayFlood flood
    owners = cnp.PyArray_SimpleNew(stones.ndim, stones.shape, cnp.NPY_INT8)
    if not array_flood_open(&flood, stones.shape[stones.ndim - 2], stones.shape[stones.ndim - 1]):
        raise MemoryError
    while start < size:
        area_of_array(&flood, <int8_t*>data_of(stones) + start, <int8_t*>data_of(owners) + start)
        start += flood.area
    array_flood_close(&flood)
    return owners


cdef object STACKS = Stacks(sys.modules[__name__], step, legal_mask, ko_point, is_legal)
