# Asks the processor to start loading memory that will soon be needed.

cdef extern from "support/compiler.h" nogil:
    void prefetch_line "pn_prefetch"(const void* address)

cdef enum:
    CACHE_LINE = 64


cdef inline void prefetch(const void* start, size_t length) noexcept nogil:
    cdef size_t line
    for line in range((length + CACHE_LINE - 1) // CACHE_LINE):
        prefetch_line(<const char*>start + (line * CACHE_LINE))
