# Stones and their chains, with no rules of legality and no history.
#
# Chains are a union-find by size with relabelling, so finding a root is one load. A root keeps a tally
# of its chain's contacts: the pairs of a stone and an empty neighbour. Tallies merge by addition, a chain
# with no contacts is captured, and a point is a chain's last liberty when it accounts for all of them.
#
# Rows are `cols + 1` apart, so one column of wall serves both edges. A *point* is an index into that
# layout, and an *action* is the public number.

from libc.stdint cimport uint32_t, uint64_t

cdef extern from "sides.h" nogil:
    int pn_sides_with(const uint8_t* cell, Py_ssize_t stride, int bits)
    int pn_sides_in_atari(const uint16_t* root, Py_ssize_t stride, const uint32_t* tally, int contacts)
    int pn_count_of(int sides)
    int pn_lowest_bit(uint32_t bits)

# The bits of a cell. The lowest two are also how the core names a colour.
cdef enum:
    BLACK_STONE = 1
    WHITE_STONE = 2
    STONE = 3
    WALL = 4
    FILLED = 7
    HELD_SHIFT = 3  # colour << HELD_SHIFT: that colour has stood here at some time
    MARKED = 32  # scratch for floods, which clear it again

# A tally has 17 bits of contacts, enough for 250x250. The size above them only steers merges, and may wrap.
cdef enum:
    CONTACTS = 0x1FFFF
    ONE_STONE = 0x20000

# An outcome has one bit for each side (up, left, right, down) where a chain was captured, or this bit.
cdef enum:
    SELF_CAPTURE = 16

cdef enum:
    LEFT = -1  # as an index into a pointer

cdef struct Chains:
    int rows, cols, area, stride, points
    uint64_t reciprocal  # of cols, to divide by multiplying
    uint64_t hash
    uint32_t* tally  # meaningless except at a root, so that neighbours can be updated without a branch
    uint16_t* root  # a point with no stone is its own root
    uint8_t* cells
    uint16_t* queue  # scratch; after `place`, it starts with the points emptied

cdef struct Around:
    int points[4]
    int roots[4]
    int cells[4]  # only the FILLED bits


cdef inline uint64_t mix(uint64_t number) noexcept nogil:
    """Return the SplitMix64 output for a counter."""
    number *= 0x9E3779B97F4A7C15ULL
    number = (number ^ number >> 30) * 0xBF58476D1CE4E5B9ULL
    number = (number ^ number >> 27) * 0x94D049BB133111EBULL
    return number ^ number >> 31


cdef inline uint64_t zobrist(int point, int color) noexcept nogil:
    return mix(2 * point + color)


cdef inline int color_of(int player) noexcept nogil:
    return BLACK_STONE + (player < 0)


cdef inline int player_of(int cell) noexcept nogil:
    return (cell & 1) - (cell >> 1 & 1)


cdef inline int point_at(const Chains* chains, int action) noexcept nogil:
    return action + <int>(action * chains.reciprocal >> 32) + chains.stride + 1


cdef inline int action_at(const Chains* chains, unsigned point) noexcept nogil:
    return point - point // <unsigned>chains.stride - chains.stride


cdef inline int step_to(int stride, int side) noexcept nogil:
    return -stride if side == 0 else -1 if side == 1 else 1 if side == 2 else stride


cdef inline void survey(const Chains* chains, int point, Around* around) noexcept nogil:
    cdef int side
    for side in range(4):
        around.points[side] = point + step_to(chains.stride, side)
        around.roots[side] = chains.root[around.points[side]]
        around.cells[side] = chains.cells[around.points[side]] & FILLED


cdef inline int count_sides(const int* values, int wanted) noexcept nogil:
    return <int>(values[0] == wanted) + (values[1] == wanted) + (values[2] == wanted) + (values[3] == wanted)


cdef inline size_t state_bytes(const Chains* chains) noexcept nogil:
    """Return the size of the tallies, roots and cells, rounded up for the queue's alignment."""
    return 7 * chains.points + 1 & ~1


cdef inline size_t chains_bytes(const Chains* chains) noexcept nogil:
    # The gap before the queue lets vector loads run past the last cell.
    return state_bytes(chains) + 32 + 2 * (chains.area + 1)


cdef inline void chains_measure(Chains* chains, int rows, int cols) noexcept nogil:
    chains.rows, chains.cols, chains.area, chains.stride = rows, cols, rows * cols, cols + 1
    chains.points = (rows + 2) * (cols + 1) + 1
    chains.reciprocal = (<uint64_t>1 << 32) // cols + 1
    chains.hash = 0


cdef inline void chains_attach(Chains* chains, void* memory) noexcept nogil:
    chains.tally = <uint32_t*>memory
    chains.root = <uint16_t*>(chains.tally + chains.points)
    chains.cells = <uint8_t*>(chains.root + chains.points)
    chains.queue = <uint16_t*>(<char*>memory + state_bytes(chains) + 32)


