# The board of a playout. It has no hash, no history and no undo, which is what makes it quick.
#
# It shares the roots and counts of rules/union_find.pxd, with their invariants, and adds three things:
# - A circular list of each chain's stones, so that a union need not flood. Flooding made playouts 17 to 20%
#   slower, which is why the union-find has a second copy here.
# - Each point's neighborhood, so that one load tells its sides and whether it is an eye.
# - A list of the empty points. The fallback keeps the same order, so that a seed gives the same games.
# A cell holds only its FILLED bits.

from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy, memset

from ponnuki._core.rules.cells cimport BLACK_STONE, FILLED, WALL, WHITE_STONE, opponent, sides_with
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
from ponnuki._core.rules.union_find cimport (
    Chains,
    add_pseudo_liberties_around,
    chains_attach,
    chains_bytes,
    counts_of_stone,
    find,
    point_at,
    round_up,
    sides_in_atari,
    state_bytes,
)

# A point's neighborhood has four fields of four bits. The first two are the sets of sides that have a black
# and a white stone, and an edge is in both. The next two count the diagonals that have a black and a white
# stone, plus 1 on an edge.
cdef enum:
    FIELD_BITS = 4
    DIAGONALS_SHIFT = 8
    TWO_OR_MORE = 14  # the bits that are set in a count of 2 or more

# For each set of sides, four steps that reach exactly those sides, with repeats. For the empty set they are
# 0.
cdef struct Steps:
    int to[16][4]

cdef struct PlayoutBoard:
    Chains chains
    uint16_t* ring  # the next stone of the same chain
    uint16_t* neighborhood
    Points empty
    const Steps* steps


cdef inline size_t playout_board_bytes(const Chains* shape) noexcept nogil:
    """Return the size of a board's memory. The list of empty points takes the place of the scratch."""
    return round_up(chains_bytes(shape) + (2 * shape.points * sizeof(uint16_t)), 8)


cdef inline void playout_board_attach(
    PlayoutBoard* board, const Chains* shape, const Steps* steps, void* memory
) noexcept nogil:
    board.chains, board.steps = shape[0], steps
    chains_attach(&board.chains, memory)
    board.empty.items, board.chains.scratch = board.chains.scratch, NULL
    board.ring = <uint16_t*>(<char*>memory + chains_bytes(shape))
    board.neighborhood = board.ring + shape.points


cdef inline void playout_board_copy(PlayoutBoard* board, const PlayoutBoard* source) noexcept nogil:
    memcpy(board.chains.counts, source.chains.counts, playout_board_bytes(&source.chains))
    board.empty.count = source.empty.count


cdef inline void tabulate_steps(Steps* steps, int stride) noexcept nogil:
    cdef int sides, side
    memset(steps, 0, sizeof(Steps))
    for sides in range(1, 16):
        for side in range(4):
            steps.to[sides][side] = step_to(stride, side if has_side(sides, side) else lowest_bit(sides))


cdef inline int field_of(int color) noexcept nogil:
    """Return the shift of a colour's fields in a neighborhood."""
    return FIELD_BITS * (color - BLACK_STONE)


cdef inline void update_neighborhoods(
    PlayoutBoard* board, Py_ssize_t point, int color, int change
) noexcept nogil:
    """Update the eight points around a stone that has been added (1) or removed (-1)."""
    cdef Py_ssize_t stride = board.chains.stride
    cdef uint16_t* above = board.neighborhood + point - stride - 1
    cdef uint16_t* level = board.neighborhood + point - 1
    cdef uint16_t* below = board.neighborhood + point + stride - 1
    cdef int side = change * (1 << field_of(color)), diagonal = side * (1 << DIAGONALS_SHIFT)
    above[0] += diagonal
    above[1] += side * (1 << DOWN)
    above[2] += diagonal
    level[0] += side * (1 << RIGHT)
    level[2] += side * (1 << LEFT)
    below[0] += diagonal
    below[1] += side * (1 << UP)
    below[2] += diagonal


