"""Games to and from the words of a packed data set. The dataset package checks the arguments."""

cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libc.stdlib cimport free, malloc
from libc.string cimport memset

from ponnuki._core.support.arguments cimport enable_avx2
from ponnuki._core.board cimport BoardCore, snapshot
from ponnuki._core.support.prefetch cimport prefetch
from ponnuki._core.rules.game cimport Game, game_free, is_valid_event, unpack
from ponnuki._core.dataset.lifetimes cimport add_hints
from ponnuki._core.features.observer cimport View
from ponnuki._core.dataset.format cimport ENTRY_WORDS, Place, Store, checksum_of, little, locate
from ponnuki._core.features.stone_history cimport Format, format_measure
from ponnuki._core.dataset.reader cimport (
    HAS_NO_MEMORY,
    IS_DAMAGED,
    SHOWN,
    Columns,
    Replayer,
    replayer_close,
    replayer_open,
    show_place,
)
from ponnuki._core.features.encoder cimport read_format

from ponnuki import errors

cnp.import_array()

cdef enum:
    ROWS_BETWEEN_SIGNALS = 256
    LONGEST_PREFETCH = 1536  # bytes


def checksum(bytes data not None):
    return checksum_of(<const uint32_t*><const char*>data, len(data) // sizeof(uint32_t))


def stored_events(BoardCore blank not None, const int32_t[::1] events):
    cdef Py_ssize_t number, count = events.shape[0]
    cdef Game* game = snapshot(blank)
    cdef uint32_t* words = <uint32_t*>malloc((count + game.chains.points) * sizeof(uint32_t))
    try:
        if words == NULL:
            raise MemoryError
        for number in range(count):
            if not is_valid_event(game, unpack(events[number])):
                raise errors.bad_event(events[number])
            words[number] = events[number]
        if not add_hints(game, words, count, <uint16_t*>(words + count)):
            raise MemoryError
        for number in range(count):
            words[number] = little(words[number])
        return (<char*>words)[:count * sizeof(uint32_t)]
    finally:
        free(words)
        game_free(game)


cdef Columns columns_in(dict out) except *:
    cdef uint8_t[:, ::1] planes = out["planes"], mask = out["legal_mask"]
    cdef float[:, ::1] globals_ = out.get("globals"), policy = out.get("policy")
    cdef int32_t[::1] action = out["action"]
    cdef int8_t[::1] player = out["player"], outcome = out["outcome"]
    cdef uint8_t[::1] legal = out["legal"], outcome_known = out["outcome_known"]
    cdef float[::1] komi = out["komi"], score = out["score"]
    cdef Columns columns
    columns.view, columns.policy = View(&planes[0, 0], &mask[0, 0], NULL), NULL
    columns.action, columns.player, columns.legal = &action[0], &player[0], &legal[0]
    columns.outcome, columns.outcome_known = &outcome[0], &outcome_known[0]
    columns.komi, columns.score = &komi[0], &score[0]
    if globals_ is not None:
        columns.view.globals = &globals_[0, 0]
    if policy is not None:
        columns.policy = &policy[0, 0]
    return columns


def read_positions(
    const uint32_t[::1] index,
    const uint32_t[::1] words,
    shape,
    encoding,
    const int64_t[::1] positions,
    const uint8_t[::1] symmetries,
    const uint16_t[:, ::1] images,
    dict out not None,
):
    cdef Columns columns = columns_in(out)
    cdef Format form
    cdef Replayer replayer
    cdef Place places[ROWS_BETWEEN_SIGNALS]
    cdef const Place* ahead
    cdef Py_ssize_t first, count, row
    cdef int k, status = SHOWN, rows = shape[0], cols = shape[1]
    read_format(&form, encoding)
    format_measure(&form, rows * cols)
    memset(&replayer, 0, sizeof(Replayer))
    replayer.store = Store(&index[0], &words[0], (index.shape[0] // ENTRY_WORDS) - 1, words.shape[0])
    try:
        if not replayer_open(&replayer, &form, rows, cols):
            raise MemoryError
        for first in range(0, positions.shape[0], ROWS_BETWEEN_SIGNALS):
            count = min(positions.shape[0] - first, <Py_ssize_t>ROWS_BETWEEN_SIGNALS)
            with nogil:
                # All are found first, so that each game can be on its way from memory before it is needed.
                for row in range(count):
                    if not locate(&replayer.store, positions[first + row], &places[row]):
                        status = IS_DAMAGED
                        break
                for row in range(count if status == SHOWN else 0):
                    ahead, k = &places[min(row + 1, count - 1)], symmetries[first + row]
                    prefetch(&words[ahead.start], min(4 * ahead.length, <size_t>LONGEST_PREFETCH))
                    status = show_place(&replayer, &places[row], k, &images[k, 0], &columns, first + row)
                    if status != SHOWN:
                        break
            if status == HAS_NO_MEMORY:
                raise MemoryError
            if status == IS_DAMAGED:
                return positions[first + row]
            PyErr_CheckSignals()
        return None
    finally:
        replayer_close(&replayer)


def use_avx2(wanted):
    enable_avx2(wanted)
