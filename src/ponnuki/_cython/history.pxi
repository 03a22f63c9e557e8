# What happened in a game, newest first.
#
# The newest entries live in the game itself. Older ones are in immutable, reference-counted chunks that
# copies share, so a copy costs the same at any length. Captured stones are not stored: they are exactly
# the empty region that their capture left.

cdef extern from "atomics.h" nogil:
    long pn_add(long* place, long amount)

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
    Entry entries[CHUNK_LENGTH]

# The hashes that a game has had, and maybe others. It is made only for a game whose searches for a repeat
# grow long, and copies do not take it along.
cdef struct Index:
    uint32_t* slots  # or NULL
    size_t capacity, used
    Py_ssize_t covered  # how many of the oldest entries it has seen

cdef struct History:
    Index index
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
        free(chunk)
        chunk = parent


cdef inline void history_close(History* history) noexcept nogil:
    release(history.older)
    free(history.index.slots)


cdef inline bint reserve(History* history) noexcept nogil:
    """Make room for one more entry. Return False if there is no memory."""
    if history.recent_count < CHUNK_LENGTH:
        return True
    cdef Chunk* chunk = <Chunk*>malloc(sizeof(Chunk))
    if chunk == NULL:
        return False
    chunk.references, chunk.parent = 1, history.older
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
    history.index.covered = min(history.index.covered, history.length)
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


cdef inline uint32_t* slot_for(const Index* index, uint64_t hashed) noexcept nogil:
    cdef size_t place = hashed >> 32 & index.capacity - 1
    while index.slots[place] and index.slots[place] != <uint32_t>hashed | 1:
        place = place + 1 & index.capacity - 1
    return index.slots + place


cdef bint may_have_had(History* history, uint64_t hashed) noexcept nogil:
    """Bring the index up to date, and return False if it rules this hash out."""
    cdef Index* index = &history.index
    cdef Cursor cursor
    cdef uint32_t* slot
    cdef uint64_t past
    if 2 * (index.used + history.length - index.covered) >= index.capacity:
        free(index.slots)
        index.capacity, index.used, index.covered = 256, 0, 0
        while index.capacity < 3 * <size_t>history.length:
            index.capacity *= 2
        index.slots = <uint32_t*>calloc(index.capacity, sizeof(uint32_t))
        if index.slots == NULL:
            index.capacity = 0
            return True
    rewind_from_now(&cursor, history)
    while index.covered < history.length:
        past = earlier(&cursor).hash
        slot = slot_for(index, past)
        index.used += slot[0] == 0
        index.covered += 1
        slot[0] = <uint32_t>past | 1
    return slot_for(index, hashed)[0] != 0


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
