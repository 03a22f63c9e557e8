# Which moves a game allows, all at once. It must agree with `judge` on every point.
#
# A kernel settles the easy points, and lists the doubtful ones to be judged here. The game is left as it
# was, but its chains' scratch is spoiled.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from ponnuki._cython.engine.cells cimport held_by, is_eye
from ponnuki._cython.engine.chains cimport Chains, row_start, sides_at
from ponnuki._cython.engine.game cimport KO_SIMPLE, Game, game_is_over
from ponnuki._cython.engine.legality cimport judge_closely, may_repeat
from ponnuki._cython.engine.sides cimport Sides, can_breathe, lowest_bit
from ponnuki._cython.engine.verdicts cimport LEGAL

cdef extern from "mask.h" nogil:
    int pn_easy_mask(
        const uint8_t* cells, int rows, int cols, uint8_t suspect, uint8_t* mask, uint64_t* doubts
    )

cdef enum:
    MOST_RUNS = 256  # a run can be as short as 8 points, so the kernel gets a band of rows at a time


cdef inline void write_mask(Game* game, bint eyes, uint8_t* mask) noexcept nogil:
    """Write `area + 1` bytes of 0 and 1. Without `eyes`, the mover's own eyes are left out."""
    cdef Chains* chains = &game.chains
    cdef uint64_t doubts[MOST_RUNS + 1]
    cdef uint64_t run
    cdef Py_ssize_t runs, index, row, col, point, top = 0, cols = chains.cols
    cdef int color = game.color, band = MOST_RUNS // (4 if cols <= 32 else 32)
    cdef bint is_legal
    cdef Sides sides
    if game_is_over(game):
        memset(mask, 0, chains.area + 1)
        return
    cdef int suspect = held_by(color) if game.rules.ko != KO_SIMPLE and may_repeat(game) else 0
    cdef bint is_special = suspect or game.ko or game.rules.allows_suicide or not eyes
    while top < chains.rows:
        runs = pn_easy_mask(
            chains.cells + row_start(chains, top), min(band, chains.rows - top), cols, suspect,
            mask + (top * cols), doubts,
        )
        # One flat loop with no branch on the answer, since neither could be predicted.
        index = 0
        while index < runs:
            run = doubts[index]
            row, col = top + <int>(run >> 40), <int>((run >> 32) & 255) + lowest_bit(<uint32_t>run)
            doubts[index] = run & (run - 1)
            index += <uint32_t>doubts[index] == 0
            point = row_start(chains, row) + col
            sides = sides_at(chains, point, color)
            is_legal = can_breathe(sides)
            if is_special:
                if (point == game.ko) | ((chains.cells[point] & suspect) != 0) | (
                    game.rules.allows_suicide & (not is_legal)
                ):
                    is_legal = judge_closely(game, point, color) == LEGAL
                is_legal &= eyes or not is_eye(chains.cells + point, chains.stride, color)
            mask[(row * cols) + col] = is_legal
        top += band
    mask[chains.area] = True
