# The games of a batch, in one block of memory, and the tasks that the thread pool runs on their rows.
#
# A task touches only its own rows, its thread's scratch and the atomic count of `refusals`. Each row's stone
# history always matches its game. `step_rows` cannot fail, provided that `check_rows` has just refused
# nothing. Rows are numbered in a `long`, which may have 32 bits, so `Batch` allows at most 2**30.

from libc.math cimport NAN
from libc.stdint cimport int8_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memset

from ponnuki._core.arrays.flood cimport ArrayFlood, array_flood_close, array_flood_open
from ponnuki._core.features.encoder cimport (
    EncoderScratch, Encoding, Inputs, encode, encoder_close, encoder_open, inputs_at, use_game_cache,
)
from ponnuki._core.features.stone_history cimport play_with_history, rebuild_stone_history
from ponnuki._core.kernels.dispatch cimport fits_bitboard
from ponnuki._core.rules.cells cimport player_of
from ponnuki._core.rules.game cimport (
    Game, compensation, game_bytes, game_close, game_is_over, game_replace, needs_judge, point_or_pass,
)
from ponnuki._core.rules.history cimport reserve_entry
from ponnuki._core.rules.legality cimport check_move, write_mask
from ponnuki._core.rules.mask cimport choose_action
from ponnuki._core.rules.sides cimport step_to
from ponnuki._core.rules.status cimport IS_OFF_THE_BOARD, LEGAL, OUT_OF_MEMORY, Legality
from ponnuki._core.rules.union_find cimport Chains, chains_attach, find, point_at, round_up
from ponnuki._core.scoring.area cimport area_of_chains
from ponnuki._core.support.atomics cimport atomic_add
from ponnuki._core.support.prefetch cimport CACHE_LINE, prefetch, prefetch_line
from ponnuki._core.support.random cimport mix

cdef enum:
    CHECK_PREFETCH_DISTANCE = 8  # rows
    CACHED_BYTES = 8 << 20  # of rows; for fewer, `prefetch_counts` costs more than it saves
    LONGEST_PREFETCHED_ROW = 8192  # bytes; the processor's own prefetching suits a larger board

# The arrays of a `Timestep`.
cdef struct Outputs:
    Inputs inputs  # of the first row
    int8_t* players
    float* rewards
    uint8_t* terminated
    uint8_t* truncated
    double* scores

# One thread's memory.
cdef struct BatchScratch:
    ArrayFlood flood
    EncoderScratch encoder
    uint16_t* emptied  # the points of the stones that the last move removed
    uint8_t* bytes  # one for each point of the walled board

cdef struct GameBatch:
    # The caller sets these, and then calls `batch_open`.
    long count
    int threads
    bint autoreset
    const double* komis  # for each row's new games
    const Game* blank  # it must outlive the batch, as must `komis`
    Encoding encoding
    # These are set for each call.
    Py_ssize_t* actions
    long refusals
    bint keeps_eyes, keeps_passes
    uint64_t random_counter
    Outputs outputs
    # The rest belongs to the batch.
    size_t game_bytes, row_bytes
    char* rows  # each has a game, its stone history, and the encoding's cache for it
    char* finished  # the game that last ended in each row, or zeros
    double* final_scores  # where the game is over; if it `needs_judge`, NaN until Python has judged it
    BatchScratch* scratches


cdef inline Game* game_in(const GameBatch* batch, long row) noexcept nogil:
    return <Game*>(batch.rows + (row * batch.row_bytes))


cdef inline uint8_t* stone_history_in(const GameBatch* batch, long row) noexcept nogil:
    return <uint8_t*>game_in(batch, row) + batch.game_bytes


cdef inline Game* finished_in(const GameBatch* batch, long row) noexcept nogil:
    return <Game*>(batch.finished + (row * batch.game_bytes))


cdef inline void restart_row(GameBatch* batch, long row) noexcept nogil:
    game_replace(game_in(batch, row), batch.blank)
    game_in(batch, row).komi = batch.komis[row]
    memset(stone_history_in(batch, row), 0, batch.encoding.layout.size)


cdef inline size_t scratch_array_bytes(const Chains* chains) noexcept nogil:
    """Return the size of a scratch's arrays, with a cache line to keep them clear of the next thread's."""
    return round_up(chains.points * (sizeof(uint16_t) + sizeof(uint8_t)), CACHE_LINE) + CACHE_LINE


cdef inline size_t batch_measure(GameBatch* batch) noexcept nogil:
    """Return how much zeroed memory `batch_open` needs."""
    batch.game_bytes = round_up(game_bytes(&batch.blank.chains), CACHE_LINE)
    batch.row_bytes = batch.game_bytes + batch.encoding.layout.size + batch.encoding.cache_bytes
    cdef size_t per_row = batch.row_bytes + batch.game_bytes + sizeof(double) + sizeof(Py_ssize_t)
    cdef size_t per_thread = sizeof(BatchScratch) + scratch_array_bytes(&batch.blank.chains)
    return CACHE_LINE + (batch.count * per_row) + (batch.threads * per_thread)


