"""The Python interface of the search trees, which work without the GIL.

`ponnuki.search` checks the arguments.

A call that touches a node first `enter`s the search, which refuses others until it `leave`s. It holds on to
each batch that has virtual losses, so it can take them away whatever has become of the caller.
"""

cimport cython
cimport numpy as cnp
from libc.math cimport sqrt
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport calloc, free, malloc
from libc.string cimport memcpy, memmove

from ponnuki._core.board.core cimport BoardCore, board_like, game_of, reserve_or_raise, snapshot
from ponnuki._core.features.encoder cimport Encoder, Inputs
from ponnuki._core.kernels.dispatch cimport PN_FLOATS
from ponnuki._core.rules.cells cimport player_of
from ponnuki._core.rules.game cimport Game, game_free, game_is_over
from ponnuki._core.rules.union_find cimport Chains, round_up
from ponnuki._core.search.nodes cimport NONE, Node, free_subtree
from ponnuki._core.search.puct cimport Puct
from ponnuki._core.search.reports cimport line_after, path_to, write_counts, write_root
from ponnuki._core.search.self_play cimport SelfPlaySettings, Turn, play_turn, root_value, start_search
from ponnuki._core.search.simulation cimport add_leaf_virtual_loss, expand_ending, prepare_root
from ponnuki._core.search.tree cimport (
    Leaf, SearchSettings, SearchTree, ThreadScratch, build_position, keep_subtree, scratch_close,
    scratch_open, set_root_game,
)
from ponnuki._core.search.trees cimport (
    SearchState, RowLeaves, check_leaves, close_gaps, divide_batch, encode_leaves, expand_rows,
    remove_virtual_losses, select_rows,
)
from ponnuki._core.support.arguments cimport data_of
from ponnuki._core.support.atomics cimport atomic_replace, atomic_swap
from ponnuki._core.support.random cimport mix
from ponnuki._core.support.thread_pool cimport Pool, Task, pool_close, pool_open, pool_run, pool_wake

import numpy as np

from ponnuki._common.search import check_batch, check_outputs
from ponnuki.symmetry import sources_for

cnp.import_array()

cdef enum:
    MAX_LEAVES = 1 << 30  # the thread pool shares out leaves as well as rows


cdef void* zeroed(size_t count, size_t size) except NULL:
    cdef void* memory = calloc(count or 1, size)
    if memory == NULL:
        raise MemoryError
    return memory


@cython.final
@cython.no_gc
cdef class LeafBatch:
    """The leaves of one `select`. A leaf's pointer into its tree is valid until that row's root moves."""

    cdef RowLeaves* shares
    cdef Leaf* leaves
    cdef uint8_t* masks  # its own copy, because the caller may change theirs
    cdef long waiting_rows  # those whose leaves still have their virtual losses
    cdef readonly bint was_updated
    cdef readonly int count
    cdef readonly long long backed_up  # the simulations that needed no evaluation

    def __dealloc__(self):
        free(self.shares)
        free(self.leaves)
        free(self.masks)

    def describe(self, uint8_t[:, ::1] flags):
        """Write three rows: each leaf's symmetry, whether it is a root, and whether it is over."""
        cdef const Leaf* leaf
        cdef int index
        for index in range(self.count):
            leaf = self.leaves + index
            flags[0, index] = leaf.symmetry
            flags[1, index], flags[2, index] = leaf.parent == NULL, leaf.is_over


