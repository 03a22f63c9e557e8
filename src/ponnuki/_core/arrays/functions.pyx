"""The functions on plain arrays.

A call for one board takes about as long as acquiring one memoryview, so it works through raw pointers. A
stack of boards is handed on to `STACKS`, and goes through typed memoryviews.
"""

cimport numpy as cnp
from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.ref cimport Py_INCREF
from libc.math cimport isfinite
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t
from libc.string cimport memcpy

from ponnuki._core.support.arguments cimport (
    MAX_COUNT,
    data_of,
    enable_avx2,
    mask_output,
    new_grid,
    plain_integer,
    read_cap,
    read_integer,
    read_player,
    refusal,
)
from ponnuki._core.scoring.area cimport area_flat
from ponnuki._core.arrays.flood cimport (
    ONE_ROW,
    SMOTHERED,
    Flood,
    breathes,
    flood_close,
    flood_open,
    index_of,
)
from ponnuki._core.arrays.mask cimport mask_flat, mask_repeat
from ponnuki._core.arrays.move cimport NO_KO, NO_STONE, flat_sides, ko_flat, smothered_sides, step_flat
from ponnuki._core.rules.status cimport IS_OCCUPIED, is_over
from ponnuki._core.arrays.grids cimport is_plain, plain_copy, quick_stones, read_letters_or_numbers, stones_of

from ponnuki import errors
from ponnuki._core.arrays import stacks
from ponnuki._arrays.stacks import Stacks
from ponnuki._support import checks
from ponnuki._arrays import grids

cnp.import_array()

cdef extern from "Python.h":
    void PyObject_GC_UnTrack(void* instance)

cdef tuple OPPONENTS = (1, -1)  # ready-made objects, for White and for Black


cdef inline int open_for(Flood* flood, cnp.ndarray stones) except -1:
    if not flood_open(flood, stones.shape[0], stones.shape[1]):
        raise MemoryError
    return 0


cdef inline int play_array(
    cnp.ndarray board, void* result, int rows, int cols, int action, int player, bint suicide
) except -1:
    cdef void* cells = data_of(board)
    cdef int captured, kind = cnp.PyArray_TYPE(board), width = cnp.PyArray_ITEMSIZE(board)
    if width == 1:
        captured = step_flat(<int8_t*>cells, <int8_t*>result, rows, cols, action, player, suicide)
    elif kind == cnp.NPY_FLOAT:
        captured = step_flat(<float*>cells, <float*>result, rows, cols, action, player, suicide)
    elif kind == cnp.NPY_DOUBLE:
        captured = step_flat(<double*>cells, <double*>result, rows, cols, action, player, suicide)
    elif width == 8:
        captured = step_flat(<int64_t*>cells, <int64_t*>result, rows, cols, action, player, suicide)
    elif width == 4:
        captured = step_flat(<int32_t*>cells, <int32_t*>result, rows, cols, action, player, suicide)
    else:
        captured = step_flat(<int16_t*>cells, <int16_t*>result, rows, cols, action, player, suicide)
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


def step(
    board, player, action, consecutive_passes=0, move_count=0, *, max_moves="auto", suicide=False, out=None
):
    cdef bint allows_suicide = suicide, is_direct = is_plain(board)
    cdef cnp.ndarray cells = <cnp.ndarray>board if is_direct else plain_copy(board)
    dtype = None  # the result's, if it is not that of `cells`
    if cells is None:
        array = grids.as_boards(board)
        if array.ndim == 3:
            return STACKS.step(array, player, action, consecutive_passes, move_count, max_moves, suicide, out)
        cells, dtype = stones_of(array, "board").copy(), array.dtype
    cdef int captured, rows = cells.shape[0], cols = cells.shape[1]
    cdef int mover = read_player(player), point = read_integer("action", action, rows * cols)
    cdef long long passes = read_integer("consecutive_passes", consecutive_passes, MAX_COUNT) + 1
    cdef long long count = read_integer("move_count", move_count, MAX_COUNT) + 1
    cdef long long cap = read_cap(max_moves, rows * cols)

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


