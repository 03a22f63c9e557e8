# The board of a playout. It has no hash, no history and no undo, which is what makes it quick.
#
# It shares the roots and counts of rules/union_find.pxd, with their invariants, and adds three things:
# - A circular list of each chain's stones, so that a union need not flood. Flooding made playouts 17 to 20%
#   slower, which is why the union-find has a second copy here.
# - Each point's neighborhood, so that one load tells its sides and whether it is an eye.
# - A list of the empty points. The fallback keeps the same order, so that a seed gives the same games.
# A cell holds only its FILLED bits.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ponnuki._core.rules.cells cimport BLACK_STONE, FILLED, WALL, WHITE_STONE, opponent, sides_with
from ponnuki._core.rules.flood cimport Points, flood
from ponnuki._core.rules.sides cimport (
    ALL_SIDES, DOWN, LEFT, RIGHT, UP, Sides, captured_sides, has_side, lowest_bit, makes_ko, only_if, step_to,
)
from ponnuki._core.rules.union_find cimport (
    PSEUDO_LIBERTY_MASK, Chains, add_pseudo_liberties_around, chains_attach, chains_bytes, counts_of_stone,
    find, point_at, pseudo_liberties_of, round_up, sides_in_atari, state_bytes,
)

cdef extern from "playouts/inline.h":
    pass

# A point's neighborhood has four fields of four bits: the sides with a black stone, those with a white one,
# and then the same for the diagonals, in reading order. An edge counts as both colours. Of the diagonals
# that are off the board only the first is marked, because an edge counts once toward a false eye.
cdef enum:
    FIELD_BITS = 4
    DIAGONALS_SHIFT = 8

# What the functions here look up for a board of one size.
cdef struct Tables:
    int steps[16][4]  # for each set of sides, four steps that reach exactly those, with repeats; 0 for none
    uint64_t stone_bits[3][3]  # for each colour and each of three rows, what a stone adds to the codes there

cdef struct PlayoutBoard:
    Chains chains
    uint16_t* ring  # the next stone of the same chain
    uint16_t* neighborhood
    Points empty
    const Tables* tables


cdef inline size_t playout_board_bytes(const Chains* shape) noexcept nogil:
    """Return the size of a board's memory. The list of empty points takes the place of the scratch."""
    return round_up(chains_bytes(shape) + (2 * (shape.points + 1) * sizeof(uint16_t)), 8)


cdef inline void playout_board_attach(
    PlayoutBoard* board, const Chains* shape, const Tables* tables, void* memory
) noexcept nogil:
    board.chains, board.tables = shape[0], tables
    chains_attach(&board.chains, memory)
    board.empty.items, board.chains.scratch = board.chains.scratch, NULL
    board.ring = <uint16_t*>(<char*>memory + chains_bytes(shape))
    board.neighborhood = board.ring + shape.points


cdef inline void playout_board_copy(PlayoutBoard* board, const PlayoutBoard* source) noexcept nogil:
    memcpy(board.chains.counts, source.chains.counts, playout_board_bytes(&source.chains))
    board.empty.count = source.empty.count


cdef inline void fill_tables(Tables* tables, int stride) noexcept nogil:
    cdef uint16_t rows[3][4]
    cdef int sides, side, color, first
    memset(tables, 0, sizeof(Tables))
    for sides in range(1, 16):
        for side in range(4):
            tables.steps[sides][side] = step_to(stride, side if has_side(sides, side) else lowest_bit(sides))
    for color in range(BLACK_STONE, WHITE_STONE + 1):
        # The stone is the lower right diagonal of the first point, below the second, and so on.
        side = 1 << field_of(color)
        first = side << DIAGONALS_SHIFT
        rows[0][:] = [first << 3, side << DOWN, first << 2, 0]
        rows[1][:] = [side << RIGHT, 0, side << LEFT, 0]
        rows[2][:] = [first << 1, side << UP, first, 0]
        memcpy(tables.stone_bits[color], rows, sizeof(rows))


cdef inline int field_of(int color) noexcept nogil:
    """Return the shift of a colour's fields in a neighborhood."""
    return FIELD_BITS * (color - BLACK_STONE)


cdef inline void toggle_neighborhoods(PlayoutBoard* board, Py_ssize_t point, int color) noexcept nogil:
    """Update the eight points around a stone that has been added or removed, with one word for each row."""
    cdef uint16_t* start
    cdef uint64_t word
    cdef int row
    for row in range(3):
        start = board.neighborhood + point + ((row - 1) * board.chains.stride) - 1
        memcpy(&word, start, sizeof(word))
        word ^= board.tables.stone_bits[color][row]
        memcpy(start, &word, sizeof(word))


cdef inline int edges_around(const uint8_t* cell, int stride) noexcept nogil:
    """Return the neighborhood that a point has on an empty board."""
    cdef int edges = sides_with(cell, stride, WALL), vertical, horizontal, diagonal
    for diagonal in range(4):
        vertical, horizontal = DOWN if diagonal // 2 else UP, RIGHT if diagonal % 2 else LEFT
        if has_side(edges, vertical) or has_side(edges, horizontal):
            edges |= 1 << (DIAGONALS_SHIFT + diagonal)
            break
    return edges | (edges << FIELD_BITS)


