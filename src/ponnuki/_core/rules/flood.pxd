# The breadth-first flood fill of a chain or an empty region, on a walled board.
#
# A flood appends the points that it reaches to the caller's list. It also toggles some bits in their cells,
# which keeps it from coming back. Toggling MARKED only visits the points. Toggling a colour removes a chain
# or fills a region, and the caller must then update the union-find.

from libc.limits cimport INT_MAX
from libc.stdint cimport uint8_t, uint16_t

from ponnuki._core.rules.cells cimport FILLED, MARKED
from ponnuki._core.rules.sides cimport only_if, step_to

cdef enum:
    KIND = FILLED | MARKED  # a flood spreads to the neighbours that agree in these bits

# A list of points in memory that someone else owns. A flood needs one spare place past its last point.
cdef struct Points:
    uint16_t* items
    int count


cdef inline void append_point(Points* points, int point) noexcept nogil:
    points.items[points.count] = point
    points.count += 1


cdef inline Points list_flagged(uint16_t* flags, Py_ssize_t length) noexcept nogil:
    """Turn flags of 0 and 1 into the list of their places, in the same memory and without a branch."""
    cdef Py_ssize_t place, flag, count = 0
    for place in range(length):
        flag = flags[place]
        flags[count] = place
        count += flag
    return Points(flags, count)


cdef inline void spread(
    uint8_t* cells, int stride, int point, int kind, int toggle, Points* found
) noexcept nogil:
    """Take one step of a flood: append and toggle the neighbours of `point` that are of this kind."""
    cdef int side, neighbor
    cdef bint joins
    for side in range(4):
        neighbor = point + step_to(stride, side)
        joins = (cells[neighbor] & KIND) == kind
        # Always written, and kept only if it joins: a branch here could not be predicted.
        cells[neighbor] ^= only_if(joins, toggle)
        found.items[found.count] = neighbor
        found.count += joins


cdef inline bint flood_some(
    uint8_t* cells, int stride, int start, int toggle, Points* found, int limit
) noexcept nogil:
    """Flood until the list has about `limit` points. Tell whether the flood was complete."""
    cdef Points queue = found[0]  # a local copy can stay in registers while cells are written
    cdef int head = queue.count, kind = cells[start] & KIND
    cells[start] ^= toggle
    queue.items[head] = start
    queue.count += 1
    while head < queue.count < limit:
        spread(cells, stride, queue.items[head], kind, toggle, &queue)
        head += 1
    found.count = queue.count
    return head == queue.count


cdef inline void flood(uint8_t* cells, int stride, int start, int toggle, Points* found) noexcept nogil:
    flood_some(cells, stride, start, toggle, found, INT_MAX)


cdef inline void mark(uint8_t* cells, int stride, int start, Points* found) noexcept nogil:
    """Mark and append the chain or region at `start`, unless it is marked already. `unmark` must follow."""
    if not (cells[start] & MARKED):
        flood(cells, stride, start, MARKED, found)


cdef inline void unmark(uint8_t* cells, Points marked) noexcept nogil:
    cdef int index
    for index in range(marked.count):
        cells[marked.items[index]] &= ~MARKED