cdef void chains_clear(Chains* chains) noexcept nogil:
    cdef int point, row
    memset(chains.tally, 0, state_bytes(chains) + 32)
    memset(chains.cells, WALL, chains.points)
    for point in range(chains.points):
        chains.root[point] = point
    for row in range(1, chains.rows + 1):
        memset(chains.cells + row * chains.stride + 1, 0, chains.cols)


cdef void relabel(Chains* chains, int old_root, int new_root) noexcept nogil:
    cdef uint16_t* root = chains.root
    cdef uint16_t* queue = chains.queue
    cdef int point, side, neighbor, head = 0, tail = 1, stride = chains.stride
    cdef bint joins
    queue[0], root[old_root] = old_root, new_root
    while head < tail:
        point = queue[head]
        head += 1
        for side in range(4):
            neighbor = point + step_to(stride, side)
            joins = root[neighbor] == old_root
            root[neighbor] ^= (old_root ^ new_root) & -<int>joins
            queue[tail] = neighbor
            tail += joins


cdef void unite_around(Chains* chains, int point) noexcept nogil:
    cdef int side, neighbor, larger, smaller
    for side in range(4):
        neighbor = point + step_to(chains.stride, side)
        larger, smaller = chains.root[point], chains.root[neighbor]
        if chains.cells[neighbor] & chains.cells[point] & STONE and larger != smaller:
            if chains.tally[larger] < chains.tally[smaller]:
                larger, smaller = smaller, larger
            chains.tally[larger] += chains.tally[smaller]
            relabel(chains, smaller, larger)


cdef inline void add_contacts_around(Chains* chains, Py_ssize_t point, int amount) noexcept nogil:
    cdef const uint16_t* at = chains.root + point
    cdef uint32_t* tally = chains.tally
    cdef Py_ssize_t stride = chains.stride
    tally[at[-stride]] += amount
    tally[at[LEFT]] += amount
    tally[at[1]] += amount
    tally[at[stride]] += amount


cdef inline bint add_stone(Chains* chains, Py_ssize_t point, int color) noexcept nogil:
    """Put a stone on an empty point, capturing nothing. Tell whether a chain may now lack liberties."""
    cdef uint8_t* at = chains.cells + point
    cdef uint16_t* roots = chains.root + point
    cdef uint32_t* tally = chains.tally
    cdef Py_ssize_t stride = chains.stride
    cdef int liberties = 15 ^ pn_sides_with(at, stride, FILLED), friends = pn_sides_with(at, stride, color)
    cdef int in_atari = pn_sides_in_atari(roots, stride, tally, CONTACTS)
    cdef int victims = pn_sides_with(at, stride, STONE ^ color) & in_atari
    # On a side with no friend these read the point's own root, which spares four unpredictable branches.
    cdef Py_ssize_t up = -stride * (friends & 1), left = -(friends >> 1 & 1)
    cdef Py_ssize_t right = friends >> 2 & 1, down = stride * (friends >> 3)
    roots[0] = 0
    cdef int root = max(roots[up], roots[left], roots[right], roots[down])
    root |= point & -<int>(friends == 0)
    roots[0] = root
    add_contacts_around(chains, point, -1)
    tally[point] = 0
    tally[root] += ONE_STONE + pn_count_of(liberties)
    chains.hash ^= zobrist(point, color)
    at[0] |= color | color << HELD_SHIFT
    if (roots[up] ^ root) | (roots[left] ^ root) | (roots[right] ^ root) | (roots[down] ^ root):
        unite_around(chains, point)
    return (victims != 0) | (tally[roots[0]] & CONTACTS == 0)


cdef inline int repaint(Chains* chains, int start, int toggle, int tail) noexcept nogil:
    """Toggle bits in each cell of the chain or empty region at `start`, and append them to the queue.

    Only the cells change. Returns the queue's new length.
    """
    cdef uint8_t* cells = chains.cells
    cdef uint16_t* queue = chains.queue
    cdef int point, side, neighbor, head = tail, stride = chains.stride
    cdef int kind = cells[start] & (FILLED | MARKED)
    cdef bint joins
    cells[start] ^= toggle
    queue[tail] = start
    tail += 1
    while head < tail:
        point = queue[head]
        head += 1
        for side in range(4):
            neighbor = point + step_to(stride, side)
            joins = cells[neighbor] & (FILLED | MARKED) == kind
            cells[neighbor] ^= toggle & -<int>joins
            queue[tail] = neighbor
            tail += joins
    return tail