@cython.final
@cython.no_gc
cdef class SearchCore:
    cdef SearchState search
    cdef Pool pool
    cdef long is_busy
    cdef char* root_memory  # each tree's stone history, priors and ownership
    cdef tuple borrowed  # the objects that `search` points into
    cdef tuple plane_shape
    cdef int plane_type
    cdef list held  # the batches that may have virtual losses
    cdef object judge
    cdef readonly list roots
    cdef readonly int output_count  # how many arrays the evaluator returns, or 0 until that is known

    def __cinit__(self, list boards, Encoder encoder not None, options, arrays):
        cdef SearchSettings* settings = &self.search.settings
        cdef const Chains* shape = &game_of(<BoardCore?>boards[0]).chains
        cdef const int32_t[:, ::1] sources = sources_for((shape.rows, shape.cols))
        cdef int thread
        self.borrowed, self.held = (encoder, sources, arrays), []
        self.judge, self.roots = options.judge, boards
        self.plane_shape = encoder.encoding.shape_for((shape.rows, shape.cols))
        self.plane_type, settings.encoding = encoder.type_number, encoder.for_size(shape)
        settings.actions, settings.sources = shape.area + 1, &sources[0, 0]
        settings.puct = Puct(
            options.c_puct,
            options.fpu,
            options.score_weight,
            sqrt(shape.area),
            round_up(settings.actions, PN_FLOATS),
        )
        settings.node_bytes = sizeof(Node) + (settings.puct.padded_actions * sizeof(float))
        settings.max_nodes, settings.noise_weight = options.max_nodes, options.noise_weight
        settings.root_temperature = options.root_temperature
        settings.forced_playouts = options.forced_playouts
        settings.uses_gumbel, settings.evaluates_endings = options.uses_gumbel, options.evaluates_endings
        settings.reevaluates_roots = options.reevaluates_roots
        settings.symmetries = len(sources) if options.symmetries else 1
        if not pool_open(&self.pool, options.threads, MAX_LEAVES):
            raise MemoryError
        self.search.scratches = <ThreadScratch*>zeroed(self.pool.size, sizeof(ThreadScratch))
        for thread in range(self.pool.size):
            if not scratch_open(self.search.scratches + thread, settings, shape):
                raise MemoryError
        self.make_trees(arrays, options.key)
        self.move_roots([(row, board, None) for row, board in enumerate(boards)])

    cdef int make_trees(self, object arrays, uint64_t key) except -1:
        cdef const SearchSettings* settings = &self.search.settings
        cdef int64_t[::1] simulations_left = arrays.simulations_left
        cdef uint8_t[::1] explores = arrays.explores
        cdef uint8_t[:, ::1] allowed = arrays.allowed
        cdef double[:, ::1] gammas = arrays.gammas, gumbels = arrays.gumbels
        cdef size_t actions = settings.puct.padded_actions, count = len(self.roots), row
        cdef size_t row_bytes = settings.encoding.layout.size + (actions * (sizeof(double) + sizeof(float)))
        cdef SearchTree* tree
        self.root_memory = <char*>zeroed(count, row_bytes)
        self.search.trees = <SearchTree*>zeroed(count, sizeof(SearchTree))
        self.search.count = count
        for row in range(count):
            tree = self.search.trees + row
            tree.ownership_sums = <double*>(self.root_memory + (row * row_bytes))
            tree.network_priors = <float*>(tree.ownership_sums + actions)
            tree.stone_history = <uint8_t*>(tree.network_priors + actions)
            tree.random_counter = mix(key + row)
            tree.simulations_left, tree.explores = &simulations_left[row], &explores[row]
            tree.allowed, tree.gammas, tree.gumbels = &allowed[row, 0], &gammas[row, 0], &gumbels[row, 0]
        return 0

    def __dealloc__(self):
        cdef long index
        for index in range(self.search.count):
            free_subtree(self.search.trees[index].root)
            game_free(self.search.trees[index].game)
        if self.search.scratches != NULL:
            for index in range(self.pool.size):
                scratch_close(self.search.scratches + index)
        pool_close(&self.pool)
        free(self.search.trees)
        free(self.search.scratches)
        free(self.root_memory)

    cdef int enter(self) except -1:
        if not atomic_replace(&self.is_busy, 0, 1):
            raise RuntimeError("this Search is in the middle of another call")
        pool_wake(&self.pool)
        return 0

    cdef void leave(self) noexcept:
        atomic_swap(&self.is_busy, 0)

    cdef bint run(self, Task task, long count) noexcept:
        """Run a task on the thread pool, and tell whether it succeeded."""
        self.search.failures = 0
        with nogil:
            pool_run(&self.pool, task, &self.search, count)
        return self.search.failures == 0

    cdef int release_batch(self, LeafBatch batch) except -1:
        cdef long row
        if batch in self.held:
            for row in range(self.search.count):
                remove_virtual_losses(self.search.trees + row, batch.shares + row, batch.leaves)
            self.held.remove(batch)
        return 0

    cdef int release_row(self, long row) except -1:
        """Cancel one row's leaves, and let go of each batch that then has no virtual loss left."""
        cdef LeafBatch batch
        cdef Py_ssize_t index
        for index in reversed(range(len(self.held))):
            batch = self.held[index]
            batch.waiting_rows -= batch.shares[row].has_virtual_losses
            remove_virtual_losses(self.search.trees + row, batch.shares + row, batch.leaves)
            if batch.waiting_rows == 0:
                del self.held[index]
        return 0

    def cancel(self, LeafBatch batch):
        """Take away the virtual losses of a batch, or of all batches if it is None."""
        self.enter()
        try:
            for one in self.held.copy() if batch is None else [batch]:
                self.release_batch(one)
        finally:
            self.leave()

    def start_plans(self, const Py_ssize_t[::1] rows, const int64_t[::1] simulations):
        """Cancel these rows' leaves, and give them simulations.

        Their roots are prepared again from `arrays`.
        """
        cdef SearchTree* tree
        cdef Py_ssize_t index
        self.enter()
        for index in range(rows.shape[0]):
            tree = self.search.trees + rows[index]
            self.release_row(rows[index])
            tree.simulations_left[0] = simulations[index]
            if simulations[index]:
                tree.is_root_prepared, tree.halving.count = False, 0
        self.leave()

    def set_halving_budgets(self, const Py_ssize_t[::1] rows, const int64_t[::1] simulations):
        cdef Py_ssize_t index
        for index in range(rows.shape[0]):
            self.search.trees[rows[index]].halving.simulations = simulations[index]

    def select(self, int batch_size, tuple out):
        """Return a batch, and its rows, planes, masks and globals.

        `out` has arrays for the last three, or is None.
        """
        cdef SearchState* search = &self.search
        cdef LeafBatch batch = LeafBatch.__new__(LeafBatch)
        cdef long row
        self.enter()
        try:
            search.shares = batch.shares = <RowLeaves*>zeroed(search.count, sizeof(RowLeaves))
            search.leaves = batch.leaves = <Leaf*>zeroed(divide_batch(search, batch_size), sizeof(Leaf))
            self.held.append(batch)
            if not self.run(select_rows, search.count):
                raise MemoryError
            if not search.settings.evaluates_endings:
                self.judge_endings(batch)
            batch.count = close_gaps(search)
            for row in range(search.count):
                batch.backed_up += batch.shares[row].backed_up
                batch.waiting_rows += batch.shares[row].has_virtual_losses
            if batch.count == 0:
                self.release_batch(batch)
            return self.encode_batch(batch, out)
        except BaseException:
            self.release_batch(batch)
            raise
        finally:
            self.leave()

    cdef int judge_endings(self, LeafBatch batch) except -1:
        """Have Python's `judge` score the leaves whose games are over, and take them out of the batch."""
        cdef RowLeaves* share
        cdef Leaf* leaves
        cdef Leaf ending
        cdef long row
        cdef int index
        for row in range(self.search.count):
            share, index = batch.shares + row, 0
            leaves = batch.leaves + share.first
            while index < share.count:
                if not leaves[index].is_over:
                    index += 1
                    continue
                ending = leaves[index]
                share.count, share.backed_up = share.count - 1, share.backed_up + 1
                memmove(leaves + index, leaves + index + 1, (share.count - index) * sizeof(Leaf))
                add_leaf_virtual_loss(self.search.trees + row, &ending, -1)
                self.judge_ending(&ending)
        return 0

    cdef int judge_ending(self, Leaf* leaf) except -1:
        cdef SearchTree* tree = self.search.trees + leaf.row
        cdef ThreadScratch* scratch = self.search.scratches
        if not build_position(tree, &self.search.settings, scratch, leaf):
            raise MemoryError
        outcome = self.judge(board_like(self.roots[leaf.row], scratch.game))
        cdef const int8_t[:, ::1] owners = outcome.ownership
        if not expand_ending(tree, &self.search.settings, scratch, leaf, outcome.score, &owners[0, 0]):
            raise MemoryError
        return 0

    cdef tuple new_inputs(self, int count):
        cdef cnp.npy_intp shape[4]
        shape[0], shape[1] = count, self.search.settings.actions
        masks = cnp.PyArray_SimpleNew(2, shape, cnp.NPY_BOOL)
        shape[1] = self.search.settings.encoding.global_count
        globals_ = cnp.PyArray_SimpleNew(2, shape, cnp.NPY_FLOAT32) if shape[1] else None
        shape[1], shape[2], shape[3] = self.plane_shape
        return cnp.PyArray_SimpleNew(4, shape, self.plane_type), masks, globals_

    cdef tuple encode_batch(self, LeafBatch batch, tuple out):
        """Write the inputs of a batch. A small one cannot afford memoryviews, so this uses raw pointers."""
        cdef cnp.npy_intp index, count = batch.count
        cdef size_t mask_bytes = <size_t>count * self.search.settings.actions
        planes, masks, globals_ = self.new_inputs(count) if out is None else out
        rows = cnp.PyArray_SimpleNew(1, &count, cnp.NPY_INTP)
        batch.masks = <uint8_t*>malloc(mask_bytes + 1)
        self.search.inputs = Inputs(<uint8_t*>data_of(planes), batch.masks, NULL)
        if globals_ is not None:
            self.search.inputs.globals = <float*>data_of(globals_)
        if batch.masks == NULL or not self.run(encode_leaves, count):
            raise MemoryError
        memcpy(data_of(masks), batch.masks, mask_bytes)
        for index in range(count):
            (<Py_ssize_t*>data_of(rows))[index] = batch.leaves[index].row
        return batch, rows, planes, masks, globals_

    def update(self, LeafBatch batch not None, list outputs not None):
        """Expand a batch's leaves. `outputs` has the logits, the values, and perhaps leads and ownership."""
        cdef SearchState* search = &self.search
        self.enter()
        try:
            check_batch(
                batch.was_updated, len(outputs), self.output_count, search.settings.puct.score_weight
            )
            if batch.count == 0:
                return
            search.shares, search.leaves, search.inputs.mask = batch.shares, batch.leaves, batch.masks
            search.logits, search.values = <float*>data_of(outputs[0]), <float*>data_of(outputs[1])
            search.leads = <float*>data_of(outputs[2]) if len(outputs) > 2 else NULL
            search.ownership = <float*>data_of(outputs[3]) if len(outputs) > 3 else NULL
            if not self.run(check_leaves, batch.count):
                masks = batch.masks[: <size_t>batch.count * search.settings.actions]
                check_outputs(np.frombuffer(masks, bool).reshape(batch.count, -1), *outputs)
            batch.was_updated, self.output_count = True, len(outputs)
            search.settings.has_leads, search.settings.has_ownership = len(outputs) > 2, len(outputs) > 3
            had_memory = self.run(expand_rows, search.count)
            if batch in self.held:
                self.held.remove(batch)
            if not had_memory:
                raise MemoryError
        finally:
            self.leave()

    def path(self, LeafBatch batch not None, int index):
        """Return a leaf's row, its symmetry, and the moves that lead to it; or None if its root has moved."""
        cdef const Leaf* leaf = batch.leaves + index
        self.enter()
        try:
            is_stale = batch.shares[leaf.row].generation != self.search.trees[leaf.row].generation
            return None if is_stale else (leaf.row, leaf.symmetry, path_to(leaf))
        finally:
            self.leave()

    def move_roots(self, list changes):
        """Take each `(row, board, path)`. The path leads from the old root to the new one, or is None."""
        cdef SearchState* search = &self.search
        cdef Py_ssize_t index, count = len(changes)
        cdef SearchTree* tree
        self.enter()
        cdef Game** games = <Game**>calloc(count + 1, sizeof(Game*))
        try:
            if games == NULL:
                count = 0
                raise MemoryError
            for index in range(count):  # this can fail, so it comes before any change
                games[index] = snapshot(<BoardCore?>changes[index][1])
            for index, (row, board, path) in enumerate(changes):
                tree, self.roots[row] = search.trees + <long>row, board
                self.release_row(row)
                for action in (NONE,) if path is None else path:
                    keep_subtree(tree, &search.settings, action)
                set_root_game(tree, &search.settings, search.scratches, games[index])
                games[index] = NULL
        finally:
            for index in range(count):
                game_free(games[index])
            free(games)
            self.leave()

    def read_roots(self, const Py_ssize_t[::1] rows, statistics):
        """Fill the zeroed arrays of a `RootStatistics`."""
        cdef int64_t[:, ::1] visits = statistics.visits
        cdef double[:, :, ::1] by_move = statistics.by_move
        cdef float[:, :, ::1] priors = statistics.priors
        cdef double[:, ::1] by_root = statistics.by_root, ownership = statistics.ownership
        cdef Py_ssize_t index
        self.enter()
        for index in range(rows.shape[0]):
            if self.search.trees[rows[index]].root != NULL:
                write_root(
                    self.search.trees + rows[index], index, visits, by_move, priors, by_root, ownership
                )
        self.leave()

    def line(self, long row, int action):
        self.enter()
        try:
            return line_after(self.search.trees[row].root, action)
        finally:
            self.leave()

    def counts(self):
        """Return three rows: each tree's size, its virtual losses, and its unfinished simulations."""
        cdef cnp.npy_intp shape[2]
        cdef long row
        shape[0], shape[1] = 3, self.search.count
        result = cnp.PyArray_SimpleNew(2, shape, cnp.NPY_INT64)
        self.enter()
        for row in range(self.search.count):
            write_counts(self.search.trees + row, <int64_t*>data_of(result) + row, self.search.count)
        self.leave()
        return result


