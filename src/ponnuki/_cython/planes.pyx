"""Boards as planes. planes.py checks the arguments."""

cimport cython
cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, uint8_t
from libc.stdlib cimport free, malloc

from ponnuki._cython.arguments cimport data_of, enable_avx2
from ponnuki._cython.board cimport BoardCore, game_of
from ponnuki._cython.engine.chains cimport Chains
from ponnuki._cython.engine.game cimport Game
from ponnuki._cython.engine.planes cimport Format, format_measure, observe, pn_channel, scratch_to_observe

cnp.import_array()


cdef int read_format(Format* form, object encoding) except -1:
    cdef const int32_t[:, :, ::1] recipes = encoding.recipes
    cdef const uint8_t[:, :, ::1] tables = encoding.tables
    form.channels, form.depth = recipes.shape[1], encoding.depth
    form.channels_last, form.is_float = encoding.channels_last, encoding.dtype.itemsize == sizeof(float)
    form.recipes = <const pn_channel*>&recipes[0, 0, 0]
    form.tables[0] = form.tables[1] = NULL
    if tables is not None:
        form.tables[0], form.tables[1] = &tables[0, 0, 0], &tables[1, 0, 0]
    return 0


cdef int encode(BoardCore board, const Format* form, int k, uint8_t* planes, uint8_t* mask) except -1:
    cdef Game* game = game_of(board)
    if <size_t>game.chains.area != form.area:
        raise SystemError("the caller checks the shapes")
    cdef uint8_t* scratch = <uint8_t*>malloc(scratch_to_observe(form, &game.chains))
    if scratch == NULL:
        raise MemoryError
    with cython.critical_section(board):
        observe(form, game, k, planes, mask, scratch)
    free(scratch)
    return 0


@cython.final
cdef class Encoder:
    """An encoding, read once, for boards of any shape."""

    cdef Format form
    cdef int type_number
    cdef readonly object encoding

    def __cinit__(self, encoding):
        self.encoding, self.type_number = encoding, encoding.dtype.num
        read_format(&self.form, encoding)

    def one(self, BoardCore board not None, int k, out):
        """This is for each move, and so too short to afford a memoryview."""
        cdef const Chains* chains = &game_of(board).chains
        cdef Format form = self.form
        cdef cnp.npy_intp shape[4]
        format_measure(&form, chains.area)
        shape[0], shape[1], shape[2], shape[3] = form.channels, chains.rows, chains.cols, form.channels
        if out is None:
            out = cnp.PyArray_SimpleNew(3, &shape[1 if form.channels_last else 0], self.type_number)
        encode(board, &form, k, <uint8_t*>data_of(out), NULL)
        return out

    def many(
        self, list boards, const Py_ssize_t[::1] symmetries, uint8_t[:, ::1] planes, uint8_t[:, ::1] masks
    ):
        cdef Format form = self.form
        cdef Py_ssize_t row
        format_measure(&form, masks.shape[1] - 1)
        for row in range(len(boards)):
            encode(<BoardCore?>boards[row], &form, symmetries[row], &planes[row, 0], &masks[row, 0])
            PyErr_CheckSignals()


def use_avx2(wanted):
    enable_avx2(wanted)