cdef inline void playout_board_load(PlayoutBoard* board, const Chains* source) noexcept nogil:
    """Copy a game's position to a board that has been attached to its memory."""
    cdef Chains* chains = &board.chains
    cdef int action, point, root, edges, edge_fields
    memcpy(chains.counts, source.counts, state_bytes(source))
    memset(board.neighborhood, 0, chains.points * sizeof(uint16_t))
    board.empty.count = 0
    for point in range(chains.points):
        chains.cells[point] &= FILLED
        board.ring[point] = point
    for action in range(chains.area):
        point = point_at(chains, action)
        edges = sides_with(chains.cells + point, chains.stride, WALL)
        edge_fields = edges | (<int>(edges != 0) << DIAGONALS_SHIFT)
        board.neighborhood[point] += edge_fields | (edge_fields << field_of(WHITE_STONE))
        if chains.cells[point] == 0:
            board.empty.items[board.empty.count] = point
            board.empty.count += 1
        else:
            update_neighborhoods(board, point, chains.cells[point], 1)
            root = find(chains, point)
            board.ring[point], board.ring[root] = board.ring[root], board.ring[point]


cdef inline int sides_or_edges(const PlayoutBoard* board, Py_ssize_t point, int color) noexcept nogil:
    return (board.neighborhood[point] >> field_of(color)) & ALL_SIDES


cdef inline Sides playout_sides_at(const PlayoutBoard* board, Py_ssize_t point, int color) noexcept nogil:
    cdef int own = sides_or_edges(board, point, color), other = sides_or_edges(board, point, opponent(color))
    cdef Sides sides
    sides.liberties, sides.friends, sides.enemies = ALL_SIDES ^ (own | other), own & ~other, other & ~own
    sides.in_atari = sides_in_atari(&board.chains, point)
    return sides


cdef inline bint is_own_eye(const PlayoutBoard* board, Py_ssize_t point, int color) noexcept nogil:
    cdef int enclosed = ALL_SIDES << field_of(color)
    cdef int spoiled = TWO_OR_MORE << (DIAGONALS_SHIFT + field_of(opponent(color)))
    return (board.neighborhood[point] & (enclosed | spoiled)) == enclosed


cdef inline void unite_rings(PlayoutBoard* board, Py_ssize_t first, Py_ssize_t second) noexcept nogil:
    cdef uint32_t* counts = board.chains.counts
    cdef uint16_t* ring = board.ring
    cdef Py_ssize_t larger = first if counts[first] >= counts[second] else second
    cdef Py_ssize_t smaller = first + second - larger, stone = smaller
    counts[larger] += counts[smaller]
    while True:
        board.chains.root[stone] = larger
        stone = ring[stone]
        if stone == smaller:
            break
    # Swapping the successors of a stone from each of two rings makes one ring of them.
    ring[larger], ring[smaller] = ring[smaller], ring[larger]


cdef inline void playout_add_stone(
    PlayoutBoard* board, Py_ssize_t point, int color, Sides sides
) noexcept nogil:
    cdef uint16_t* here = board.chains.root + point
    cdef const int* to_friends = &board.steps.to[sides.friends][0]
    cdef Py_ssize_t side, root = here[to_friends[0]]
    add_pseudo_liberties_around(&board.chains, point, -1)
    update_neighborhoods(board, point, color, 1)
    board.chains.cells[point] = color
    board.chains.counts[point] = 0
    board.chains.counts[root] += counts_of_stone(sides.liberties)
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


cdef inline void playout_capture(PlayoutBoard* board, int point, int victim, int sides) noexcept nogil:
    """Remove the chains on these sides, and append their points to the list of empty ones."""
    cdef uint8_t* cells = board.chains.cells
    cdef int index, stone, first = board.empty.count
    while sides:
        stone = point + board.steps.to[sides][0]
        sides &= sides - 1
        if board.ring[stone] == stone:  # highest_degree captures are of one stone, which needs no flood
            cells[stone], board.empty.items[board.empty.count] = 0, stone
            board.empty.count += 1
        elif cells[stone]:
            flood(cells, board.chains.stride, stone, victim, &board.empty)
    for index in range(first, board.empty.count):
        stone = board.empty.items[index]
        board.chains.root[stone] = stone
        add_pseudo_liberties_around(&board.chains, stone, 1)
        update_neighborhoods(board, stone, victim, -1)


cdef inline int playout_play(PlayoutBoard* board, int index, int color, Sides sides) noexcept nogil:
    """Play a legal stone on the point at this index in the empty list. Return the ko point, or 0."""
    cdef int point = board.empty.items[index]
    board.empty.count -= 1
    board.empty.items[index] = board.empty.items[board.empty.count]
    playout_add_stone(board, point, color, sides)
    if not captured_sides(sides):
        return 0
    cdef int first = board.empty.count
    playout_capture(board, point, opponent(color), captured_sides(sides))
    return only_if(makes_ko(sides, board.empty.count - first), board.empty.items[first])
