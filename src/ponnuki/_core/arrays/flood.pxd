# Floods on a *flat* board: the caller's own array of -1, 0 and 1, row by row, in any of six types.
#
# It has no walls and no spare bits, and must not be written until a move is known to be legal, so the
# flood of flood.pxd cannot serve. Converting to a walled board would cost more than a whole `step`.
# A `Flood` is scratch memory. It points into itself, so it must not be copied or moved once open. The board
# is only ever read here.

from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t
from libc.stdlib cimport free, malloc
from libc.string cimport memset

ctypedef fused cell_t:
    int8_t
    int16_t
    int32_t
    int64_t
    float
    double

cdef enum:
    SMALL_AREA = 1024  # up to this, the scratch is on the stack
    ONE_ROW = 256  # a *spot* is `row * ONE_ROW + col`, which spares a division at each step

# What is known of each point. The marks carry over from one flood to the next, until `flood_clear`.
cdef enum:
    UNSEEN, SMOTHERED, BREATHING
    SEEN = BREATHING  # for a flood of empty points

cdef struct Flood:
    int rows, cols, area
    int smothered  # the queue starts with this many stones that have been found to have no liberty
    uint16_t* queue  # of spots
    uint8_t* marks  # by index, which is the action
    uint16_t queue_on_stack[SMALL_AREA]
    uint8_t marks_on_stack[SMALL_AREA]

# A point's four neighbours. One that is off the board is replaced by the point itself.
cdef struct Neighbors:
    int spots[4]
    int indices[4]


cdef inline bint flood_open(Flood* flood, int rows, int cols) noexcept nogil:
    """Return False if there is no memory. If not, `flood_close` must follow."""
    flood.rows, flood.cols, flood.area = rows, cols, rows * cols
    flood.queue, flood.marks = &flood.queue_on_stack[0], &flood.marks_on_stack[0]
    if flood.area > SMALL_AREA:
        flood.queue = <uint16_t*>malloc(flood.area * (sizeof(uint16_t) + sizeof(uint8_t)))
        if flood.queue == NULL:
            return False
        flood.marks = <uint8_t*>(flood.queue + flood.area)
    flood_clear(flood)
    return True


cdef inline void flood_clear(Flood* flood) noexcept nogil:
    flood.smothered = 0
    memset(flood.marks, UNSEEN, flood.area)


cdef inline void flood_close(Flood* flood) noexcept nogil:
    if flood.area > SMALL_AREA:
        free(flood.queue)


cdef inline int index_of(const Flood* flood, unsigned spot) noexcept nogil:
    return ((spot // ONE_ROW) * flood.cols) + (spot % ONE_ROW)


cdef inline int spot_of(const Flood* flood, unsigned index) noexcept nogil:
    cdef unsigned cols = flood.cols
    return ((index // cols) * ONE_ROW) + (index % cols)


cdef inline void look_around(const Flood* flood, unsigned spot, Neighbors* around) noexcept nogil:
    cdef int row = spot // ONE_ROW, col = spot % ONE_ROW, index = index_of(flood, spot)
    cdef int up = row > 0, left = col > 0, right = col < flood.cols - 1, down = row < flood.rows - 1
    around.spots[0], around.indices[0] = spot - (ONE_ROW * up), index - (flood.cols * up)
    around.spots[1], around.indices[1] = spot - left, index - left
    around.spots[2], around.indices[2] = spot + right, index + right
    around.spots[3], around.indices[3] = spot + (ONE_ROW * down), index + (flood.cols * down)


cdef inline bint breathes(Flood* flood, const cell_t* cells, int start, int filled) noexcept nogil:
    """Tell whether the chain at spot `start` has a liberty besides index `filled`.

    If it has none, its stones join the `smothered` ones, unless it was flooded before.
    """
    cdef Neighbors around
    cdef int side, index = index_of(flood, start), head = flood.smothered, tail = head + 1
    cdef uint8_t* marks = flood.marks
    cdef cell_t color = cells[index]
    cdef bint found = False
    if marks[index] != UNSEEN:
        return marks[index] == BREATHING
    marks[index] = SMOTHERED
    flood.queue[head] = start
    while head < tail:
        look_around(flood, flood.queue[head], &around)
        head += 1
        for side in range(4):
            found |= (cells[around.indices[side]] == 0) & (around.indices[side] != filled)
        if found:
            break
        for side in range(4):
            index = around.indices[side]
            if cells[index] == color:
                found |= marks[index] == BREATHING
                if marks[index] == UNSEEN:
                    marks[index] = SMOTHERED
                    flood.queue[tail] = around.spots[side]
                    tail += 1
    if not found:
        flood.smothered = tail
        return False
    for head in range(flood.smothered, tail):
        marks[index_of(flood, flood.queue[head])] = BREATHING
    return True
