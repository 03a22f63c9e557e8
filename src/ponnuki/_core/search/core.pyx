"""Tree searches, run without the GIL. search/_search.py checks the arguments.

A call `enter`s the search first, which refuses any other thread until it `leave`s. The search holds each
batch that is out, so it can take the virtual losses back whatever became of the caller.
"""

cimport cython
cimport numpy as cnp
from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport calloc, free, malloc
from libc.string cimport memcpy

from ponnuki._core.support.arguments cimport data_of, enable_avx2
from ponnuki._core.board cimport BoardCore, game_of, snapshot, twin
from ponnuki._core.rules.union_find cimport Chains, round_up
from ponnuki._core.search.trees cimport (
    Forest,
    Share,
    check_leaves,
    descend_rows,
    gather,
    share_out,
    show_leaves,
    take_in_rows,
)
from ponnuki._core.rules.game cimport Game, game_free
from ponnuki._core.search.tree cimport (
    Bench,
    Grove,
    Leaf,
    Settings,
    bench_close,
    bench_open,
    count_as_out,
    grove_close,
    keep_subtree,
    plant,
    replay,
    settle,
)
from ponnuki._core.search.gumbel cimport Halving
from ponnuki._core.features.katago cimport GLOBALS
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
from ponnuki._core.search.puct cimport Puct
from ponnuki._core.support.random cimport mix
from ponnuki._core.search.nodes cimport (
    NOWHERE,
    PN_FLOATS,
    Edge,
    Node,
    depth_of,
    most_visited,
    place_of,
    priors_of,
    write_path,
)
from ponnuki._core.features.encoder cimport read_format

import numpy as np

from ponnuki._mcts import options as searching
from ponnuki.symmetry import sources_for

cnp.import_array()

cdef enum:
    MAX_LEAVES = 1 << 30  # the pool shares out leaves as well as rows

cdef enum State:
    IS_OUT, WAS_WITHDRAWN, WAS_UPDATED


cdef void* zeroed(size_t count, size_t size) except NULL:
    cdef void* memory = calloc(count or 1, size)
    if memory == NULL:
        raise MemoryError
    return memory


@cython.final
@cython.no_gc
cdef class Pending:
    """A batch of leaves. Its pointers into the trees hold for as long as `roots` is its search's."""

    cdef Share* shares
    cdef Leaf* leaves
    cdef uint8_t* masks  # its own copy, since the caller may change theirs
    cdef State state
    cdef readonly int count
    cdef readonly long long settled
    cdef readonly tuple roots

    def __dealloc__(self):
        free(self.shares)
        free(self.leaves)
        free(self.masks)


