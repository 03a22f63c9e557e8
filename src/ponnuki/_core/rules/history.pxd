# What happened in a game, newest first, and whether a position has been seen before.
#
# The newest entries live in the `History` itself. Older ones are in reference-counted chunks that copies
# share, so a copy costs the same at any length. Captured stones are not stored: they are exactly the empty
# region that their capture left.
#
# A chunk is always full, and never changes but for its count and its index. Both are set atomically, so
# copies of one game can be used from different threads. Nothing here uses scratch.

from libc.stdint cimport uint8_t, uint16_t, uint64_t
from libc.stdlib cimport calloc, free, malloc
from libc.string cimport memcpy

from ponnuki._core.rules.cells cimport STONE

cdef extern from "support/atomics.h" nogil:
    long pn_add(long* place, long amount)  # returns the value from before
    bint pn_publish(void** place, void* pointer)  # stores it, unless there is one already
    void* pn_published(void** place)

# The kinds of event, as in _game/events.py.
cdef enum:
    EVENT_MOVE, EVENT_STONE, EVENT_TURN, EVENT_RESUME, EVENT_KO

cdef enum:
    ABOVE_COLOR = 2  # the shift for a number that shares a byte with a colour
    CHUNK_LENGTH = 16
    SPAN_PAID_BY_A_CHUNK = 4  # how many older chunks may be indexed for each newer one

# An event, with the state from before it. Two bytes are shared, to keep it to sixteen.
cdef struct Entry:
    uint64_t hash
    uint16_t point  # 0 for a pass, or an event with no point
    uint16_t ko
    uint8_t kind_and_color
    uint8_t cell  # what was at the point
    uint8_t passes_and_turn
    uint8_t outcome

cdef struct Chunk:
    long references
    Chunk* parent
    void* index  # an Index, or NULL until one is needed
    Entry entries[CHUNK_LENGTH]

# The positions that moves were made from, in a run of chunks: a hash table with open addressing.
cdef struct Index:
    Chunk* older  # the chunk before the run
    size_t capacity  # a power of two
    uint64_t* hashes
    uint8_t* turns  # the colours that were to move there; 0 marks a free slot

cdef struct History:
    Chunk* older
    Py_ssize_t length
    int recent_count
    Entry recent[CHUNK_LENGTH]

# A walk back in time. It is valid until the history changes.
cdef struct Cursor:
    const Entry* entries
    int remaining
    const Chunk* older


cdef inline int kind_in(const Entry* entry) noexcept nogil:
    return entry.kind_and_color >> ABOVE_COLOR


cdef inline int color_in(const Entry* entry) noexcept nogil:
    """Return the colour that the event played, set up or gave the turn to, or 0."""
    return entry.kind_and_color & STONE


cdef inline int passes_before(const Entry* entry) noexcept nogil:
    return entry.passes_and_turn >> ABOVE_COLOR


cdef inline int turn_before(const Entry* entry) noexcept nogil:
    return entry.passes_and_turn & STONE


cdef inline bint is_move(const Entry* entry) noexcept nogil:
    return kind_in(entry) == EVENT_MOVE


cdef inline bint changes_stones(const Entry* entry) noexcept nogil:
    return entry.point != 0 and kind_in(entry) != EVENT_KO


cdef inline void retain(Chunk* chunk) noexcept nogil:
    if chunk != NULL:
        pn_add(&chunk.references, 1)


cdef inline void release(Chunk* chunk) noexcept nogil:
    cdef Chunk* parent
    while chunk != NULL and pn_add(&chunk.references, -1) == 1:
        parent = chunk.parent
        free(chunk.index)
        free(chunk)
        chunk = parent


cdef inline bint reserve(History* history) noexcept nogil:
    """Make room for one more entry. Return False if there is no memory."""
    if history.recent_count < CHUNK_LENGTH:
        return True
    cdef Chunk* chunk = <Chunk*>malloc(sizeof(Chunk))
    if chunk == NULL:
        return False
    chunk.references, chunk.parent, chunk.index = 1, history.older, NULL
    memcpy(chunk.entries, history.recent, sizeof(history.recent))
    history.older, history.recent_count = chunk, 0
    return True


