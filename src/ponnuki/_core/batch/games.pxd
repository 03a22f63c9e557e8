# The games of a batch, in one block of memory, and the tasks that a pool runs on their rows.
#
# A task touches only its own rows, its thread's `Workspace` and, atomically, `refusals`. Each row's trail
# always matches its game. `step_rows` cannot fail, provided that `check_rows` has just refused nothing.
# Rows are numbered in a `long`, which may have 32 bits, so batch.py allows at most 2**30.

from libc.math cimport NAN
from libc.stdint cimport int8_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memset

from ponnuki._core.scoring.area cimport area_of
from ponnuki._core.support.prefetch cimport CACHE_LINE, pn_prefetch, prefetch
from ponnuki._core.rules.cells cimport player_of
from ponnuki._core.rules.union_find cimport Chains, Change, chains_attach, find, point_at, round_up
from ponnuki._core.arrays.flood cimport Flood, flood_close, flood_open
from ponnuki._core.rules.game cimport (
    Game,
    compensation,
    game_bytes,
    game_close,
    game_is_over,
    game_replace,
    make_move,
    needs_judge,
    point_or_pass,
)
from ponnuki._core.rules.history cimport reserve
from ponnuki._core.ladders.cache cimport Memo, set_bytes
from ponnuki._core.rules.legality cimport judge
from ponnuki._core.rules.mask cimport choose_action, write_mask
from ponnuki._core.features.observer cimport (
    Observer,
    View,
    observer_close,
    observer_open,
    show_to_katago,
    view_at,
)
from ponnuki._core.features.stone_history cimport Format, extend_trail, rebuild_trail, write_planes
from ponnuki._core.support.thread_pool cimport pn_add
from ponnuki._core.support.random cimport mix
from ponnuki._core.rules.sides cimport step_to
from ponnuki._core.rules.status cimport IS_OFF_THE_BOARD, LACKS_MEMORY, LEGAL, Verdict

cdef enum:
    CHECKS_AHEAD = 8  # rows
    LONGEST_PREFETCHED_ROW = 8192  # bytes; the processor's own prefetching suits a larger board

# Where one call writes its results.
cdef struct Outputs:
    View view  # of the first row
    int8_t* players
    float* rewards
    uint8_t* terminated
    uint8_t* truncated
    double* scores

# What a thread needs for itself.
cdef struct Workspace:
    Flood flood
    Observer observer
    uint16_t* emptied  # by the move just made
    uint8_t* bytes  # scratch, one for each point of the walled board

cdef struct Table:
    # The caller sets these, and then calls `table_open`.
    long count
    int threads
    bint autoreset
    double komi
    const Game* blank  # must outlive the table
    Format form
    # These are for one call.
    Py_ssize_t* actions
    long refusals
    bint keeps_eyes, keeps_passes
    uint64_t stream
    Outputs outputs
    # The rest is the table's own.
    size_t game_bytes, row_bytes
    char* rows  # each is a game, its trail and, for KataGo's planes, a memo of one set
    char* finished  # a game for each row, all zero until one has ended
    double* final_scores  # where the game is over; NaN until it is judged, if it `needs_judge`
    Workspace* workspaces


cdef inline Game* game_in(const Table* table, long row) noexcept nogil:
    return <Game*>(table.rows + (row * table.row_bytes))


cdef inline uint8_t* trail_in(const Table* table, long row) noexcept nogil:
    return <uint8_t*>game_in(table, row) + table.game_bytes


cdef inline Game* finished_in(const Table* table, long row) noexcept nogil:
    return <Game*>(table.finished + (row * table.game_bytes))


cdef inline void restart(Table* table, long row) noexcept nogil:
    game_replace(game_in(table, row), table.blank)
    memset(trail_in(table, row), 0, table.form.trail_bytes)


cdef inline size_t spare_bytes(const Chains* chains) noexcept nogil:
    """Return the size of a workspace's arrays, with a line to keep them clear of the next thread's."""
    return round_up(chains.points * (sizeof(uint16_t) + sizeof(uint8_t)), CACHE_LINE) + CACHE_LINE