@cython.final
@cython.no_gc
cdef class SearchCore:
    cdef Forest forest
    cdef Pool pool
    cdef long is_busy
    cdef uint8_t* trails
    cdef tuple borrowed  # what the forest points into
    cdef tuple plane_shape
    cdef int plane_type
    cdef list out
    cdef object judge
    cdef readonly tuple roots

    def __cinit__(
        self, list boards, options, int64_t[::1] remaining, double[:, ::1] gammas, double[:, ::1] gumbels
    ):
        cdef Forest* forest = &self.forest
        cdef Settings* settings = &forest.settings
        cdef const Chains* chains = &game_of(<BoardCore?>boards[0]).chains
        cdef const int32_t[:, ::1] sources = sources_for((chains.rows, chains.cols))
        self.borrowed, self.out = (options.encoding, sources, remaining, gammas, gumbels), []
        self.judge = options.judge
        self.plane_shape = options.encoding.shape_for((chains.rows, chains.cols))
        self.plane_type = options.encoding.dtype.num
        read_format(&settings.form, options.encoding)
        format_measure(&settings.form, chains.area)
        settings.actions, settings.sources = chains.area + 1, &sources[0, 0]
        settings.puct = Puct(options.c_puct, options.fpu, round_up(settings.actions, PN_FLOATS))
        settings.node_bytes = sizeof(Node) + (settings.puct.padded * sizeof(float))
        settings.max_nodes, settings.noise_weight = options.max_nodes, options.noise_weight
        settings.halves, settings.symmetries = options.halves, len(sources) if options.symmetries else 1

        cdef long index, count = len(boards)
        cdef Grove* grove
        if not pool_open(&self.pool, options.threads, MAX_LEAVES):
            raise MemoryError
        forest.benches = <Bench*>zeroed(self.pool.size, sizeof(Bench))
        for index in range(self.pool.size):
            if not bench_open(forest.benches + index, settings, chains):
                raise MemoryError
        self.trails = <uint8_t*>zeroed(count, settings.form.trail_bytes)
        forest.groves = <Grove*>zeroed(count, sizeof(Grove))
        forest.count = count
        for index in range(count):
            grove = forest.groves + index
            grove.trail = self.trails + (index * settings.form.trail_bytes)
            grove.stream = mix(<uint64_t>options.key + index)
            grove.remaining = &remaining[index]
            grove.gammas, grove.gumbels = &gammas[index, 0], &gumbels[index, 0]
        self.roots = tuple(boards)
        self.move_roots([(row, board, None) for row, board in enumerate(boards)])

    def __dealloc__(self):
        cdef long index
        for index in range(self.forest.count):
            grove_close(self.forest.groves + index)
        for index in range(self.pool.size if self.forest.benches != NULL else 0):
            bench_close(self.forest.benches + index)
        pool_close(&self.pool)
        free(self.forest.groves)
        free(self.forest.benches)
        free(self.trails)

    cdef int enter(self) except -1:
        if not pn_replace(&self.is_busy, 0, 1):
            raise RuntimeError("this Search is in the middle of another call")
        pool_wake(&self.pool)
        return 0

    cdef void leave(self) noexcept:
        pn_swap(&self.is_busy, 0)

    cdef bint run(self, Task task, long count) noexcept:
        """Return False if the task met a fault."""
        self.forest.faults = 0
        with nogil:
            pool_run(&self.pool, task, &self.forest, count)
        return self.forest.faults == 0

    cdef void count_batch(self, Pending batch, int amount) noexcept:
        cdef int index
        for index in range(batch.count):
            count_as_out(self.forest.groves + batch.leaves[index].row, batch.leaves + index, amount)

    cdef int withdraw_one(self, Pending batch) except -1:
        if batch.state == IS_OUT and batch.roots is self.roots:
            self.count_batch(batch, -1)
            batch.state = WAS_WITHDRAWN
            self.out.remove(batch)
        return 0

    cdef int withdraw_all(self) except -1:
        while self.out:
            self.withdraw_one(self.out[0])
        return 0

    def withdraw(self, Pending batch):
        """Take back the virtual losses of a batch, or with None of all."""
        self.enter()
        try:
            if batch is None:
                self.withdraw_all()
            else:
                self.withdraw_one(batch)
        finally:
            self.leave()

    def select(self, int room):
        """Return a batch, with its rows, planes, masks and any globals."""
        cdef Forest* forest = &self.forest
        cdef Pending batch = Pending.__new__(Pending)
        cdef long row
        self.enter()
        try:
            forest.shares = batch.shares = <Share*>zeroed(forest.count, sizeof(Share))
            forest.leaves = batch.leaves = <Leaf*>zeroed(share_out(forest, room), sizeof(Leaf))
            batch.roots, batch.state = self.roots, IS_OUT
            self.out.append(batch)
            had_memory = self.run(descend_rows, forest.count)
            batch.count = gather(forest)
            self.judge_endings(batch)
            for row in range(forest.count):
                batch.settled += batch.shares[row].settled
            if not had_memory:
                raise MemoryError
            return self.show(batch)
        except BaseException:
            self.withdraw_one(batch)
            raise
        finally:
            self.leave()

    cdef int judge_endings(self, Pending batch) except -1:
        """Have Python score the leaves whose games are over, and take them out of the batch."""
        cdef Forest* forest = &self.forest
        cdef Leaf* leaf
        cdef Grove* grove
        cdef Share* share
        cdef int index, kept = 0
        winners = []
        for index in range(batch.count):
            leaf, grove = batch.leaves + index, forest.groves + batch.leaves[index].row
            if leaf.is_over:
                if not replay(grove, &forest.settings, forest.benches, leaf.parent, leaf.place):
                    raise MemoryError
                board = twin(self.roots[leaf.row], forest.benches.game)
                winners.append(-self.judge(board).winner * board.player)
        if not winners:
            return 0
        for index in range(batch.count):
            leaf, grove = batch.leaves + index, forest.groves + batch.leaves[index].row
            share = batch.shares + leaf.row
            if leaf.is_over:
                count_as_out(grove, leaf, -1)
                settle(grove, leaf.parent, leaf.place, winners[index - kept])
                share.count, share.settled = share.count - 1, share.settled + 1
            else:
                batch.leaves[kept] = leaf[0]
                kept += 1
        batch.count = kept
        for index in range(1, forest.count):
            batch.shares[index].first = batch.shares[index - 1].first + batch.shares[index - 1].count
        return 0

    cdef tuple show(self, Pending batch):
        """New arrays need no checks, and a small batch cannot afford memoryviews of them."""
        cdef Forest* forest = &self.forest
        cdef cnp.npy_intp shape[4]
        cdef size_t index, mask_bytes = <size_t>batch.count * forest.settings.actions
        shape[0], shape[1] = batch.count, forest.settings.actions
        rows = cnp.PyArray_SimpleNew(1, shape, cnp.NPY_INTP)
        masks = cnp.PyArray_SimpleNew(2, shape, cnp.NPY_BOOL)
        shape[1], shape[2], shape[3] = self.plane_shape
        planes = cnp.PyArray_SimpleNew(4, shape, self.plane_type)
        batch.masks = <uint8_t*>malloc(mask_bytes + 1)
        forest.view, globals_ = View(<uint8_t*>data_of(planes), batch.masks, NULL), None
        if forest.settings.form.is_katago:
            shape[1] = GLOBALS
            globals_ = cnp.PyArray_SimpleNew(2, shape, cnp.NPY_FLOAT32)
            forest.view.globals = <float*>data_of(globals_)
        if batch.masks == NULL or not self.run(show_leaves, batch.count):
            raise MemoryError
        memcpy(data_of(masks), batch.masks, mask_bytes)
        for index in range(<size_t>batch.count):
            (<Py_ssize_t*>data_of(rows))[index] = batch.leaves[index].row
        if batch.count == 0:
            self.withdraw_one(batch)
        return batch, rows, planes, masks, globals_

    def update(self, Pending batch not None, const float[:, ::1] logits, const float[::1] values):
        cdef Forest* forest = &self.forest
        self.enter()
        try:
            searching.check_batch(batch.roots is self.roots, batch.state == WAS_UPDATED)
            if batch.count == 0:
                return
            forest.shares, forest.leaves, forest.view.mask = batch.shares, batch.leaves, batch.masks
            forest.logits, forest.values = &logits[0, 0], &values[0]
            if not self.run(check_leaves, batch.count):
                masks = batch.masks[: <size_t>batch.count * forest.settings.actions]
                searching.check_evaluations(
                    np.asarray(logits), np.asarray(values), np.frombuffer(masks, bool)
                )
            if batch.state == IS_OUT:
                self.out.remove(batch)
            else:
                self.count_batch(batch, 1)
            batch.state = WAS_UPDATED
            if not self.run(take_in_rows, forest.count):
                raise MemoryError
        finally:
            self.leave()

    def path(self, Pending batch not None, int index):
        """Return a leaf's row, the moves to it, and its symmetry."""
        cdef const Leaf* leaf = batch.leaves + index
        cdef int* actions = NULL
        cdef int depth
        self.enter()
        try:
            searching.check_batch(batch.roots is self.roots, False)
            depth = depth_of(leaf.parent)
            actions = <int*>zeroed(depth, sizeof(int))
            write_path(leaf.parent, leaf.place, actions, depth)
            return leaf.row, [action for action in actions[:depth]], leaf.symmetry
        finally:
            free(actions)
            self.leave()

    def move_roots(self, list changes):
        """Take each `(row, board, path)`. The path leads from the old root to the new, or is None."""
        cdef Forest* forest = &self.forest
        cdef Py_ssize_t index, count = len(changes)
        cdef Grove* grove
        cdef Game** games = <Game**>zeroed(count, sizeof(Game*))
        self.enter()
        try:
            # What can fail comes first.
            boards = list(self.roots)
            for index, (row, board, _) in enumerate(changes):
                games[index], boards[row] = snapshot(<BoardCore?>board), board
            self.withdraw_all()
            self.roots = tuple(boards)
            for index, (row, board, path) in enumerate(changes):
                grove = forest.groves + <long>row
                for action in (NOWHERE,) if path is None else path:
                    keep_subtree(grove, action)
                plant(grove, &forest.settings, forest.benches, games[index])
                grove.komi, games[index] = (<BoardCore>board)._komi, NULL
        finally:
            for index in range(count):
                game_free(games[index])
            free(games)
            self.leave()

    def start_halving(self, const Py_ssize_t[::1] rows, const int64_t[::1] simulations):
        cdef Py_ssize_t index
        cdef Halving* halving
        self.enter()
        for index in range(rows.shape[0]):
            halving = &self.forest.groves[rows[index]].halving
            halving.count, halving.simulations = 0, simulations[index]
        self.leave()

    def read_roots(
        self,
        const Py_ssize_t[::1] rows,
        int64_t[:, ::1] visits,
        double[:, ::1] means,
        float[:, ::1] priors,
        double[:, ::1] values,
    ):
        """Fill zeroed arrays. `values` gets each root's own value, and its mean."""
        cdef const Node* root
        cdef const Edge* edge
        cdef Py_ssize_t index, at
        self.enter()
        for index in range(rows.shape[0]):
            root = self.forest.groves[rows[index]].root
            if root == NULL:
                continue
            values[index, 0], values[index, 1] = root.value, root.total / (1 + root.visits)
            for at in range(priors.shape[1]):
                priors[index, at] = fabs(priors_of(root)[at])
            for at in range(root.edge_count):
                edge = root.edges + at
                visits[index, edge.action] = edge.visits
                means[index, edge.action] = edge.total / edge.visits if edge.visits else 0
        self.leave()

    def line(self, long row, int action):
        """Return the most visited moves that follow one from the root."""
        cdef const Node* root
        cdef const Edge* edge
        cdef int place
        self.enter()
        try:
            root, moves = self.forest.groves[row].root, []
            place = NOWHERE if root == NULL else place_of(root, action)
            edge = NULL if place == NOWHERE else root.edges + place
            while edge != NULL and edge.child != NULL:
                edge = most_visited(edge.child)
                if edge != NULL:
                    moves.append(edge.action)
            return moves
        finally:
            self.leave()

    def census(self, long row):
        """Return a tree's nodes, and its virtual losses."""
        cdef const Grove* grove = self.forest.groves + row
        self.enter()
        cdef int64_t nodes = 0 if grove.root == NULL else grove.edges + 1
        cdef int pending = grove.root_pending + (0 if grove.root == NULL else grove.root.pending)
        self.leave()
        return nodes, pending


def use_avx2(wanted):
    enable_avx2(wanted)
