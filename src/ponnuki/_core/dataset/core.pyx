"""Writes and reads the games of a packed data set. `ponnuki.dataset` checks the arguments."""

cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libc.stdlib cimport free, malloc
from libc.string cimport memset

from ponnuki._core.board.state cimport BoardState, snapshot
from ponnuki._core.dataset.format cimport ENTRY_WORDS, PositionRef, Store, little_endian, locate
from ponnuki._core.dataset.lifetimes cimport add_lifetimes
from ponnuki._core.dataset.reader cimport (
    HAS_NO_MEMORY,
    IS_DAMAGED,
    WAS_READ,
    PositionOutputs,
    PositionReader,
    position_reader_close,
    position_reader_open,
    read_position,
)
from ponnuki._core.features.encoder cimport Encoder, Inputs
from ponnuki._core.kernels.dispatch cimport kernels
from ponnuki._core.rules.game cimport Game, game_free, is_valid_event, unpack_event
from ponnuki._core.rules.union_find cimport Chains, chains_measure
from ponnuki._core.support.prefetch cimport prefetch

from ponnuki import errors

cnp.import_array()

cdef enum:
    ROWS_BETWEEN_SIGNALS = 256
    LONGEST_PREFETCH = 1536  # bytes


def checksum(bytes data not None):
    return kernels.checksum(<const uint32_t*><const char*>data, len(data) // sizeof(uint32_t))


def stored_events(BoardState blank not None, const int32_t[::1] events):
    """Return a game's events as stored words, with the stone lifetimes in their spare bits."""
    cdef Py_ssize_t number, count = events.shape[0]
    cdef Game* game = snapshot(blank)
    cdef uint32_t* words = <uint32_t*>malloc((count + game.chains.points) * sizeof(uint32_t))
    try:
        if words == NULL:
            raise MemoryError
        for number in range(count):
            if not is_valid_event(game, unpack_event(events[number])):
                raise errors.bad_event(events[number])
            words[number] = events[number]
        if not add_lifetimes(game, words, count, <uint16_t*>(words + count)):
            raise MemoryError
        for number in range(count):
            words[number] = little_endian(words[number])
        return (<char*>words)[:count * sizeof(uint32_t)]
    finally:
        free(words)
        game_free(game)


cdef PositionOutputs outputs_in(dict out) except *:
    cdef uint8_t[:, ::1] planes = out["planes"], mask = out["legal_mask"]
    cdef float[:, ::1] globals_ = out.get("globals"), policy = out.get("policy")
    cdef int32_t[::1] action = out["action"]
    cdef int8_t[::1] player = out["player"], outcome = out["outcome"]
    cdef uint8_t[::1] legal = out["legal"], outcome_known = out["outcome_known"]
    cdef float[::1] komi = out["komi"], score = out["score"]
    cdef PositionOutputs outputs
    outputs.inputs, outputs.policy = Inputs(&planes[0, 0], &mask[0, 0], NULL), NULL
    outputs.action, outputs.player, outputs.legal = &action[0], &player[0], &legal[0]
    outputs.outcome, outputs.outcome_known = &outcome[0], &outcome_known[0]
    outputs.komi, outputs.score = &komi[0], &score[0]
    if globals_ is not None:
        outputs.inputs.globals = &globals_[0, 0]
    if policy is not None:
        outputs.policy = &policy[0, 0]
    return outputs


def read_positions(
    const uint32_t[::1] index,
    const uint32_t[::1] words,
    shape,
    Encoder encoder not None,
    const int64_t[::1] positions,
    const uint8_t[::1] symmetries,
    const uint16_t[:, ::1] images,
    dict out not None,
):
    """Write each position to its row of `out`. Return the first that is damaged, or None."""
    cdef PositionOutputs outputs = outputs_in(out)
    cdef Chains chains
    cdef PositionReader reader
    cdef PositionRef refs[ROWS_BETWEEN_SIGNALS]
    cdef const PositionRef* ahead
    cdef Py_ssize_t first, count, row
    cdef int k, status = WAS_READ
    chains_measure(&chains, shape[0], shape[1])
    memset(&reader, 0, sizeof(PositionReader))
    reader.encoding = encoder.for_size(&chains)
    reader.store = Store(&index[0], &words[0], (index.shape[0] // ENTRY_WORDS) - 1, words.shape[0])
    try:
        if not position_reader_open(&reader, &chains):
            raise MemoryError
        for first in range(0, positions.shape[0], ROWS_BETWEEN_SIGNALS):
            count = min(positions.shape[0] - first, <Py_ssize_t>ROWS_BETWEEN_SIGNALS)
            # All are located first, so that each game can be prefetched while the one before is read.
            for row in range(count):
                if not locate(&reader.store, positions[first + row], &refs[row]):
                    return positions[first + row]
            with nogil:
                for row in range(count):
                    ahead, k = &refs[min(row + 1, count - 1)], symmetries[first + row]
                    prefetch(&words[ahead.start], min(4 * ahead.length, <size_t>LONGEST_PREFETCH))
                    status = read_position(&reader, &refs[row], k, &images[k, 0], &outputs, first + row)
                    if status != WAS_READ:
                        break
            if status == HAS_NO_MEMORY:
                raise MemoryError
            if status == IS_DAMAGED:
                return positions[first + row]
            PyErr_CheckSignals()
        return None
    finally:
        position_reader_close(&reader)
