# Planes for a network. _game/encodings.py says what each channel shows.
#
# They are written from a *trail*, which the caller owns: a byte for each point and colour, whose bit k says
# whether that colour stood there k moves ago. One colour's bytes are a *lane*, `pitch` long and indexed by
# action. Black's lane comes first, then White's, and then another such pair for each eight older moves.

from libc.stdint cimport uint8_t, uint16_t
from libc.string cimport memcpy, memset

from ponnuki._core.rules.cells cimport BLACK_STONE, STONE, WHITE_STONE
from ponnuki._core.rules.union_find cimport Chains, Change, action_at, round_up, scratch_list, select_cells
from ponnuki._core.rules.flood cimport Points
from ponnuki._core.rules.game cimport Game, rewind_cells, victim_of
from ponnuki._core.rules.history cimport (
    Cursor,
    Entry,
    changes_stones,
    color_in,
    earlier,
    from_now,
    is_move,
)
from ponnuki._core.rules.mask cimport write_mask
from ponnuki._core.rules.symmetry cimport transform_bytes

cdef extern from "kernels/planes.h" nogil:
    enum: PN_BLOCK
    ctypedef struct pn_channel:
        pass
    void pn_age(uint8_t* trail, size_t size)
    void pn_write_first(
        uint8_t* out, const uint8_t* trail, size_t pitch, const pn_channel* recipe, size_t count, size_t area
    )
    void pn_write_last(
        uint8_t* out, const uint8_t* trail, size_t pitch, const uint8_t* table, size_t count, size_t area
    )
    void pn_write_slowly(
        uint8_t* out,
        const uint8_t* trail,
        size_t pitch,
        const pn_channel* recipe,
        size_t count,
        size_t area,
        size_t channel_step,
        size_t point_step,
    )
    void pn_widen(uint8_t* out, size_t count)

cdef enum:
    AGES_A_BYTE = 8
    NOW = 1  # the bit for the present position
    OVERREAD = 7  # the least padding of a lane; the kernels may read all of its `pitch`

# An encoding. Its pointers borrow from an `encodings.Encoding`, which must outlive it.
cdef struct Format:
    size_t channels
    size_t depth  # the number of positions shown
    bint channels_last, is_float
    bint is_katago  # whose two lanes are no trail; observer.pxd fills them
    void* survey  # the `Survey` of katago.pxd that does so
    const pn_channel* recipes  # for Black to move, then for White
    const uint8_t* tables[2]  # likewise, or NULL
    size_t area, lane_pairs, pitch, trail_bytes, plane_bytes  # set by `format_measure`


cdef inline void format_measure(Format* form, size_t area) noexcept nogil:
    form.area, form.pitch = area, round_up(area + OVERREAD, PN_BLOCK)
    form.lane_pairs = round_up(form.depth, AGES_A_BYTE) // AGES_A_BYTE
    form.trail_bytes = 2 * form.lane_pairs * form.pitch
    form.plane_bytes = area * form.channels * (sizeof(float) if form.is_float else 1)


cdef inline uint8_t* lane_of(const Format* form, uint8_t* trail, int color, size_t age) noexcept nogil:
    cdef size_t pair = age // AGES_A_BYTE
    return trail + (((2 * pair) + (color - BLACK_STONE)) * form.pitch)


cdef inline uint8_t bits_for(size_t first, size_t end) noexcept nogil:
    """Return the bits of the ages from `first` up to `end`, as far as they are in the byte of `first`."""
    cdef size_t lowest = first % AGES_A_BYTE
    cdef size_t count = min(end - first, AGES_A_BYTE - lowest)
    return ((1 << count) - 1) << lowest


cdef inline void flip_ages(
    const Format* form, uint8_t* trail, int color, int action, size_t first, size_t end
) noexcept nogil:
    while first < end:
        lane_of(form, trail, color, first)[action] ^= bits_for(first, end)
        first = round_up(first + 1, AGES_A_BYTE)