cdef inline void playout_board_load(PlayoutBoard* board, const Chains* source) noexcept nogil:
    """Copy a game's position to a board that has been attached to its memory."""
    cdef Chains* chains = &board.chains
    cdef int action, point, root
    memcpy(chains.counts, source.counts, state_bytes(source))
    memset(board.neighborhood, 0, chains.points * sizeof(uint16_t))
    board.empty.count = 0
    for point in range(chains.points):
        chains.cells[point] &= FILLED
        board.ring[point] = point
        if chains.cells[point] == WALL:
            chains.counts[point] = PSEUDO_LIBERTY_MASK // 2  # so that `is_plainly_suicide` ignores it
    for action in range(chains.area):
        point = point_at(chains, action)
        board.neighborhood[point] ^= edges_around(chains.cells + point, chains.stride)
        if chains.cells[point] == 0:
            board.empty.items[board.empty.count] = point
            board.empty.count += 1
        else:
            toggle_neighborhoods(board, point, chains.cells[point])
            root = find(chains, point)
            board.ring[point], board.ring[root] = board.ring[root], board.ring[point]


cdef inline int sides_or_edges(const PlayoutBoard* board, Py_ssize_t point, int color) noexcept nogil:
    return (board.neighborhood[point] >> field_of(color)) & ALL_SIDES


cdef inline Sides playout_sides_at(const PlayoutBoard* board, Py_ssize_t point, int color) noexcept nogil:
    cdef int own = sides_or_edges(board, point, color), other = sides_or_edges(board, point, opponent(color))
    cdef Sides sides = Sides(ALL_SIDES ^ (own | other), own & ~other, other & ~own, 0)
    sides.in_atari = sides_in_atari(&board.chains, point)
    return sides


cdef inline bint is_own_eye(const PlayoutBoard* board, Py_ssize_t point, int color) noexcept nogil:
    cdef int own_sides = ALL_SIDES << field_of(color), neighborhood = board.neighborhood[point]
    cdef int enemy_diagonals = neighborhood & (ALL_SIDES << (DIAGONALS_SHIFT + field_of(opponent(color))))
    return ((own_sides & ~neighborhood) | (enemy_diagonals & (enemy_diagonals - 1))) == 0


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


cdef inline int other_chain(const uint16_t* here, const int* steps) noexcept nogil:
    """Return the root at one of the last three steps that is not the root `here`, or 0. It has no branch."""
    cdef int first = here[steps[1]] ^ here[0], second = here[steps[2]] ^ here[0]
    cdef int third = here[steps[3]] ^ here[0]
    cdef int difference = max(first, second, third)
    return only_if(difference != 0, difference ^ here[0])


cdef inline bint is_plainly_suicide(const PlayoutBoard* board, Py_ssize_t point, int color) noexcept nogil:
    """Tell whether a point has only edges and enemies around it, each with over four pseudo-liberties."""
    cdef int side, fewest = PSEUDO_LIBERTY_MASK
    for side in range(4):
        fewest = min(fewest, pseudo_liberties_of(&board.chains, point + step_to(board.chains.stride, side)))
    return (sides_or_edges(board, point, opponent(color)) == ALL_SIDES) & (fewest > 4)


cdef inline void playout_add_stone(
    PlayoutBoard* board, Py_ssize_t point, int color, Sides sides
) noexcept nogil:
    cdef uint16_t* here = board.chains.root + point
    cdef const int* to_friends = &board.tables.steps[sides.friends][0]
    cdef Py_ssize_t other, root = here[to_friends[0]]
    add_pseudo_liberties_around(&board.chains, point, -1)
    toggle_neighborhoods(board, point, color)
    board.chains.cells[point] = color
    board.chains.counts[point] = 0
    board.chains.counts[root] += counts_of_stone(sides.liberties)
    here[0] = root
    # The stone goes into the ring after the root. With no friend it is the root, and a ring of one.
    board.ring[point] = board.ring[root]
    board.ring[root] = point
    while (other := other_chain(here, to_friends)):
        unite_rings(board, here[0], other)


cdef inline void playout_capture(PlayoutBoard* board, int point, int victim, int sides) noexcept nogil:
    """Remove the chains on these sides, and append their points to the list of empty ones."""
    cdef uint8_t* cells = board.chains.cells
    cdef int index, stone, first = board.empty.count
    while sides:
        stone = point + board.tables.steps[sides][0]
        sides &= sides - 1
        if board.ring[stone] == stone:  # most captures are of one stone, which needs no flood
            cells[stone], board.empty.items[board.empty.count] = 0, stone
            board.empty.count += 1
        elif cells[stone]:
            flood(cells, board.chains.stride, stone, victim, &board.empty)
    for index in range(first, board.empty.count):
        stone = board.empty.items[index]
        board.chains.root[stone] = stone
        add_pseudo_liberties_around(&board.chains, stone, 1)
        toggle_neighborhoods(board, stone, victim)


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
