# All the trees of a search, and the tasks that the thread pool runs on a batch of their leaves.
#
# A batch is made by `divide_batch`, `select_rows`, `close_gaps` and `encode_leaves`. Its evaluations come
# back through `check_leaves` and `expand_rows`. A task touches only its own rows or leaves, its thread's
# scratch and the atomic count of `failures`, so the result does not depend on the number of threads.

from libc.math cimport fabs, isfinite
from libc.stdint cimport int64_t
from libc.string cimport memmove

from ponnuki._core.features.encoder cimport Inputs, inputs_at
from ponnuki._core.kernels.dispatch cimport kernels
from ponnuki._core.search.nodes cimport Evaluation
from ponnuki._core.search.simulation cimport (
    BACKED_UP, FAILED_TO_ALLOCATE, FOUND_LEAF, LeafAnswer, Selection, encode_leaf, expand,
    add_leaf_virtual_loss, leaves_wanted, select_leaf,
)
from ponnuki._core.search.tree cimport Leaf, SearchSettings, SearchTree, ThreadScratch
from ponnuki._core.support.atomics cimport atomic_add

cdef enum:
    MAX_WITHOUT_EVALUATION = 256  # a row stops selecting once this many simulations have needed no evaluation

# One row's part of a batch of leaves.
cdef struct RowLeaves:
    int first, count  # its leaves
    int backed_up  # the simulations that needed no evaluation
    bint has_virtual_losses
    int64_t generation  # of the tree, when the leaves were selected

cdef struct SearchState:
    SearchSettings settings
    long count
    long next_row  # the row that is served first when a batch is too small for all
    SearchTree* trees
    ThreadScratch* scratches
    # The rest is set for each call.
    RowLeaves* shares  # by row
    Leaf* leaves
    Inputs inputs  # of the first leaf
    const float* logits
    const float* values
    const float* leads  # or NULL
    const float* ownership  # or NULL
    long failures


