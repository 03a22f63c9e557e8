# Flood fills on a plain array: the caller's own rows of -1, 0 and 1, in any of six types.
#
# Such an array has no walls and no spare bits, and must not be written until a move is known to be legal,
# so the flood of rules/flood.pxd cannot be used. Converting it to a walled board would cost more than a
# whole `step`. An `ArrayFlood` is scratch memory. It points into itself, so it must not be moved once open.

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
    SMALL_AREA = 1024  # up to this area, the scratch memory is inside the struct
    ONE_ROW = 256  # `row_col` is `row * ONE_ROW + col`, which spares a division at each step

# What is known of each point. The marks last from one flood to the next, until `array_flood_clear`.
cdef enum:
    UNSEEN, WITHOUT_LIBERTY, HAS_LIBERTY
    SEEN = HAS_LIBERTY  # for a flood of empty points

cdef struct ArrayFlood:
    int rows, cols, area
    int captured  # the queue starts with this many stones, which were found to have no liberty
    uint16_t* queue  # each point is a `row_col`
    uint8_t* marks  # by action
    uint16_t queue_on_stack[SMALL_AREA]
    uint8_t marks_on_stack[SMALL_AREA]

# A point's four neighbours. One that is off the board is replaced by the point itself.
cdef struct Neighbors:
    int row_cols[4]
    int indices[4]


cdef inline bint array_flood_open(ArrayFlood* flood, int rows, int cols) noexcept nogil:
    """Set up the scratch, which `array_flood_close` frees. Return False if there is no memory."""
    flood.rows, flood.cols, flood.area = rows, cols, rows * cols
    flood.queue, flood.marks = &flood.queue_on_stack[0], &flood.marks_on_stack[0]
    if flood.area > SMALL_AREA:
        flood.queue = <uint16_t*>malloc(flood.area * (sizeof(uint16_t) + sizeof(uint8_t)))
        if flood.queue == NULL:
            return False
        flood.marks = <uint8_t*>(flood.queue + flood.area)
    array_flood_clear(flood)
    return True


cdef inline void array_flood_clear(ArrayFlood* flood) noexcept nogil:
    flood.captured = 0
    memset(flood.marks, UNSEEN, flood.area)


cdef inline void array_flood_close(ArrayFlood* flood) noexcept nogil:
    if flood.area > SMALL_AREA:
        free(flood.queue)


cdef inline int index_of(const ArrayFlood* flood, unsigned row_col) noexcept nogil:
    return ((row_col // ONE_ROW) * flood.cols) + (row_col % ONE_ROW)


cdef inline int row_col_of(const ArrayFlood* flood, unsigned index) noexcept nogil:
    cdef unsigned cols = flood.cols
    return ((index // cols) * ONE_ROW) + (index % cols)


cdef inline void find_neighbors(const ArrayFlood* flood, unsigned row_col, Neighbors* around) noexcept nogil:
    cdef int row = row_col // ONE_ROW, col = row_col % ONE_ROW, index = index_of(flood, row_col)
    cdef int up = row > 0, left = col > 0, right = col < flood.cols - 1, down = row < flood.rows - 1
    around.row_cols[0], around.indices[0] = row_col - (ONE_ROW * up), index - (flood.cols * up)
    around.row_cols[1], around.indices[1] = row_col - left, index - left
    around.row_cols[2], around.indices[2] = row_col + right, index + right
    around.row_cols[3], around.indices[3] = row_col + (ONE_ROW * down), index + (flood.cols * down)


cdef inline bint has_other_liberty(
    ArrayFlood* flood, const cell_t* cells, int start, int filled
) noexcept nogil:
    """Tell whether the chain at the `row_col` `start` has a liberty besides the action `filled`.

    If it has none, its stones join the `captured` ones, unless an earlier call has put them there.
    """
    cdef Neighbors around
    cdef int side, index = index_of(flood, start), head = flood.captured, tail = head + 1
    cdef uint8_t* marks = flood.marks
    cdef cell_t color = cells[index]
    cdef bint found = False
    if marks[index] != UNSEEN:
        return marks[index] == HAS_LIBERTY
    marks[index] = WITHOUT_LIBERTY
    flood.queue[head] = start
    while head < tail:
        find_neighbors(flood, flood.queue[head], &around)
        head += 1
        for side in range(4):
            found |= (cells[around.indices[side]] == 0) & (around.indices[side] != filled)
        if found:
            break
        for side in range(4):
            index = around.indices[side]
            if cells[index] == color:
                found |= marks[index] == HAS_LIBERTY
                if marks[index] == UNSEEN:
                    marks[index] = WITHOUT_LIBERTY
                    flood.queue[tail] = around.row_cols[side]
                    tail += 1
    if not found:
        flood.captured = tail
        return False
    for head in range(flood.captured, tail):
        marks[index_of(flood, flood.queue[head])] = HAS_LIBERTY
    return True
