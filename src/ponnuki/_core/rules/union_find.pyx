"""Chains of stones, tracked by a union-find, and the captures that a move makes.

`place_stone` plays a stone: `join_friends` unites it with its neighbours, and `resolve_captures` removes
any chain that it leaves with no liberty. The union is by size, and relabels the smaller chain, so `find`
is a single load. Nothing here knows about ko or whose turn it is. union_find.pxd has the invariants.
"""

from libc.stdint cimport int8_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memcpy, memset

from ponnuki._core.kernels.dispatch cimport PN_SWEEP
from ponnuki._core.rules.cells cimport MARKED, STONE, WALL, empty_sides, ever_held_by, player_of
from ponnuki._core.rules.flood cimport Points, flood, mark, unmark
from ponnuki._core.rules.sides cimport (
    DOWN, LEFT, RIGHT, UP, Sides, captured_sides, has_side, keeps_a_liberty, makes_ko, only_if, step_to,
)


cdef inline void chains_clear(Chains* chains) noexcept nogil:
    cdef int point, row
    memset(chains.counts, 0, state_bytes(chains) + PN_SWEEP)
    memset(chains.cells, WALL, chains.points)
    for point in range(chains.points):
        chains.root[point] = point
    for row in range(chains.rows):
        memset(chains.cells + row_start(chains, row), 0, chains.cols)


cdef inline void unite(Chains* chains, int kept, int absorbed) noexcept nogil:
    """Merge two chains, given their roots. The stone that will join them must not be on the board yet.

    Every stone of the absorbed chain is pointed at the new root, so `find` never has a path to follow.
    """
    cdef Points stones = scratch_list(chains)
    cdef int index
    chains.counts[kept] += chains.counts[absorbed]
    flood(chains.cells, chains.stride, absorbed, MARKED, &stones)
    for index in range(stones.count):
        chains.root[stones.items[index]] = kept
        chains.cells[stones.items[index]] ^= MARKED


cdef inline int unite_friends(Chains* chains, int point, int friends) noexcept nogil:
    """Merge the chains on these sides of an empty point by union by size, and return their root."""
    cdef int side, root, largest = 0
    for side in range(4):
        root = find(chains, point + step_to(chains.stride, side))
        if has_side(friends, side) and (largest == 0 or chains.counts[root] > chains.counts[largest]):
            largest = root
    for side in range(4):
        root = find(chains, point + step_to(chains.stride, side))
        if has_side(friends, side) and root != largest:
            unite(chains, largest, root)
    return largest


cdef inline void join_friends(Chains* chains, Py_ssize_t point, int friends) noexcept nogil:
    """Give an empty point the root that a stone there will have: that of its friends, or itself."""
    cdef uint16_t* here = chains.root + point
    # A side with no friend gets a step of 0, and so reads `here`. That spares four unpredictable branches.
    cdef Py_ssize_t up = only_if(has_side(friends, UP), -chains.stride)
    cdef Py_ssize_t left = only_if(has_side(friends, LEFT), -1)
    cdef Py_ssize_t right = only_if(has_side(friends, RIGHT), 1)
    cdef Py_ssize_t down = only_if(has_side(friends, DOWN), chains.stride)
    here[0] = only_if(friends == 0, point)  # with friends it is 0, so that `max` picks a friend's root
    cdef int root = max(here[up], here[left], here[right], here[down])
    here[0] = root
    cdef bint are_one_chain = (
        (here[up] == root) & (here[left] == root) & (here[right] == root) & (here[down] == root)
    )
    if not are_one_chain:
        here[0] = unite_friends(chains, point, friends)


cdef inline void add_stone(Chains* chains, Py_ssize_t point, int color, Sides sides) noexcept nogil:
    """Put a stone on an empty point with these sides, and capture nothing."""
    join_friends(chains, point, sides.friends)
    add_pseudo_liberties_around(chains, point, -1)
    chains.counts[point] = 0  # it held junk, and may now be a root
    chains.counts[find(chains, point)] += counts_of_stone(sides.liberties)
    chains.hash ^= zobrist(point, color)
    chains.cells[point] |= color | ever_held_by(color)


cdef inline void remove_chain(Chains* chains, int start, Points* removed) noexcept nogil:
    """Take the chain at `start` off the board, and append its stones to `removed`."""
    cdef int index, stone, first = removed.count, color = chains.cells[start] & STONE
    flood(chains.cells, chains.stride, start, color, removed)
    for index in range(first, removed.count):
        stone = removed.items[index]
        chains.root[stone] = stone
        chains.hash ^= zobrist(stone, color)
        add_pseudo_liberties_around(chains, stone, 1)


