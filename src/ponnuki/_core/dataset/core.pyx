"""Writes and reads the games of a packed data set. `ponnuki.dataset` checks the arguments."""

cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memset

from ponnuki._core.board.core cimport BoardCore, snapshot
from ponnuki._core.dataset.format cimport ENTRY_WORDS, PositionRef, Store, little_endian, locate
from ponnuki._core.dataset.lifetimes cimport add_lifetimes
from ponnuki._core.dataset.reader cimport (
    HAS_NO_MEMORY, IS_DAMAGED, WAS_READ, PositionOutputs, PositionReader, position_reader_close,
    position_reader_open, read_position,
)
from ponnuki._core.features.encoder cimport Encoder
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


def stored_events(BoardCore blank not None, const int32_t[::1] events):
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


cdef void* data_in(dict arrays, str name) except? NULL:
    """Return the memory of a contiguous array, or NULL if there is none of that name."""
    return cnp.PyArray_DATA(<cnp.ndarray?>arrays[name]) if name in arrays else NULL


cdef PositionOutputs outputs_in(dict out) except *:
    cdef PositionOutputs outputs
    outputs.inputs.planes = <uint8_t*>data_in(out, "planes")
    outputs.inputs.mask = <uint8_t*>data_in(out, "legal_mask")
    outputs.inputs.globals, outputs.policy = <float*>data_in(out, "globals"), <float*>data_in(out, "policy")
    outputs.ownership = <int8_t*>data_in(out, "ownership")
    outputs.ownership_known = <uint8_t*>data_in(out, "ownership_known")
    outputs.targets = <uint8_t*>data_in(out, "targets")
    outputs.targets_known = <uint8_t*>data_in(out, "targets_known")
    outputs.target_bytes = out["targets"].shape[1] if "targets" in out else 0
    outputs.game, outputs.move = <int64_t*>data_in(out, "game"), <int64_t*>data_in(out, "move")
    outputs.action = <int32_t*>data_in(out, "action")
    outputs.next_action = <int32_t*>data_in(out, "next_action")
    outputs.player, outputs.legal = <int8_t*>data_in(out, "player"), <uint8_t*>data_in(out, "legal")
    outputs.outcome = <int8_t*>data_in(out, "outcome")
    outputs.outcome_known = <uint8_t*>data_in(out, "outcome_known")
    outputs.komi, outputs.score = <float*>data_in(out, "komi"), <float*>data_in(out, "score")
    return outputs


cdef Store store_in(tuple arrays) except *:
    cdef cnp.ndarray index = arrays[0], words = arrays[1]
    cdef uint64_t games = (index.shape[0] // ENTRY_WORDS) - 1
    return Store(<const uint32_t*>index.data, <const uint32_t*>words.data, games, words.shape[0])


def read_positions(
    list parts not None,
    const Py_ssize_t[::1] part_numbers,
    const int64_t[::1] positions,
    shape,
    Encoder encoder not None,
    const uint8_t[::1] symmetries,
    const uint16_t[:, ::1] images,
    dict out not None,
):
    """Write each position to its row of `out`. Return the first row that is damaged, or None.

    Each part is an index and its words. A row's position is counted from the start of its part.
    """
    cdef PositionOutputs outputs = outputs_in(out)
    cdef Store stores[ROWS_BETWEEN_SIGNALS]
    cdef Chains chains
    cdef PositionReader reader
    cdef PositionRef refs[ROWS_BETWEEN_SIGNALS]
    cdef Py_ssize_t first, count, row, ahead
    cdef int k, status = WAS_READ
    chains_measure(&chains, shape[0], shape[1])
    memset(&reader, 0, sizeof(PositionReader))
    reader.encoding = encoder.for_size(&chains)
    try:
        if not position_reader_open(&reader, &chains):
            raise MemoryError
        for first in range(0, positions.shape[0], ROWS_BETWEEN_SIGNALS):
            count = min(positions.shape[0] - first, <Py_ssize_t>ROWS_BETWEEN_SIGNALS)
            # All are located first, so that each game can be prefetched while the one before is read.
            for row in range(count):
                stores[row] = store_in(parts[part_numbers[first + row]])
                if not locate(&stores[row], positions[first + row], &refs[row]):
                    return first + row
            with nogil:
                for row in range(count):
                    ahead, k = min(row + 1, count - 1), symmetries[first + row]
                    prefetch(
                        stores[ahead].words + refs[ahead].start,
                        min(4 * refs[ahead].length, <size_t>LONGEST_PREFETCH),
                    )
                    status = read_position(
                        &reader, &stores[row], &refs[row], k, &images[k, 0], &outputs, first + row
                    )
                    if status != WAS_READ:
                        break
            if status == HAS_NO_MEMORY:
                raise MemoryError
            if status == IS_DAMAGED:
                return first + row
            PyErr_CheckSignals()
        return None
    finally:
        position_reader_close(&reader)
