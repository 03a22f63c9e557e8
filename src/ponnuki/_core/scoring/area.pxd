# The Tromp-Taylor count: the stones, and the empty regions that border only one colour.
#
# Boards that fit are counted by bitboards, in under a twentieth of the time of the flood fill here. A
# function that takes an `ArrayFlood` overwrites it, and it must be open for the board's size.

from libc.stdint cimport int8_t

from ponnuki._core.arrays.flood cimport ArrayFlood
from ponnuki._core.rules.union_find cimport Chains

# area.pyx says what each of these does.
cdef int area_of_array(ArrayFlood* flood, const int8_t* cells, int8_t* owners) noexcept nogil
cdef int area_of_chains(const Chains* chains, ArrayFlood* flood, int8_t* owners) noexcept nogil
cdef bint count_area(const Chains* chains, int* total) noexcept nogil
