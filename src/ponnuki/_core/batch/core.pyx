"""Many games, stepped without the GIL. batch.py checks the arguments.

A call `enter`s the batch first, which refuses any other thread until it `leave`s.
"""

cimport cython
from libc.math cimport isnan
from libc.stdint cimport int8_t, uint8_t
from libc.string cimport memcpy

from ponnuki._core.support.arguments cimport enable_avx2, refusal
from ponnuki._core.board cimport BoardCore, game_of, snapshot, twin
from ponnuki._core.rules.cells cimport player_of
from ponnuki._core.rules.union_find cimport Chains
from ponnuki._core.rules.game cimport Game, game_free, game_is_over, game_replace, needs_judge
from ponnuki._core.features.observer cimport View
from ponnuki._core.features.stone_history cimport format_measure
from ponnuki._core.support.thread_pool cimport (
    Pool,
    Task,
    pn_replace,
    pn_swap,
    pool_close,
    pool_open,
    pool_run,
    pool_wake,
)
from ponnuki._core.batch.games cimport (
    Outputs,
    Table,
    check_action,
    check_rows,
    finished_in,
    game_in,
    report_rows,
    restart,
    sample_rows,
    set_row,
    step_rows,
    table_close,
    table_measure,
    table_open,
)
from ponnuki._core.rules.status cimport IS_OFF_THE_BOARD, LEGAL
from ponnuki._core.features.encoder cimport read_format

import numpy as np

from ponnuki._support import checks
from ponnuki.rules import bonus_for


@cython.final
@cython.no_gc
cdef class BatchCore:
    cdef Table table
    cdef Pool pool
    cdef uint8_t[::1] memory  # the table's
    cdef long is_busy
    cdef BoardCore blank
    cdef object encoding, judge

    def __cinit__(
        self, long count, BoardCore blank not None, encoding, bint autoreset, int threads, stream, judge
    ):
        cdef Table* table = &self.table
        self.blank, self.encoding, self.judge = blank, encoding, judge
        if not pool_open(&self.pool, threads, count):
            raise MemoryError
        table.count, table.threads, table.autoreset, table.stream = count, self.pool.size, autoreset, stream
        table.blank, table.komi = game_of(blank), blank._komi
        read_format(&table.form, encoding)
        format_measure(&table.form, table.blank.chains.area)
        # NumPy asks for huge pages, which spare a TLB miss for each game.
        self.memory = np.full(table_measure(table), 0, np.uint8)
        if not table_open(table, &self.memory[0]):
            raise MemoryError

    def __dealloc__(self):
        pool_close(&self.pool)
        table_close(&self.table)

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

    cdef int aim_at(self, tuple out) except -1:
        cdef uint8_t[:, ::1] planes = out[0], masks = out[1]
        cdef int8_t[::1] players = out[2]
        cdef float[::1] rewards = out[3]
        cdef uint8_t[::1] terminated = out[4], truncated = out[5]
        cdef double[::1] scores = out[6]
        cdef float[:, ::1] globals_
        cdef View view = View(&planes[0, 0], &masks[0, 0], NULL)
        self.table.outputs = Outputs(
            view, &players[0], &rewards[0], &terminated[0], &truncated[0], &scores[0]
        )
        if self.table.form.is_katago:
            globals_ = out[7]
            self.table.outputs.view.globals = &globals_[0, 0]
        return 0

    cdef int raise_first_refusal(self) except -1:
        cdef Table* table = &self.table
        cdef const Chains* chains = &table.blank.chains
        cdef long row
        cdef int verdict
        for row in range(table.count):
            verdict = check_action(table, row)
            if verdict == IS_OFF_THE_BOARD:
                checks.integer(f"actions[{row}]", table.actions[row], 0, chains.area)
            elif verdict != LEGAL:
                player = player_of(game_in(table, row).color)
                raise refusal(verdict, player, table.actions[row], chains.rows, chains.cols, row)
        raise MemoryError  # every action is legal now, so a `reserve` failed and has since succeeded

    cdef int judge_endings(self, bint has_stepped) except -1:
        """Have Python score the games that the outputs show as over, but with no score."""
        cdef Table* table = &self.table
        cdef Outputs* outputs = &table.outputs
        cdef const Game* game
        cdef double score
        cdef long row
        if not needs_judge(table.blank):
            return 0
        for row in range(table.count):
            if outputs.terminated[row] and isnan(outputs.scores[row]):
                game = game_in(table, row) if game_is_over(game_in(table, row)) else finished_in(table, row)
                score = outputs.scores[row] = table.final_scores[row] = self.judge(self.export(game))
                if has_stepped:
                    outputs.rewards[row] = -player_of(game.color) * (<int>(score > 0) - <int>(score < 0))
        return 0

    def step(self, const Py_ssize_t[::1] actions, tuple out):
        self.enter()
        try:
            self.aim_at(out)
            memcpy(self.table.actions, &actions[0], self.table.count * sizeof(Py_ssize_t))
            self.table.refusals = 0
            with nogil:
                pool_run(&self.pool, check_rows, &self.table, self.table.count)
                if self.table.refusals == 0:
                    pool_run(&self.pool, step_rows, &self.table, self.table.count)
            if self.table.refusals:
                self.raise_first_refusal()
            self.judge_endings(True)
        finally:
            self.leave()

    def reset(self, const Py_ssize_t[::1] rows, tuple out):
        cdef Py_ssize_t index
        self.enter()
        try:
            self.aim_at(out)
            for index in range(rows.shape[0]):
                restart(&self.table, rows[index])
            self.run(report_rows)
            self.judge_endings(False)
        finally:
            self.leave()

    def sample(self, bint eyes, bint passes):
        actions = np.empty(self.table.count, np.intp)
        cdef Py_ssize_t[::1] chosen = actions
        self.enter()
        try:
            self.table.keeps_eyes, self.table.keeps_passes = eyes, passes
            self.run(sample_rows)
            self.table.stream += self.table.count
            memcpy(&chosen[0], self.table.actions, self.table.count * sizeof(Py_ssize_t))
        finally:
            self.leave()
        return actions

    cdef object export(self, const Game* game):
        return twin(self.blank, game) if game.chains.area else None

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
        cdef Game* game = snapshot(board)
        game.rules, game.scoring, game.bonus = table.blank.rules, table.blank.scoring, bonus
        try:
            self.enter()
            if is_finished:
                game_replace(finished_in(table, row), game)
            else:
                set_row(table, row, game)
            self.leave()
        finally:
            game_free(game)


def use_avx2(wanted):
    enable_avx2(wanted)
