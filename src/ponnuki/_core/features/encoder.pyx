"""Boards as planes. planes.py checks the arguments."""

cimport cython
cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memset

from ponnuki._core.support.arguments cimport data_of, enable_avx2
from ponnuki._core.board cimport BoardCore, game_of
from ponnuki._core.rules.union_find cimport Chains
from ponnuki._core.features.planes cimport Survey, survey
from ponnuki._core.features.katago cimport Recent, recall, write_globals
from ponnuki._core.features.observer cimport Observer, View, observer_close, observer_open, show
from ponnuki._core.features.stone_history cimport Format, format_measure, pn_channel

cnp.import_array()

cdef enum:
    MEMO_BYTES_A_BOARD = 256  # the leaves of a search often share their earlier boards


cdef int read_format(Format* form, object encoding) except -1:
    cdef const int32_t[:, :, ::1] recipes = encoding.recipes
    cdef const uint8_t[:, :, ::1] tables = encoding.tables
    form.channels, form.depth = recipes.shape[1], encoding.depth
    form.channels_last, form.is_float = encoding.channels_last, encoding.dtype.itemsize == sizeof(float)
    form.is_katago, form.survey = encoding.has_globals, <void*><Survey>survey
    form.recipes = <const pn_channel*>&recipes[0, 0, 0]
    form.tables[0] = form.tables[1] = NULL
    if tables is not None:
        form.tables[0], form.tables[1] = &tables[0, 0, 0], &tables[1, 0, 0]
    return 0


cdef int open_observer(Observer* observer, Format form, const Chains* shape, size_t memo_bytes) except -1:
    memset(observer, 0, sizeof(Observer))
    format_measure(&form, shape.area)
    if not observer_open(observer, &form, shape, memo_bytes):
        observer_close(observer)
        raise MemoryError
    return 0


def observe_globals(list boards, float[:, ::1] out):
    cdef BoardCore board
    cdef Recent recent
    cdef Py_ssize_t row
    for row in range(len(boards)):
        board = <BoardCore?>boards[row]
        with cython.critical_section(board):
            recall(game_of(board), &recent)
            write_globals(board.game, &recent, board._komi, &out[row, 0])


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
        cdef Observer observer
        cdef cnp.npy_intp shape[4]
        shape[1], shape[2] = chains.rows, chains.cols
        shape[0] = shape[3] = self.form.channels
        if out is None:
            out = cnp.PyArray_SimpleNew(3, &shape[1 if self.form.channels_last else 0], self.type_number)
        open_observer(&observer, self.form, chains, 0)
        with cython.critical_section(board):
            show(&observer, board.game, NULL, 0, k, View(<uint8_t*>data_of(out), NULL, NULL))
        observer_close(&observer)
        return out

    def many(
        self, list boards, const Py_ssize_t[::1] symmetries, uint8_t[:, ::1] planes, uint8_t[:, ::1] masks
    ):
        cdef BoardCore board = <BoardCore?>boards[0]
        cdef Observer observer
        cdef View view
        cdef Py_ssize_t row
        cdef int rows = game_of(board).chains.rows, cols = board.game.chains.cols
        open_observer(&observer, self.form, &board.game.chains, MEMO_BYTES_A_BOARD * len(boards))
        try:
            for row in range(len(boards)):
                board = <BoardCore?>boards[row]
                if (game_of(board).chains.rows, board.game.chains.cols) != (rows, cols):
                    raise SystemError("the caller checks the shapes")
                with cython.critical_section(board):
                    view = View(&planes[row, 0], &masks[row, 0], NULL)
                    show(&observer, board.game, NULL, 0, symmetries[row], view)
                PyErr_CheckSignals()
        finally:
            observer_close(&observer)


def use_avx2(wanted):
    enable_avx2(wanted)
