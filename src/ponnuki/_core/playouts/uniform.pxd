# Random playouts, uniform or tactical, as docs/rules.md defines them.
#
# A `PlayoutRunner` owns all its memory, and keeps nothing of the game that it was opened on but a copy of the
# position. It must not be moved once open.

from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint16_t, uint64_t
from libc.stdlib cimport calloc, free

from ponnuki._core.arrays.flood cimport ArrayFlood, array_flood_close, array_flood_open
from ponnuki._core.playouts.board cimport (
    PlayoutBoard,
    Steps,
    is_own_eye,
    playout_board_attach,
    playout_board_bytes,
    playout_board_copy,
    playout_board_load,
    playout_play,
    playout_sides_at,
    tabulate_steps,
)
from ponnuki._core.playouts.tactical cimport TacticalPolicy, move_tactically, update_indices
from ponnuki._core.rules.cells cimport opponent
from ponnuki._core.rules.game cimport Game, last_move_entry
from ponnuki._core.rules.history cimport Entry
from ponnuki._core.rules.sides cimport Sides, keeps_a_liberty
from ponnuki._core.rules.union_find cimport Chains, point_at, row_start
from ponnuki._core.scoring.area cimport area_of_chains
from ponnuki._core.support.random cimport random_below

cdef struct PlayoutRunner:
    PlayoutBoard start, board
    int color, ko, last  # at the start; `last` is the opponent's stone just played, or 0
    Steps steps
    int32_t* owned  # by point: the sum of its owners, over the playouts since `collect_ownership`
    uint16_t* index_of  # scratch for a TacticalPolicy
    int8_t* owners  # by action: scratch for a count
    ArrayFlood flood
    void* memory

cdef struct PlayoutResult:
    int moves
    int area  # Black's minus White's


cdef inline bint runner_open(PlayoutRunner* runner, const Game* game) noexcept nogil:
    """Return False if there is no memory. If not, `runner_close` must follow."""
    cdef size_t size = playout_board_bytes(&game.chains), points = game.chains.points
    cdef size_t bytes_per_point = sizeof(int32_t) + sizeof(uint16_t) + sizeof(int8_t)
    cdef char* memory = <char*>calloc(1, (2 * size) + (points * bytes_per_point))
    if memory == NULL or not array_flood_open(&runner.flood, game.chains.rows, game.chains.cols):
        free(memory)
        return False
    runner.memory, runner.color, runner.ko = memory, game.color, game.ko
    cdef const Entry* entry = last_move_entry(game)
    cdef int last = 0 if entry == NULL else entry.point
    runner.last = last if game.chains.cells[last] & opponent(game.color) else 0
    runner.owned = <int32_t*>(memory + (2 * size))
    runner.index_of = <uint16_t*>(runner.owned + points)
    runner.owners = <int8_t*>(runner.index_of + points)
    tabulate_steps(&runner.steps, game.chains.stride)
    playout_board_attach(&runner.start, &game.chains, &runner.steps, memory)
    playout_board_attach(&runner.board, &game.chains, &runner.steps, memory + size)
    playout_board_load(&runner.start, &game.chains)
    return True


cdef inline void runner_close(PlayoutRunner* runner) noexcept nogil:
    array_flood_close(&runner.flood)
    free(runner.memory)


cdef inline bint move_at_random(PlayoutBoard* board, uint64_t* random, int color, int* ko) noexcept nogil:
    """Play a random stone, or return False if there is none. Refused points are swapped to the end."""
    cdef uint16_t* empty = board.empty.items
    cdef Py_ssize_t index, point, untried = board.empty.count
    cdef Sides sides
    while untried:
        index = random_below(random, untried)
        point = empty[index]
        # The neighborhood alone settles highest_degree points, so its tests come first: 8% quicker than one
        # joint test.
        if not (is_own_eye(board, point, color) | (point == ko[0])):
            sides = playout_sides_at(board, point, color)
            if sides.liberties or keeps_a_liberty(sides):
                ko[0] = playout_play(board, index, color, sides)
                return True
        untried -= 1
        empty[index], empty[untried] = empty[untried], point
    ko[0] = 0
    return False


cdef inline int count_final_area(PlayoutRunner* runner) noexcept nogil:
    cdef const Chains* chains = &runner.board.chains
    cdef int row, col, cols = chains.cols, total = area_of_chains(chains, &runner.flood, runner.owners)
    cdef int32_t* owned
    cdef const int8_t* owners = runner.owners
    for row in range(chains.rows):
        owned = runner.owned + row_start(chains, row)
        for col in range(cols):
            owned[col] += owners[col]
        owners += cols
    return total


cdef inline PlayoutResult play_out(PlayoutRunner* runner, uint64_t random) noexcept nogil:
    """Play one game from the start to the end, and add its owners to `owned`."""
    playout_board_copy(&runner.board, &runner.start)
    # A local copy can live in registers, since no store to a cell can change it.
    cdef PlayoutBoard board = runner.board
    cdef int color = runner.color, ko = runner.ko, moves = 0, passes = 0, cap = 3 * board.chains.area
    while passes < 2 and moves < cap:
        passes = 0 if move_at_random(&board, &random, color, &ko) else passes + 1
        color = opponent(color)
        moves += 1
    cdef PlayoutResult result
    result.moves = moves
    result.area = count_final_area(runner)
    return result


cdef inline PlayoutResult play_out_tactically(
    PlayoutRunner* runner, uint64_t random, const uint8_t* patterns, bint sacrifices
) noexcept nogil:
    """Play one game by the policy of tactical.pxd, and add its owners to `owned`."""
    playout_board_copy(&runner.board, &runner.start)
    cdef TacticalPolicy policy
    cdef PlayoutResult result
    cdef int passes = 0, cap = 3 * runner.board.chains.area
    policy.board, policy.index_of, policy.random = &runner.board, runner.index_of, random
    policy.patterns, policy.sacrifices = patterns, sacrifices
    policy.color, policy.ko, policy.last = runner.color, runner.ko, runner.last
    update_indices(&policy, 0)
    result.moves = 0
    while passes < 2 and result.moves < cap:
        passes = 0 if move_tactically(&policy) else passes + 1
        result.moves += 1
    result.area = count_final_area(runner)
    return result


cdef inline void collect_ownership(PlayoutRunner* runner, int64_t* sums) noexcept nogil:
    """Add `owned` to `sums`, by action, and clear it. This must happen before 2**31 playouts have run."""
    cdef int action, point
    for action in range(runner.board.chains.area):
        point = point_at(&runner.board.chains, action)
        sums[action] += runner.owned[point]
        runner.owned[point] = 0