cdef inline size_t table_measure(Table* table) noexcept nogil:
    """Return the zeroed memory that `table_open` needs."""
    table.game_bytes = round_up(game_bytes(&table.blank.chains), CACHE_LINE)
    cdef size_t memo_bytes = set_bytes(&table.blank.chains) if table.form.is_katago else 0
    table.row_bytes = table.game_bytes + table.form.trail_bytes + round_up(memo_bytes, CACHE_LINE)
    cdef size_t a_row = table.row_bytes + table.game_bytes + sizeof(double) + sizeof(Py_ssize_t)
    cdef size_t a_thread = sizeof(Workspace) + spare_bytes(&table.blank.chains)
    return CACHE_LINE + (table.count * a_row) + (table.threads * a_thread)


cdef inline bint table_open(Table* table, void* memory) noexcept nogil:
    """Start a game in each row. Return False if there is no memory; `table_close` must follow even so."""
    cdef const Chains* chains = &table.blank.chains
    cdef Workspace* workspace
    cdef long row, thread
    table.rows = <char*>round_up(<size_t>memory, CACHE_LINE)
    table.finished = table.rows + (table.count * table.row_bytes)
    table.final_scores = <double*>(table.finished + (table.count * table.game_bytes))
    table.actions = <Py_ssize_t*>(table.final_scores + table.count)
    table.workspaces = <Workspace*>(table.actions + table.count)
    cdef char* spares = <char*>(table.workspaces + table.threads)
    for thread in range(table.threads):
        workspace = table.workspaces + thread
        workspace.emptied = <uint16_t*>(spares + (thread * spare_bytes(chains)))
        workspace.bytes = <uint8_t*>(workspace.emptied + chains.points)
        if not flood_open(&workspace.flood, chains.rows, chains.cols):
            return False
        if not observer_open(&workspace.observer, &table.form, chains, 0):
            return False
    for row in range(table.count):
        restart(table, row)
    return True


cdef inline void table_close(Table* table) noexcept nogil:
    """It is harmless on a table that was never opened."""
    cdef long row, thread
    if table.rows == NULL:
        return
    for thread in range(table.threads):
        flood_close(&table.workspaces[thread].flood)
        observer_close(&table.workspaces[thread].observer)
    for row in range(table.count):
        game_close(game_in(table, row))
        game_close(finished_in(table, row))


cdef inline void score_row(Table* table, Workspace* workspace, long row) noexcept nogil:
    cdef Game* game = game_in(table, row)
    cdef int area = area_of(&game.chains, &workspace.flood, <int8_t*>workspace.bytes)
    table.final_scores[row] = NAN if needs_judge(game) else area - compensation(game, table.komi)


cdef inline void set_row(Table* table, long row, const Game* game) noexcept nogil:
    """Put a game of the table's shape and rules in a row. It uses the first workspace."""
    game_replace(game_in(table, row), game)
    rebuild_trail(&table.form, game_in(table, row), trail_in(table, row), table.workspaces.bytes)
    score_row(table, table.workspaces, row)


cdef inline Chains chains_in(const Table* table, long row) noexcept nogil:
    """Return where a row's arrays lie, without waiting for the row itself to load."""
    cdef Chains chains = table.blank.chains
    chains_attach(&chains, game_in(table, row) + 1)
    return chains


cdef inline int point_ahead(const Table* table, long row) noexcept nogil:
    """Return a point on the board that is the row's action, unless that is a pass or a bad one."""
    return point_at(&table.blank.chains, min(<size_t>table.actions[row], table.form.area - 1))


# A batch outgrows the nearer caches, so what a row will need starts loading while earlier ones are worked on.

cdef inline void prefetch_to_check(const Table* table, long row) noexcept nogil:
    cdef Chains chains = chains_in(table, row)
    cdef const uint8_t* cell = chains.cells + point_ahead(table, row)
    prefetch(game_in(table, row), sizeof(Game) - sizeof(table.blank.history.recent))
    pn_prefetch(cell - chains.stride)
    pn_prefetch(cell + chains.stride)


cdef inline void prefetch_position(const Table* table, long row) noexcept nogil:
    cdef Chains chains = chains_in(table, row)
    cdef const uint16_t* root = chains.root + point_ahead(table, row)
    prefetch(game_in(table, row), sizeof(Game))
    prefetch(root - chains.stride - 1, CACHE_LINE)
    prefetch(root - 1, CACHE_LINE)
    prefetch(root + chains.stride, CACHE_LINE)
    if table.row_bytes < LONGEST_PREFETCHED_ROW:
        prefetch(chains.cells, chains.points + CACHE_LINE)
        prefetch(trail_in(table, row), table.form.trail_bytes)


