# The solver's transposition table. It doubles as it fills, and at its largest it forgets cheap results.

from libc.stdint cimport int16_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free

from ponnuki._core.life.position cimport Position, is_same
from ponnuki._core.support.random cimport mix

cdef enum:
    FIRST_SLOTS = 256
    MAX_SLOTS = 1 << 21  # about 100 MB, of which at most half is in use

# What is known of a position. A proof is that the target is captured.
cdef struct ProofNumbers:
    uint32_t proof, disproof  # the proof and disproof numbers
    uint32_t work  # the nodes that have been spent on it
    # A result may rest on repeating positions of the current line. These are their least and greatest depths.
    int16_t first_repeated, last_repeated

cdef struct Slot:
    Position position
    ProofNumbers knowledge  # its `work` is 0 in an empty slot
    uint64_t line_key  # the hash of the line down to `last_repeated`

cdef struct Table:
    Slot* slots
    size_t size, used


cdef inline uint64_t hash_of(const Position* position) noexcept nogil:
    cdef int turn = ((position.threats + 128) << 9) | ((position.ko + 1) << 1) | position.is_attackers_turn
    return mix(mix(mix(position.attackers) + position.defenders) + turn)


cdef inline Slot* slot_for(const Table* table, const Position* position) noexcept nogil:
    """Return a position's slot, or the empty one where it belongs."""
    cdef size_t index = hash_of(position) & (table.size - 1)
    while table.slots[index].knowledge.work and not is_same(&table.slots[index].position, position):
        index = (index + 1) & (table.size - 1)
    return table.slots + index


cdef inline bint rebuild(Table* table, size_t size, uint32_t least_work) noexcept nogil:
    """Move the entries that took this much work to new slots. Return False if there is no memory."""
    cdef Table old = table[0]
    cdef Slot* slots = <Slot*>calloc(size, sizeof(Slot))
    cdef size_t index
    if slots == NULL:
        return False
    table[0] = Table(slots, size, 0)
    for index in range(old.size):
        if old.slots[index].knowledge.work >= least_work:
            slot_for(table, &old.slots[index].position)[0] = old.slots[index]
            table.used += 1
    free(old.slots)
    return True


cdef inline bint make_room(Table* table) noexcept nogil:
    """Make sure that one more entry fits. Return False if there is no memory."""
    cdef uint32_t least_work = 2
    if 2 * table.used < table.size:
        return True
    if table.size < MAX_SLOTS:
        return rebuild(table, max(2 * table.size, <size_t>FIRST_SLOTS), 1)
    while 4 * table.used > table.size:
        least_work *= 2
        if not rebuild(table, table.size, least_work):
            return False
    return True
