# The groves of a search, and the tasks that a pool runs on a batch of their leaves.
#
# A batch is made by `share_out`, `descend_rows`, `gather` and `show_leaves`, and comes back through
# `check_leaves` and `take_in_rows`. A task touches only its own rows or leaves, its thread's `Bench` and,
# atomically, `faults`, so nothing depends on the number of threads.

from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memmove

from ponnuki._core.search.tree cimport (
    FOUND_LEAF,
    RAN_OUT_OF_MEMORY,
    WAS_SETTLED,
    Bench,
    Descent,
    Grove,
    Leaf,
    Settings,
    descend,
    leaves_wanted,
    show_leaf,
    take_in,
)
from ponnuki._core.rules.history cimport pn_add
from ponnuki._core.features.observer cimport View, view_at
from ponnuki._core.search.nodes cimport pn_check_logits

cdef enum:
    # A row's share of a batch also ends after this many simulations that needed no evaluation.
    MAX_SETTLED = 256

# One row's part of a batch.
cdef struct Share:
    int first, count  # places among the leaves
    int settled

cdef struct Forest:
    Settings settings
    long count
    long turn  # the row that is served first when there is not enough for all
    Grove* groves
    Bench* benches
    # These are for one call.
    Share* shares  # by row
    Leaf* leaves
    View view  # of the first leaf
    const float* logits
    const float* values
    long faults


cdef inline int share_out(Forest* forest, int room) noexcept nogil:
    """Divide a batch evenly among the rows that want leaves. Return how many places were taken.

    A `room` of 0 gives one place to each.
    """
    cdef long step, row, start, wanting = forest.count
    cdef int portion, more, taken = 0
    cdef int64_t wanted
    for row in range(forest.count if room == 0 else 0):
        forest.shares[row].count = leaves_wanted(forest.groves + row) != 0
    while wanting and taken < room:
        portion, wanting, start = max(1, (room - taken) // wanting), 0, forest.turn
        for step in range(forest.count):
            row = start + step if start + step < forest.count else (start + step) - forest.count
            wanted = leaves_wanted(forest.groves + row) - forest.shares[row].count
            more = min(wanted, portion, room - taken)
            forest.shares[row].count += more
            taken += more
            wanting += wanted > more
            if more and taken == room:
                forest.turn = (row + 1) % forest.count
    taken = 0
    for row in range(forest.count):
        forest.shares[row].first = taken
        taken += forest.shares[row].count
    return taken


cdef inline void fill_share(Forest* forest, Bench* bench, long row) noexcept nogil:
    cdef Grove* grove = forest.groves + row
    cdef Share* share = forest.shares + row
    cdef Leaf* leaves = forest.leaves + share.first
    cdef Descent descent = FOUND_LEAF
    cdef int found = 0
    while found < share.count and share.settled < MAX_SETTLED and leaves_wanted(grove):
        descent = descend(grove, &forest.settings, bench, leaves + found)
        if descent == FOUND_LEAF:
            leaves[found].row = row
            found += 1
        elif descent == WAS_SETTLED:
            share.settled += 1
        else:
            break
    share.count = found
    if descent == RAN_OUT_OF_MEMORY:
        pn_add(&forest.faults, 1)


cdef inline void descend_rows(void* context, int thread, long first, long end) noexcept nogil:
    cdef Forest* forest = <Forest*>context
    cdef long row
    for row in range(first, end):
        fill_share(forest, forest.benches + thread, row)


cdef inline int gather(Forest* forest) noexcept nogil:
    """Close the gaps between the rows' leaves, and return how many there are."""
    cdef Share* share
    cdef long row
    cdef int count = 0
    for row in range(forest.count):
        share = forest.shares + row
        if share.first != count:
            memmove(forest.leaves + count, forest.leaves + share.first, share.count * sizeof(Leaf))
        share.first = count
        count += share.count
    return count


cdef inline void show_leaves(void* context, int thread, long first, long end) noexcept nogil:
    cdef Forest* forest = <Forest*>context
    cdef const Settings* settings = &forest.settings
    cdef Leaf* leaf
    cdef size_t index
    cdef View view
    for index in range(<size_t>first, <size_t>end):
        leaf = forest.leaves + index
        view = view_at(&settings.form, forest.view, index)
        if not show_leaf(forest.groves + leaf.row, settings, forest.benches + thread, leaf, view):
            pn_add(&forest.faults, 1)


cdef inline void check_leaves(void* context, int thread, long first, long end) noexcept nogil:
    cdef Forest* forest = <Forest*>context
    cdef size_t index, actions = forest.settings.actions
    cdef int are_sound
    for index in range(<size_t>first, <size_t>end):
        pn_check_logits(
            forest.logits + (index * actions), forest.view.mask + (index * actions), actions, &are_sound
        )
        if not (are_sound and -1 <= forest.values[index] <= 1):
            pn_add(&forest.faults, 1)


cdef inline void take_in_rows(void* context, int thread, long first, long end) noexcept nogil:
    cdef Forest* forest = <Forest*>context
    cdef size_t index, start, actions = forest.settings.actions
    cdef long row
    for row in range(first, end):
        start = forest.shares[row].first
        for index in range(start, start + forest.shares[row].count):
            if not take_in(
                forest.groves + row,
                &forest.settings,
                forest.benches + thread,
                forest.leaves + index,
                forest.logits + (index * actions),
                forest.view.mask + (index * actions),
                forest.values[index],
            ):
                pn_add(&forest.faults, 1)