cdef inline Change resolve_captures(Chains* chains, int point, Sides sides, uint16_t* emptied) noexcept nogil:
    """Remove the enemy chains that a new stone has left with no liberty, or else its own if that has none."""
    cdef Points removed = scratch_list(chains)
    cdef Change change
    cdef int side, neighbor
    change.removed_sides = 0
    for side in range(4):
        neighbor = point + step_to(chains.stride, side)
        # A chain that shows on two sides is gone by the second.
        if has_side(captured_sides(sides), side) and (chains.cells[neighbor] & STONE):
            remove_chain(chains, neighbor, &removed)
            change.removed_sides |= 1 << side
    change.ko = removed.items[0] if makes_ko(sides, removed.count) else 0
    if not keeps_a_liberty(sides):
        remove_chain(chains, point, &removed)
        change.removed_sides = SELF_CAPTURE
    change.removed = removed.count
    if emptied != NULL:
        memcpy(emptied, removed.items, removed.count * sizeof(uint16_t))
    return change


cdef inline Change place_stone(Chains* chains, int point, int color, uint16_t* emptied) noexcept nogil:
    """Put a stone on an empty point and resolve captures.

    Unless `emptied` is NULL, it receives the points of the removed stones, and needs room for them all.
    """
    cdef Sides sides = sides_at(chains, point, color)
    add_stone(chains, point, color, sides)
    if (captured_sides(sides) == 0) & keeps_a_liberty(sides):
        return no_change()
    return resolve_captures(chains, point, sides, emptied)


cdef inline int find_while_loading(uint16_t* parent, int point) noexcept nogil:
    """Return a root, with path halving. Only `load_stones` lets paths grow longer than one step."""
    while parent[parent[point]] != parent[point]:
        parent[point] = parent[parent[point]]
        point = parent[point]
    return parent[point]


cdef inline bint load_stones(Chains* chains, const int8_t[:, ::1] stones, Points* added) noexcept nogil:
    """Put an array's stones on an empty board, and list them. Tell whether every chain has a liberty.

    This is connected-component labelling. Each stone is united with the friends above it and to its left,
    under the lowest root. A second pass then points every stone straight at its root, and sums the counts.
    """
    cdef uint8_t* cells = chains.cells
    cdef uint16_t* root = chains.root
    cdef uint16_t* points = added.items
    cdef Py_ssize_t row, col, index, point, above, left, count = 0, stride = chains.stride
    cdef int color, fewest_liberties = 1
    cdef uint64_t stones_hash = 0
    for row in range(stones.shape[0]):
        point = row_start(chains, row)
        for col in range(stones.shape[1]):
            points[count] = point + col  # always written, and kept only for a stone
            count += stones[row, col] != 0
            color = <int>(stones[row, col] > 0) | (<int>(stones[row, col] < 0) << 1)
            cells[point + col] = color | ever_held_by(color)
    for index in range(count):
        point = points[index]
        above = find_while_loading(root, point - only_if(cells[point - stride] == cells[point], stride))
        left = find_while_loading(root, point - (cells[point - 1] == cells[point]))
        root[point] = root[above] = root[left] = min(above, left)
        chains.counts[point] = 0
    for index in range(count):
        point = points[index]
        root[point] = root[root[point]]  # its parent is an earlier point, and so already has the root
        chains.counts[root[point]] += counts_of_stone(empty_sides(cells + point, stride))
        stones_hash ^= zobrist(point, cells[point] & STONE)
    for index in range(count):
        fewest_liberties = min(fewest_liberties, pseudo_liberties_of(chains, points[index]))
    chains.hash, added.count = stones_hash, count
    return fewest_liberties > 0


cdef inline void list_stones(Chains* chains, int start, Points* stones) noexcept nogil:
    """Fill an empty list with the stones of a chain."""
    mark(chains.cells, chains.stride, start, stones)
    unmark(chains.cells, stones[0])


cdef inline void write_stones(const Chains* chains, const uint8_t* cells, int8_t* stones) noexcept nogil:
    """Convert cells in the layout of `chains` to plain rows of -1, 0 and 1."""
    cdef int row, col, cols = chains.cols
    cdef const uint8_t* source
    for row in range(chains.rows):
        source = cells + row_start(chains, row)
        for col in range(cols):
            stones[col] = player_of(source[col])
        stones += cols
