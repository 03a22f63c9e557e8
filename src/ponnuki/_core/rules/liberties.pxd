# Lists and counts real liberties, for the callers to whom pseudo-liberties are not enough.
#
# These functions leave the chains as they were, and work only in the memory that they are given.

from libc.stdint cimport int32_t, uint16_t

from ponnuki._core.rules.flood cimport Points
from ponnuki._core.rules.union_find cimport Chains

# liberties.pyx says what each of these does.
cdef Points list_liberties(Chains* chains, Points stones) noexcept nogil
cdef int list_few_liberties(
    Chains* chains, int start, int limit, uint16_t* found, uint16_t* room
) noexcept nogil
cdef void count_liberties(const Chains* chains, uint16_t* at_root) noexcept nogil
cdef bint write_liberty_counts(const Chains* chains, int32_t* counts) noexcept nogil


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
