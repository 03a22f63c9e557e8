# Reads positions of stored games for a trainer, from the stone lifetimes or else by replaying the game.
#
# A `PositionReader` is one thread's memory for that. It must not be moved once open.

from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memset

from ponnuki._core.arrays.flood cimport ArrayFlood, array_flood_close, array_flood_open
from ponnuki._core.arrays.mask cimport write_array_mask
from ponnuki._core.arrays.move cimport NO_KO
from ponnuki._core.dataset.format cimport (
    NO_RESULT, PositionRef, Store, StoredGame, little_endian, open_stored_game, write_ownership, write_policy,
    write_targets,
)
from ponnuki._core.dataset.lifetimes cimport (
    NEEDS_REPLAY, event_in, event_without_replay, stone_history_from_lifetimes,
)
from ponnuki._core.features.encoder cimport (
    EncoderScratch, Encoding, Inputs, encode, encode_stones, encoder_close, encoder_open, inputs_at,
    needs_only_stones,
)
from ponnuki._core.features.stone_history cimport NOW, HistoryLayout, byte_plane
from ponnuki._core.rules.cells cimport BLACK_STONE, WHITE_STONE, player_of
from ponnuki._core.rules.game cimport (
    Event, Game, apply_event, game_copy, game_free, game_is_over, game_new, game_replace, give_turn,
    is_valid_event, resume,
)
from ponnuki._core.rules.history cimport EVENT_MOVE, reserve_entry
from ponnuki._core.rules.union_find cimport Chains

cdef enum:
    WAS_READ, IS_DAMAGED, HAS_NO_MEMORY

# Where the results go, with a row for each position. `policy`, `ownership` and `targets` may be NULL.
cdef struct PositionOutputs:
    Inputs inputs
    float* policy
    int8_t* ownership
    uint8_t* ownership_known
    uint8_t* targets  # it starts as zeros
    uint8_t* targets_known
    size_t target_bytes  # in a row
    int64_t* game
    int64_t* move
    int32_t* action
    int32_t* next_action
    int8_t* player
    uint8_t* legal
    int8_t* outcome
    uint8_t* outcome_known
    float* komi
    float* score

cdef struct PositionReader:
    Encoding encoding
    EncoderScratch encoder
    ArrayFlood flood
    int8_t* stones
    Game* blank
    Game* game
    # The events that `game` has been played from, and how many. So positions in order cost one move each.
    const uint32_t* events
    uint64_t played


cdef inline bint position_reader_open(PositionReader* reader, const Chains* shape) noexcept nogil:
    """Set up a zeroed reader. Return False if there is no memory. Close it in either case."""
    reader.blank, reader.stones = game_new(shape.rows, shape.cols), <int8_t*>malloc(shape.area)
    if reader.blank == NULL or reader.stones == NULL:
        return False
    reader.game = game_copy(reader.blank)
    return (
        reader.game != NULL
        and array_flood_open(&reader.flood, shape.rows, shape.cols)
        and encoder_open(&reader.encoder, &reader.encoding, shape, 0)
    )


cdef inline void position_reader_close(PositionReader* reader) noexcept nogil:
    encoder_close(&reader.encoder)
    array_flood_close(&reader.flood)
    game_free(reader.game)
    game_free(reader.blank)
    free(reader.stones)


cdef inline void restart_replay(PositionReader* reader, const StoredGame* stored) noexcept nogil:
    cdef Game* game = reader.game
    game_replace(game, reader.blank)
    game.rules, game.scoring = stored.rules, stored.scoring
    game.handicap, game.bonus, game.komi = stored.handicap, stored.bonus, stored.komi
    reader.events, reader.played = stored.events, 0


cdef inline int replay_to_move(
    PositionReader* reader, const StoredGame* stored, long long move, Event* event
) noexcept nogil:
    """Replay the game up to a move, as `sgf.Game.replay` does, and write that move's event."""
    cdef Game* game = reader.game
    if reader.events != stored.events or game.move_count > move:
        restart_replay(reader, stored)
    while reader.played < stored.event_count:
        event[0] = event_in(little_endian(stored.events[reader.played]))
        if not is_valid_event(game, event[0]):
            return IS_DAMAGED
        if not reserve_entry(&game.history):
            return HAS_NO_MEMORY
        if event.kind == EVENT_MOVE and game_is_over(game):
            resume(game)
        elif event.kind == EVENT_MOVE and game.move_count == move:
            if event.color != game.color:
                give_turn(game, event.color)
                reader.events = NULL  # that turn is no part of the later positions' history
            return WAS_READ
        else:
            apply_event(game, event[0])
            reader.played += 1
    return IS_DAMAGED


