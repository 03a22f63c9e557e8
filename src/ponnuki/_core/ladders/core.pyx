"""Reads the ladders of whole positions, for `Board.ladders` and for network inputs."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport uint8_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memset

from ponnuki._core.board.core cimport BoardCore, snapshot
from ponnuki._core.ladders.cache cimport (
    CacheEntry, LadderCache, cache_key, cache_set_bytes, entry_for, fill_entry, prefetch_entry, write_caught,
)
from ponnuki._core.ladders.reader cimport (
    LadderReader, LadderResult, caught_stones, read_chain, reader_close, reader_load, reader_open,
)
from ponnuki._core.rules.flood cimport Points
from ponnuki._core.rules.game cimport (
    Game, game_bytes, game_close, game_free, game_replace, list_last_moves, undo_move,
)
from ponnuki._core.rules.history cimport Entry
from ponnuki._core.rules.union_find cimport Chains, action_at, round_up
from ponnuki._core.support.prefetch cimport CACHE_LINE

from ponnuki._common.encodings import LADDER_BUDGET

cdef int BUDGET = LADDER_BUDGET

# One thread's memory for reading positions of one size.
cdef struct LadderScratch:
    LadderReader reader
    LadderCache cache
    Game* past  # room for an earlier position


def find_ladders(BoardCore board not None, int budget, uint8_t[:, ::1] caught):
    """Set `caught` at each stone that a ladder captures. `budget` limits the moves of each search."""
    cdef Game* game = snapshot(board)
    cdef LadderReader reader
    cdef LadderResult result
    cdef Points stones
    cdef uint8_t* by_action = &caught[0, 0]
    cdef int target, index
    memset(&reader, 0, sizeof(LadderReader))
    try:
        if not reader_open(&reader, &game.chains, max(budget, 1)):
            raise MemoryError
        reader_load(&reader, &game.chains)
        for target in range(reader.targets.count):
            PyErr_CheckSignals()
            result = read_chain(&reader, reader.targets.items[target], game.ko)
            stones = caught_stones(&reader, &result)
            for index in range(stones.count):
                by_action[action_at(&game.chains, stones.items[index])] = True
    finally:
        reader_close(&reader)
        game_free(game)


cdef size_t smallest_ladder_cache(const Chains* shape) noexcept nogil:
    """Return the bytes of a cache that holds the last few positions of one game."""
    return round_up(cache_set_bytes(shape), CACHE_LINE)


cdef LadderScratch* ladder_scratch_new(const Chains* shape, size_t cache_bytes) noexcept nogil:
    """Return new scratch with a cache of about this size, or NULL if there is no memory."""
    cdef size_t past_bytes = round_up(game_bytes(shape), sizeof(uint64_t))
    cdef size_t sets = max(cache_bytes // cache_set_bytes(shape), <size_t>1)
    cdef size_t size = sizeof(LadderScratch) + past_bytes + (sets * cache_set_bytes(shape))
    cdef LadderScratch* scratch = <LadderScratch*>calloc(1, size)
    if scratch == NULL:
        return NULL
    scratch.past = <Game*>(scratch + 1)
    scratch.cache = LadderCache(<char*>scratch.past + past_bytes, sets)
    if not reader_open(&scratch.reader, shape, BUDGET):
        ladder_scratch_free(scratch)
        return NULL
    return scratch


cdef void ladder_scratch_free(LadderScratch* scratch) noexcept nogil:
    if scratch != NULL:
        game_close(scratch.past)
        reader_close(&scratch.reader)
        free(scratch)


cdef void use_ladder_cache(LadderScratch* scratch, char* memory) noexcept nogil:
    """Switch to a game's own cache, which is `smallest_ladder_cache` bytes and starts as zeros."""
    scratch.cache = LadderCache(memory, 1)


cdef CacheEntry* earlier_entry(
    LadderScratch* scratch, const Game* game, const Entry* move, int age, const CacheEntry* base
) noexcept nogil:
    """Return the ladders from before a move that is `age` moves back. Read them if they are not cached."""
    cdef uint64_t key = cache_key(move.hash, move.ko)
    cdef CacheEntry* entry = entry_for(scratch.cache, &game.chains, key, game.move_count - age)
    prefetch_entry(entry, &game.chains)
    if entry.key != key:
        game_replace(scratch.past, game)
        for _ in range(age):
            undo_move(scratch.past)
        reader_load(&scratch.reader, &scratch.past.chains)
        fill_entry(&scratch.reader, scratch.past, base, entry, NULL, 0)
    return entry


cdef void write_ladders(
    LadderScratch* scratch, const Game* game, int moves_back, uint8_t* out
) noexcept nogil:
    """Set bit n of `out` at each stone that was caught in a ladder n moves ago, for LADDER_AGES bits.

    It goes at most `moves_back` moves into the past, and repeats that position for the older bits. It also
    sets WORKING_ATARI where the player to move can start a ladder that works.
    """
    cdef const Chains* chains = &game.chains
    cdef const Entry* moves[LADDER_AGES - 1]
    cdef CacheEntry* entries[LADDER_AGES]
    cdef CacheEntry* base = NULL
    cdef uint64_t key
    cdef int age, move_count = list_last_moves(game, LADDER_AGES - 1, moves)
    cdef int oldest = min(moves_back, move_count)
    entries[0] = entry_for(scratch.cache, chains, cache_key(chains.hash, game.ko), game.move_count)
    prefetch_entry(entries[0], chains)
    for age in range(oldest, 0, -1):
        base = entries[age] = earlier_entry(scratch, game, moves[age - 1], age, base)
    if oldest == 0 and move_count:  # the position before is not shown, but still saves work if it is cached
        key = cache_key(moves[0].hash, moves[0].ko)
        base = entry_for(scratch.cache, chains, key, game.move_count - 1)
        if base.key != key:
            base = NULL
    reader_load(&scratch.reader, chains)
    fill_entry(&scratch.reader, game, base, entries[0], out, WORKING_ATARI)
    for age in range(LADDER_AGES):
        write_caught(entries[min(age, oldest)], chains, out, 1 << age)
