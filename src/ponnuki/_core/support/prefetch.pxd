# Hints for the processor's caches. They change nothing else.

cdef extern from "kernels/dispatch.h" nogil:
    void pn_prefetch(const void* address)

cdef enum:
    CACHE_LINE = 64


cdef inline void prefetch(const void* start, size_t length) noexcept nogil:
    cdef size_t line
    for line in range((length + CACHE_LINE - 1) // CACHE_LINE):
        pn_prefetch(<const char*>start + (line * CACHE_LINE))
