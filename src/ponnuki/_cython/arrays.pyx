"""The functions on plain arrays.

A call for one move takes about as long as acquiring one memoryview, so a board that `is_plain` is read
through its raw pointer. Any other goes through a typed memoryview, into a plain copy.
"""

cimport cython
cimport numpy as cnp
from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.ref cimport Py_INCREF
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t
from libc.string cimport memcpy

from ponnuki._cython.arguments cimport (
    MAX_COUNT,
    data_of,
    enable_avx2,
    mask_output,
    new_grid,
    read_cap,
    read_integer,
    read_player,
    refusal,
)
from ponnuki._cython.engine.area cimport area_flat
from ponnuki._cython.engine.flat_flood cimport (
    ONE_ROW,
    SMOTHERED,
    Flood,
    breathes,
    cell_t,
    flood_close,
    flood_open,
    index_of,
)
from ponnuki._cython.engine.flat_mask cimport mask_flat, mask_repeat
from ponnuki._cython.engine.flat_move cimport cells_are_valid, flat_sides, smothered_sides, step_flat
from ponnuki._cython.engine.verdicts cimport IS_OCCUPIED, LONGEST_SIDE

from ponnuki._support import checks, grids

cnp.import_array()

cdef extern from "Python.h":
    void PyObject_GC_UnTrack(void* instance)

cdef tuple OPPONENTS = (1, -1)  # ready-made objects, for White and for Black


cdef inline bint is_plain(object board) noexcept:
    """Tell whether a board can be read straight from its memory, and holds only -1, 0 and 1."""
    if not cnp.PyArray_CheckExact(board):
        return False
    cdef int kind = cnp.PyArray_TYPE(<cnp.ndarray>board)
    cdef bint is_float = kind == cnp.NPY_FLOAT or kind == cnp.NPY_DOUBLE
    if not (is_float or cnp.PyTypeNum_ISSIGNED(kind)) or cnp.PyArray_NDIM(<cnp.ndarray>board) != 2:
        return False
    cdef cnp.npy_intp* shape = cnp.PyArray_DIMS(<cnp.ndarray>board)
    return (
        1 <= shape[0] <= LONGEST_SIDE
        and 1 <= shape[1] <= LONGEST_SIDE
        and cnp.PyArray_ISCARRAY_RO(<cnp.ndarray>board)
        and cells_are_valid(
            data_of(board), shape[0] * shape[1], cnp.PyArray_ITEMSIZE(<cnp.ndarray>board), is_float
        )
    )


cdef bint narrow_view(const cell_t[:, :] cells, int8_t* stones) noexcept nogil:
    cdef Py_ssize_t row, col
    cdef cell_t cell
    cdef bint valid = True
    for row in range(cells.shape[0]):
        for col in range(cells.shape[1]):
            cell = cells[row, col]
            stones[0] = <int>(cell > 0) - <int>(cell < 0)
            valid &= stones[0] == cell
            stones += 1
    return valid


cdef cnp.ndarray narrow(cnp.ndarray array, str name):
    """Return the cells of an array from `grids.as_array`, whatever its strides, as new int8."""
    stones = new_grid(array.shape[0], array.shape[1], cnp.NPY_INT8)
    cdef int8_t* cells = <int8_t*>data_of(stones)
    cdef int kind = cnp.PyArray_TYPE(array), width = cnp.PyArray_ITEMSIZE(array)
    cdef bint valid = False
    if cnp.PyArray_ISBEHAVED_RO(array):
        if kind == cnp.NPY_FLOAT:
            valid = narrow_view[float](array, cells)
        elif kind == cnp.NPY_DOUBLE:
            valid = narrow_view[double](array, cells)
        elif width == 1:
            valid = narrow_view[int8_t](array, cells)
        elif cnp.PyTypeNum_ISSIGNED(kind):
            valid = (
                narrow_view[int16_t](array, cells) if width == 2
                else narrow_view[int32_t](array, cells) if width == 4
                else narrow_view[int64_t](array, cells)
            )
    # NumPy reads the rare dtypes, and finds the wrong cell if there is one.
    return stones if valid else grids.narrow(array, name).copy()


cdef inline cnp.ndarray read_stones(object board, str name="board"):
    if is_plain(board) and cnp.PyArray_ITEMSIZE(<cnp.ndarray>board) == 1:
        return <cnp.ndarray>board
    return narrow(grids.as_array(board, name), name)


cdef inline int open_for(Flood* flood, cnp.ndarray stones) except -1:
    if not flood_open(flood, stones.shape[0], stones.shape[1]):
        raise MemoryError
    return 0


