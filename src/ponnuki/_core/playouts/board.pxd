# The board of a playout: chains with no hash, no history and no way back, which is what makes it quick.
#
# It shares the tallies and roots of chains.pxd, and their invariants, and adds three things:
# - a ring through the stones of each chain, so that merging walks a list. That is a second `unite`, kept
#   because flooding made playouts 17 to 20% slower;
# - a summary of each point's surroundings, so that one load answers what `sides_at` and `is_eye` ask;
# - the list of empty points. The fallback keeps it in the same order, so a seed gives the same games.
# It has its own `quick_add` and `quick_capture` because they must keep those three up.
# A cell holds only its FILLED bits. The chains' scratch is never used.

from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy, memset

from ponnuki._core.rules.cells cimport BLACK_STONE, FILLED, WALL, WHITE_STONE, opponent, sides_with
from ponnuki._core.rules.union_find cimport (
    Chains,
    add_contacts_around,
    chains_attach,
    chains_bytes,
    find,
    point_at,
    round_up,
    sides_in_atari,
    state_bytes,
    tally_of_stone,
)
from ponnuki._core.rules.flood cimport Points, flood
from ponnuki._core.rules.sides cimport (
    ALL_SIDES,
    DOWN,
    LEFT,
    RIGHT,
    UP,
    Sides,
    captured_sides,
    has_side,
    lowest_bit,
    makes_ko,
    only_if,
    step_to,
)

# A summary has a field of four bits for Black's sides, and then one for White's. An edge is in both. Above
# them are two more: the number of diagonals that hold each colour, plus 1 on an edge.
cdef enum:
    FIELD_BITS = 4
    DIAGONALS_SHIFT = 8
    TWO_OR_MORE = 14  # the bits of a count above 1

# For each set of sides, four steps that reach just those, with repeats. With no side, they stay put.
cdef struct Steps:
    int to[16][4]

cdef struct QuickBoard:
    Chains chains
    uint16_t* ring  # the next stone of the same chain
    uint16_t* summary
    Points empty
    const Steps* steps


cdef inline size_t quick_bytes(const Chains* shape) noexcept nogil:
    """Return the size of a board's memory. The list of empty points takes the place of the scratch."""
    return round_up(chains_bytes(shape) + (2 * shape.points * sizeof(uint16_t)), 8)


cdef inline void quick_attach(
    QuickBoard* board, const Chains* shape, const Steps* steps, void* memory
) noexcept nogil:
    board.chains, board.steps = shape[0], steps
    chains_attach(&board.chains, memory)
    board.empty.items, board.chains.scratch = board.chains.scratch, NULL
    board.ring = <uint16_t*>(<char*>memory + chains_bytes(shape))
    board.summary = board.ring + shape.points


cdef inline void quick_copy(QuickBoard* board, const QuickBoard* source) noexcept nogil:
    memcpy(board.chains.tally, source.chains.tally, quick_bytes(&source.chains))
    board.empty.count = source.empty.count


cdef inline void tabulate_steps(Steps* steps, int stride) noexcept nogil:
    cdef int sides, side
    memset(steps, 0, sizeof(Steps))
    for sides in range(1, 16):
        for side in range(4):
            steps.to[sides][side] = step_to(stride, side if has_side(sides, side) else lowest_bit(sides))


cdef inline int field_of(int color) noexcept nogil:
    """Return the shift of a colour's fields in a summary."""
    return FIELD_BITS * (color - BLACK_STONE)


cdef inline void update_summaries(QuickBoard* board, Py_ssize_t point, int color, int change) noexcept nogil:
    """Tell the eight points around that a stone has come (1) or gone (-1)."""
    cdef Py_ssize_t stride = board.chains.stride
    cdef uint16_t* above = board.summary + point - stride - 1
    cdef uint16_t* level = board.summary + point - 1
    cdef uint16_t* below = board.summary + point + stride - 1
    cdef int side = change * (1 << field_of(color)), diagonal = side * (1 << DIAGONALS_SHIFT)
    above[0] += diagonal
    above[1] += side * (1 << DOWN)
    above[2] += diagonal
    level[0] += side * (1 << RIGHT)
    level[2] += side * (1 << LEFT)
    below[0] += diagonal
    below[1] += side * (1 << UP)
    below[2] += diagonal


