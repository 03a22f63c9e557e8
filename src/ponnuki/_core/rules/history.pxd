# The events of a game.
#
# The newest entries are in the `History` itself. Older ones are in reference-counted chunks that copies of
# the game share, so a copy costs the same at any length. Captured stones are not stored, because they are
# exactly the empty region that the capture left.
#
# A chunk is always full. Only its reference count and its index ever change, and both do so atomically, so
# copies of one game can be used from different threads.

from libc.stdint cimport uint8_t, uint16_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy

from ponnuki._core.rules.cells cimport STONE
from ponnuki._core.support.atomics cimport atomic_add

# The kinds of event, as in _common/events.py.
cdef enum:
    EVENT_MOVE, EVENT_STONE, EVENT_TURN, EVENT_RESUME, EVENT_KO, EVENT_PRISONERS

cdef enum:
    COLOR_BITS = 2  # a number that shares a byte with a colour is shifted by this
    CHUNK_LENGTH = 16

# An event, with the state from before it. Two of the bytes hold two fields each, to make it 16 bytes.
cdef struct Entry:
    uint64_t hash  # of the stones; it is only used for a move
    uint16_t point  # 0 for a pass, or an event with no point
    uint16_t ko
    uint8_t kind_and_color
    uint8_t cell  # what was at the point
    uint8_t passes_and_turn
    uint8_t removed_sides  # as in `Change`

cdef struct Chunk:
    long references
    Chunk* parent
    void* index  # an Index of repetition.pxd, or NULL until one is needed
    Entry entries[CHUNK_LENGTH]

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
    return entry.kind_and_color >> COLOR_BITS


cdef inline int color_in(const Entry* entry) noexcept nogil:
    """Return the colour that the event played, set up or gave the turn to, or 0."""
    return entry.kind_and_color & STONE


cdef inline int passes_before(const Entry* entry) noexcept nogil:
    return entry.passes_and_turn >> COLOR_BITS


cdef inline int turn_before(const Entry* entry) noexcept nogil:
    return entry.passes_and_turn & STONE


cdef inline bint is_move(const Entry* entry) noexcept nogil:
    return kind_in(entry) == EVENT_MOVE


cdef inline bint changes_stones(const Entry* entry) noexcept nogil:
    return entry.point != 0 and kind_in(entry) <= EVENT_STONE


cdef inline void retain_chunk(Chunk* chunk) noexcept nogil:
    if chunk != NULL:
        atomic_add(&chunk.references, 1)


cdef inline void release_chunk(Chunk* chunk) noexcept nogil:
    cdef Chunk* parent
    while chunk != NULL and atomic_add(&chunk.references, -1) == 1:
        parent = chunk.parent
        free(chunk.index)
        free(chunk)
        chunk = parent


cdef inline bint reserve_entry(History* history) noexcept nogil:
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


cdef inline Entry* push_entry(History* history) noexcept nogil:
    """Return a new entry, to be filled in. `reserve_entry` must be called first."""
    history.length += 1
    history.recent_count += 1
    return &history.recent[history.recent_count - 1]


cdef inline const Entry* pop_entry(History* history) noexcept nogil:
    """Remove and return the newest entry, which must exist. It is valid until the next change."""
    cdef Chunk* chunk = history.older
    if history.recent_count == 0:
        memcpy(history.recent, chunk.entries, sizeof(history.recent))
        history.older, history.recent_count = chunk.parent, CHUNK_LENGTH
        retain_chunk(chunk.parent)
        release_chunk(chunk)
    history.length -= 1
    history.recent_count -= 1
    return &history.recent[history.recent_count]


cdef inline Cursor cursor_at_newest(const History* history) noexcept nogil:
    cdef Cursor cursor
    cursor.entries = &history.recent[0]
    cursor.remaining, cursor.older = history.recent_count, history.older
    return cursor


cdef inline const Entry* next_older(Cursor* cursor) noexcept nogil:
    """Return the next entry going back in time, or NULL."""
    if cursor.remaining == 0:
        if cursor.older == NULL:
            return NULL
        cursor.entries = &cursor.older.entries[0]
        cursor.remaining, cursor.older = CHUNK_LENGTH, cursor.older.parent
    cursor.remaining -= 1
    return cursor.entries + cursor.remaining


cdef inline const Entry* next_older_move(Cursor* cursor) noexcept nogil:
    """Return the next entry going back in time that is a move. There must be one."""
    cdef const Entry* entry = next_older(cursor)
    while not is_move(entry):
        entry = next_older(cursor)
    return entry


cdef inline bint is_move_from(const Entry* entry, uint64_t stones_hash, int turns) noexcept nogil:
    """Tell whether an entry is a move from this position, with one of the colours in `turns` to move."""
    return entry.hash == stones_hash and is_move(entry) and (turn_before(entry) & turns) != 0
