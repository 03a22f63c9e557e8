# Hashing and random numbers. The fallback computes the very same values, so that a hash or a seed means
# the same on both backends. Nothing here has state of its own.

from libc.stdint cimport uint32_t, uint64_t


cdef inline uint64_t mix(uint64_t counter) noexcept nogil:
    """Return the SplitMix64 output for a counter."""
    cdef uint64_t number = counter * 0x9E3779B97F4A7C15ULL
    number = (number ^ (number >> 30)) * 0xBF58476D1CE4E5B9ULL
    number = (number ^ (number >> 27)) * 0x94D049BB133111EBULL
    return number ^ (number >> 31)


cdef inline uint32_t random_below(uint64_t* state, uint32_t bound) noexcept nogil:
    """Return a number below `bound`, exactly uniform, by Lemire's method."""
    cdef uint64_t product
    cdef uint32_t remainder
    while True:
        # The top half of Knuth's 64-bit congruential generator is ample for one game.
        state[0] = (state[0] * 6364136223846793005ULL) + 1442695040888963407ULL
        product = (state[0] >> 32) * bound
        remainder = <uint32_t>product
        # The second test is the real one; the first nearly always spares its division.
        if remainder >= bound or remainder >= (0 - bound) % bound:
            return product >> 32