cdef inline void rebuild_trail(
    const Format* form, Game* game, uint8_t* trail, uint8_t* past_cells
) noexcept nogil:
    """Build a trail from the history: as if the stones had always stood, and then corrected event by event.

    `past_cells` is scratch, `chains.points` long. The chains' own scratch is spoiled too.
    """
    cdef Chains* chains = &game.chains
    cdef size_t age = 0, end = min(<long long>form.depth, game.move_count + 1)
    cdef int index, color, action, victim
    memset(trail, 0, form.trail_bytes)
    while age < end:
        for color in range(BLACK_STONE, WHITE_STONE + 1):
            select_cells(chains, color, bits_for(age, end), 0, lane_of(form, trail, color, age))
        age += AGES_A_BYTE

    cdef Cursor cursor = from_now(&game.history)
    cdef const Entry* entry
    cdef Points emptied
    memcpy(past_cells, chains.cells, chains.points)
    age = 1
    while age < end:
        entry = earlier(&cursor)
        if changes_stones(entry):
            color, action, emptied = color_in(entry), action_at(chains, entry.point), scratch_list(chains)
            victim = victim_of(color, entry.outcome)
            rewind_cells(past_cells, chains.stride, entry, &emptied)
            for index in range(emptied.count):
                flip_ages(form, trail, victim, action_at(chains, emptied.items[index]), age, end)
            if color:
                flip_ages(form, trail, color, action, age, end)
            if entry.cell & STONE:
                flip_ages(form, trail, entry.cell & STONE, action, age, end)
        age += is_move(entry)


cdef inline void age_trail(const Format* form, uint8_t* trail) noexcept nogil:
    """Make every position one move older, and repeat the newest."""
    cdef size_t pair, at, pair_bytes = 2 * form.pitch
    cdef uint8_t* older
    cdef const uint8_t* newer
    for pair in range(form.lane_pairs - 1, 0, -1):
        older = trail + (pair * pair_bytes)
        newer = older - pair_bytes
        for at in range(pair_bytes):
            older[at] = (older[at] << 1) | (newer[at] >> (AGES_A_BYTE - 1))
    pn_age(trail, pair_bytes)


cdef inline void extend_trail(
    const Format* form,
    const Chains* chains,
    uint8_t* trail,
    int action,
    int color,
    Change change,
    const uint16_t* emptied,
) noexcept nogil:
    """Bring a trail up to date after a legal move, given what `make_move` returned and wrote."""
    cdef uint8_t* victims = lane_of(form, trail, victim_of(color, change.outcome), 0)
    cdef int index
    age_trail(form, trail)
    if action < chains.area:
        lane_of(form, trail, color, 0)[action] |= NOW
    for index in range(change.removed):
        victims[action_at(chains, emptied[index])] &= ~NOW


cdef inline void write_planes(
    const Format* form, const uint8_t* trail, int color, uint8_t* out
) noexcept nogil:
    """Write `plane_bytes` for this colour to move. Floats are first written as bytes, at the end of `out`."""
    cdef size_t count = form.channels, turn = color - BLACK_STONE
    cdef const pn_channel* recipe = form.recipes + (turn * count)
    cdef uint8_t* start = out + form.plane_bytes - (count * form.area)
    if not form.channels_last:
        pn_write_first(start, trail, form.pitch, recipe, count, form.area)
    elif form.tables[0] != NULL:
        pn_write_last(start, trail, form.pitch, form.tables[turn], count, form.area)
    else:
        pn_write_slowly(start, trail, form.pitch, recipe, count, form.area, 1, count)
    if form.is_float:
        pn_widen(out, count * form.area)


cdef inline void write_turned(
    const Format* form, Game* game, uint8_t* trail, int k, uint8_t* planes, uint8_t* mask, uint8_t* spare
) noexcept nogil:
    """Write a game's planes under symmetry k, and its mask unless that is NULL. The trail is spoiled."""
    cdef int rows = game.chains.rows, cols = game.chains.cols
    cdef size_t lane
    for lane in range(2 * form.lane_pairs if k else 0):
        transform_bytes(trail + (lane * form.pitch), rows, cols, k, spare)
    write_planes(form, trail, game.color, planes)
    if mask != NULL:
        write_mask(game, True, mask)
        if k:
            transform_bytes(mask, rows, cols, k, spare)
