# Shows positions of stored games to a trainer: from their hints, or else by replaying them.
#
# A `Replayer` is one thread's room for that. It holds a `Flood`, so it must not be moved once open.

from libc.stdint cimport int8_t, int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc

from ponnuki._core.rules.cells cimport BLACK_STONE, WHITE_STONE, player_of
from ponnuki._core.arrays.flood cimport Flood, flood_close, flood_open
from ponnuki._core.arrays.mask cimport mask_flat
from ponnuki._core.arrays.move cimport NO_KO
from ponnuki._core.rules.game cimport (
    Event,
    Game,
    apply_event,
    game_copy,
    game_free,
    game_is_over,
    game_new,
    game_replace,
    give_turn,
    is_valid_event,
    resume,
)
from ponnuki._core.dataset.lifetimes cimport NOT_QUIET, event_in, quiet_event, trail_from_hints
from ponnuki._core.rules.history cimport EVENT_MOVE, reserve
from ponnuki._core.features.observer cimport Observer, View, observer_close, observer_open, show, view_at
from ponnuki._core.dataset.format cimport NO_RESULT, Place, Record, Store, little, open_record, write_policy
from ponnuki._core.features.stone_history cimport NOW, Format, lane_of, write_planes

cdef enum:
    SHOWN, IS_DAMAGED, HAS_NO_MEMORY

# Where the results go, with a row for each position. `policy` holds zeros, or is NULL.
cdef struct Columns:
    View view
    float* policy
    int32_t* action
    int8_t* player
    uint8_t* legal
    int8_t* outcome
    uint8_t* outcome_known
    float* komi
    float* score

cdef struct Replayer:
    Store store
    Observer observer
    Flood flood
    int8_t* stones
    Game* blank
    Game* game
    # What `game` has been played from, and how far, so that positions in order cost one move each.
    const uint32_t* events
    uint64_t played


cdef inline bint replayer_open(Replayer* replayer, const Format* form, int rows, int cols) noexcept nogil:
    """Set up a zeroed one. Return False if there is no memory; `replayer_close` must follow even so."""
    replayer.blank, replayer.stones = game_new(rows, cols), <int8_t*>malloc(rows * cols)
    if replayer.blank == NULL or replayer.stones == NULL:
        return False
    replayer.game = game_copy(replayer.blank)
    return (
        replayer.game != NULL
        and flood_open(&replayer.flood, rows, cols)
        and observer_open(&replayer.observer, form, &replayer.blank.chains, 0)
    )


cdef inline void replayer_close(Replayer* replayer) noexcept nogil:
    observer_close(&replayer.observer)
    flood_close(&replayer.flood)
    game_free(replayer.game)
    game_free(replayer.blank)
    free(replayer.stones)


cdef inline void restart(Replayer* replayer, const Record* record) noexcept nogil:
    cdef Game* game = replayer.game
    game_replace(game, replayer.blank)
    game.rules, game.scoring = record.rules, record.scoring
    game.handicap, game.bonus = record.handicap, record.bonus
    replayer.events, replayer.played = record.events, 0


cdef inline int replay(Replayer* replayer, const Record* record, long long move, Event* event) noexcept nogil:
    """Bring the game to where `sgf.Game.replay` has it before a move, and find that move."""
    cdef Game* game = replayer.game
    if replayer.events != record.events or game.move_count > move:
        restart(replayer, record)
    while replayer.played < record.event_count:
        event[0] = event_in(little(record.events[replayer.played]))
        if not is_valid_event(game, event[0]):
            return IS_DAMAGED
        if not reserve(&game.history):
            return HAS_NO_MEMORY
        if event.kind == EVENT_MOVE and game_is_over(game):
            resume(game)
        elif event.kind == EVENT_MOVE and game.move_count == move:
            if event.color != game.color:
                give_turn(game, event.color)
                replayer.events = NULL  # that turn is no part of the later positions' history
            return SHOWN
        else:
            apply_event(game, event[0])
            replayer.played += 1
    return IS_DAMAGED


cdef inline bint show_quiet(
    Replayer* replayer, const Record* record, int now, int move, int color, const uint16_t* images, View view
) noexcept nogil:
    """Show the position before event `now` from its hints. Return False for damage."""
    cdef const Format* form = &replayer.observer.form
    cdef uint8_t* trail = replayer.observer.trail
    cdef const uint8_t* black = lane_of(form, trail, BLACK_STONE, 0)
    cdef const uint8_t* white = lane_of(form, trail, WHITE_STONE, 0)
    cdef int8_t* stones = replayer.stones
    cdef size_t action, area = form.area
    if not trail_from_hints(form, record, now, move, images, trail):
        return False
    for action in range(area):
        stones[action] = (black[action] & NOW) - (white[action] & NOW)
    write_planes(form, trail, color, view.planes)
    mask_flat(&replayer.flood, stones, player_of(color), NO_KO, record.rules.allows_suicide, view.mask)
    return True


cdef inline int show_place(
    Replayer* replayer, const Place* place, int k, const uint16_t* images, const Columns* out, size_t row
) noexcept nogil:
    """Write one row under symmetry k, which takes each action to its place in `images`."""
    cdef const Format* form = &replayer.observer.form
    cdef View view = view_at(form, out.view, row)
    cdef Record record
    cdef Event move
    if not open_record(&replayer.store, place, &record):
        return IS_DAMAGED
    cdef int status, now = NOT_QUIET if form.is_katago else quiet_event(&record, place.move)
    if now == NOT_QUIET:
        status = replay(replayer, &record, place.move, &move)
        if status != SHOWN:
            return status
        show(&replayer.observer, replayer.game, NULL, record.komi, k, view)
    else:
        move = event_in(little(record.events[now]))
        if move.kind != EVENT_MOVE or not is_valid_event(replayer.blank, move):
            return IS_DAMAGED
        if not show_quiet(replayer, &record, now, place.move, move.color, images, view):
            return IS_DAMAGED
    out.action[row], out.player[row] = images[move.action], player_of(move.color)
    out.legal[row] = view.mask[images[move.action]]
    out.outcome[row] = player_of(move.color) * player_of(record.winner)
    out.outcome_known[row] = record.winner != NO_RESULT
    out.komi[row], out.score[row] = record.komi, record.score
    if out.policy != NULL and record.policy_ends != NULL:
        if not write_policy(&record, place.move, form.area, images, out.policy + (row * (form.area + 1))):
            return IS_DAMAGED
    return SHOWN
