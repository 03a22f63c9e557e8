# Many games in one block of memory, stepped without the GIL. batch.py checks the arguments.

from libc.math cimport NAN

cdef extern from "dispatch.h" nogil:
    void pn_prefetch(const void* address)

# Where one call writes its results.
cdef struct Outputs:
    uint8_t* planes
    uint8_t* masks
    int8_t* players
    float* rewards
    uint8_t* terminated
    uint8_t* truncated
    double* scores

# What a thread needs for itself.
cdef struct Workspace:
    Flood flood
    int8_t* bytes

cdef struct Table:
    long count, refusals
    bint autoreset, keeps_eyes
    double komi
    uint64_t stream
    size_t row_bytes, game_bytes
    const Game* blank
    char* rows  # each is a game and then its trail
    char* finished  # a game for each row, all zero until one has ended
    double* final_scores
    Py_ssize_t* actions
    Workspace* workspaces
    Format form
    Outputs outputs


cdef inline Game* game_in(const Table* table, long row) noexcept nogil:
    return <Game*>(table.rows + row * table.row_bytes)


cdef inline uint8_t* trail_in(const Table* table, long row) noexcept nogil:
    return <uint8_t*>game_in(table, row) + table.game_bytes


cdef inline Game* finished_in(const Table* table, long row) noexcept nogil:
    return <Game*>(table.finished + row * table.game_bytes)


cdef inline void replace_game(Game* game, const Game* source) noexcept nogil:
    history_close(&game.history)
    game_overwrite(game, source)


cdef inline void restart(Table* table, long row) noexcept nogil:
    replace_game(game_in(table, row), table.blank)
    memset(trail_in(table, row), 0, table.form.trail_bytes)


cdef inline void score_row(Table* table, Workspace* workspace, long row) noexcept nogil:
    cdef Game* game = game_in(table, row)
    cdef int area = area_of(&game.chains, game.chains.cells, &workspace.flood, workspace.bytes)
    table.final_scores[row] = area - (table.komi + game.bonus)


cdef inline int vet(Table* table, long row) noexcept nogil:
    """Return why a row cannot take its action, or 0. What could fail later is done here."""
    cdef Game* game = game_in(table, row)
    if game_is_over(game):
        return LEGAL
    if not 0 <= table.actions[row] <= game.chains.area:
        return IS_OFF_THE_BOARD
    if not reserve(&game.history):
        return LACKS_MEMORY
    return judge(game, point_or_pass(game, table.actions[row]), game.color)


cdef void vet_rows(void* context, int thread, long first, long end) noexcept nogil:
    cdef Table* table = <Table*>context
    cdef long row
    for row in range(first, end):
        if vet(table, row):
            pn_add(&table.refusals, 1)


cdef inline void report_outcome(Table* table, long row, int mover) noexcept nogil:
    """`mover` is the player to be rewarded, or 0."""
    cdef Game* game = game_in(table, row)
    cdef bint is_over = game_is_over(game)
    cdef double score = table.final_scores[row] if is_over else NAN
    table.outputs.terminated[row] = is_over
    table.outputs.truncated[row] = is_over and game.passes < 2
    table.outputs.scores[row] = score
    table.outputs.rewards[row] = mover * (<int>(score > 0) - <int>(score < 0))


cdef inline void report_position(Table* table, long row) noexcept nogil:
    cdef Game* game = game_in(table, row)
    cdef Format* form = &table.form
    table.outputs.players[row] = player_of(game.color)
    write_mask(game, True, table.outputs.masks + row * (form.area + 1))
    write_planes(form, trail_in(table, row), game.color, table.outputs.planes + row * form.plane_bytes)


