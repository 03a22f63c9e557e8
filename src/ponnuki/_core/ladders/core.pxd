# What the network inputs use of the ladder reader.

from libc.stdint cimport uint8_t

from ponnuki._core.rules.game cimport Game
from ponnuki._core.rules.union_find cimport Chains

cdef enum:
    LADDER_AGES = 3  # the positions whose ladders `write_ladders` shows
    WORKING_ATARI = 1 << LADDER_AGES

cdef struct LadderScratch

# core.pyx says what each of these does.
cdef size_t smallest_ladder_cache(const Chains* shape) noexcept nogil
cdef LadderScratch* ladder_scratch_new(const Chains* shape, size_t cache_bytes) noexcept nogil
cdef void ladder_scratch_free(LadderScratch* scratch) noexcept nogil
cdef void use_ladder_cache(LadderScratch* scratch, char* memory) noexcept nogil
cdef void write_ladders(LadderScratch* scratch, const Game* game, int moves_back, uint8_t* out) noexcept nogil
