# Finds whether a position has occurred before, in hash tables over the chunks of a history.

from libc.stdint cimport uint8_t, uint64_t
from libc.stdlib cimport calloc, free

from ponnuki._core.rules.history cimport (
    CHUNK_LENGTH, Chunk, Entry, History, is_move, is_move_from, turn_before,
)
from ponnuki._core.support.atomics cimport load_pointer, publish_pointer

cdef enum:
    CHUNKS_INDEXED_PER_NEW_CHUNK = 4

# The positions that moves were made from, in a run of chunks: a hash table with open addressing.
cdef struct Index:
    Chunk* older  # the chunk before the run
    size_t capacity  # a power of two
    uint64_t* hashes
    uint8_t* turns  # the colours that were to move there; 0 marks a free slot


cdef inline size_t slot_for(const Index* index, uint64_t stones_hash) noexcept nogil:
    cdef size_t last = index.capacity - 1
    cdef size_t slot = stones_hash & last
    while index.turns[slot] and index.hashes[slot] != stones_hash:
        slot = (slot + 1) & last
    return slot


cdef inline const Index* index_of_run(Chunk* newest, size_t span) noexcept nogil:
    """Return the index of `span` chunks, making it if need be, or NULL if there is no memory."""
    cdef Index* index = <Index*>load_pointer(&newest.index)
    if index != NULL:
        return index
    cdef int place
    cdef size_t slot, capacity = 2 * span * CHUNK_LENGTH
    cdef const Entry* entry
    index = <Index*>calloc(1, sizeof(Index) + (capacity * (sizeof(uint64_t) + sizeof(uint8_t))))
    if index == NULL:
        return NULL
    index.older, index.capacity, index.hashes = newest, capacity, <uint64_t*>(index + 1)
    index.turns = <uint8_t*>(index.hashes + capacity)
    for _ in range(span):
        for place in range(CHUNK_LENGTH):
            entry = &index.older.entries[place]
            if is_move(entry):
                slot = slot_for(index, entry.hash)
                index.hashes[slot] = entry.hash
                index.turns[slot] |= turn_before(entry)
        index.older = index.older.parent
    if not publish_pointer(&newest.index, index):
        free(index)  # a copy in another thread was quicker
    return <Index*>load_pointer(&newest.index)


cdef inline bint has_move_from(
    const Entry* entries, Py_ssize_t first, int end, uint64_t stones_hash, int turns
) noexcept nogil:
    """Tell whether `is_move_from` holds for an entry from `first`, which may be negative, up to `end`."""
    cdef Py_ssize_t place
    for place in range(max(first, 0), end):
        if is_move_from(entries + place, stones_hash, turns):
            return True
    return False


cdef inline bint has_occurred_since(
    const History* history, Py_ssize_t superko_start, uint64_t stones_hash, int turns
) noexcept nogil:
    """Tell whether `is_move_from` holds for any entry from number `superko_start` on.

    The chunks are indexed as in a Fenwick tree. The index of chunk n covers the run of chunks that ends
    there, and whose length is the lowest set bit of n. A search therefore takes a logarithmic number of
    steps, and copies of a game share their indexes.
    """
    cdef Chunk* chunk = history.older
    cdef const Index* index
    cdef Py_ssize_t span, first, newest = (history.length - history.recent_count) // CHUNK_LENGTH
    cdef Py_ssize_t number = newest
    cdef bint is_old_enough, counts_for_superko
    first = superko_start - (number * CHUNK_LENGTH)
    cdef bint found = has_move_from(&history.recent[0], first, history.recent_count, stones_hash, turns)
    while number * CHUNK_LENGTH > superko_start and not found:
        span = number & -number  # its lowest bit
        # A long run is indexed only once enough moves follow it. Otherwise every branch of a tree search
        # would build its own copy of that index.
        is_old_enough = 1 < span <= CHUNKS_INDEXED_PER_NEW_CHUNK * (newest - number)
        counts_for_superko = (number - span) * CHUNK_LENGTH >= superko_start
        index = index_of_run(chunk, span) if is_old_enough and counts_for_superko else NULL
        if index == NULL:
            first = superko_start - ((number - 1) * CHUNK_LENGTH)
            found = has_move_from(&chunk.entries[0], first, CHUNK_LENGTH, stones_hash, turns)
            chunk, number = chunk.parent, number - 1
        else:
            found = (index.turns[slot_for(index, stones_hash)] & turns) != 0
            chunk, number = index.older, number - span
    return found
