# The interface of a computed input plane. planes.pyx has the planes themselves.

from libc.stdint cimport int8_t, uint8_t, uint16_t

from ponnuki._core.arrays.flood cimport ArrayFlood
from ponnuki._core.ladders.core cimport LadderScratch
from ponnuki._core.rules.game cimport Game
from ponnuki._core.scoring.pass_alive cimport Benson

# One thread's memory for computing the features of positions of one size.
cdef struct FeatureScratch:
    size_t history  # the encoding's option of that name
    size_t plane_stride  # the distance from one byte plane to the next
    uint16_t* by_point  # two places for each point of the walled board
    uint8_t* flags  # one for each point of the walled board
    int8_t* owners  # one for each action
    Benson benson
    ArrayFlood flood
    LadderScratch* ladders  # NULL unless a feature `reads_ladders`

# Writes a feature for the player to move. Its plane n is bit n of `out[action]`, and `out` starts as zeros.
# The planes after the first eight go in further byte planes.
ctypedef void (*WriteFeature)(FeatureScratch* scratch, Game* game, uint8_t* out) noexcept nogil

cdef class Feature:
    cdef WriteFeature write
    cdef readonly object planes
    cdef readonly bint reads_ladders

# planes.pyx says what this does.
cdef void write_globals(const Game* game, float* out) noexcept nogil
