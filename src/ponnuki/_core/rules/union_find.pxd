# Stones and their chains, as a union-find. No legality and no history: any empty point can be played.
#
# `unite_friends` merges by size, and `unite` relabels the smaller chain, so `find` is a single load. A root
# keeps a *tally* of its chain's *contacts*: the pairs of a stone and an empty neighbour. Tallies merge by
# addition, and a point is a chain's last liberty when it accounts for all of its contacts.
#
# Between calls (consistency.pxd checks all this):
# - every stone of a chain has the same root, which is one of those stones; any other point is its own root;
# - the tally at a root is right. Elsewhere it is junk, so neighbours can be updated without a branch;
# - `hash` is that of the stones, and no cell is MARKED.
#
# Scratch: no function leaves a result in `scratch`; a caller borrows it with `scratch_list`. Here and in the
# modules above, a function that is handed a list or `room` works in that alone. Any other that takes a
# `Chains*` or a `Game*` without `const` may spoil the scratch, so a borrowed list does not survive a call of
# one.

from libc.stdint cimport int8_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ponnuki._core.rules.cells cimport (
    MARKED,
    STONE,
    WALL,
    empty_sides,
    held_by,
    opponent,
    player_of,
    sides_with,
)
from ponnuki._core.rules.flood cimport Points, flood, mark, unmark
from ponnuki._core.support.random cimport mix
from ponnuki._core.rules.sides cimport (
    DOWN,
    LEFT,
    RIGHT,
    UP,
    Sides,
    can_breathe,
    captured_sides,
    count_sides,
    has_side,
    makes_ko,
    only_if,
    step_to,
)

cdef extern from "rules/sides.h" nogil:
    int pn_sides_in_atari(const uint16_t* root, Py_ssize_t stride, const uint32_t* tally, int contacts)

cdef extern from "kernels/rows.h" nogil:
    void pn_select(
        const uint8_t* cells, int rows, int cols, uint8_t bits, uint8_t if_any, uint8_t if_none, uint8_t* out
    )

# A tally has 17 bits of contacts, enough for 250x250. The size above them may wrap on the largest boards.
cdef enum:
    CONTACTS = 0x1FFFF
    ONE_STONE = 0x20000

# A move's *outcome* is a set of sides, one for each chain that it captured, or else this bit.
cdef enum:
    SELF_CAPTURE = 16

cdef enum:
    VECTOR_GAP = 32  # bytes after the cells that the kernels may read, and ignore

cdef struct Chains:
    int rows, cols, area, stride
    int points  # the length of the next three arrays, walls included
    uint64_t reciprocal  # 2**32 / cols, to divide by multiplying
    uint64_t hash
    uint32_t* tally
    uint16_t* root
    uint8_t* cells
    uint16_t* scratch  # room for `area + 1` points

# What a stone did.
cdef struct Change:
    int outcome
    int ko  # the point that it bars, or 0
    int removed  # the stones lifted: the opponent's, or its own chain after SELF_CAPTURE


# Memory and layout

