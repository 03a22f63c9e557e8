"""The Python interface of a batch of games, which are stepped without the GIL.

Every call first `enter`s the batch, which refuses any other thread until it `leave`s.
"""

cimport cython
cimport numpy as cnp
from libc.math cimport isnan
from libc.stdint cimport int8_t, uint8_t
from libc.string cimport memcpy

from ponnuki._core.batch.games cimport (
    GameBatch, Outputs, batch_close, batch_measure, batch_open, check_action, check_rows, finished_in,
    game_in, report_rows, restart_row, sample_rows, set_row, step_rows,
)
from ponnuki._core.board.core cimport BoardCore, board_like, game_of, snapshot
from ponnuki._core.features.encoder cimport Encoder, Inputs
from ponnuki._core.rules.cells cimport player_of
from ponnuki._core.rules.game cimport Game, game_free, game_is_over, game_replace, needs_judge
from ponnuki._core.rules.status cimport IS_OFF_THE_BOARD, LEGAL
from ponnuki._core.rules.union_find cimport Chains
from ponnuki._core.support.arguments cimport Column, data_of, read_column, refusal, value_at
from ponnuki._core.support.atomics cimport atomic_replace, atomic_swap
from ponnuki._core.support.thread_pool cimport Pool, Task, pool_close, pool_open, pool_run, pool_wake

import numpy as np

from ponnuki._support import checks
from ponnuki.rules import bonus_for

cnp.import_array()

cdef enum:
    MAX_OUTPUTS = 8

# What one array of a `Timestep` must look like.
cdef struct OutputFormat:
    int type_number, ndim
    cnp.npy_intp shape[4]


cdef bint has_format(object array, OutputFormat* expected) noexcept:
    return (
        cnp.PyArray_Check(array)
        and cnp.PyArray_ISCARRAY(<cnp.ndarray>array)
        and cnp.PyArray_TYPE(<cnp.ndarray>array) == expected.type_number
        and cnp.PyArray_NDIM(<cnp.ndarray>array) == expected.ndim
        and cnp.PyArray_CompareLists(cnp.PyArray_DIMS(<cnp.ndarray>array), expected.shape, expected.ndim)
    )