cdef inline void prefetch(const void* start, size_t length) noexcept nogil:
    cdef size_t line
    for line in range((length + 63) // 64):
        pn_prefetch(<const char*>start + 64 * line)


cdef inline void prefetch_row(const Table* table, long row) noexcept nogil:
    """Start loading a row while the one before is played, since a batch outgrows the nearer caches."""
    cdef const Chains* chains = &table.blank.chains
    cdef char* game = <char*>game_in(table, row)
    if table.row_bytes < 8192:
        prefetch(game, sizeof(Game))
        prefetch(game + (<char*>chains.root - <char*>table.blank), 3 * chains.points)
        prefetch(trail_in(table, row), table.form.trail_bytes)


cdef inline void play_row(Table* table, Workspace* workspace, long row) noexcept nogil:
    cdef Game* game = game_in(table, row)
    cdef int removed, action = table.actions[row], color = 0
    if not game_is_over(game):
        color = game.color
        removed = advance(game, point_or_pass(game, action), color)
        extend_trail(&table.form, &game.chains, trail_in(table, row), action, color, removed)
        if game_is_over(game):
            score_row(table, workspace, row)
            replace_game(finished_in(table, row), game)
    report_outcome(table, row, player_of(color))
    if table.autoreset and game_is_over(game):
        restart(table, row)


cdef void step_rows(void* context, int thread, long first, long end) noexcept nogil:
    cdef Table* table = <Table*>context
    cdef long row
    # Each row is reported one turn after it is played, so its stores have landed before vectors read them.
    for row in range(first, end + 1):
        if row + 1 < table.count:
            prefetch_row(table, row + 1)
        if row < end:
            play_row(table, table.workspaces + thread, row)
        if row > first:
            report_position(table, row - 1)


cdef void report_rows(void* context, int thread, long first, long end) noexcept nogil:
    cdef Table* table = <Table*>context
    cdef long row
    for row in range(first, end):
        report_outcome(table, row, 0)
        report_position(table, row)


cdef inline int nth_set(const uint8_t* mask, int area, uint64_t random) noexcept nogil:
    """Return a random one of the actions in a mask, whose last is the pass."""
    cdef uint64_t word
    cdef int action, in_word, count = 1
    for action in range(area):
        count += mask[action]
    count, action = random % count, 0
    while action + 8 <= area:
        memcpy(&word, mask + action, 8)
        in_word = word * 0x0101010101010101ULL >> 56
        if in_word > count:
            break
        count, action = count - in_word, action + 8
    while action < area and count >= mask[action]:
        count, action = count - mask[action], action + 1
    return action


cdef void sample_rows(void* context, int thread, long first, long end) noexcept nogil:
    cdef Table* table = <Table*>context
    cdef Workspace* workspace = table.workspaces + thread
    cdef long row
    for row in range(first, end):
        write_mask(game_in(table, row), table.keeps_eyes, <uint8_t*>workspace.bytes)
        table.actions[row] = nth_set(<uint8_t*>workspace.bytes, table.form.area, mix(table.stream + row))


cdef inline char* align_to_line(char* memory) noexcept:
    return memory + (0 - <size_t>memory & 63)


@cython.final
@cython.no_gc
cdef class BatchCore:
    cdef Table table
    cdef Pool pool
    cdef object memory
    cdef long is_busy
    cdef BoardCore blank
    cdef object encoding

    def __cinit__(self, long count, BoardCore blank not None, encoding, bint autoreset, int threads, stream):
        cdef Table* table = &self.table
        cdef long row
        cdef int thread
        self.blank, self.encoding = blank, encoding
        table.blank, table.komi, table.autoreset, table.stream = blank.ready(), blank._komi, autoreset, stream
        cdef const Chains* chains = &table.blank.chains
        read_format(&table.form, encoding, chains.area)
        table.game_bytes = sizeof(Game) + chains_bytes(chains) + 63 & ~63
        table.row_bytes = table.game_bytes + table.form.trail_bytes
        threads = max(1, min(threads, (count + ROWS_PER_CLAIM - 1) // ROWS_PER_CLAIM))
        cdef size_t spare_bytes = chains.area + 128

        # NumPy asks for huge pages, which spare a TLB miss for each game.
        self.memory = np.full(
            64 + count * (table.row_bytes + table.game_bytes + sizeof(double) + sizeof(Py_ssize_t))
            + threads * (sizeof(Workspace) + spare_bytes),
            0,
            np.uint8,
        )
        self.pool.workers = <Worker*>calloc(threads, sizeof(Worker))
        if self.pool.workers == NULL:
            raise MemoryError
        table.rows = align_to_line(<char*>data_of(self.memory))
        table.finished = table.rows + count * table.row_bytes
        table.final_scores = <double*>(table.finished + count * table.game_bytes)
        table.actions = <Py_ssize_t*>(table.final_scores + count)
        table.workspaces = <Workspace*>(table.actions + count)
        table.count, self.pool.size = count, threads
        for thread in range(threads):
            table.workspaces[thread].bytes = <int8_t*>(table.workspaces + threads) + thread * spare_bytes
            if not flood_open(&table.workspaces[thread].flood, chains.rows, chains.cols):
                raise MemoryError
        for row in range(count):
            restart(table, row)

    def __dealloc__(self):
        cdef long row
        pool_close(&self.pool)
        for row in range(self.pool.size):
            flood_close(&self.table.workspaces[row].flood)
        for row in range(self.table.count):
            history_close(&game_in(&self.table, row).history)
            history_close(&finished_in(&self.table, row).history)

    cdef int enter(self) except -1:
        if not pn_replace(&self.is_busy, 0, 1):
            raise RuntimeError("another thread is using this Batch")
        pool_wake(&self.pool)
        return 0

    cdef void leave(self) noexcept:
        pn_swap(&self.is_busy, 0)

    cdef int run(self, Task task) except -1:
        with nogil:
            pool_run(&self.pool, task, &self.table, self.table.count)
        return 0

    cdef int aim_at(
        self,
        uint8_t[:, ::1] planes,
        uint8_t[:, ::1] masks,
        int8_t[::1] players,
        float[::1] rewards,
        uint8_t[::1] terminated,
        uint8_t[::1] truncated,
        double[::1] scores,
    ) except -1:
        self.table.outputs = Outputs(
            &planes[0, 0], &masks[0, 0], &players[0], &rewards[0], &terminated[0], &truncated[0], &scores[0]
        )
        return 0

    cdef int raise_first_refusal(self) except -1:
        cdef Table* table = &self.table
        cdef const Chains* chains = &table.blank.chains
        cdef long row
        cdef int verdict
        for row in range(table.count):
            verdict = vet(table, row)
            if verdict == IS_OFF_THE_BOARD:
                checks.integer(f"actions[{row}]", table.actions[row], 0, chains.area)
            elif verdict != LEGAL:
                player = player_of(game_in(table, row).color)
                raise refusal(verdict, player, table.actions[row], chains.rows, chains.cols, row)
        raise MemoryError

    def step(self, const Py_ssize_t[::1] actions, tuple out):
        self.enter()
        try:
            self.aim_at(out[0], out[1], out[2], out[3], out[4], out[5], out[6])
            memcpy(self.table.actions, &actions[0], self.table.count * sizeof(Py_ssize_t))
            self.table.refusals = 0
            with nogil:
                pool_run(&self.pool, vet_rows, &self.table, self.table.count)
                if self.table.refusals == 0:
                    pool_run(&self.pool, step_rows, &self.table, self.table.count)
            if self.table.refusals:
                self.raise_first_refusal()
        finally:
            self.leave()

    def reset(self, const Py_ssize_t[::1] rows, tuple out):
        cdef Py_ssize_t index
        self.enter()
        try:
            self.aim_at(out[0], out[1], out[2], out[3], out[4], out[5], out[6])
            for index in range(rows.shape[0]):
                restart(&self.table, rows[index])
            self.run(report_rows)
        finally:
            self.leave()

    def sample(self, bint eyes):
        actions = np.empty(self.table.count, np.intp)
        self.enter()
        try:
            self.table.keeps_eyes = eyes
            self.run(sample_rows)
            self.table.stream += self.table.count
            memcpy(data_of(actions), self.table.actions, self.table.count * sizeof(Py_ssize_t))
        finally:
            self.leave()
        return actions

    cdef object export(self, const Game* game):
        return self.blank.twin(copy_or_raise(game)) if game.chains.area else None

    def read(self, rows):
        cdef long row
        self.enter()
        try:
            games = [
                (self.export(game_in(&self.table, row)), self.export(finished_in(&self.table, row)))
                for row in rows
            ]
            return games, self.table.stream
        finally:
            self.leave()

    def write(self, long row, BoardCore board not None, bint is_finished):
        cdef Table* table = &self.table
        cdef int bonus = bonus_for(self.blank._rules, board.handicap)
        cdef Game* game = board.snapshot()
        game.ko_rule, game.allows_suicide = table.blank.ko_rule, table.blank.allows_suicide
        game.cap, game.bonus = table.blank.cap, bonus
        try:
            self.enter()
            if is_finished:
                replace_game(finished_in(table, row), game)
            else:
                replace_game(game_in(table, row), game)
                trace(&table.form, game, trail_in(table, row))
                score_row(table, table.workspaces, row)
            self.leave()
        finally:
            game_free(game)