cdef inline bint batch_open(GameBatch* batch, void* memory) noexcept nogil:
    """Start a game in each row. Return False if there is no memory. Call `batch_close` in either case."""
    cdef const Chains* chains = &batch.blank.chains
    cdef BatchScratch* scratch
    cdef long row, thread
    batch.rows = <char*>round_up(<size_t>memory, CACHE_LINE)
    batch.finished = batch.rows + (batch.count * batch.row_bytes)
    batch.final_scores = <double*>(batch.finished + (batch.count * batch.game_bytes))
    batch.actions = <Py_ssize_t*>(batch.final_scores + batch.count)
    batch.scratches = <BatchScratch*>(batch.actions + batch.count)
    cdef char* arrays = <char*>(batch.scratches + batch.threads)
    for thread in range(batch.threads):
        scratch = batch.scratches + thread
        scratch.emptied = <uint16_t*>(arrays + (thread * scratch_array_bytes(chains)))
        scratch.bytes = <uint8_t*>(scratch.emptied + chains.points)
        if not array_flood_open(&scratch.flood, chains.rows, chains.cols):
            return False
        if not encoder_open(&scratch.encoder, &batch.encoding, chains, 0):
            return False
    for row in range(batch.count):
        restart_row(batch, row)
    return True


cdef inline void batch_close(GameBatch* batch) noexcept nogil:
    """Free what a batch holds. This does nothing to one that was never opened."""
    cdef long row, thread
    if batch.rows == NULL:
        return
    for thread in range(batch.threads):
        array_flood_close(&batch.scratches[thread].flood)
        encoder_close(&batch.scratches[thread].encoder)
    for row in range(batch.count):
        game_close(game_in(batch, row))
        game_close(finished_in(batch, row))


cdef inline void score_row(GameBatch* batch, BatchScratch* scratch, long row) noexcept nogil:
    cdef Game* game = game_in(batch, row)
    cdef int8_t* owners = (
        NULL if fits_bitboard(game.chains.rows, game.chains.cols) else <int8_t*>scratch.bytes
    )
    if needs_judge(game):
        batch.final_scores[row] = NAN
    else:
        batch.final_scores[row] = area_of_chains(&game.chains, &scratch.flood, owners) - compensation(game)


cdef inline void set_row(GameBatch* batch, long row, const Game* game) noexcept nogil:
    """Put a game of the batch's size and rules in a row. This uses the first thread's scratch."""
    game_replace(game_in(batch, row), game)
    rebuild_stone_history(
        &batch.encoding.layout, game_in(batch, row), stone_history_in(batch, row), batch.scratches.bytes
    )
    score_row(batch, batch.scratches, row)


cdef inline Chains chains_in(const GameBatch* batch, long row) noexcept nogil:
    """Return where a row's arrays are, without waiting for the row itself to load."""
    cdef Chains chains = batch.blank.chains
    chains_attach(&chains, game_in(batch, row) + 1)
    return chains


cdef inline int point_to_prefetch(const GameBatch* batch, long row) noexcept nogil:
    """Return the point of a row's action. For a pass or a bad action, return some point on the board."""
    return point_at(&batch.blank.chains, min(<size_t>batch.actions[row], batch.encoding.layout.area - 1))


# A batch is larger than the nearer caches, so a row starts loading while earlier ones are worked on.

cdef inline void prefetch_to_check(const GameBatch* batch, long row) noexcept nogil:
    cdef Chains chains = chains_in(batch, row)
    cdef const uint8_t* cell = chains.cells + point_to_prefetch(batch, row)
    prefetch(game_in(batch, row), sizeof(Game) - sizeof(batch.blank.history.recent))
    prefetch_line(cell - chains.stride)
    prefetch_line(cell + chains.stride)


cdef inline void prefetch_position(const GameBatch* batch, long row) noexcept nogil:
    cdef Chains chains = chains_in(batch, row)
    cdef const uint16_t* root = chains.root + point_to_prefetch(batch, row)
    prefetch(game_in(batch, row), sizeof(Game) - sizeof(batch.blank.history.recent))
    prefetch(root - chains.stride - 1, CACHE_LINE)
    prefetch(root - 1, CACHE_LINE)
    prefetch(root + chains.stride, CACHE_LINE)
    if batch.row_bytes < LONGEST_PREFETCHED_ROW:
        prefetch(chains.cells, chains.points + CACHE_LINE)
        prefetch(stone_history_in(batch, row), batch.encoding.layout.size)