cdef list smothered_pairs(Flood* flood):
    """List what a fresh Flood has queued as smothered, whose marks must be the only SMOTHERED ones."""
    cdef int row, col, found = 0
    cdef list pairs = PyList_New(flood.smothered)
    # The marks are in row-major order, so they need no sort.
    for row in range(flood.rows if flood.smothered else 0):
        for col in range(flood.cols):
            if flood.marks[(row * flood.cols) + col] == SMOTHERED:
                pair = (row, col)
                # Two integers cannot form a cycle, and leaving that to the collector took 16% longer.
                PyObject_GC_UnTrack(<void*>pair)
                Py_INCREF(pair)
                PyList_SET_ITEM(pairs, found, pair)
                found += 1
    return pairs


def captured_stones(board, row, col, color):
    cdef cnp.ndarray stones = read_letters_or_numbers(board)
    cdef int rows = stones.shape[0], cols = stones.shape[1]
    cdef int spot = read_integer("row", row, rows - 1) * ONE_ROW
    spot += read_integer("col", col, cols - 1)
    cdef int player = grids.stone_color(color)
    cdef const int8_t* cells = <int8_t*>data_of(stones)
    cdef Flood flood
    open_for(&flood, stones)
    try:
        if cells[index_of(&flood, spot)] != -player:
            smothered_sides(&flood, cells, spot, flat_sides(&flood, cells, spot, player).foes)
        elif breathes(&flood, cells, spot, -1):
            raise refusal(IS_OCCUPIED, player, index_of(&flood, spot), rows, cols, None)
        return smothered_pairs(&flood)
    finally:
        flood_close(&flood)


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


cdef inline int read_ko_point(object ko_point, int area) except -2:
    if ko_point is None or ko_point is ...:
        return NO_KO
    cdef long long point = plain_integer(ko_point)
    return point if NO_KO <= point < area else checks.ko_point(ko_point, area)


def legal_mask(board, player, *, history=..., ko_point=..., suicide=False, out=None):
    if history is ...:
        if ko_point is ...:
            raise errors.ko_forgotten()
        history = None
    cdef cnp.ndarray stones = quick_stones(board)
    if stones is None:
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
    cdef Flood flood
    open_for(&flood, stones)
    mask_flat(&flood, cells, mover, ko, allows_suicide, mask)
    for past in earlier:
        mask_repeat(&flood, cells, <int8_t*>data_of(past), mover, allows_suicide, mask)
    flood_close(&flood)
    if out is not None:
        memcpy(data_of(out), mask, area + 1)
    return result


def ko_point(board, action, captured):
    cdef cnp.ndarray stones = quick_stones(board)
    if stones is None:
        array = grids.as_boards(board)
        if array.ndim == 3:
            return STACKS.ko_point(array, action, captured)
        stones = stones_of(array, "board")
    cdef int rows = stones.shape[0], cols = stones.shape[1]
    cdef int move = read_integer("action", action, rows * cols)
    cdef int taken = read_integer("captured", captured, rows * cols)
    cdef int point = ko_flat(<int8_t*>data_of(stones), rows, cols, move, taken)
    if point == NO_STONE:
        raise errors.no_capturing_stone(move, (rows, cols))
    return None if point == NO_KO else point


def area_score(board, komi=0.0):
    cdef cnp.ndarray stones = quick_stones(board)
    if stones is None:
        array = grids.as_boards(board)
        if array.ndim == 3:
            return STACKS.area_score(array, komi)
        stones = stones_of(array, "board")
    cdef double points = komi if type(komi) is float and isfinite(<double>komi) else checks.komi(komi)
    cdef Flood flood
    open_for(&flood, stones)
    cdef int total = area_flat(&flood, <int8_t*>data_of(stones), NULL)
    flood_close(&flood)
    return total - points


def use_avx2(wanted):
    enable_avx2(wanted)


cdef object STACKS = Stacks(stacks, step, legal_mask, ko_point)