cdef inline int play_array(
    cnp.ndarray board, void* result, int rows, int cols, int action, int player, bint suicide
) except? -100:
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
    cdef cnp.ndarray cells
    if is_direct:
        cells = <cnp.ndarray>board
    else:
        board = grids.as_array(board)
        cells = narrow(board, "board")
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
            checks.output(out, (rows, cols), board.dtype)
        after = new_grid(rows, cols, cnp.PyArray_TYPE(cells))
        captured = play_array(cells, data_of(after), rows, cols, point, mover, allows_suicide)
        if out is None:
            result = after.astype(board.dtype, copy=False)
        else:
            result = out
            cnp.PyArray_CopyInto(out, after)
    if point == rows * cols:
        return result, -mover, 0, passes, count, <bint>(passes >= 2 or count >= cap)
    return result, OPPONENTS[mover > 0], captured, 0, count, <bint>(count >= cap)


cdef inline int letter_color(Py_UCS4 letter) noexcept:
    """Return the colour that a letter stands for, or 2."""
    return 0 if letter == "." else 1 if letter in "Bb" else -1 if letter in "Ww" else 2


cdef bint read_letter_row(object row, int8_t* cells, Py_ssize_t cols) except -1:
    cdef Py_ssize_t col
    cdef int color = 2
    cdef bint is_text = type(row) is str
    if not (is_text or type(row) is list) or len(row) != cols:
        return False
    previous = row
    with cython.critical_section(row):
        for col in range(min(cols, len(row))):
            if is_text:
                color = letter_color((<str>row)[col])
            else:
                # Equal letters are nearly always one object.
                letter = (<list>row)[col]
                if letter is not previous:
                    previous = letter
                    color = letter_color((<str>letter)[0]) if type(letter) is str and len(letter) == 1 else 2
            if color == 2:
                return False
            cells[col] = color
    return True


cdef cnp.ndarray read_letters_or_numbers(object board):
    cdef Py_ssize_t row, rows, cols
    if is_plain(board):
        return read_stones(board)
    if type(board) is list and 1 <= len(board) <= LONGEST_SIDE and type(board[0]) in (list, str):
        lines = tuple(board)
        rows, cols = len(lines), len(lines[0])
        if 1 <= cols <= LONGEST_SIDE:
            stones = new_grid(rows, cols, cnp.NPY_INT8)
            for row in range(rows):
                if not read_letter_row(lines[row], <int8_t*>data_of(stones) + row * cols, cols):
                    break
            else:
                return stones
    return grids.from_letters_or_numbers(board)


cdef list smothered_pairs(Flood* flood):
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


cdef list read_history(object history, cnp.ndarray stones):
    if history is None:
        return []
    cdef list boards = list(history) if type(history) is list else [history]
    for board in boards:
        if not (is_plain(board) and cnp.PyArray_SAMESHAPE(<cnp.ndarray>board, stones)):
            named = grids.earlier_boards(history, (stones.shape[0], stones.shape[1]))
            return [read_stones(array, name) for name, array in named]
    return [read_stones(board) for board in boards]


def legal_mask(board, player, *, history, suicide=False, out=None):
    cdef cnp.ndarray stones = read_stones(board)
    cdef int mover = read_player(player), area = cnp.PyArray_SIZE(stones)
    cdef bint allows_suicide = suicide
    cdef list earlier = read_history(history, stones)
    result = mask_output(out, area)
    # Built aside, because `out` could share memory with an input.
    scratch = new_grid(2, area + 1, cnp.NPY_INT8)
    cdef uint8_t* mask = <uint8_t*>data_of(scratch)
    cdef const int8_t* cells = <int8_t*>data_of(stones)
    cdef Flood flood
    open_for(&flood, stones)
    mask_flat(&flood, cells, mover, allows_suicide, mask)
    for past in earlier:
        mask_repeat(&flood, cells, <int8_t*>data_of(past), mover, <int8_t*>mask + area + 1, mask)
    flood_close(&flood)
    memcpy(data_of(result), mask, area + 1)
    return result


cdef int area_of_array(cnp.ndarray stones, int8_t* owners) except? -100000:
    cdef Flood flood
    open_for(&flood, stones)
    cdef int total = area_flat(&flood, <int8_t*>data_of(stones), owners)
    flood_close(&flood)
    return total


def area_owners(stones):
    cdef cnp.ndarray cells = read_stones(stones)
    owners = new_grid(cells.shape[0], cells.shape[1], cnp.NPY_INT8)
    area_of_array(cells, <int8_t*>data_of(owners))
    return owners


def area_score(board, komi=0.0):
    return area_of_array(read_stones(board), NULL) - checks.komi(komi)


def use_avx2(wanted):
    enable_avx2(wanted)