# What the thread pool needs to make the moves of some rows.
cdef struct Moves:
    SearchState* search
    SelfPlaySettings plan
    Turn* turns  # by row
    long* rows


cdef void play_turns(void* context, int thread, long first, long end) noexcept nogil:
    cdef Moves* moves = <Moves*>context
    cdef SearchState* search = moves.search
    cdef ThreadScratch* scratch = search.scratches + thread
    cdef long index, row
    for index in range(first, end):
        row = moves.rows[index]
        play_turn(search.trees + row, &search.settings, &moves.plan, scratch, moves.turns + row)


@cython.final
cdef class SelfPlayCore:
    """Makes the moves in the rows of a search, and plans their searches. No leaf may await evaluation."""

    cdef Moves moves
    cdef float[:, ::1] policies
    cdef object options
    cdef readonly SearchCore trees
    cdef readonly list games
    cdef readonly long long move_count, pass_count

    def __cinit__(self, SearchCore trees not None, options, uint64_t key):
        cdef long row, count = trees.search.count
        self.trees, self.options, self.games = trees, options, [None] * count
        self.policies = np.empty((count, trees.search.settings.actions), np.float32)
        self.moves.search = &trees.search
        self.moves.plan = SelfPlaySettings(
            options.simulations, options.fast_simulations, options.full_share, options.alpha,
            options.gumbel_scale, options.shares_alpha, options.uses_lcb,
        )
        self.moves.turns = <Turn*>zeroed(count, sizeof(Turn))
        self.moves.rows = <long*>zeroed(count, sizeof(long))
        for row in range(count):
            self.moves.turns[row].random_counter = mix(key + row)
            self.moves.turns[row].policy = &self.policies[row, 0]

    def __dealloc__(self):
        free(self.moves.turns)
        free(self.moves.rows)

    def start(self, long row, game):
        """Put a running game in a row."""
        cdef SearchState* search = self.moves.search
        cdef Turn* turn = self.moves.turns + row
        turn.move_limit, turn.stones_to_pass = game.move_limit, game.stones_to_pass
        self.trees.move_roots([(row, game.board, None)])
        self.games[row], turn.is_running = game, True
        start_search(search.trees + row, &search.settings, &self.moves.plan, search.scratches, turn)

    def play(self):
        """Make a move, or resign, in each row whose search is done. Return the rows of the ended games."""
        cdef SearchState* search = self.moves.search
        cdef long index, row, count = 0
        self.trees.enter()
        try:
            for row in range(search.count):
                if self.moves.turns[row].is_running and search.trees[row].simulations_left[0] <= 0:
                    self.moves.rows[count] = row
                    count += self.prepare_move(row)
            if count:
                with nogil:
                    pool_run(&self.trees.pool, play_turns, &self.moves, count)
            for index in range(count):
                self.note_move(self.moves.rows[index])
            return [row for row in range(search.count) if not self.moves.turns[row].is_running]
        finally:
            self.trees.leave()

    cdef bint prepare_move(self, long row) except -1:
        """Do all that can fail before a row's move. Tell whether there is a move to make."""
        cdef SearchTree* tree = self.moves.search.trees + row
        cdef Turn* turn = self.moves.turns + row
        if tree.root == NULL or tree.needs_root_priors:
            return False
        if not prepare_root(tree, &self.moves.search.settings):
            raise MemoryError
        game, value = self.games[row], root_value(tree)
        if value < self.options.resign and not game.would_resign:
            game.would_resign = player_of(tree.game.color)
            if game.may_resign:
                game.has_ended, turn.is_running = True, False
                return False
        reserve_or_raise(tree.game)
        turn.value, turn.temperature = value, self.options.temperature(tree.game.move_count)
        return True

    cdef int note_move(self, long row) except -1:
        cdef const Game* position = self.moves.search.trees[row].game
        cdef Turn* turn = self.moves.turns + row
        cdef cnp.npy_intp actions = self.policies.shape[1]
        game, policy = self.games[row], None
        if turn.has_target:
            policy = cnp.PyArray_SimpleNew(1, &actions, cnp.NPY_FLOAT32)
            memcpy(data_of(policy), turn.policy, actions * sizeof(float))
        game.board = self.trees.roots[row] = board_like(game.board, position)
        game.policies.append(policy)
        game.values.append(turn.value)
        self.move_count, self.pass_count = self.move_count + 1, self.pass_count + (turn.action == actions - 1)
        if game_is_over(position):
            game.has_ended, turn.is_running = True, False
        return 0
