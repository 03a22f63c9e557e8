# Benson's algorithm for pass-alive chains. It takes linear time, because each chain and each region is
# discarded at most once. docs/life.md defines *region* and *vital*.
#
# A `Benson` is scratch memory for any board of one size.

from libc.stdint cimport int8_t, uint8_t, uint16_t
from libc.stdlib cimport free

from ponnuki._core.rules.flood cimport Points
from ponnuki._core.rules.union_find cimport Chains

cdef struct Region:
    int start, end  # its places in `Benson.points`
    int vital[4]  # the roots of the chains that it is vital to, or 0; one point touches at most four
    bint is_discarded
    bint is_small  # at most one of its points touches none of the owner's stones

cdef struct Benson:
    Chains* chains
    int owner  # the colour being worked on
    bint allows_suicide
    int region_count
    Region* regions  # numbered from 1; number 0 stands for none, and is always discarded
    uint16_t* region_at
    uint16_t* points  # those of each region, one after another
    Points doomed  # the roots of the chains still to be discarded
    int* eyes  # for each root, the remaining regions that are vital to it; junk at index 0

# pass_alive.pyx says what each of these does.
cdef Points find_safe(
    Benson* benson, Chains* chains, int owner, bint allows_suicide, const uint8_t* wanted
) noexcept nogil
cdef bint benson_open(Benson* benson, const Chains* shape) noexcept nogil
cdef bint has_open_space(const Chains* chains) noexcept nogil
cdef bint mark_pass_alive(Benson* benson, Chains* chains, bint allows_suicide, int8_t* marks) noexcept nogil


cdef inline void benson_close(Benson* benson) noexcept nogil:
    free(benson.regions)