cdef inline Entry* push(History* history) noexcept nogil:
    """Return a new entry, to be filled in. `reserve` comes first."""
    history.length += 1
    history.recent_count += 1
    return &history.recent[history.recent_count - 1]


cdef inline const Entry* pop(History* history) noexcept nogil:
    """Remove and return the newest entry, which must exist. It is valid until the next change."""
    cdef Chunk* chunk = history.older
    if history.recent_count == 0:
        memcpy(history.recent, chunk.entries, sizeof(history.recent))
        history.older, history.recent_count = chunk.parent, CHUNK_LENGTH
        retain(chunk.parent)
        release(chunk)
    history.length -= 1
    history.recent_count -= 1
    return &history.recent[history.recent_count]


cdef inline Cursor from_now(const History* history) noexcept nogil:
    cdef Cursor cursor
    cursor.entries = &history.recent[0]
    cursor.remaining, cursor.older = history.recent_count, history.older
    return cursor


cdef inline const Entry* earlier(Cursor* cursor) noexcept nogil:
    """Return the next entry going back in time, or NULL."""
    if cursor.remaining == 0:
        if cursor.older == NULL:
            return NULL
        cursor.entries = &cursor.older.entries[0]
        cursor.remaining, cursor.older = CHUNK_LENGTH, cursor.older.parent
    cursor.remaining -= 1
    return cursor.entries + cursor.remaining


cdef inline size_t slot_for(const Index* index, uint64_t hashed) noexcept nogil:
    cdef size_t last = index.capacity - 1
    cdef size_t slot = hashed & last
    while index.turns[slot] and index.hashes[slot] != hashed:
        slot = (slot + 1) & last
    return slot


cdef inline const Index* index_of_run(Chunk* newest, size_t span) noexcept nogil:
    """Return the index of `span` chunks, making it if need be, or NULL if there is no memory."""
    cdef Index* index = <Index*>pn_published(&newest.index)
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
    if not pn_publish(&newest.index, index):
        free(index)  # a copy in another thread was quicker
    return <Index*>pn_published(&newest.index)


cdef inline bint is_move_from(const Entry* entry, uint64_t hashed, int turns) noexcept nogil:
    """Tell whether an entry is a move from this position, with one of the colours in `turns` to move."""
    return entry.hash == hashed and is_move(entry) and (turn_before(entry) & turns) != 0


cdef inline bint is_among(
    const Entry* entries, Py_ssize_t first, int end, uint64_t hashed, int turns
) noexcept nogil:
    """`first` may be negative."""
    cdef Py_ssize_t place
    for place in range(max(first, 0), end):
        if is_move_from(entries + place, hashed, turns):
            return True
    return False


cdef inline bint has_had(
    const History* history, Py_ssize_t forgotten, uint64_t hashed, int turns
) noexcept nogil:
    """Tell whether `is_move_from` holds for any entry but the `forgotten` oldest.

    As in a Fenwick tree, chunk number n indexes the run of chunks that ends with it, and whose length is
    the lowest bit of n. So a search takes a logarithmic number of steps, and copies share the indexes.
    """
    cdef Chunk* chunk = history.older
    cdef const Index* index
    cdef Py_ssize_t span, first, newest = (history.length - history.recent_count) // CHUNK_LENGTH
    cdef Py_ssize_t number = newest
    cdef bint is_paid_for, is_remembered
    first = forgotten - (number * CHUNK_LENGTH)
    cdef bint found = is_among(&history.recent[0], first, history.recent_count, hashed, turns)
    while number * CHUNK_LENGTH > forgotten and not found:
        span = number & -number  # its lowest bit
        # A long run waits until later moves have paid for it, or each branch of a search would index its own.
        is_paid_for = 1 < span <= SPAN_PAID_BY_A_CHUNK * (newest - number)
        is_remembered = (number - span) * CHUNK_LENGTH >= forgotten
        index = index_of_run(chunk, span) if is_paid_for and is_remembered else NULL
        if index == NULL:
            first = forgotten - ((number - 1) * CHUNK_LENGTH)
            found = is_among(&chunk.entries[0], first, CHUNK_LENGTH, hashed, turns)
            chunk, number = chunk.parent, number - 1
        else:
            found = (index.turns[slot_for(index, hashed)] & turns) != 0
            chunk, number = index.older, number - span
    return found
