# Remembers the ladders of recent positions. KataGo shows those of three boards, two of which were mostly read
# when they were shown themselves. And of the newest board's chains, only the few whose reading went near the
# last move need reading again, which makes a step of a batch over twice as quick.
#
# A `Memo` keeps its slots by position, so it can save work but never be out of date. Zeroed memory is an
# empty one. It serves boards of one shape.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ponnuki._core.support.prefetch cimport prefetch
from ponnuki._core.rules.union_find cimport Chains, action_at, find, round_up
from ponnuki._core.rules.flood cimport Points
from ponnuki._core.ladders.zones cimport Footprint, no_footprint, overlap, widen
from ponnuki._core.rules.game cimport ABOVE_ANY_STONE, Game
from ponnuki._core.ladders.board cimport LadderBoard
from ponnuki._core.ladders.reader cimport Reader, Reading, caught_stones, read_chain
from ponnuki._core.support.random cimport mix
from ponnuki._core.rules.sides cimport lowest_bit, only_if

cdef enum:
    SLOTS_A_SET = 4  # so that the last few boards of one game never displace each other
    MAX_READINGS = 32  # to be remembered of one position
    LONGEST_PREFETCH = 2048  # bytes
    IS_READ = 0xFFFF  # in place of a target's liberties

# After it come the cells, in whole words, and then a bit for each action, set for a caught stone.
cdef struct Slot:
    uint64_t key
    int ko, count
    Reading readings[MAX_READINGS]

cdef struct Memo:
    char* slots
    size_t sets


cdef inline size_t cell_words(const Chains* shape) noexcept nogil:
    return round_up(shape.points, 8) // 8


cdef inline size_t caught_bytes(const Chains* shape) noexcept nogil:
    return round_up(shape.area, 64) // 8


cdef inline size_t slot_bytes(const Chains* shape) noexcept nogil:
    return sizeof(Slot) + (8 * cell_words(shape)) + caught_bytes(shape)


cdef inline size_t set_bytes(const Chains* shape) noexcept nogil:
    return SLOTS_A_SET * slot_bytes(shape)


cdef inline uint64_t* cells_in(const Slot* slot) noexcept nogil:
    return <uint64_t*>(slot + 1)


cdef inline uint32_t* caught_in(const Slot* slot, const Chains* shape) noexcept nogil:
    return <uint32_t*>(cells_in(slot) + cell_words(shape))


cdef inline uint64_t memo_key(uint64_t hashed, int ko) noexcept nogil:
    return hashed ^ mix(ABOVE_ANY_STONE | ko)


cdef inline Slot* slot_of(Memo memo, const Chains* shape, uint64_t key, size_t move_count) noexcept nogil:
    """Return where a position belongs. Another may be there."""
    cdef size_t chosen = ((key >> 32) * memo.sets) >> 32
    cdef size_t place = (chosen * SLOTS_A_SET) + (move_count % SLOTS_A_SET)
    return <Slot*>(memo.slots + (place * slot_bytes(shape)))


cdef inline void prefetch_slot(const Slot* slot, const Chains* shape) noexcept nogil:
    """A search's memo outgrows the caches."""
    prefetch(slot, min(slot_bytes(shape), <size_t>LONGEST_PREFETCH))


cdef inline void add_with_neighbors(const LadderBoard* board, Footprint* footprint, int point) noexcept nogil:
    cdef int side
    if point:
        widen(footprint, board.footprints + point)
        for side in range(4):
            widen(footprint, board.footprints + point + board.steps[side])


cdef inline Footprint changes_since(
    const LadderBoard* board, const Chains* shape, const Slot* slot, const Slot* base
) noexcept nogil:
    """Outline the points where two positions differ, and their neighbours."""
    cdef Footprint changes = no_footprint()
    cdef const uint8_t* new = <const uint8_t*>cells_in(slot)
    cdef const uint8_t* old = <const uint8_t*>cells_in(base)
    cdef size_t word, point
    add_with_neighbors(board, &changes, slot.ko)
    add_with_neighbors(board, &changes, base.ko)
    for word in range(cell_words(shape)):
        if cells_in(slot)[word] != cells_in(base)[word]:
            for point in range(8 * word, 8 * (word + 1)):
                add_with_neighbors(board, &changes, only_if(new[point] != old[point], point))
    return changes


cdef inline void keep(
    Reader* reader, const Game* game, const Reading* reading, Slot* slot, uint8_t* attacks, int bit
) noexcept nogil:
    cdef Points stones = caught_stones(reader, reading)
    cdef int index
    cdef unsigned action
    if slot.count < MAX_READINGS:
        slot.readings[slot.count] = reading[0]
        slot.count += 1
    for index in range(stones.count):
        action = action_at(&game.chains, stones.items[index])
        caught_in(slot, &game.chains)[action // 32] |= 1U << (action % 32)
    if stones.count and attacks != NULL and not (game.chains.cells[reading.stone] & game.color):
        for index in range(2):
            if reading.attacks[index]:
                attacks[action_at(&game.chains, reading.attacks[index])] |= bit


cdef inline void fill_slot(
    Reader* reader, const Game* game, const Slot* base, Slot* slot, uint8_t* attacks, int bit
) noexcept nogil:
    """Read the position that the reader has loaded, whose `liberties` are spoiled.

    `base` is any other filled slot, or NULL. Unless `attacks` is NULL, the `bit` is set in it at each action
    where an attack works for the player to move.
    """
    cdef const Chains* chains = &game.chains
    cdef Footprint changes
    cdef Reading reading
    cdef int index, root
    slot.key, slot.ko, slot.count = memo_key(chains.hash, game.ko), game.ko, 0
    memcpy(cells_in(slot), reader.board.cells, chains.points)
    memset(caught_in(slot, chains), 0, caught_bytes(chains))
    if base != NULL:
        changes = changes_since(&reader.board, chains, slot, base)
        for index in range(base.count):
            if not overlap(&base.readings[index].seen, &changes):
                reader.liberties[find(chains, base.readings[index].stone)] = IS_READ
                keep(reader, game, &base.readings[index], slot, attacks, bit)
    for index in range(reader.targets.count):
        root = reader.targets.items[index]
        if reader.liberties[root] != IS_READ:
            reading = read_chain(reader, root, game.ko)
            keep(reader, game, &reading, slot, attacks, bit)


cdef inline void show_caught(const Slot* slot, const Chains* shape, uint8_t* lane, int bit) noexcept nogil:
    cdef uint32_t bits
    cdef size_t word
    for word in range(caught_bytes(shape) // sizeof(uint32_t)):
        bits = caught_in(slot, shape)[word]
        while bits:
            lane[(32 * word) + lowest_bit(bits)] |= bit
            bits &= bits - 1
