"""The functions on plain arrays, for a stack of boards, through typed memoryviews and without the GIL.

_game/stacks.py makes the arrays, which all have one row for each board. Each function stops at the first row
that the function for one board would refuse, and returns its number; or else -1.
"""

from libc.stdint cimport int8_t, int64_t, uint8_t
from libc.string cimport memcpy

from ponnuki._core.support.arguments cimport MAX_COUNT, enable_avx2
from ponnuki._core.scoring.area cimport area_flat
from ponnuki._core.arrays.flood cimport Flood, cell_t, flood_close, flood_open
from ponnuki._core.arrays.mask cimport mask_flat, mask_repeat
from ponnuki._core.arrays.move cimport NO_KO, cells_are_valid, ko_flat, step_flat
from ponnuki._core.rules.status cimport LACKS_MEMORY, is_over

cdef enum:
    SWEEP_BYTES = 8192


cdef inline bint is_player(int64_t player) noexcept nogil:
    return (player == 1) | (player == -1)


cdef inline int open_for(Flood* flood, const int8_t[:, :, ::1] boards) except -1:
    if not flood_open(flood, boards.shape[1], boards.shape[2]):
        raise MemoryError
    return 0


def step_rows(
    const cell_t[:, :, ::1] boards,
    const int64_t[::1] actions,
    long long cap,
    bint allows_suicide,
    cell_t[:, :, ::1] after,
    int64_t[::1] players,
    int64_t[::1] captured,
    int64_t[::1] passes,
    int64_t[::1] counts,
    uint8_t[::1] terminal,
):
    """`players`, `passes` and `counts` hold the arguments, and are updated in place."""
    cdef int rows = boards.shape[1], cols = boards.shape[2], area = rows * cols, taken = 0
    cdef bint is_float = cell_t is float or cell_t is double, is_fine, are_all_valid = False
    cdef Py_ssize_t row, cells, refused = -1, swept = 0
    cdef Py_ssize_t at_once = 1 + (SWEEP_BYTES // (area * sizeof(cell_t)))
    cdef cell_t* board
    with nogil:
        for row in range(boards.shape[0]):
            if row == swept:
                # Several boards are copied and checked in one sweep, and then stepped in the nearest cache.
                swept = min(row + at_once, boards.shape[0])
                cells = (swept - row) * area
                memcpy(&after[row, 0, 0], &boards[row, 0, 0], cells * sizeof(cell_t))
                are_all_valid = cells_are_valid(&after[row, 0, 0], cells, sizeof(cell_t), is_float)
            board = &after[row, 0, 0]
            is_fine = (
                is_player(players[row])
                and 0 <= actions[row] <= area
                and 0 <= passes[row] <= MAX_COUNT
                and 0 <= counts[row] <= MAX_COUNT
                and (are_all_valid or cells_are_valid(board, area, sizeof(cell_t), is_float))
            )
            if is_fine:
                taken = step_flat(board, board, rows, cols, actions[row], players[row], allows_suicide)
            if not is_fine or taken < 0:
                refused = row
                break
            players[row], captured[row] = -players[row], taken
            passes[row] = passes[row] + 1 if actions[row] == area else 0
            counts[row] += 1
            terminal[row] = is_over(passes[row], counts[row], cap)
    if taken == -<int>LACKS_MEMORY:
        raise MemoryError
    return refused


def mask_rows(
    const int8_t[:, :, ::1] boards,
    const int64_t[::1] players,
    list history,
    const int64_t[::1] ko_points,
    bint allows_suicide,
    uint8_t[:, ::1] masks,
):
    """Here and below, the cells have been checked."""
    cdef const int8_t[:, :, ::1] past
    cdef Py_ssize_t row
    cdef Flood flood
    open_for(&flood, boards)
    try:
        with nogil:
            for row in range(boards.shape[0]):
                if not (is_player(players[row]) and NO_KO <= ko_points[row] < flood.area):
                    with gil:
                        return row
                mask_flat(
                    &flood, &boards[row, 0, 0], players[row], ko_points[row], allows_suicide, &masks[row, 0]
                )
        for past in history:
            with nogil:
                for row in range(boards.shape[0]):
                    mask_repeat(
                        &flood, &boards[row, 0, 0], &past[row, 0, 0],
                        players[row], allows_suicide, &masks[row, 0],
                    )
        return -1
    finally:
        flood_close(&flood)


def area_rows(const int8_t[:, :, ::1] boards, double[::1] areas):
    cdef Py_ssize_t row
    cdef Flood flood
    open_for(&flood, boards)
    with nogil:
        for row in range(boards.shape[0]):
            areas[row] = area_flat(&flood, &boards[row, 0, 0], NULL)
    flood_close(&flood)


def ko_rows(
    const int8_t[:, :, ::1] boards,
    const int64_t[::1] actions,
    const int64_t[::1] captured,
    int64_t[::1] points,
):
    cdef int rows = boards.shape[1], cols = boards.shape[2]
    cdef Py_ssize_t row
    with nogil:
        for row in range(boards.shape[0]):
            if not (0 <= actions[row] <= rows * cols and 0 <= captured[row] <= rows * cols):
                with gil:
                    return row
            points[row] = ko_flat(&boards[row, 0, 0], rows, cols, actions[row], captured[row])
            if points[row] < NO_KO:
                with gil:
                    return row
    return -1


def holds_stones(const cell_t[:, :, ::1] boards):
    cdef size_t count = boards.shape[0] * boards.shape[1] * boards.shape[2]
    cdef bint is_float = cell_t is float or cell_t is double, is_valid
    with nogil:
        is_valid = count == 0 or cells_are_valid(&boards[0, 0, 0], count, sizeof(cell_t), is_float)
    return is_valid


def use_avx2(wanted):
    enable_avx2(wanted)