@cython.final
@cython.no_gc
cdef class BatchCore:
    cdef GameBatch batch
    cdef Pool pool
    cdef long is_busy
    cdef uint8_t[::1] memory  # of `batch`
    cdef const double[::1] komis
    cdef BoardCore blank
    cdef Encoder encoder
    cdef object arguments, judge
    cdef tuple output_names
    cdef OutputFormat output_formats[MAX_OUTPUTS]

    def __cinit__(self, BoardCore blank not None, Encoder encoder not None, arguments, options):
        cdef GameBatch* batch = &self.batch
        cdef OutputFormat* expected = self.output_formats
        self.blank, self.encoder, self.arguments = blank, encoder, arguments
        self.komis, self.judge, self.output_names = options.komis, options.judge, tuple(arguments.outputs)
        for shape, dtype in arguments.outputs.values():
            expected.type_number, expected.ndim = dtype.num, len(shape)
            for axis in range(len(shape)):
                expected.shape[axis] = shape[axis]
            expected += 1
        batch.count, batch.komis, batch.blank = len(self.komis), &self.komis[0], game_of(blank)
        if not pool_open(&self.pool, options.threads, batch.count):
            raise MemoryError
        batch.threads, batch.autoreset, batch.random_counter = self.pool.size, options.autoreset, options.key
        batch.encoding = encoder.for_size(&batch.blank.chains)
        # NumPy asks for huge pages, which spare a TLB miss for each game.
        self.memory = np.full(batch_measure(batch), 0, np.uint8)
        if not batch_open(batch, &self.memory[0]):
            raise MemoryError

    def __dealloc__(self):
        pool_close(&self.pool)
        batch_close(&self.batch)

    cdef int enter(self) except -1:
        if not atomic_replace(&self.is_busy, 0, 1):
            raise RuntimeError("another thread is using this Batch")
        pool_wake(&self.pool)
        return 0

    cdef void leave(self) noexcept:
        atomic_swap(&self.is_busy, 0)

    cdef int run(self, Task task) except -1:
        with nogil:
            pool_run(&self.pool, task, &self.batch, self.batch.count)
        return 0

    cdef list read_outputs(self, object timestep, Outputs* outputs):
        """Point `outputs` into a Timestep, and return its arrays. Return None unless they are all usable.

        A memoryview of each would take several times as long as stepping one game.
        """
        cdef list arrays = [getattr(timestep, name, None) for name in self.output_names]
        cdef char* starts[MAX_OUTPUTS]
        cdef char* ends[MAX_OUTPUTS]
        cdef int index, other
        starts[MAX_OUTPUTS - 1] = NULL
        for index in range(len(arrays)):
            array = arrays[index]
            if not has_format(array, &self.output_formats[index]):
                return None
            starts[index] = <char*>data_of(array)
            ends[index] = starts[index] + cnp.PyArray_NBYTES(<cnp.ndarray>array)
            for other in range(index):
                if starts[index] < ends[other] and starts[other] < ends[index]:
                    return None
        outputs.inputs = Inputs(<uint8_t*>starts[0], <uint8_t*>starts[1], <float*>starts[7])
        outputs.players, outputs.rewards = <int8_t*>starts[2], <float*>starts[3]
        outputs.terminated, outputs.truncated = <uint8_t*>starts[4], <uint8_t*>starts[5]
        outputs.scores = <double*>starts[6]
        return arrays

    cdef int raise_first_refusal(self) except -1:
        cdef GameBatch* batch = &self.batch
        cdef const Chains* chains = &batch.blank.chains
        cdef long row
        cdef int legality
        for row in range(batch.count):
            legality = check_action(batch, row)
            if legality == IS_OFF_THE_BOARD:
                checks.integer(f"actions[{row}]", batch.actions[row], 0, chains.area)
            elif legality != LEGAL:
                player = player_of(game_in(batch, row).color)
                raise refusal(legality, player, batch.actions[row], chains.rows, chains.cols, row)
        raise MemoryError  # every action is legal now, so `reserve_entry` failed and has since succeeded

    cdef int judge_endings(self, bint has_stepped) except -1:
        """Have Python score the games that the outputs show as over, but with no score."""
        cdef GameBatch* batch = &self.batch
        cdef Outputs* outputs = &batch.outputs
        cdef const Game* game
        cdef double score
        cdef long row
        if not needs_judge(batch.blank):
            return 0
        for row in range(batch.count):
            if outputs.terminated[row] and isnan(outputs.scores[row]):
                game = game_in(batch, row) if game_is_over(game_in(batch, row)) else finished_in(batch, row)
                score = outputs.scores[row] = batch.final_scores[row] = self.judge(self.export(game))
                if has_stepped:
                    outputs.rewards[row] = -player_of(game.color) * (<int>(score > 0) - <int>(score < 0))
        return 0

    def step(self, actions, timestep):
        cdef Column column
        cdef Outputs outputs
        cdef long row
        if not (cnp.PyArray_CheckExact(actions) and read_column(&column, actions, self.batch.count)):
            actions = self.arguments.read_actions(actions)
            read_column(&column, actions, self.batch.count)
        arrays = self.read_outputs(timestep, &outputs)
        if arrays is None:
            self.arguments.check_outputs(timestep)
            raise RuntimeError("out changed during the call")
        self.enter()
        try:
            self.batch.outputs, self.batch.refusals = outputs, 0
            with nogil:
                for row in range(self.batch.count):
                    self.batch.actions[row] = value_at(&column, row)
                pool_run(&self.pool, check_rows, &self.batch, self.batch.count)
                if self.batch.refusals == 0:
                    pool_run(&self.pool, step_rows, &self.batch, self.batch.count)
            if self.batch.refusals:
                self.raise_first_refusal()
            self.judge_endings(True)
        finally:
            self.leave()

    def reset(self, const Py_ssize_t[::1] rows, timestep):
        """Start new games in these rows, and report on all rows in a new Timestep."""
        cdef Py_ssize_t index
        self.enter()
        try:
            if self.read_outputs(timestep, &self.batch.outputs) is None:
                raise SystemError("the caller must make the Timestep")
            for index in range(rows.shape[0]):
                restart_row(&self.batch, rows[index])
            self.run(report_rows)
            self.judge_endings(False)
        finally:
            self.leave()

    def sample(self, bint eyes, bint passes):
        actions = np.empty(self.batch.count, np.intp)
        self.enter()
        try:
            self.batch.keeps_eyes, self.batch.keeps_passes = eyes, passes
            self.run(sample_rows)
            self.batch.random_counter += self.batch.count
            memcpy(data_of(actions), self.batch.actions, self.batch.count * sizeof(Py_ssize_t))
        finally:
            self.leave()
        return actions

    cdef object export(self, const Game* game):
        return board_like(self.blank, game) if game.chains.area else None

    def read(self, rows):
        """Return each row's game and the one that last ended there, and then the state of `sample`."""
        cdef long row
        self.enter()
        try:
            games = [
                (self.export(game_in(&self.batch, row)), self.export(finished_in(&self.batch, row)))
                for row in rows
            ]
            return games, self.batch.random_counter
        finally:
            self.leave()

    def write(self, long row, BoardCore board not None, bint is_finished):
        """Put a board in a row under the batch's rules, as its game or as the one that last ended."""
        cdef GameBatch* batch = &self.batch
        cdef int bonus = bonus_for(self.blank._rules, board.handicap)
        cdef Game* game = snapshot(board)
        game.rules, game.scoring, game.bonus = batch.blank.rules, batch.blank.scoring, bonus
        try:
            self.enter()
            if is_finished:
                game_replace(finished_in(batch, row), game)
            else:
                set_row(batch, row, game)
            self.leave()
        finally:
            game_free(game)
