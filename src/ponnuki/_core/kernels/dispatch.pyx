"""Chooses the kernels for this processor."""

import os

from ponnuki._support import checks

cdef extern from "kernels/table.h":
    const Kernels* pn_avx2_kernels()
    const Kernels* pn_simd128_kernels()
    const Kernels* pn_words_kernels()

LEVELS = ("avx2", "128", "none")


def use_simd(highest):
    """Switch to the best kernels that the processor can run, from `highest` down, and return their name."""
    global kernels
    cdef const Kernels* tables[3]
    cdef int level = LEVELS.index(checks.choice("PONNUKI_SIMD", highest, LEVELS))
    tables[0], tables[1], tables[2] = pn_avx2_kernels(), pn_simd128_kernels(), pn_words_kernels()
    while tables[level] == NULL:
        level += 1
    kernels = tables[level][0]
    return LEVELS[level]


SIMD = use_simd(os.environ.get("PONNUKI_SIMD", "").strip().lower() or LEVELS[0])