cdef inline bint encode_without_replay(
    PositionReader* reader,
    const StoredGame* stored,
    int now,
    int move,
    int color,
    const uint16_t* images,
    Inputs inputs,
) noexcept nogil:
    """Encode the position before event `now` from the lifetimes. Return False for damage."""
    cdef const HistoryLayout* layout = &reader.encoding.layout
    cdef uint8_t* stone_history = reader.encoder.stone_history
    cdef const uint8_t* black = byte_plane(layout, stone_history, BLACK_STONE, 0)
    cdef const uint8_t* white = byte_plane(layout, stone_history, WHITE_STONE, 0)
    cdef int8_t* stones = reader.stones
    cdef size_t action, area = layout.area
    if not stone_history_from_lifetimes(layout, stored, now, move, images, stone_history):
        return False
    for action in range(area):
        stones[action] = (black[action] & NOW) - (white[action] & NOW)
    encode_stones(&reader.encoder, stone_history, color, inputs.planes)
    write_array_mask(&reader.flood, stones, player_of(color), NO_KO, stored.rules.allows_suicide, inputs.mask)
    return True


cdef inline int reply_to(
    const StoredGame* stored, uint64_t now, size_t area, const uint16_t* images
) noexcept nogil:
    """Return the move after an event, turned by `images`, or -1 unless the other player makes one."""
    cdef int color = event_in(little_endian(stored.events[now])).color
    cdef Event event
    cdef uint64_t later
    for later in range(now + 1, stored.event_count):
        event = event_in(little_endian(stored.events[later]))
        if event.kind == EVENT_MOVE:
            return images[event.action] if event.color != color and <size_t>event.action <= area else -1
    return -1


cdef inline bint write_optional_outputs(
    const StoredGame* stored,
    uint64_t move,
    size_t area,
    const uint16_t* images,
    const PositionOutputs* out,
    size_t row,
) noexcept nogil:
    """Write the policy, the ownership and the targets, or zeros for those that the game lacks."""
    cdef bint is_whole = True
    if out.policy != NULL:
        memset(out.policy + (row * (area + 1)), 0, (area + 1) * sizeof(float))
        if stored.policy_ends != NULL:
            is_whole &= write_policy(stored, move, area, images, out.policy + (row * (area + 1)))
    if out.ownership != NULL:
        out.ownership_known[row] = stored.ownership != NULL
        if stored.ownership != NULL:
            is_whole &= write_ownership(stored, out.player[row], area, images, out.ownership + (row * area))
        else:
            memset(out.ownership + (row * area), 0, area)
    if out.targets != NULL:
        out.targets_known[row] = stored.targets != NULL
        if stored.targets != NULL:
            is_whole &= write_targets(stored, move, out.targets + (row * out.target_bytes))
    return is_whole


cdef inline int read_position(
    PositionReader* reader,
    const Store* store,
    const PositionRef* ref,
    int k,
    const uint16_t* images,
    const PositionOutputs* out,
    size_t row,
) noexcept nogil:
    """Write one row of the outputs under symmetry k, which takes each action to `images[action]`."""
    cdef Inputs inputs = inputs_at(&reader.encoding, out.inputs, row)
    cdef size_t area = reader.encoding.layout.area
    cdef StoredGame stored
    cdef Event move
    if not open_stored_game(store, ref, area, out.target_bytes, &stored):
        return IS_DAMAGED
    cdef int status, now = NEEDS_REPLAY
    if needs_only_stones(&reader.encoding):
        now = event_without_replay(&stored, ref.move)
    if now == NEEDS_REPLAY:
        status = replay_to_move(reader, &stored, ref.move, &move)
        if status != WAS_READ:
            return status
        encode(&reader.encoder, reader.game, NULL, k, inputs)
        now = reader.played
    else:
        move = event_in(little_endian(stored.events[now]))
        if move.kind != EVENT_MOVE or not is_valid_event(reader.blank, move):
            return IS_DAMAGED
        if not encode_without_replay(reader, &stored, now, ref.move, move.color, images, inputs):
            return IS_DAMAGED
    out.action[row], out.player[row] = images[move.action], player_of(move.color)
    out.legal[row] = inputs.mask[images[move.action]]
    out.outcome[row] = player_of(move.color) * player_of(stored.winner)
    out.outcome_known[row] = stored.winner != NO_RESULT
    out.komi[row], out.score[row] = stored.komi, stored.score
    out.game[row], out.move[row] = ref.game, ref.move
    out.next_action[row] = reply_to(&stored, now, area, images)
    return WAS_READ if write_optional_outputs(&stored, ref.move, area, images, out, row) else IS_DAMAGED
