"""The functions on plain arrays, for a stack of boards.

Each takes a stack for which `is_stack` holds. It returns its result, or the number of the first row that is
refused, or None if an argument is not of the usual kind. _common/stacks.py then converts the arguments, or
words the error. A memoryview of each argument would take longer than a small stack does, so these use
raw pointers.
"""

cimport numpy as cnp
from cpython.pystate cimport PyThreadState
from libc.stdint cimport int64_t, int8_t, uint64_t, uint8_t
from libc.string cimport memcpy

from ponnuki._core.arrays.flood cimport ArrayFlood, array_flood_clear, array_flood_close, array_flood_open
from ponnuki._core.arrays.mask cimport is_legal_on_array, mask_repetition, write_array_mask
from ponnuki._core.arrays.move cimport (
    FLOAT_CELLS, INT8_CELLS, NO_KO, NO_STONE, CellType, ko_point_after, step_array,
)
from ponnuki._core.kernels.dispatch cimport kernels
from ponnuki._core.rules.status cimport IS_OFF_THE_BOARD, LEGAL, MAX_SIDE, is_over
from ponnuki._core.scoring.area cimport area_of_array
from ponnuki._core.support.arguments cimport MAX_COUNT, Column, data_of, read_cap, read_column, value_at


cdef extern from "Python.h":
    PyThreadState* PyEval_SaveThread()
    void PyEval_RestoreThread(PyThreadState* state)

cdef enum:
    # Of boards, which are copied and checked together, and then stepped while in the cache.
    CHUNK_BYTES = 8192
    CELLS_WORTH_RELEASING_GIL = 8192
    NO_ROW = -1

cdef struct Stack:
    const char* cells
    Py_ssize_t count, board_bytes, width
    int rows, cols, area
    CellType kind


cdef inline bint is_stack(object boards) noexcept:
    """Tell whether the core can read a stack as it is: it is contiguous, and has one of the six types."""
    if not cnp.PyArray_CheckExact(boards) or cnp.PyArray_NDIM(<cnp.ndarray>boards) != 3:
        return False
    cdef cnp.npy_intp* shape = cnp.PyArray_DIMS(<cnp.ndarray>boards)
    return (
        (cnp.PyTypeNum_ISSIGNED(cnp.PyArray_TYPE(<cnp.ndarray>boards)) or is_float(<cnp.ndarray>boards))
        and 1 <= shape[1] <= MAX_SIDE
        and 1 <= shape[2] <= MAX_SIDE
        and cnp.PyArray_ISCARRAY_RO(<cnp.ndarray>boards)
    )


cdef Stack stack_of(cnp.ndarray boards) noexcept:
    cdef int rows = boards.shape[1], cols = boards.shape[2], width = cnp.PyArray_ITEMSIZE(boards)
    cdef const char* cells = <const char*>data_of(boards)
    return Stack(
        cells, boards.shape[0], rows * cols * width, width, rows, cols, rows * cols, cell_type_of(boards)
    )


cdef inline bint hold_stones(const Stack* stack, const char* boards, Py_ssize_t count) noexcept nogil:
    return (
        count == 0
        or kernels.are_stones(boards, count * stack.area, stack.width, stack.kind >= FLOAT_CELLS)
    )


cdef inline bint is_player(int64_t player) noexcept nogil:
    return (player == 1) | (player == -1)


cdef inline object new_column(Py_ssize_t count, int type_number):
    cdef cnp.npy_intp length = count
    return cnp.PyArray_SimpleNew(1, &length, type_number)


cdef inline PyThreadState* release_gil_for(const Stack* stack) noexcept:
    """Release the GIL, unless the stack is so small that taking it back could cost more than the work."""
    return PyEval_SaveThread() if stack.count * stack.area >= CELLS_WORTH_RELEASING_GIL else NULL


cdef inline void restore_gil(PyThreadState* state) noexcept:
    if state != NULL:
        PyEval_RestoreThread(state)


# The arguments and the results of `step`.
cdef struct Step:
    Column players, actions, passes, move_counts, ko_points
    long long cap
    bint allows_suicide
    char* new_boards
    int8_t* next_players
    int64_t* captured
    int64_t* new_passes
    int64_t* new_move_counts
    uint8_t* terminal


