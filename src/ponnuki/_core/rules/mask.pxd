# Counts, lists and samples the actions of a legal mask, which has one byte of 0 or 1 for each.

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy


cdef inline int count_ones(const uint8_t* eight_flags) noexcept nogil:
    cdef uint64_t word
    memcpy(&word, eight_flags, 8)
    return (word * 0x0101010101010101ULL) >> 56  # the product's top byte is the sum of the bytes


cdef inline void list_actions(
    const uint8_t* mask, Py_ssize_t area, Py_ssize_t* actions, Py_ssize_t count
) noexcept nogil:
    """Write the `count` actions of a mask in which the pass is legal."""
    cdef Py_ssize_t* end = actions + count
    cdef Py_ssize_t action, first = 0
    cdef int offset
    while end - actions > 8:  # eight at a time makes `legal_actions` a fifth quicker
        for offset in range(8):
            actions[0] = first + offset  # always written, and kept only if it is legal
            actions += mask[first + offset]
        first += 8
    for action in range(first, area):
        actions[0] = action
        actions += mask[action]
    actions[0] = area


cdef inline int count_points(const uint8_t* mask, int area) noexcept nogil:
    """Count the actions of a mask, leaving out the pass."""
    cdef int word, action, count = 0
    for word in range(area // 8):
        count += count_ones(mask + (8 * word))
    for action in range(8 * (area // 8), area):
        count += mask[action]
    return count


cdef inline int choose_action(const uint8_t* mask, int area, bint passes, uint64_t random) noexcept nogil:
    """Return a random action of a mask. Without `passes`, pass only if nothing else is legal."""
    cdef int action = 0, to_skip = random % max(count_points(mask, area) + passes, 1)
    while action + 8 <= area and count_ones(mask + action) <= to_skip:
        to_skip -= count_ones(mask + action)
        action += 8
    while action < area and mask[action] <= to_skip:
        to_skip -= mask[action]
        action += 1
    return action