cdef inline void quick_load(QuickBoard* board, const Chains* source) noexcept nogil:
    """Set an attached board to a game's position."""
    cdef Chains* chains = &board.chains
    cdef int action, point, root, edges, edge_fields
    memcpy(chains.tally, source.tally, state_bytes(source))
    memset(board.summary, 0, chains.points * sizeof(uint16_t))
    board.empty.count = 0
    for point in range(chains.points):
        chains.cells[point] &= FILLED
        board.ring[point] = point
    for action in range(chains.area):
        point = point_at(chains, action)
        edges = sides_with(chains.cells + point, chains.stride, WALL)
        edge_fields = edges | (<int>(edges != 0) << DIAGONALS_SHIFT)
        board.summary[point] += edge_fields | (edge_fields << field_of(WHITE_STONE))
        if chains.cells[point] == 0:
            board.empty.items[board.empty.count] = point
            board.empty.count += 1
        else:
            update_summaries(board, point, chains.cells[point], 1)
            root = find(chains, point)
            board.ring[point], board.ring[root] = board.ring[root], board.ring[point]


cdef inline int sides_or_edges(const QuickBoard* board, Py_ssize_t point, int color) noexcept nogil:
    return (board.summary[point] >> field_of(color)) & ALL_SIDES


cdef inline Sides quick_sides(const QuickBoard* board, Py_ssize_t point, int color) noexcept nogil:
    cdef int own = sides_or_edges(board, point, color), other = sides_or_edges(board, point, opponent(color))
    cdef Sides sides
    sides.liberties, sides.friends, sides.foes = ALL_SIDES ^ (own | other), own & ~other, other & ~own
    sides.in_atari = sides_in_atari(&board.chains, point)
    return sides


cdef inline bint is_own_eye(const QuickBoard* board, Py_ssize_t point, int color) noexcept nogil:
    cdef int enclosed = ALL_SIDES << field_of(color)
    cdef int spoiled = TWO_OR_MORE << (DIAGONALS_SHIFT + field_of(opponent(color)))
    return (board.summary[point] & (enclosed | spoiled)) == enclosed


cdef inline void unite_rings(QuickBoard* board, Py_ssize_t first, Py_ssize_t second) noexcept nogil:
    cdef uint32_t* tally = board.chains.tally
    cdef uint16_t* ring = board.ring
    cdef Py_ssize_t larger = first if tally[first] >= tally[second] else second
    cdef Py_ssize_t smaller = first + second - larger, stone = smaller
    tally[larger] += tally[smaller]
    while True:
        board.chains.root[stone] = larger
        stone = ring[stone]
        if stone == smaller:
            break
    # Swapping the successors of a stone from each of two rings makes one ring of them.
    ring[larger], ring[smaller] = ring[smaller], ring[larger]


cdef inline void quick_add(QuickBoard* board, Py_ssize_t point, int color, Sides sides) noexcept nogil:
    cdef uint16_t* here = board.chains.root + point
    cdef const int* to_friends = &board.steps.to[sides.friends][0]
    cdef Py_ssize_t side, root = here[to_friends[0]]
    add_contacts_around(&board.chains, point, -1)
    update_summaries(board, point, color, 1)
    board.chains.cells[point] = color
    board.chains.tally[point] = 0
    board.chains.tally[root] += tally_of_stone(sides.liberties)
    here[0] = root
    # The stone goes into the ring after the root. With no friend it is the root, and a ring of one.
    board.ring[point] = board.ring[root]
    board.ring[root] = point
    cdef bint are_one_chain = (
        (here[to_friends[1]] == root) & (here[to_friends[2]] == root) & (here[to_friends[3]] == root)
    )
    if not are_one_chain:
        for side in range(1, 4):
            if here[to_friends[side]] != here[0]:
                unite_rings(board, here[0], here[to_friends[side]])


cdef inline void quick_capture(QuickBoard* board, int point, int victim, int sides) noexcept nogil:
    """Lift the chains on these sides, and append their points to the empty ones."""
    cdef uint8_t* cells = board.chains.cells
    cdef int index, stone, first = board.empty.count
    while sides:
        stone = point + board.steps.to[sides][0]
        sides &= sides - 1
        if board.ring[stone] == stone:  # most captures are of one stone, which needs no flood
            cells[stone], board.empty.items[board.empty.count] = 0, stone
            board.empty.count += 1
        elif cells[stone]:
            flood(cells, board.chains.stride, stone, victim, &board.empty)
    for index in range(first, board.empty.count):
        stone = board.empty.items[index]
        board.chains.root[stone] = stone
        add_contacts_around(&board.chains, stone, 1)
        update_summaries(board, stone, victim, -1)


cdef inline int quick_play(QuickBoard* board, int index, int color, Sides sides) noexcept nogil:
    """Play the empty point at this index in the list, which must be no suicide. Return the ko point or 0."""
    cdef int point = board.empty.items[index]
    board.empty.count -= 1
    board.empty.items[index] = board.empty.items[board.empty.count]
    quick_add(board, point, color, sides)
    if not captured_sides(sides):
        return 0
    cdef int first = board.empty.count
    quick_capture(board, point, opponent(color), captured_sides(sides))
    return only_if(makes_ko(sides, board.empty.count - first), board.empty.items[first])