cdef inline int step_board(const Stack* stack, const Step* step, Py_ssize_t row) noexcept nogil:
    """Step the copy of one board in place. Return a Legality."""
    cdef int64_t player = value_at(&step.players, row), action = value_at(&step.actions, row)
    cdef int64_t passes = value_at(&step.passes, row), move_count = value_at(&step.move_counts, row)
    if not (is_player(player) & (<uint64_t>action <= <uint64_t>stack.area)):
        return IS_OFF_THE_BOARD
    if max(<uint64_t>passes, <uint64_t>move_count) > <uint64_t>MAX_COUNT:
        return IS_OFF_THE_BOARD
    cdef int64_t ko = value_at(&step.ko_points, row)
    if ko == action or not NO_KO <= ko < stack.area:
        return IS_OFF_THE_BOARD
    cdef char* board = step.new_boards + (row * stack.board_bytes)
    cdef int captured = step_array(
        stack.kind, board, board, stack.rows, stack.cols, action, player, step.allows_suicide
    )
    passes = passes + 1 if action == stack.area else 0
    step.next_players[row], step.captured[row] = -player, captured
    step.new_passes[row], step.new_move_counts[row] = passes, move_count + 1
    step.terminal[row] = is_over(passes, move_count + 1, step.cap)
    return -captured if captured < 0 else <int>LEGAL


