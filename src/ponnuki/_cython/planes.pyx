"""Boards as planes. planes.py checks the arguments."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, uint8_t

from ponnuki._cython.arguments cimport enable_avx2
from ponnuki._cython.board cimport BoardCore, game_of, snapshot
from ponnuki._cython.engine.game cimport Game, game_free
from ponnuki._cython.engine.mask cimport write_mask
from ponnuki._cython.engine.planes cimport (
    Format,
    format_measure,
    permute,
    pn_channel,
    rebuild_trail,
    write_planes,
)

import numpy as np


cdef int read_format(Format* form, object encoding, size_t area) except -1:
    cdef const int32_t[:, :, ::1] recipes = encoding.recipes
    cdef const uint8_t[:, :, ::1] tables = encoding.tables
    form.channels, form.depth = recipes.shape[1], encoding.depth
    form.channels_last, form.is_float = encoding.channels_last, encoding.dtype.itemsize == sizeof(float)
    form.recipes = <const pn_channel*>&recipes[0, 0, 0]
    form.tables[0] = form.tables[1] = NULL
    if tables is not None:
        form.tables[0], form.tables[1] = &tables[0, 0, 0], &tables[1, 0, 0]
    format_measure(form, area)
    return 0


def encode(
    list boards,
    encoding,
    const int32_t[:, ::1] sources,
    const Py_ssize_t[::1] symmetries,
    uint8_t[:, ::1] planes,
    uint8_t[:, ::1] masks,
):
    cdef Format form
    cdef Game* game
    cdef Py_ssize_t row
    cdef size_t lane
    read_format(&form, encoding, sources.shape[1])
    cdef uint8_t[::1] scratch = np.empty(form.trail_bytes + game_of(boards[0]).chains.points, np.uint8)
    cdef uint8_t* trail = &scratch[0]
    cdef uint8_t* spare = &scratch[form.trail_bytes]
    for row in range(len(boards)):
        game = snapshot(<BoardCore?>boards[row])
        try:
            if <size_t>game.chains.area != form.area or game.chains.cols != game_of(boards[0]).chains.cols:
                raise SystemError("the caller checks the shapes")
            if masks is not None:
                write_mask(game, True, &masks[row, 0])
                if symmetries[row]:
                    permute(&masks[row, 0], &sources[symmetries[row], 0], form.area, spare)
            rebuild_trail(&form, game, trail, spare)
            for lane in range(2 * form.lane_pairs if symmetries[row] else 0):
                permute(trail + (lane * form.pitch), &sources[symmetries[row], 0], form.area, spare)
            write_planes(&form, trail, game.color, &planes[row, 0])
        finally:
            game_free(game)
        PyErr_CheckSignals()


def use_avx2(wanted):
    enable_avx2(wanted)