cdef inline int mark(Chains* chains, int start, int tail) noexcept nogil:
    """Queue and mark the chain or empty region at `start`, unless it is marked already."""
    return tail if chains.cells[start] & MARKED else repaint(chains, start, MARKED, tail)


cdef inline void unmark(Chains* chains, int count) noexcept nogil:
    cdef int index
    for index in range(count):
        chains.cells[chains.queue[index]] &= ~MARKED


cdef int remove_chain(Chains* chains, int start, int head) noexcept nogil:
    cdef int index, point, color = chains.cells[start] & STONE
    cdef int tail = repaint(chains, start, color, head)
    for index in range(head, tail):
        point = chains.queue[index]
        chains.root[point] = point
        chains.hash ^= zobrist(point, color)
        add_contacts_around(chains, point, 1)
    return tail


cdef int resolve_captures(Chains* chains, int point, int color, int* emptied) noexcept nogil:
    cdef int side, neighbor, outcome = 0
    for side in range(4):
        neighbor = point + step_to(chains.stride, side)
        if chains.cells[neighbor] & (STONE ^ color) and chains.tally[chains.root[neighbor]] & CONTACTS == 0:
            emptied[0] = remove_chain(chains, neighbor, emptied[0])
            outcome |= 1 << side
    if chains.tally[chains.root[point]] & CONTACTS == 0:
        emptied[0] = remove_chain(chains, point, 0)
        return SELF_CAPTURE
    return outcome


cdef inline int place(Chains* chains, int point, int color, int* emptied) noexcept nogil:
    """Put a stone on an empty point and resolve captures. Return the outcome."""
    emptied[0] = 0
    return resolve_captures(chains, point, color, emptied) if add_stone(chains, point, color) else 0


cdef inline int ko_after(const Chains* chains, int point, int outcome, int emptied) noexcept nogil:
    """Return the point that the stone just placed bars by ko, or 0."""
    cdef Around around
    if emptied != 1 or outcome == SELF_CAPTURE:
        return 0
    survey(chains, point, &around)
    if count_sides(around.cells, 0) == 1 and count_sides(around.cells, chains.cells[point] & STONE) == 0:
        return chains.queue[0]
    return 0


cdef inline int foresee(const Chains* chains, Py_ssize_t point, int color) noexcept nogil:
    """Return the outcome that a stone on this empty point would have. A chain may show on several sides."""
    cdef const uint8_t* at = chains.cells + point
    cdef int in_atari = pn_sides_in_atari(chains.root + point, chains.stride, chains.tally, CONTACTS)
    cdef int captures = pn_sides_with(at, chains.stride, STONE ^ color) & in_atari
    cdef int breaths = pn_sides_with(at, chains.stride, color) & ~in_atari
    breaths |= 15 ^ pn_sides_with(at, chains.stride, FILLED)
    return captures + SELF_CAPTURE * (captures | breaths == 0)


cdef inline bint is_eye(const uint8_t* at, int stride, int color) noexcept nogil:
    """Tell whether the empty cell `at` is an own eye."""
    cdef int own = color | WALL, other = STONE ^ color, up = -stride
    cdef int corners = at[up - 1] | at[up + 1] | at[stride - 1] | at[stride + 1]
    cdef int spoilers = (
        (at[up - 1] & other) + (at[up + 1] & other) + (at[stride - 1] & other) + (at[stride + 1] & other)
        >> (other - 1)
    ) + (corners >> 2 & 1)
    return (
        (at[up] & own != 0) & (at[LEFT] & own != 0) & (at[1] & own != 0) & (at[stride] & own != 0)
        & (spoilers < 2)
    )


cdef int list_liberties(Chains* chains, int start, int* stones) noexcept nogil:
    """Queue the stones of a chain and then its liberties. Return the number of liberties."""
    cdef int index, side, neighbor, tail = mark(chains, start, 0)
    stones[0] = tail
    for index in range(stones[0]):
        for side in range(4):
            neighbor = chains.queue[index] + step_to(chains.stride, side)
            if chains.cells[neighbor] & (FILLED | MARKED) == 0:
                chains.cells[neighbor] |= MARKED
                chains.queue[tail] = neighbor
                tail += 1
    unmark(chains, tail)
    return tail - stones[0]


cdef void write_stones(const Chains* chains, const uint8_t* cells, int8_t* stones) noexcept nogil:
    """Convert an array in the layout of `chains` to plain rows of -1, 0 and 1."""
    cdef int row, col, cols = chains.cols
    for row in range(chains.rows):
        cells += cols + 1
        for col in range(cols):
            stones[col] = player_of(cells[col + 1])
        stones += cols


cdef int area_of(const Chains* chains, const uint8_t* cells, Flood* flood, int8_t* owners) noexcept nogil:
    write_stones(chains, cells, owners)
    flood_clear(flood)
    return area_flat(flood, owners, owners)
