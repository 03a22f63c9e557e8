# Stone lifetimes, which let most positions of a stored game be encoded without replaying it.
#
# They are kept in the spare bits of the events. A stone's *lifetime* is the number of events until the move
# that captures it, or 0 if none does. One more bit marks each move that needs no replay. For such a move no
# ko bans any point, and the game so far has been set-up stones and then moves on empty points. All these
# bits are optional, and an unusual game has none.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from ponnuki._core.dataset.format cimport StoredGame, little_endian
from ponnuki._core.features.stone_history cimport (
    AGES_PER_BYTE, HistoryLayout, bits_for, byte_plane, flip_ages,
)
from ponnuki._core.rules.cells cimport BLACK_STONE, STONE
from ponnuki._core.rules.game cimport (
    Event, Game, apply_event, game_is_over, make_move, point_or_pass, unpack_event,
)
from ponnuki._core.rules.history cimport EVENT_PRISONERS, EVENT_MOVE, EVENT_STONE, reserve_entry
from ponnuki._core.rules.legality cimport mark_superko_points
from ponnuki._core.rules.union_find cimport SELF_CAPTURE, Change

cdef enum:
    LIFETIME_SHIFT = 21  # the event itself is in the lower bits
    LONGEST_LIFETIME = 1023
    NO_KO_BANS_SHIFT = 31
    NEEDS_REPLAY = -1


cdef inline Event event_in(uint32_t word) noexcept nogil:
    return unpack_event(word & ((1 << LIFETIME_SHIFT) - 1))


cdef inline bint has_ko_bans(Game* game) noexcept nogil:
    return game.ko != 0 or mark_superko_points(game, NULL, 0) != 0


cdef inline bint add_lifetimes(Game* game, uint32_t* events, Py_ssize_t count, uint16_t* room) noexcept nogil:
    """Play valid events on an empty game, and fill in their spare bits. Return False if there is no memory.

    `room` has two places for each point of the walled board.
    """
    cdef uint16_t* placed_at = room  # by point: the event that put its stone there
    cdef uint16_t* emptied = room + game.chains.points
    cdef Event event
    cdef Change change
    cdef int number, point, index, placing_event
    for number in range(min(count, <Py_ssize_t>LONGEST_LIFETIME + 1)):
        event = unpack_event(events[number])
        point = point_or_pass(game, event.action)
        if not reserve_entry(&game.history):
            return False
        if event.kind == EVENT_MOVE or event.kind == EVENT_STONE:
            if (game.chains.cells[point] & STONE) or not event.color:
                break
            placed_at[point] = number
        if event.kind != EVENT_MOVE:
            if game.move_count:
                break
            apply_event(game, event)
            continue
        if event.color == game.color and not game_is_over(game) and not has_ko_bans(game):
            events[number] |= <uint32_t>1 << NO_KO_BANS_SHIFT
        change = make_move(game, point, event.color, emptied)
        if change.removed_sides == SELF_CAPTURE:
            break
        for index in range(change.removed):
            placing_event = placed_at[emptied[index]]
            events[placing_event] |= (number - placing_event) << LIFETIME_SHIFT
    return True


cdef inline int event_without_replay(const StoredGame* stored, uint64_t move) noexcept nogil:
    """Return the number of a move's event, or NEEDS_REPLAY."""
    cdef uint64_t number = move, count = min(stored.event_count, <uint64_t>LONGEST_LIFETIME + 1)
    while number < count and event_in(little_endian(stored.events[number - move])).kind != EVENT_MOVE:
        number += 1
    cdef bint is_marked = number < count and (little_endian(stored.events[number]) >> NO_KO_BANS_SHIFT)
    return <int>number if is_marked else NEEDS_REPLAY


cdef inline bint stone_history_from_lifetimes(
    const HistoryLayout* layout,
    const StoredGame* stored,
    int now,
    int moves,
    const uint16_t* images,
    uint8_t* stone_history,
) noexcept nogil:
    """Build the stone history before event `now`, which follows `moves` moves and needs no replay.

    Each stone goes to `images[action]`. Return False if an event is not valid.
    """
    cdef int shown = min(<int>layout.depth, moves + 1), area = layout.area
    cdef int number, lifetime, newest
    # Nearly every stone is in all the positions shown. If those fit in one byte, that takes one store.
    cdef int oldest_shown = now - shown if shown <= AGES_PER_BYTE else -1
    cdef uint8_t always = bits_for(0, shown)
    cdef uint8_t* planes = byte_plane(layout, stone_history, BLACK_STONE, 0)
    cdef size_t plane_stride = layout.plane_stride
    cdef const uint32_t* events = stored.events
    cdef uint32_t word
    cdef Event event
    memset(stone_history, 0, layout.size)
    for number in range(now):
        word = little_endian(events[number])
        event, lifetime = event_in(word), (word >> LIFETIME_SHIFT) & LONGEST_LIFETIME
        if event.action > area or event.color == STONE or event.kind > EVENT_PRISONERS:
            return False
        if event.kind > EVENT_STONE or event.action == area or not event.color:
            continue
        if lifetime == 0 and number <= oldest_shown:
            planes[((event.color - BLACK_STONE) * plane_stride) + images[event.action]] = always
        else:
            newest = max(now - (number + lifetime), 0) if lifetime else 0
            flip_ages(
                layout, stone_history, event.color, images[event.action], newest, min(shown, now - number)
            )
    return True
