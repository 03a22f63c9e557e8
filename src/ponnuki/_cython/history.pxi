# What happened in a game, newest first.
#
# The newest entries live in the game itself. Older ones are in immutable, reference-counted chunks that
# copies share, so a copy costs the same at any length. Captured stones are not stored: they are exactly
# the empty region that their capture left.

cdef extern from "atomics.h" nogil:
    long pn_add(long* place, long amount)
    bint pn_publish(void** place, void* pointer)
    void* pn_published(void** place)

# The kinds of event, and how one is packed, as in _events.py.
cdef enum:
    EVENT_MOVE, EVENT_STONE, EVENT_TURN, EVENT_RESUME, EVENT_KO

cdef enum:
    KIND_SHIFT = 2
    ACTION_SHIFT = 5
    CHUNK_LENGTH = 16

# An event, with the state from before it.
cdef struct Entry:
    uint64_t hash
    uint16_t point  # 0 for a pass
    uint16_t ko
    uint8_t code  # kind << KIND_SHIFT | colour
    uint8_t cell
    uint8_t turn  # passes << 2 | the colour to move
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
    uint8_t* movers  # the colours that were to move there; 0 marks a free slot

cdef struct History:
    Chunk* older
    Py_ssize_t length
    int recent_count
    Entry recent[CHUNK_LENGTH]

cdef struct Cursor:
    const Entry* entries
    int remaining
    const Chunk* older


cdef inline bint is_move(const Entry* entry) noexcept nogil:
    return entry.code >> KIND_SHIFT == EVENT_MOVE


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


cdef inline void history_close(History* history) noexcept nogil:
    release(history.older)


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
    """Return a new entry. `reserve` comes first."""
    history.length += 1
    history.recent_count += 1
    return &history.recent[history.recent_count - 1]


cdef inline const Entry* pop(History* history) noexcept nogil:
    """Remove and return the newest entry, which must exist."""
    cdef Chunk* chunk = history.older
    if history.recent_count == 0:
        memcpy(history.recent, chunk.entries, sizeof(history.recent))
        history.older, history.recent_count = chunk.parent, CHUNK_LENGTH
        retain(chunk.parent)
        release(chunk)
    history.length -= 1
    history.recent_count -= 1
    return &history.recent[history.recent_count]


cdef inline void rewind_from_now(Cursor* cursor, const History* history) noexcept nogil:
    cursor.entries = &history.recent[0]
    cursor.remaining, cursor.older = history.recent_count, history.older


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
    while index.movers[slot] and index.hashes[slot] != hashed:
        slot = (slot + 1) & last
    return slot


cdef const Index* index_of_run(Chunk* newest, size_t span) noexcept nogil:
    """Return the index of `span` chunks, making it if need be, or NULL if there is no memory."""
    cdef Index* index = <Index*>pn_published(&newest.index)
    if index != NULL:
        return index
    cdef int place
    cdef size_t slot, capacity = 2 * span * CHUNK_LENGTH
    cdef const Entry* entry
    index = <Index*>calloc(1, sizeof(Index) + capacity * (sizeof(uint64_t) + 1))
    if index == NULL:
        return NULL
    index.older, index.capacity, index.hashes = newest, capacity, <uint64_t*>(index + 1)
    index.movers = <uint8_t*>(index.hashes + capacity)
    for _ in range(span):
        for place in range(CHUNK_LENGTH):
            entry = &index.older.entries[place]
            if is_move(entry):
                slot = slot_for(index, entry.hash)
                index.hashes[slot] = entry.hash
                index.movers[slot] |= entry.turn & STONE
        index.older = index.older.parent
    if not pn_publish(&newest.index, index):
        free(index)  # a copy in another thread was quicker
    return <Index*>pn_published(&newest.index)


cdef inline bint is_among(const Entry* entries, int count, uint64_t hashed, int movers) noexcept nogil:
    cdef int place
    for place in range(count):
        if entries[place].hash == hashed and is_move(entries + place) and (entries[place].turn & movers):
            return True
    return False


cdef bint has_had(const History* history, uint64_t hashed, int movers) noexcept nogil:
    """Tell whether a move was made from this position, with one of the colours in `movers` to move.

    As in a Fenwick tree, chunk number n indexes the run of chunks that ends with it, and whose length is
    the lowest bit of n. So a search takes a logarithmic number of steps, and copies share the indexes.
    """
    cdef Chunk* chunk = history.older
    cdef const Index* index
    cdef size_t span, newest = (history.length - history.recent_count) // CHUNK_LENGTH
    cdef size_t number = newest
    cdef bint found = is_among(&history.recent[0], history.recent_count, hashed, movers)
    while chunk != NULL and not found:
        span = number & (0 - number)
        # A long run waits until later moves have paid for it, or each branch of a search would index its own.
        index = index_of_run(chunk, span) if 1 < span <= 4 * (newest - number) else NULL
        if index == NULL:
            found = is_among(&chunk.entries[0], CHUNK_LENGTH, hashed, movers)
            chunk, number = chunk.parent, number - 1
        else:
            found = index.movers[slot_for(index, hashed)] & movers
            chunk, number = index.older, number - span
    return found


cdef int reverse_cells(Chains* chains, const Entry* entry) noexcept nogil:
    """Take back one entry in the cells alone. Queue the points that it emptied, and return their number."""
    cdef int side, count = 0, color = entry.code & STONE
    if entry.outcome == SELF_CAPTURE:
        count = repaint(chains, entry.point, color, 0)
    for side in range(4):
        if entry.outcome >> side & 1:
            count = repaint(chains, entry.point + step_to(chains.stride, side), STONE ^ color, count)
    chains.cells[entry.point] = entry.cell
    return count