cdef inline void prefetch_tallies(const Table* table, long row) noexcept nogil:
    """This reads the roots, so it comes a turn after `prefetch_position`."""
    cdef Chains chains = chains_in(table, row)
    cdef int side, point = point_ahead(table, row)
    pn_prefetch(chains.tally + point)
    for side in range(4):
        pn_prefetch(chains.tally + find(&chains, point + step_to(chains.stride, side)))


cdef inline Verdict check_action(Table* table, long row) noexcept nogil:
    """Judge a row's action, and reserve the memory that playing it needs. A finished row takes any."""
    cdef Game* game = game_in(table, row)
    if game_is_over(game):
        return LEGAL
    if not 0 <= table.actions[row] <= game.chains.area:
        return IS_OFF_THE_BOARD
    if not reserve(&game.history):
        return LACKS_MEMORY
    return judge(game, point_or_pass(game, table.actions[row]), game.color)


cdef inline void check_rows(void* context, int thread, long first, long end) noexcept nogil:
    cdef Table* table = <Table*>context
    cdef long row
    for row in range(first, end):
        if row + CHECKS_AHEAD < table.count:
            prefetch_to_check(table, row + CHECKS_AHEAD)
        if check_action(table, row) != LEGAL:
            pn_add(&table.refusals, 1)


cdef inline void report_outcome(Table* table, long row, int mover) noexcept nogil:
    """`mover` is the player to be rewarded, or 0."""
    cdef Game* game = game_in(table, row)
    cdef bint has_ended = game_is_over(game)
    cdef double score = table.final_scores[row] if has_ended else NAN
    cdef int winner = <int>(score > 0) - <int>(score < 0)
    table.outputs.terminated[row] = has_ended
    table.outputs.truncated[row] = has_ended and game.passes < 2
    table.outputs.scores[row] = score
    table.outputs.rewards[row] = mover * winner


cdef inline void report_position(Table* table, Workspace* workspace, long row) noexcept nogil:
    cdef Game* game = game_in(table, row)
    cdef Format* form = &table.form
    cdef View view = view_at(form, table.outputs.view, row)
    cdef uint8_t* trail = trail_in(table, row)
    cdef Memo memo
    table.outputs.players[row] = player_of(game.color)
    if form.is_katago:
        memo = Memo(<char*>trail + form.trail_bytes, 1)
        show_to_katago(&workspace.observer, memo, game, table.komi, 0, view)
    else:
        write_mask(game, True, view.mask)
        write_planes(form, trail, game.color, view.planes)


cdef inline void play_row(Table* table, Workspace* workspace, long row) noexcept nogil:
    cdef Game* game = game_in(table, row)
    cdef int action = table.actions[row], color = 0
    cdef Change change
    if not game_is_over(game):
        color = game.color
        change = make_move(game, point_or_pass(game, action), color, workspace.emptied)
        extend_trail(
            &table.form, &game.chains, trail_in(table, row), action, color, change, workspace.emptied
        )
        if game_is_over(game):
            score_row(table, workspace, row)
            game_replace(finished_in(table, row), game)
    report_outcome(table, row, player_of(color))
    if table.autoreset and game_is_over(game):
        restart(table, row)


cdef inline void step_rows(void* context, int thread, long first, long end) noexcept nogil:
    cdef Table* table = <Table*>context
    cdef long row
    # Each row is reported one turn after it is played, so its stores have landed before vectors read them.
    for row in range(first, end + 1):
        if row + 2 < table.count:
            prefetch_position(table, row + 2)
        if row + 1 < end:
            prefetch_tallies(table, row + 1)
        if row < end:
            play_row(table, table.workspaces + thread, row)
        if row > first:
            report_position(table, table.workspaces + thread, row - 1)


cdef inline void report_rows(void* context, int thread, long first, long end) noexcept nogil:
    cdef Table* table = <Table*>context
    cdef long row
    for row in range(first, end):
        report_outcome(table, row, 0)
        report_position(table, table.workspaces + thread, row)


cdef inline void sample_rows(void* context, int thread, long first, long end) noexcept nogil:
    cdef Table* table = <Table*>context
    cdef uint8_t* mask = table.workspaces[thread].bytes
    cdef long row
    for row in range(first, end):
        write_mask(game_in(table, row), table.keeps_eyes, mask)
        table.actions[row] = choose_action(mask, table.form.area, table.keeps_passes, mix(table.stream + row))