cdef inline void prefetch_counts(const GameBatch* batch, long row) noexcept nogil:
    """Prefetch the counts beside a row's move. It reads the roots that `prefetch_position` has loaded."""
    cdef Chains chains = chains_in(batch, row)
    cdef int side, point = point_to_prefetch(batch, row)
    prefetch_line(chains.counts + point)
    for side in range(4):
        prefetch_line(chains.counts + find(&chains, point + step_to(chains.stride, side)))


cdef inline Legality check_action(GameBatch* batch, long row) noexcept nogil:
    """Check a row's action, and reserve the memory that playing it needs. A finished row takes any action."""
    cdef Game* game = game_in(batch, row)
    if game_is_over(game):
        return LEGAL
    if not 0 <= batch.actions[row] <= game.chains.area:
        return IS_OFF_THE_BOARD
    if not reserve_entry(&game.history):
        return OUT_OF_MEMORY
    return check_move(game, point_or_pass(game, batch.actions[row]), game.color)


cdef inline void check_rows(void* context, int thread, long first, long end) noexcept nogil:
    cdef GameBatch* batch = <GameBatch*>context
    cdef long row
    for row in range(first, end):
        if row + CHECK_PREFETCH_DISTANCE < batch.count:
            prefetch_to_check(batch, row + CHECK_PREFETCH_DISTANCE)
        if check_action(batch, row) != LEGAL:
            atomic_add(&batch.refusals, 1)


cdef inline void report_outcome(GameBatch* batch, long row, int mover) noexcept nogil:
    """Write whether a row's game has ended, and its score. `mover` is the player to be rewarded, or 0."""
    cdef Game* game = game_in(batch, row)
    cdef bint has_ended = game_is_over(game)
    cdef double score = batch.final_scores[row] if has_ended else NAN
    cdef int winner = <int>(score > 0) - <int>(score < 0)
    batch.outputs.terminated[row] = has_ended
    batch.outputs.truncated[row] = has_ended and game.passes < 2
    batch.outputs.scores[row] = score
    batch.outputs.rewards[row] = mover * winner


cdef inline void report_position(GameBatch* batch, BatchScratch* scratch, long row) noexcept nogil:
    cdef Game* game = game_in(batch, row)
    cdef uint8_t* stone_history = stone_history_in(batch, row)
    batch.outputs.players[row] = player_of(game.color)
    use_game_cache(&scratch.encoder, <char*>stone_history + batch.encoding.layout.size)
    encode(&scratch.encoder, game, stone_history, 0, inputs_at(&batch.encoding, batch.outputs.inputs, row))


cdef inline void play_row(GameBatch* batch, BatchScratch* scratch, long row) noexcept nogil:
    cdef Game* game = game_in(batch, row)
    cdef int mover = 0
    if not game_is_over(game):
        mover = player_of(game.color)
        play_with_history(
            &batch.encoding.layout, game, stone_history_in(batch, row), batch.actions[row], scratch.emptied
        )
        if game_is_over(game):
            score_row(batch, scratch, row)
            game_replace(finished_in(batch, row), game)
    report_outcome(batch, row, mover)
    if batch.autoreset and game_is_over(game):
        restart_row(batch, row)


cdef inline void step_rows(void* context, int thread, long first, long end) noexcept nogil:
    cdef GameBatch* batch = <GameBatch*>context
    cdef bint outgrows_cache = batch.count * batch.row_bytes > CACHED_BYTES
    cdef long row
    # Each row is encoded one turn after it is played. A vector load right after a byte store would stall.
    for row in range(first, end + 1):
        if row + 2 < batch.count:
            prefetch_position(batch, row + 2)
        if outgrows_cache and row + 1 < end:
            prefetch_counts(batch, row + 1)
        if row < end:
            play_row(batch, batch.scratches + thread, row)
        if row > first:
            report_position(batch, batch.scratches + thread, row - 1)


cdef inline void report_rows(void* context, int thread, long first, long end) noexcept nogil:
    cdef GameBatch* batch = <GameBatch*>context
    cdef long row
    for row in range(first, end):
        report_outcome(batch, row, 0)
        report_position(batch, batch.scratches + thread, row)


cdef inline void sample_rows(void* context, int thread, long first, long end) noexcept nogil:
    cdef GameBatch* batch = <GameBatch*>context
    cdef uint8_t* mask = batch.scratches[thread].bytes
    cdef int area = batch.encoding.layout.area
    cdef long row
    for row in range(first, end):
        write_mask(game_in(batch, row), batch.keeps_eyes, mask)
        batch.actions[row] = choose_action(mask, area, batch.keeps_passes, mix(batch.random_counter + row))
