"""Runs playouts to the end of the game and counts them, without the GIL."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint16_t, uint64_t
from libc.stdlib cimport calloc, free

from ponnuki._core.arrays.flood cimport ArrayFlood, array_flood_close, array_flood_open
from ponnuki._core.board.core cimport BoardCore, snapshot
from ponnuki._core.playouts.board cimport (
    PlayoutBoard, Tables, fill_tables, playout_board_attach, playout_board_bytes, playout_board_copy,
    playout_board_load,
)
from ponnuki._core.playouts.tactical cimport TacticalPolicy, move_tactically, update_indices
from ponnuki._core.playouts.uniform cimport move_at_random
from ponnuki._core.rules.cells cimport opponent
from ponnuki._core.rules.game cimport Game, game_free, last_move_entry
from ponnuki._core.rules.history cimport Entry
from ponnuki._core.rules.union_find cimport Chains, chains_attach, chains_measure
from ponnuki._core.scoring.area cimport area_of_chains
from ponnuki._core.support.random cimport mix

from ponnuki._core.playouts import neighborhoods

cdef enum:
    POINTS_BETWEEN_SIGNALS = 500_000  # so that Ctrl-C is noticed within some tens of milliseconds

# All the memory for playouts from one position. It points into itself, so it must not be moved once open.
cdef struct PlayoutRunner:
    PlayoutBoard start
    char* board_memory  # for the playout under way
    int color, ko, last  # at the start; `last` is the opponent's stone just played, or 0
    const uint8_t* neighborhood_flags  # for tactical playouts; NULL for uniform ones
    Tables tables
    int32_t* owned  # for each action, the sum of its owners over the recent playouts
    uint16_t* index_of  # scratch for the tactical policy
    int8_t* owners  # scratch for a count
    ArrayFlood flood


cdef bint runner_open(PlayoutRunner* runner, const Game* game) noexcept nogil:
    """Copy a game's position.

    Return False if there is no memory, and otherwise `runner_close` must follow.
    """
    cdef size_t size = playout_board_bytes(&game.chains), points = game.chains.points
    cdef size_t bytes_per_point = sizeof(int32_t) + sizeof(uint16_t) + sizeof(int8_t)
    cdef char* memory = <char*>calloc(1, (2 * size) + (points * bytes_per_point))
    if memory == NULL or not array_flood_open(&runner.flood, game.chains.rows, game.chains.cols):
        free(memory)
        return False
    cdef const Entry* entry = last_move_entry(game)
    cdef int last = 0 if entry == NULL else entry.point
    runner.board_memory, runner.color, runner.ko = memory, game.color, game.ko
    runner.last = last if game.chains.cells[last] & opponent(game.color) else 0
    runner.owned = <int32_t*>(memory + (2 * size))
    runner.index_of = <uint16_t*>(runner.owned + points)
    runner.owners = <int8_t*>(runner.index_of + points)
    fill_tables(&runner.tables, game.chains.stride)
    playout_board_attach(&runner.start, &game.chains, &runner.tables, memory + size)
    playout_board_load(&runner.start, &game.chains)
    return True


cdef void runner_close(PlayoutRunner* runner) noexcept nogil:
    array_flood_close(&runner.flood)
    free(runner.board_memory)


cdef inline void start_playout(PlayoutRunner* runner, PlayoutBoard* board, int rows, int cols) noexcept nogil:
    cdef Chains shape
    chains_measure(&shape, rows, cols)
    playout_board_attach(board, &shape, &runner.tables, runner.board_memory)
    playout_board_copy(board, &runner.start)


cdef inline int play_uniformly(PlayoutRunner* runner, uint64_t random, int rows, int cols) noexcept nogil:
    """Play one game, and return its number of moves."""
    cdef PlayoutBoard board
    cdef int color = runner.color, ko = runner.ko, moves = 0, passes = 0
    start_playout(runner, &board, rows, cols)
    while passes < 2 and moves < 3 * rows * cols:
        passes = 0 if move_at_random(&board, &random, color, &ko) else passes + 1
        color = opponent(color)
        moves += 1
    return moves


cdef inline int play_tactically(PlayoutRunner* runner, uint64_t random, int rows, int cols) noexcept nogil:
    """Play one game by the policy of tactical.pxd, and return its number of moves."""
    cdef PlayoutBoard board
    cdef TacticalPolicy policy
    cdef int moves = 0, passes = 0
    start_playout(runner, &board, rows, cols)
    policy.board, policy.index_of, policy.random = &board, runner.index_of, random
    policy.flags = runner.neighborhood_flags
    policy.color, policy.ko, policy.last = runner.color, runner.ko, runner.last
    update_indices(&policy, 0)
    while passes < 2 and moves < 3 * rows * cols:
        passes = 0 if move_tactically(&policy) else passes + 1
        moves += 1
    return moves


cdef int play_out(PlayoutRunner* runner, uint64_t random) noexcept nogil:
    """Play one game, and return its number of moves. The usual sizes get code of their own: see inline.h."""
    cdef int rows = runner.start.chains.rows, cols = runner.start.chains.cols
    if runner.neighborhood_flags != NULL:
        if rows == cols == 19:
            return play_tactically(runner, random, 19, 19)
        return play_tactically(runner, random, rows, cols)
    if rows == cols == 19:
        return play_uniformly(runner, random, 19, 19)
    if rows == cols == 9:
        return play_uniformly(runner, random, 9, 9)
    return play_uniformly(runner, random, rows, cols)


cdef int count_final_area(PlayoutRunner* runner) noexcept nogil:
    """Return Black's area minus White's after the last playout, and add its owners to `owned`."""
    cdef Chains chains = runner.start.chains
    cdef int32_t* owned = runner.owned
    cdef const int8_t* owners = runner.owners
    chains_attach(&chains, runner.board_memory)
    cdef int action, total = area_of_chains(&chains, &runner.flood, runner.owners)
    for action in range(chains.area):
        owned[action] += owners[action]
    return total


def run_playouts(
    BoardCore board not None,
    uint64_t key,
    bint is_tactical,
    double[::1] areas,
    int32_t[::1] lengths,
    int64_t[:, ::1] owned,
):
    """Play a game for each place in `areas`, and add its owners to `owned`."""
    cdef const uint8_t[::1] flags = neighborhoods.table() if is_tactical else None
    cdef PlayoutRunner runner
    cdef Game* game = snapshot(board)
    cdef int action, area = game.chains.area
    cdef Py_ssize_t index, first = 0, at_once = 1 + (POINTS_BETWEEN_SIGNALS // game.chains.points)
    cdef int64_t* sums = &owned[0, 0]
    cdef bint is_open = runner_open(&runner, game)
    game_free(game)
    if not is_open:
        raise MemoryError
    runner.neighborhood_flags = NULL
    if is_tactical:
        runner.neighborhood_flags = &flags[0]
    try:
        while first < areas.shape[0]:
            with nogil:
                for index in range(first, min(first + at_once, areas.shape[0])):
                    lengths[index] = play_out(&runner, mix(key + index))
                    areas[index] = count_final_area(&runner)
                for action in range(area):
                    sums[action] += runner.owned[action]
                    runner.owned[action] = 0
            first += at_once
            PyErr_CheckSignals()
    finally:
        runner_close(&runner)
