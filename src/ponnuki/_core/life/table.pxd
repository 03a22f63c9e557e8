# The solver's transposition table. It doubles as it fills, and at its largest it forgets cheap results.

from libc.stdint cimport int16_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free

from ponnuki._core.life.position cimport Position, is_same
from ponnuki._core.support.random cimport mix

cdef enum:
    FIRST_SLOTS = 256
    MAX_SLOTS = 1 << 19  # 34 MB, and a reading has up to three tables

# What is known of a position. A proof is that the target is captured.
cdef struct ProofNumbers:
    uint32_t proof, disproof  # the proof and disproof numbers
    uint32_t work  # the nodes that have been spent on it
    # A result may rest on repeating positions of the current line. These are their least and greatest depths.
    int16_t first_repeated, last_repeated
    uint64_t zone  # once the result is known, the points that it depends on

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


cdef inline bint grow(Table* table) noexcept nogil:
    """Move the entries to twice as many slots. Return False if there is no memory."""
    cdef Table old = table[0]
    cdef size_t index, size = max(2 * old.size, <size_t>FIRST_SLOTS)
    cdef Slot* slots = <Slot*>calloc(size, sizeof(Slot))
    if slots == NULL:
        return False
    table.slots, table.size = slots, size
    for index in range(old.size):
        if old.slots[index].knowledge.work:
            slot_for(table, &old.slots[index].position)[0] = old.slots[index]
    free(old.slots)
    return True


cdef inline void forget_cheap_results(Table* table, uint32_t least_work) noexcept nogil:
    """Keep only the entries that took this much work.

    Each is taken out and put back, so that it closes any gap before it. The sweep starts at an empty slot,
    where no run of entries is cut in two.
    """
    cdef size_t step, start = 0
    cdef Slot* slot
    cdef Slot entry
    while table.slots[start].knowledge.work:
        start += 1
    for step in range(table.size):
        slot = table.slots + ((start + step) & (table.size - 1))
        entry = slot[0]
        slot.knowledge.work = 0
        if entry.knowledge.work >= least_work:
            slot_for(table, &entry.position)[0] = entry
        elif entry.knowledge.work:
            table.used -= 1


cdef inline bint make_room(Table* table) noexcept nogil:
    """Make sure that one more entry fits. Return False if there is no memory."""
    cdef uint32_t least_work = 1
    if 4 * table.used < 3 * table.size:
        return True
    if table.size < MAX_SLOTS:
        return grow(table)
    while 2 * table.used > table.size:
        least_work *= 2
        forget_cheap_results(table, least_work)
    return True
