# Operations that are safe when several threads use one variable.

cdef extern from "support/atomics.h" nogil:
    long atomic_add "pn_add"(long* place, long amount)  # returns the value from before, as does the next
    long atomic_swap "pn_swap"(long* place, long value)
    bint atomic_replace "pn_replace"(long* place, long old, long value)  # stores only if `old` is there
    long atomic_load "pn_load"(long* place)
    bint publish_pointer "pn_publish"(void** place, void* pointer)  # stores only if NULL is there
    void* load_pointer "pn_published"(void** place)