cdef inline void divide_evenly(SearchState* search, int batch_size) noexcept nogil:
    """Give the rows equal shares, and pass on what any row does not want."""
    cdef long step, row, start, unsatisfied = search.count
    cdef int portion, more, free_places = batch_size
    cdef int64_t wanted
    while unsatisfied and free_places:
        portion, unsatisfied, start = max(1, free_places // unsatisfied), 0, search.next_row
        for step in range(search.count):
            row = start + step if start + step < search.count else (start + step) - search.count
            wanted = leaves_wanted(search.trees + row) - search.shares[row].count
            more = min(wanted, portion, free_places)
            search.shares[row].count += more
            free_places -= more
            unsatisfied += wanted > more
            if more and free_places == 0:
                search.next_row = (row + 1) % search.count


cdef inline int divide_batch(SearchState* search, int batch_size) noexcept nogil:
    """Fill in zeroed shares, and return their total. A `batch_size` of 0 means one leaf from each tree."""
    cdef long row
    cdef int total = 0
    if batch_size == 0:
        for row in range(search.count):
            search.shares[row].count = leaves_wanted(search.trees + row) != 0
    else:
        divide_evenly(search, batch_size)
    for row in range(search.count):
        search.shares[row].first = total
        total += search.shares[row].count
    return total


cdef inline void fill_share(SearchState* search, ThreadScratch* scratch, long row) noexcept nogil:
    cdef SearchTree* tree = search.trees + row
    cdef RowLeaves* share = search.shares + row
    cdef Leaf* leaves = search.leaves + share.first
    cdef Selection selection = FOUND_LEAF
    cdef int found = 0
    while found < share.count and share.backed_up < MAX_WITHOUT_EVALUATION and leaves_wanted(tree):
        selection = select_leaf(tree, &search.settings, scratch, leaves + found)
        if selection == FOUND_LEAF:
            leaves[found].row = row
            found += 1
        elif selection == BACKED_UP:
            share.backed_up += 1
        else:
            break
    share.count, share.has_virtual_losses, share.generation = found, found != 0, tree.generation
    if selection == FAILED_TO_ALLOCATE:
        atomic_add(&search.failures, 1)


cdef inline void select_rows(void* context, int thread, long first, long end) noexcept nogil:
    cdef SearchState* search = <SearchState*>context
    cdef long row
    for row in range(first, end):
        fill_share(search, search.scratches + thread, row)


cdef inline int close_gaps(SearchState* search) noexcept nogil:
    """Move the rows' leaves next to each other, and return how many there are."""
    cdef RowLeaves* share
    cdef long row
    cdef int count = 0
    for row in range(search.count):
        share = search.shares + row
        if share.first != count:
            memmove(search.leaves + count, search.leaves + share.first, share.count * sizeof(Leaf))
        share.first = count
        count += share.count
    return count


cdef inline void remove_virtual_losses(SearchTree* tree, RowLeaves* share, const Leaf* leaves) noexcept nogil:
    """Take away the virtual losses of one row's leaves, if they still have any."""
    cdef int index
    if share.has_virtual_losses:
        share.has_virtual_losses = False
        for index in range(share.first, share.first + share.count):
            add_leaf_virtual_loss(tree, leaves + index, -1)


cdef inline void encode_leaves(void* context, int thread, long first, long end) noexcept nogil:
    cdef SearchState* search = <SearchState*>context
    cdef const SearchSettings* settings = &search.settings
    cdef Leaf* leaf
    cdef size_t index
    cdef Inputs inputs
    for index in range(<size_t>first, <size_t>end):
        leaf, inputs = search.leaves + index, inputs_at(&settings.encoding, search.inputs, index)
        if not encode_leaf(search.trees + leaf.row, settings, search.scratches + thread, leaf, inputs):
            atomic_add(&search.failures, 1)


cdef inline LeafAnswer answer_for(const SearchState* search, size_t index) noexcept nogil:
    cdef size_t actions = search.settings.actions
    cdef LeafAnswer answer
    answer.evaluation = Evaluation(search.values[index], 0 if search.leads == NULL else search.leads[index])
    answer.logits, answer.mask = search.logits + (index * actions), search.inputs.mask + (index * actions)
    answer.ownership = NULL
    if search.ownership != NULL:
        answer.ownership = search.ownership + (index * (actions - 1))
    return answer


cdef inline bint is_valid_answer(LeafAnswer answer, int actions, bint is_over) noexcept nogil:
    cdef bint is_valid = (fabs(answer.evaluation.value) <= 1) & (isfinite(answer.evaluation.lead) != 0)
    if answer.ownership != NULL:
        is_valid &= kernels.are_within_one(answer.ownership, actions - 1)
    return is_valid and (is_over or kernels.are_logits_valid(answer.logits, answer.mask, actions))


cdef inline void check_leaves(void* context, int thread, long first, long end) noexcept nogil:
    cdef SearchState* search = <SearchState*>context
    cdef long index
    for index in range(first, end):
        if not is_valid_answer(
            answer_for(search, index), search.settings.actions, search.leaves[index].is_over
        ):
            atomic_add(&search.failures, 1)


cdef inline void expand_rows(void* context, int thread, long first, long end) noexcept nogil:
    """Expand the leaves of each row whose root has not moved since they were selected."""
    cdef SearchState* search = <SearchState*>context
    cdef ThreadScratch* scratch = search.scratches + thread
    cdef SearchTree* tree
    cdef RowLeaves* share
    cdef LeafAnswer answer
    cdef long row, index
    for row in range(first, end):
        tree, share = search.trees + row, search.shares + row
        if share.generation != tree.generation:
            continue
        remove_virtual_losses(tree, share, search.leaves)
        for index in range(share.first, share.first + share.count):
            answer = answer_for(search, index)
            answer.evaluation.value = max(-1, min(answer.evaluation.value, 1))
            if not expand(tree, &search.settings, scratch, search.leaves + index, answer):
                atomic_add(&search.failures, 1)
