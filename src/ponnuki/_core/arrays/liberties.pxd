# The liberties of every chain of a plain int8 array, whose cells must be valid.
#
# The array is copied between walls, and its chains are labelled a run of stones at a time. Unlike
# `load_stones`, it keeps nothing that only a game needs.

from libc.stdint cimport int8_t, int32_t, uint16_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

from ponnuki._core.rules.flood cimport Points, list_flagged
from ponnuki._core.rules.sides cimport only_if


cdef enum:
    EDGE = 2  # neither a colour nor empty


cdef inline int root_of_run(const uint16_t* label, int point) noexcept nogil:
    point = label[label[point]]
    while label[point] != point:
        point = label[point]
    return point


cdef inline void label_chains(
    const int8_t* cells, Py_ssize_t stride, Py_ssize_t end, uint16_t* label, uint16_t* scratch
) noexcept nogil:
    """Give each stone the lowest point of its chain. Any other point gets 0."""
    cdef Py_ssize_t point, index
    cdef int first, second, start = 0
    for point in range(stride, end):
        start = max(start, only_if(cells[point] != cells[point - 1], point))
        label[point] = only_if(cells[point] & 1, start)
    # Two runs need uniting only at the first column that they share.
    for point in range(stride, end):
        scratch[point - stride] = cells[point] & (cells[point] == cells[point - stride]) & (
            (cells[point - 1] != cells[point]) | (cells[point - stride - 1] != cells[point])
        )
    cdef Points joins = list_flagged(scratch, end - stride)
    for index in range(joins.count):
        first = root_of_run(label, joins.items[index])
        second = root_of_run(label, joins.items[index] + stride)
        label[max(first, second)] = min(first, second)
    for point in range(stride, end):
        label[point] = label[label[point]]  # that is an earlier point, which already has its root


cdef inline bint write_array_liberties(const int8_t* stones, int rows, int cols, int32_t* out) noexcept nogil:
    """Write, for each action, the liberties of the chain there, or 0. Return False if there is no memory."""
    cdef Py_ssize_t point, index, row, col, stride = cols + 1
    cdef Py_ssize_t end = (rows + 1) * stride, points = end + stride + 1
    cdef uint16_t* label = <uint16_t*>malloc((points + 1) * ((3 * sizeof(uint16_t)) + sizeof(int8_t)))
    if label == NULL:
        return False
    cdef uint16_t* liberties = label + points
    cdef uint16_t* scratch = liberties + points
    cdef int8_t* cells = <int8_t*>(scratch + points) + 1
    cdef uint16_t up, left, right, down
    memset(label, 0, 2 * points * sizeof(uint16_t))
    memset(cells - 1, EDGE, points + 1)
    for row in range(rows):
        memcpy(cells + ((row + 1) * stride), stones + (row * cols), cols)
    label_chains(cells, stride, end, label, scratch)
    for point in range(stride, end):
        up, down = label[point - stride], label[point + stride]
        left, right = label[point - 1], label[point + 1]
        scratch[point - stride] = (cells[point] == 0) & ((up | left | right | down) != 0)
    cdef Points touching = list_flagged(scratch, end - stride)
    for index in range(touching.count):
        point = touching.items[index] + stride
        up, down = label[point - stride], label[point + stride]
        left, right = label[point - 1], label[point + 1]
        # A side with no stone counts at its own point, since a count at one place would make each wait.
        liberties[up | only_if(up == 0, point)] += 1
        liberties[left | only_if(left == 0, point)] += left != up
        liberties[right | only_if(right == 0, point)] += (right != up) & (right != left)
        liberties[down | only_if(down == 0, point)] += (down != up) & (down != left) & (down != right)
    for row in range(rows):
        for col in range(cols):
            out[(row * cols) + col] = liberties[label[((row + 1) * stride) + col]]
    free(label)
    return True
