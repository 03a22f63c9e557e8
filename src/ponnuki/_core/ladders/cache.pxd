# Caches the ladders of recent positions.
#
# KataGo's inputs show the ladders of three positions, and two of those have usually been read before. In
# the newest, only the chains whose zone the last move touched need to be read again. Together that makes a
# step of a batch more than twice as quick. Entries are found by the position's hash, so none is ever stale.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ponnuki._core.ladders.board cimport LadderBoard
from ponnuki._core.ladders.reader cimport LadderReader, LadderResult, caught_stones, read_chain
from ponnuki._core.ladders.zones cimport Zone, empty_zone, extend_zone, zones_overlap
from ponnuki._core.rules.flood cimport Points
from ponnuki._core.rules.game cimport FIRST_KEY_COUNTER, Game
from ponnuki._core.rules.sides cimport lowest_bit, only_if
from ponnuki._core.rules.union_find cimport Chains, action_at, find, round_up
from ponnuki._core.support.prefetch cimport prefetch
from ponnuki._core.support.random cimport mix

cdef enum:
    ENTRIES_PER_SET = 4  # so that the last few positions of one game never displace each other
    MAX_CACHED_CHAINS = 32  # for one position
    LONGEST_PREFETCH = 2048  # bytes
    IS_READ = 0xFFFF  # replaces a target's liberties once its result is known

# One position. The struct is followed by its cells, and then by a bit for each action, which is set for a
# caught stone.
cdef struct CacheEntry:
    uint64_t key
    int ko, count
    LadderResult results[MAX_CACHED_CHAINS]

cdef struct LadderCache:
    char* entries
    size_t sets


cdef inline size_t cell_words(const Chains* shape) noexcept nogil:
    return round_up(shape.points, 8) // 8


cdef inline size_t caught_bytes(const Chains* shape) noexcept nogil:
    return round_up(shape.area, 64) // 8


cdef inline size_t cache_entry_bytes(const Chains* shape) noexcept nogil:
    return sizeof(CacheEntry) + (8 * cell_words(shape)) + caught_bytes(shape)


cdef inline size_t cache_set_bytes(const Chains* shape) noexcept nogil:
    return ENTRIES_PER_SET * cache_entry_bytes(shape)


cdef inline uint64_t* cells_in(const CacheEntry* entry) noexcept nogil:
    return <uint64_t*>(entry + 1)


cdef inline uint32_t* caught_in(const CacheEntry* entry, const Chains* shape) noexcept nogil:
    return <uint32_t*>(cells_in(entry) + cell_words(shape))


cdef inline uint64_t cache_key(uint64_t stones_hash, int ko) noexcept nogil:
    return stones_hash ^ mix(FIRST_KEY_COUNTER | ko)


cdef inline CacheEntry* entry_for(
    LadderCache cache, const Chains* shape, uint64_t key, size_t move_count
) noexcept nogil:
    """Return the entry where a position belongs. Its key shows whether it holds that position."""
    cdef size_t chosen = ((key >> 32) * cache.sets) >> 32
    cdef size_t place = (chosen * ENTRIES_PER_SET) + (move_count % ENTRIES_PER_SET)
    return <CacheEntry*>(cache.entries + (place * cache_entry_bytes(shape)))


cdef inline void prefetch_entry(const CacheEntry* entry, const Chains* shape) noexcept nogil:
    """Start loading an entry. The cache of a tree search is larger than the processor's."""
    prefetch(entry, min(cache_entry_bytes(shape), <size_t>LONGEST_PREFETCH))


cdef inline void add_with_neighbors(const LadderBoard* board, Zone* zone, int point) noexcept nogil:
    cdef int side
    if point:
        extend_zone(zone, board.zones + point)
        for side in range(4):
            extend_zone(zone, board.zones + point + board.steps[side])


cdef inline Zone changes_since(
    const LadderBoard* board, const Chains* shape, const CacheEntry* entry, const CacheEntry* base
) noexcept nogil:
    """Return a zone that holds the points where two positions differ, and their neighbours."""
    cdef Zone changes = empty_zone()
    cdef const uint8_t* new = <const uint8_t*>cells_in(entry)
    cdef const uint8_t* old = <const uint8_t*>cells_in(base)
    cdef size_t word, point
    add_with_neighbors(board, &changes, entry.ko)
    add_with_neighbors(board, &changes, base.ko)
    for word in range(cell_words(shape)):
        if cells_in(entry)[word] != cells_in(base)[word]:
            for point in range(8 * word, 8 * (word + 1)):
                add_with_neighbors(board, &changes, only_if(new[point] != old[point], point))
    return changes


cdef inline void keep(
    LadderReader* reader,
    const Game* game,
    const LadderResult* result,
    CacheEntry* entry,
    uint8_t* attacks,
    int bit,
) noexcept nogil:
    """Store one chain's result in an entry, and write its working ataris as `fill_entry` describes."""
    cdef Points stones = caught_stones(reader, result)
    cdef int index
    cdef unsigned action
    if entry.count < MAX_CACHED_CHAINS:
        entry.results[entry.count] = result[0]
        entry.count += 1
    for index in range(stones.count):
        action = action_at(&game.chains, stones.items[index])
        caught_in(entry, &game.chains)[action // 32] |= 1U << (action % 32)
    if stones.count and attacks != NULL and not (game.chains.cells[result.stone] & game.color):
        for index in range(2):
            if result.attacks[index]:
                attacks[action_at(&game.chains, result.attacks[index])] |= bit


cdef inline void fill_entry(
    LadderReader* reader,
    const Game* game,
    const CacheEntry* base,
    CacheEntry* entry,
    uint8_t* attacks,
    int bit,
) noexcept nogil:
    """Read the position that the reader has loaded, and overwrite the reader's `liberties`.

    `base` is NULL, or another position whose results are reused where they still hold. Unless `attacks` is
    NULL, it gets `bit` at each atari that works for the player to move.
    """
    cdef const Chains* chains = &game.chains
    cdef Zone changes
    cdef LadderResult result
    cdef int index, root
    entry.key, entry.ko, entry.count = cache_key(chains.hash, game.ko), game.ko, 0
    memcpy(cells_in(entry), reader.board.cells, chains.points)
    memset(caught_in(entry, chains), 0, caught_bytes(chains))
    if base != NULL:
        changes = changes_since(&reader.board, chains, entry, base)
        for index in range(base.count):
            if not zones_overlap(&base.results[index].zone, &changes):
                reader.liberties[find(chains, base.results[index].stone)] = IS_READ
                keep(reader, game, &base.results[index], entry, attacks, bit)
    for index in range(reader.targets.count):
        root = reader.targets.items[index]
        if reader.liberties[root] != IS_READ:
            result = read_chain(reader, root, game.ko)
            keep(reader, game, &result, entry, attacks, bit)


cdef inline void write_caught(
    const CacheEntry* entry, const Chains* shape, uint8_t* out, int bit
) noexcept nogil:
    """Set `bit` at each stone that an entry has as caught."""
    cdef uint32_t bits
    cdef size_t word
    for word in range(caught_bytes(shape) // sizeof(uint32_t)):
        bits = caught_in(entry, shape)[word]
        while bits:
            out[(32 * word) + lowest_bit(bits)] |= bit
            bits &= bits - 1
