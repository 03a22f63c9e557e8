# Lists and counts real liberties, for the callers to whom pseudo-liberties are not enough.
#
# These functions leave the chains as they were, and work only in the memory that they are given.

from libc.stdint cimport int32_t, uint16_t, uint32_t, uint8_t
from libc.stdlib cimport free, malloc

from ponnuki._core.rules.cells cimport FILLED, MARKED, STONE, empty_sides
from ponnuki._core.rules.flood cimport Points, list_flagged, spread, unmark
from ponnuki._core.rules.sides cimport lowest_bit, only_if, step_to
from ponnuki._core.rules.union_find cimport Chains, find, pseudo_liberties_of, row_start


cdef inline bint insert_sorted(uint16_t* moves, int count, int point) noexcept nogil:
    """Insert a point into a sorted list. Return False if it is there already."""
    cdef int index
    for index in range(count):
        if moves[index] == point:
            return False
    while count and moves[count - 1] > point:
        moves[count] = moves[count - 1]
        count -= 1
    moves[count] = point
    return True


cdef inline Points list_liberties(Chains* chains, Points stones) noexcept nogil:
    """Return the liberties of a chain. They are stored right after its stones, in the same memory."""
    cdef Points liberties
    cdef int index
    liberties.items, liberties.count = stones.items + stones.count, 0
    for index in range(stones.count):
        spread(chains.cells, chains.stride, stones.items[index], 0, MARKED, &liberties)
    unmark(chains.cells, liberties)
    return liberties


cdef inline int list_few_liberties(
    Chains* chains, int start, int limit, uint16_t* found, uint16_t* room
) noexcept nogil:
    """Return a chain's number of liberties, or `limit` + 1 if it has more than `limit`.

    `found` needs `limit` + 1 places, and receives the liberties in order. The flood works in `room`, and
    stops as soon as it has accounted for every pseudo-liberty.
    """
    cdef int stone, sides, head = 0, count = 0
    cdef int color = chains.cells[start] & STONE, pseudo_liberties = pseudo_liberties_of(chains, start)
    if pseudo_liberties > 4 * limit:
        return limit + 1
    cdef Points stones
    stones.items, stones.count = room, 1
    room[0] = start
    chains.cells[start] |= MARKED
    while pseudo_liberties and count <= limit:
        stone = stones.items[head]
        head += 1
        spread(chains.cells, chains.stride, stone, color, MARKED, &stones)
        sides = empty_sides(chains.cells + stone, chains.stride)
        while sides and count <= limit:
            count += insert_sorted(found, count, stone + step_to(chains.stride, lowest_bit(sides)))
            pseudo_liberties -= 1
            sides &= sides - 1
    unmark(chains.cells, stones)
    return count


cdef inline void count_liberties(const Chains* chains, uint16_t* at_root) noexcept nogil:
    """Write each chain's number of liberties at its root, and junk elsewhere.

    `at_root` needs two places for each point, and the second half is scratch. The liberties are the
    pseudo-liberties, less one for each extra time that a chain touches the same empty point.
    """
    cdef const uint8_t* cells = chains.cells
    cdef const uint16_t* root = chains.root
    cdef const uint32_t* counts = chains.counts
    cdef Py_ssize_t point, index, stride = chains.stride, points = chains.points
    cdef uint16_t up, left, right, down
    cdef uint16_t* is_shared = at_root + points
    for point in range(points):
        at_root[point] = counts[point]  # a count of liberties fits, so the higher bits cannot matter
    for point in range(stride, points - stride):
        up, left, right, down = root[point - stride], root[point - 1], root[point + 1], root[point + stride]
        is_shared[point - stride] = ((cells[point] & FILLED) == 0) & (
            (left == up) | (right == up) | (right == left) | (down == up) | (down == left) | (down == right)
        )
    cdef Points shared = list_flagged(is_shared, points - (2 * stride))
    for index in range(shared.count):
        point = shared.items[index] + stride
        up, left, right, down = root[point - stride], root[point - 1], root[point + 1], root[point + stride]
        at_root[left] -= left == up
        at_root[right] -= (right == up) | (right == left)
        at_root[down] -= (down == up) | (down == left) | (down == right)


cdef inline bint write_liberty_counts(const Chains* chains, int32_t* counts) noexcept nogil:
    """Write, for each action, the liberties of the chain there, or 0. Return False if there is no memory."""
    cdef uint16_t* at_root = <uint16_t*>malloc(2 * chains.points * sizeof(uint16_t))
    if at_root == NULL:
        return False
    cdef const uint8_t* cells = chains.cells
    cdef Py_ssize_t point, row, col, cols = chains.cols
    count_liberties(chains, at_root)
    for row in range(chains.rows):
        point = row_start(chains, row)
        for col in range(cols):
            counts[col] = only_if((cells[point + col] & STONE) != 0, at_root[find(chains, point + col)])
        counts += cols
    free(at_root)
    return True