cdef Py_ssize_t step_boards(const Stack* stack, const Step* step) noexcept nogil:
    """Return the first row that is refused, or NO_ROW."""
    cdef Py_ssize_t row, end, first = 0, at_once = 1 + (CHUNK_BYTES // stack.board_bytes)
    cdef bint are_all_valid
    cdef char* copies
    while first < stack.count:
        end, copies = min(first + at_once, stack.count), step.new_boards + (first * stack.board_bytes)
        memcpy(copies, stack.cells + (first * stack.board_bytes), (end - first) * stack.board_bytes)
        are_all_valid = hold_stones(stack, copies, end - first)
        for row in range(first, end):
            if not (are_all_valid or hold_stones(stack, step.new_boards + (row * stack.board_bytes), 1)):
                return row
            if step_board(stack, step, row) != LEGAL:
                return row
        first = end
    return NO_ROW


cdef inline bint can_receive(object out, cnp.ndarray boards) noexcept:
    return (
        cnp.PyArray_CheckExact(out)
        and cnp.PyArray_ISCARRAY(<cnp.ndarray>out)
        and cnp.PyArray_TYPE(<cnp.ndarray>out) == cnp.PyArray_TYPE(boards)
        and cnp.PyArray_SAMESHAPE(<cnp.ndarray>out, boards)
    )


cpdef object step_stack(
    boards, players, actions, passes, move_counts, ko_points, max_moves, bint allows_suicide, out
):
    cdef cnp.ndarray array = <cnp.ndarray?>boards
    cdef Stack stack = stack_of(array)
    cdef Step step
    if not (
        read_column(&step.players, players, stack.count)
        and read_column(&step.actions, actions, stack.count)
        and read_column(&step.passes, passes, stack.count)
        and read_column(&step.move_counts, move_counts, stack.count)
        and read_column(&step.ko_points, NO_KO if ko_points is None else ko_points, stack.count)
        and (out is None or can_receive(out, array))
    ):
        return None
    step.cap, step.allows_suicide = read_cap(max_moves, stack.area), allows_suicide
    new_boards = cnp.PyArray_SimpleNew(3, array.shape, cnp.PyArray_TYPE(array))
    next_players, terminal = new_column(stack.count, cnp.NPY_INT8), new_column(stack.count, cnp.NPY_BOOL)
    captured, new_passes = new_column(stack.count, cnp.NPY_INT64), new_column(stack.count, cnp.NPY_INT64)
    new_move_counts = new_column(stack.count, cnp.NPY_INT64)
    step.new_boards, step.next_players = <char*>data_of(new_boards), <int8_t*>data_of(next_players)
    step.captured, step.new_passes = <int64_t*>data_of(captured), <int64_t*>data_of(new_passes)
    step.new_move_counts, step.terminal = <int64_t*>data_of(new_move_counts), <uint8_t*>data_of(terminal)

    cdef PyThreadState* state = release_gil_for(&stack)
    cdef Py_ssize_t refused = step_boards(&stack, &step)
    restore_gil(state)
    if refused != NO_ROW:
        return refused
    if out is not None:  # it is written last, so that a refused row leaves it as it was
        memcpy(data_of(out), step.new_boards, stack.count * stack.board_bytes)
        new_boards = out
    return new_boards, next_players, captured, new_passes, new_move_counts, terminal


cdef bint is_int8_stack(object boards, cnp.ndarray shaped_like) noexcept:
    """Tell whether a stack has the right shape, and holds only valid int8 cells."""
    if not (is_stack(boards) and cnp.PyArray_SAMESHAPE(<cnp.ndarray>boards, shaped_like)):
        return False
    cdef Stack stack = stack_of(<cnp.ndarray>boards)
    cdef PyThreadState* state = release_gil_for(&stack)
    cdef bint is_valid = stack.kind == INT8_CELLS and hold_stones(&stack, stack.cells, stack.count)
    restore_gil(state)
    return is_valid


cdef inline const int8_t* board_at(const Stack* stack, Py_ssize_t row) noexcept nogil:
    return <const int8_t*>stack.cells + (row * stack.area)


cpdef object mask_stack(boards, players, history, ko_points, bint allows_suicide):
    """`history` is None, one stack, or a list of stacks."""
    cdef Stack past, stack = stack_of(<cnp.ndarray?>boards)
    cdef Column movers, kos
    cdef ArrayFlood flood
    cdef Py_ssize_t row, refused = NO_ROW
    cdef int64_t player, ko
    earlier = () if history is None else tuple(history) if type(history) is list else (history,)
    for candidate in (boards, *earlier):
        if not is_int8_stack(candidate, boards):
            return None
    if not read_column(&movers, players, stack.count):
        return None
    if not read_column(&kos, NO_KO if ko_points is None else ko_points, stack.count):
        return None
    cdef cnp.npy_intp shape[2]
    shape[0], shape[1] = stack.count, stack.area + 1
    masks = cnp.PyArray_SimpleNew(2, shape, cnp.NPY_BOOL)
    cdef uint8_t* out = <uint8_t*>data_of(masks)
    if not array_flood_open(&flood, stack.rows, stack.cols):
        raise MemoryError

    cdef PyThreadState* state = release_gil_for(&stack)
    for row in range(stack.count):
        player, ko = value_at(&movers, row), value_at(&kos, row)
        if not (is_player(player) and NO_KO <= ko < stack.area):
            refused = row
            break
        write_array_mask(&flood, board_at(&stack, row), player, ko, allows_suicide, out + (row * shape[1]))
    restore_gil(state)
    if refused == NO_ROW:
        for candidate in earlier:
            past, state = stack_of(<cnp.ndarray>candidate), release_gil_for(&stack)
            for row in range(stack.count):
                player = 1 if value_at(&movers, row) > 0 else -1
                mask_repetition(
                    &flood,
                    board_at(&stack, row),
                    board_at(&past, row),
                    player,
                    allows_suicide,
                    out + (row * shape[1]),
                )
            restore_gil(state)
    array_flood_close(&flood)
    return masks if refused == NO_ROW else refused


cpdef object ko_stack(boards, actions, captured):
    cdef Stack stack = stack_of(<cnp.ndarray?>boards)
    cdef Column moves, counts
    cdef Py_ssize_t row, refused = NO_ROW
    cdef int64_t action, count
    if not (read_column(&moves, actions, stack.count) and read_column(&counts, captured, stack.count)):
        return None
    if not is_int8_stack(boards, boards):
        return None
    result = new_column(stack.count, cnp.NPY_INT64)
    cdef int64_t* points = <int64_t*>data_of(result)
    cdef PyThreadState* state = release_gil_for(&stack)
    for row in range(stack.count):
        action, count, points[row] = value_at(&moves, row), value_at(&counts, row), NO_STONE
        if 0 <= action <= stack.area and 0 <= count <= stack.area:
            points[row] = ko_point_after(board_at(&stack, row), stack.rows, stack.cols, action, count)
        if points[row] == NO_STONE:
            refused = row
            break
    restore_gil(state)
    return result if refused == NO_ROW else refused


cpdef object area_stack(boards, double komi):
    cdef Stack stack = stack_of(<cnp.ndarray?>boards)
    cdef ArrayFlood flood
    cdef Py_ssize_t row
    if not is_int8_stack(boards, boards):
        return None
    result = new_column(stack.count, cnp.NPY_DOUBLE)
    cdef double* scores = <double*>data_of(result)
    if not array_flood_open(&flood, stack.rows, stack.cols):
        raise MemoryError
    cdef PyThreadState* state = release_gil_for(&stack)
    for row in range(stack.count):
        scores[row] = area_of_array(&flood, board_at(&stack, row), NULL) - komi
    restore_gil(state)
    array_flood_close(&flood)
    return result


def legal_stack(
    boards, const int64_t[::1] players, const int64_t[::1] actions, const int64_t[::1] kos, bint suicide
):
    """`boards` must be valid int8."""
    cdef Stack stack = stack_of(<cnp.ndarray?>boards)
    cdef ArrayFlood flood
    cdef Py_ssize_t row
    for row in range(stack.count):
        is_on_the_board = 0 <= actions[row] <= stack.area and NO_KO <= kos[row] < stack.area
        if not (is_player(players[row]) and is_on_the_board):
            return row
    result = new_column(stack.count, cnp.NPY_BOOL)
    if not array_flood_open(&flood, stack.rows, stack.cols):
        raise MemoryError
    for row in range(stack.count):
        array_flood_clear(&flood)
        (<uint8_t*>data_of(result))[row] = is_legal_on_array(
            &flood, board_at(&stack, row), actions[row], players[row], kos[row], suicide
        )
    array_flood_close(&flood)
    return result


def stack_holds_stones(boards):
    """Tell whether a stack holds only -1, 0 and 1."""
    cdef Stack stack = stack_of(<cnp.ndarray?>boards)
    return hold_stones(&stack, stack.cells, stack.count)