cdef inline void chains_measure(Chains* chains, int rows, int cols) noexcept nogil:
    """Set the sizes, so that `chains_bytes` can say what `chains_attach` needs."""
    chains.rows, chains.cols, chains.area, chains.stride = rows, cols, rows * cols, cols + 1
    chains.points = ((rows + 2) * chains.stride) + 1
    chains.reciprocal = ((<uint64_t>1 << 32) // cols) + 1
    chains.hash = 0


cdef inline size_t round_up(size_t size, size_t multiple) noexcept nogil:
    return ((size + multiple - 1) // multiple) * multiple


cdef inline size_t state_bytes(const Chains* chains) noexcept nogil:
    """Return the size of what a copy needs: the tallies, roots and cells, which lie in that order."""
    cdef size_t bytes_a_point = sizeof(uint32_t) + sizeof(uint16_t) + sizeof(uint8_t)
    return round_up(bytes_a_point * chains.points, sizeof(uint16_t))


cdef inline size_t chains_bytes(const Chains* chains) noexcept nogil:
    return state_bytes(chains) + VECTOR_GAP + ((chains.area + 1) * sizeof(uint16_t))


cdef inline void chains_attach(Chains* chains, void* memory) noexcept nogil:
    chains.tally = <uint32_t*>memory
    chains.root = <uint16_t*>(chains.tally + chains.points)
    chains.cells = <uint8_t*>(chains.root + chains.points)
    chains.scratch = <uint16_t*>(<char*>memory + state_bytes(chains) + VECTOR_GAP)


cdef inline int row_start(const Chains* chains, int row) noexcept nogil:
    return ((row + 1) * chains.stride) + 1


cdef inline void chains_clear(Chains* chains) noexcept nogil:
    cdef int point, row
    memset(chains.tally, 0, state_bytes(chains) + VECTOR_GAP)
    memset(chains.cells, WALL, chains.points)
    for point in range(chains.points):
        chains.root[point] = point
    for row in range(chains.rows):
        memset(chains.cells + row_start(chains, row), 0, chains.cols)


cdef inline int point_at(const Chains* chains, int action) noexcept nogil:
    cdef int row = (action * chains.reciprocal) >> 32
    return row_start(chains, 0) + action + row  # each row above has one point of wall


cdef inline int action_at(const Chains* chains, unsigned point) noexcept nogil:
    cdef unsigned walls_passed = point // <unsigned>chains.stride
    return point - chains.stride - walls_passed


cdef inline Points scratch_list(Chains* chains) noexcept nogil:
    cdef Points points
    points.items, points.count = chains.scratch, 0
    return points


cdef inline uint64_t zobrist(int point, int color) noexcept nogil:
    return mix((2 * point) + color)


# The union-find

cdef inline int find(const Chains* chains, Py_ssize_t point) noexcept nogil:
    """Return the root of the chain at a point."""
    return chains.root[point]


cdef inline void unite(Chains* chains, int kept, int absorbed) noexcept nogil:
    """Merge two chains, given their roots. The stone that will join them must not be on the board yet."""
    cdef Points stones = scratch_list(chains)
    cdef int index
    chains.tally[kept] += chains.tally[absorbed]
    flood(chains.cells, chains.stride, absorbed, MARKED, &stones)
    for index in range(stones.count):
        chains.root[stones.items[index]] = kept
        chains.cells[stones.items[index]] ^= MARKED


cdef inline int unite_friends(Chains* chains, int point, int friends) noexcept nogil:
    """Merge the chains on these sides of an empty point into the largest, and return its root."""
    cdef int side, root, largest = 0
    for side in range(4):
        root = find(chains, point + step_to(chains.stride, side))
        if has_side(friends, side) and (largest == 0 or chains.tally[root] > chains.tally[largest]):
            largest = root
    for side in range(4):
        root = find(chains, point + step_to(chains.stride, side))
        if has_side(friends, side) and root != largest:
            unite(chains, largest, root)
    return largest


cdef inline void join_friends(Chains* chains, Py_ssize_t point, int friends) noexcept nogil:
    """Give an empty point the root that a stone there will have: its friends', or else its own."""
    cdef uint16_t* here = chains.root + point
    # A side with no friend gets a step of 0, and so reads `here`. That spares four unpredictable branches.
    cdef Py_ssize_t up = only_if(has_side(friends, UP), -chains.stride)
    cdef Py_ssize_t left = only_if(has_side(friends, LEFT), -1)
    cdef Py_ssize_t right = only_if(has_side(friends, RIGHT), 1)
    cdef Py_ssize_t down = only_if(has_side(friends, DOWN), chains.stride)
    here[0] = only_if(friends == 0, point)  # else 0, which loses to any friend's root
    cdef int root = max(here[up], here[left], here[right], here[down])
    here[0] = root
    cdef bint are_one_chain = (
        (here[up] == root) & (here[left] == root) & (here[right] == root) & (here[down] == root)
    )
    if not are_one_chain:
        here[0] = unite_friends(chains, point, friends)


# Tallies

cdef inline int contacts_of(const Chains* chains, Py_ssize_t stone) noexcept nogil:
    return chains.tally[find(chains, stone)] & CONTACTS


cdef inline uint32_t tally_of_stone(int liberties) noexcept nogil:
    """Return what one stone with this set of empty sides adds to its chain's tally."""
    return ONE_STONE + count_sides(liberties)


cdef inline void add_contacts_around(Chains* chains, Py_ssize_t point, int amount) noexcept nogil:
    """Tell the chains beside a point that it has been emptied (1) or filled (-1)."""
    cdef uint32_t* tally = chains.tally
    cdef Py_ssize_t stride = chains.stride
    tally[find(chains, point - stride)] += amount
    tally[find(chains, point - 1)] += amount
    tally[find(chains, point + 1)] += amount
    tally[find(chains, point + stride)] += amount


cdef inline int sides_in_atari(const Chains* chains, Py_ssize_t point) noexcept nogil:
    return pn_sides_in_atari(chains.root + point, chains.stride, chains.tally, CONTACTS)


cdef inline Sides sides_at(const Chains* chains, Py_ssize_t point, int color) noexcept nogil:
    """Return what a stone of this colour would have around it on an empty point."""
    cdef const uint8_t* cell = chains.cells + point
    cdef Sides sides
    sides.liberties = empty_sides(cell, chains.stride)
    sides.friends = sides_with(cell, chains.stride, color)
    sides.foes = sides_with(cell, chains.stride, opponent(color))
    sides.in_atari = sides_in_atari(chains, point)
    return sides


# Moves

cdef inline void add_stone(Chains* chains, Py_ssize_t point, int color, Sides sides) noexcept nogil:
    """Put a stone on an empty point with these sides, and capture nothing."""
    join_friends(chains, point, sides.friends)
    add_contacts_around(chains, point, -1)
    chains.tally[point] = 0  # it held junk, and may now be a root
    chains.tally[find(chains, point)] += tally_of_stone(sides.liberties)
    chains.hash ^= zobrist(point, color)
    chains.cells[point] |= color | held_by(color)


cdef inline void remove_chain(Chains* chains, int start, Points* removed) noexcept nogil:
    cdef int index, stone, first = removed.count, color = chains.cells[start] & STONE
    flood(chains.cells, chains.stride, start, color, removed)
    for index in range(first, removed.count):
        stone = removed.items[index]
        chains.root[stone] = stone
        chains.hash ^= zobrist(stone, color)
        add_contacts_around(chains, stone, 1)


cdef inline Change resolve_captures(Chains* chains, int point, Sides sides, uint16_t* emptied) noexcept nogil:
    """Lift what the stone just added with these sides has smothered: its foes, or else its own chain."""
    cdef Points removed = scratch_list(chains)
    cdef Change change
    cdef int side, neighbor
    change.outcome = 0
    for side in range(4):
        neighbor = point + step_to(chains.stride, side)
        # A chain that shows on two sides is gone by the second.
        if has_side(captured_sides(sides), side) and (chains.cells[neighbor] & STONE):
            remove_chain(chains, neighbor, &removed)
            change.outcome |= 1 << side
    change.ko = removed.items[0] if makes_ko(sides, removed.count) else 0
    if not can_breathe(sides):
        remove_chain(chains, point, &removed)
        change.outcome = SELF_CAPTURE
    change.removed = removed.count
    if emptied != NULL:
        memcpy(emptied, removed.items, removed.count * sizeof(uint16_t))
    return change


cdef inline Change no_change() noexcept nogil:
    cdef Change change
    change.outcome = change.ko = change.removed = 0
    return change


cdef inline Change place(Chains* chains, int point, int color, uint16_t* emptied) noexcept nogil:
    """Put a stone on an empty point and resolve captures.

    `emptied` gets the points of the stones removed. It has room for the whole board, or is NULL.
    """
    cdef Sides sides = sides_at(chains, point, color)
    add_stone(chains, point, color, sides)
    if (captured_sides(sides) == 0) & can_breathe(sides):
        return no_change()
    return resolve_captures(chains, point, sides, emptied)


# Reading

cdef inline void list_stones(Chains* chains, int start, Points* stones) noexcept nogil:
    """Fill an empty list with the stones of a chain."""
    mark(chains.cells, chains.stride, start, stones)
    unmark(chains.cells, stones[0])


cdef inline void select_cells(
    const Chains* chains, uint8_t bits, uint8_t if_any, uint8_t if_none, uint8_t* out
) noexcept nogil:
    """Write a byte for each action but the pass, by whether its cell has any of `bits`."""
    pn_select(chains.cells + row_start(chains, 0), chains.rows, chains.cols, bits, if_any, if_none, out)


cdef inline void write_stones(const Chains* chains, const uint8_t* cells, int8_t* stones) noexcept nogil:
    """Convert cells in the layout of `chains` to plain rows of -1, 0 and 1."""
    cdef int row, col, cols = chains.cols
    cdef const uint8_t* source
    for row in range(chains.rows):
        source = cells + row_start(chains, row)
        for col in range(cols):
            stones[col] = player_of(source[col])
        stones += cols
