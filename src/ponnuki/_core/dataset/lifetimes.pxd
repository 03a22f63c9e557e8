# The hints in the spare bits of stored events, with which a position is shown without replaying its game.
#
# A stone's *lifetime* is the number of events until the move that captures it, or 0. A move is *quiet* if
# the stones alone decide what was legal before it, and the lifetimes tell those stones: its game has so far
# been set-up and then moves, each on an empty point. Hints are never needed, and most odd games have none.
# `add_hints` spoils the scratch.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from ponnuki._core.rules.suicide_points cimport Sweep, next_point, sweep_for
from ponnuki._core.rules.cells cimport BLACK_STONE, STONE, held_by
from ponnuki._core.rules.union_find cimport SELF_CAPTURE, Change
from ponnuki._core.rules.game cimport (
    KO_SIMPLE,
    Event,
    Game,
    apply_event,
    game_is_over,
    make_move,
    point_or_pass,
    unpack,
)
from ponnuki._core.rules.history cimport EVENT_KO, EVENT_MOVE, EVENT_STONE, reserve
from ponnuki._core.rules.legality cimport judge_closely, may_repeat
from ponnuki._core.dataset.format cimport Record, little
from ponnuki._core.features.stone_history cimport AGES_A_BYTE, Format, bits_for, flip_ages, lane_of
from ponnuki._core.rules.status cimport IS_SUPERKO

cdef enum:
    LIFETIME_SHIFT = 21  # the event itself is below
    LONGEST_LIFETIME = 1023
    QUIET_SHIFT = 31
    NOT_QUIET = -1


cdef inline Event event_in(uint32_t word) noexcept nogil:
    return unpack(word & ((1 << LIFETIME_SHIFT) - 1))


cdef inline bint any_repeats(Game* game, Sweep doubts) noexcept nogil:
    cdef int point
    while (point := next_point(&game.chains, &doubts)):
        if judge_closely(game, point, game.color) == IS_SUPERKO:
            return True
    return False


cdef inline bint does_history_matter(Game* game) noexcept nogil:
    """Tell whether ko or superko may bar a move."""
    if game.ko or game.rules.ko == KO_SIMPLE:
        return game.ko != 0
    if may_repeat(game) and any_repeats(game, sweep_for(&game.chains, held_by(game.color))):
        return True
    return game.rules.allows_suicide and any_repeats(game, sweep_for(&game.chains, 0))


cdef inline bint add_hints(Game* game, uint32_t* events, Py_ssize_t count, uint16_t* room) noexcept nogil:
    """Play valid events on an empty game, and give them hints. Return False if there is no memory.

    They are numbers here, not yet stored words. `room` has twice as many places as the board has points.
    """
    cdef uint16_t* born = room  # by point: the event that put its stone there
    cdef uint16_t* emptied = room + game.chains.points
    cdef Event event
    cdef Change change
    cdef int number, point, index, birth
    for number in range(min(count, <Py_ssize_t>LONGEST_LIFETIME + 1)):
        event = unpack(events[number])
        point = point_or_pass(game, event.action)
        if not reserve(&game.history):
            return False
        if event.kind == EVENT_MOVE or event.kind == EVENT_STONE:
            if (game.chains.cells[point] & STONE) or not event.color:
                break
            born[point] = number
        if event.kind != EVENT_MOVE:
            if game.move_count:
                break
            apply_event(game, event)
            continue
        if event.color == game.color and not game_is_over(game) and not does_history_matter(game):
            events[number] |= <uint32_t>1 << QUIET_SHIFT
        change = make_move(game, point, event.color, emptied)
        if change.outcome == SELF_CAPTURE:
            break
        for index in range(change.removed):
            birth = born[emptied[index]]
            events[birth] |= (number - birth) << LIFETIME_SHIFT
    return True


cdef inline int quiet_event(const Record* record, uint64_t move) noexcept nogil:
    """Return the number of a move's event, or NOT_QUIET."""
    cdef uint64_t number = move, count = min(record.event_count, <uint64_t>LONGEST_LIFETIME + 1)
    while number < count and event_in(little(record.events[number - move])).kind != EVENT_MOVE:
        number += 1
    return <int>number if number < count and (little(record.events[number]) >> QUIET_SHIFT) else NOT_QUIET


cdef inline bint trail_from_hints(
    const Format* form, const Record* record, int now, int moves, const uint16_t* images, uint8_t* trail
) noexcept nogil:
    """Build the trail before event `now`, a quiet one after so many moves, with each stone at its image.

    Return False if an event is not valid.
    """
    cdef int shown = min(<int>form.depth, moves + 1), area = form.area
    cdef int number, lifetime, newest
    # Nearly every stone stands in all that is shown. If that fits in one byte, it is one store.
    cdef int oldest_shown = now - shown if shown <= AGES_A_BYTE else -1
    cdef uint8_t always = bits_for(0, shown)
    cdef uint8_t* lanes = lane_of(form, trail, BLACK_STONE, 0)
    cdef size_t pitch = form.pitch
    cdef const uint32_t* events = record.events
    cdef uint32_t word
    cdef Event event
    memset(trail, 0, form.trail_bytes)
    for number in range(now):
        word = little(events[number])
        event, lifetime = event_in(word), (word >> LIFETIME_SHIFT) & LONGEST_LIFETIME
        if event.action > area or event.color == STONE or event.kind > EVENT_KO:
            return False
        if event.kind > EVENT_STONE or event.action == area or not event.color:
            continue
        if lifetime == 0 and number <= oldest_shown:
            lanes[((event.color - BLACK_STONE) * pitch) + images[event.action]] = always
        else:
            newest = max(now - (number + lifetime), 0) if lifetime else 0
            flip_ages(form, trail, event.color, images[event.action], newest, min(shown, now - number))
    return True
