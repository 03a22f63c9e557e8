# The contract of the union-find that tracks chains. union_find.pyx has the algorithms, and this file has
# only the few functions that are too hot to be calls.
#
# Each chain has a *root*, which is one of its stones. `counts[root]` packs two numbers: the chain's stones,
# and its *pseudo-liberties*, which are the pairs of a stone and an empty neighbour. Both merge by addition.
# A point is a chain's last liberty exactly when it accounts for all of the chain's pseudo-liberties.
#
# These invariants hold between calls, and consistency.pxd checks them:
# - Every stone of a chain points straight at the root. A point with no stone is its own root.
# - `counts` is right at a root. Elsewhere it holds junk, so neighbours can be updated without a branch.
# - `hash` is the Zobrist hash of the stones, and no cell is MARKED.
#
# `scratch` is room for one list of points, which a caller borrows with `scratch_list`. Throughout the core,
# a function that takes a `Chains*` or a `Game*` without `const` may overwrite it, unless that function is
# given a list or a `room` to work in.

from libc.stdint cimport int8_t, uint8_t, uint16_t, uint32_t, uint64_t

from ponnuki._core.kernels.dispatch cimport PN_SWEEP, kernels
from ponnuki._core.rules.cells cimport empty_sides, opponent, sides_with
from ponnuki._core.rules.flood cimport Points
from ponnuki._core.rules.sides cimport Sides, count_sides
from ponnuki._core.support.random cimport mix

cdef extern from "rules/sides.h" nogil:
    int pn_sides_in_atari(const uint16_t* root, Py_ssize_t stride, const uint32_t* counts)
    int pn_sides_maybe_in_atari(const uint16_t* root, Py_ssize_t stride, const uint32_t* counts)
    bint pn_may_be_in_atari(uint32_t counts)

# The lowest 17 bits of `counts` are the pseudo-liberties, which is enough for 250x250. The number of stones
# is above them, and may overflow on the largest boards.
cdef enum:
    PSEUDO_LIBERTY_MASK = 0x1FFFF
    ONE_STONE = 0x20000

cdef enum:
    SELF_CAPTURE = 16  # in place of a set of sides

cdef struct Chains:
    int rows, cols, area, stride
    int points  # the length of the next three arrays, walls included
    uint64_t reciprocal  # 2**32 / cols, to divide by multiplying
    uint64_t hash
    uint32_t* counts
    uint16_t* root
    uint8_t* cells  # followed by PN_SWEEP bytes of padding, which the kernels may read
    uint16_t* scratch  # room for `area + 1` points; it follows that padding, which `enclosed_sides` relies on

# What playing a stone changed.
cdef struct Change:
    int removed_sides  # one side for each chain that it captured, or SELF_CAPTURE for a suicide
    int ko  # the point where the opponent may not take back, or 0
    int removed  # the number of stones that came off


cdef inline void chains_measure(Chains* chains, int rows, int cols) noexcept nogil:
    """Set the sizes, so that `chains_bytes` can say what `chains_attach` needs."""
    chains.rows, chains.cols, chains.area, chains.stride = rows, cols, rows * cols, cols + 1
    chains.points = ((rows + 2) * chains.stride) + 1
    chains.reciprocal = ((<uint64_t>1 << 32) // cols) + 1
    chains.hash = 0


cdef inline size_t round_up(size_t size, size_t multiple) noexcept nogil:
    return ((size + multiple - 1) // multiple) * multiple


cdef inline size_t state_bytes(const Chains* chains) noexcept nogil:
    """Return the size of what a copy needs: the counts, roots and cells, which lie in that order."""
    cdef size_t bytes_per_point = sizeof(uint32_t) + sizeof(uint16_t) + sizeof(uint8_t)
    return round_up(bytes_per_point * chains.points, sizeof(uint16_t))


cdef inline size_t chains_bytes(const Chains* chains) noexcept nogil:
    return state_bytes(chains) + PN_SWEEP + ((chains.area + 1) * sizeof(uint16_t))


cdef inline void chains_attach(Chains* chains, void* memory) noexcept nogil:
    chains.counts = <uint32_t*>memory
    chains.root = <uint16_t*>(chains.counts + chains.points)
    chains.cells = <uint8_t*>(chains.root + chains.points)
    chains.scratch = <uint16_t*>(<char*>memory + state_bytes(chains) + PN_SWEEP)


cdef inline int row_start(const Chains* chains, int row) noexcept nogil:
    return ((row + 1) * chains.stride) + 1


cdef inline int point_at(const Chains* chains, int action) noexcept nogil:
    cdef int row = (action * chains.reciprocal) >> 32
    return row_start(chains, 0) + action + row  # each row above has one point of wall


cdef inline int action_at(const Chains* chains, unsigned point) noexcept nogil:
    cdef unsigned walls_passed = point // <unsigned>chains.stride
    return point - chains.stride - walls_passed


cdef inline Points scratch_list(Chains* chains) noexcept nogil:
    cdef Points points
    points.items, points.count = chains.scratch, 0
    return points


cdef inline uint64_t zobrist(int point, int color) noexcept nogil:
    return mix((2 * point) + color)


cdef inline int find(const Chains* chains, Py_ssize_t point) noexcept nogil:
    """Return the root of the chain at a point."""
    return chains.root[point]


cdef inline int pseudo_liberties_of(const Chains* chains, Py_ssize_t stone) noexcept nogil:
    return chains.counts[find(chains, stone)] & PSEUDO_LIBERTY_MASK


cdef inline uint32_t counts_of_stone(int liberties) noexcept nogil:
    """Return what one stone with this set of empty sides adds to its chain's counts."""
    return ONE_STONE + count_sides(liberties)


cdef inline void add_pseudo_liberties_around(Chains* chains, Py_ssize_t point, int amount) noexcept nogil:
    """Tell the chains beside a point that it has been emptied (1) or filled (-1)."""
    cdef uint32_t* counts = chains.counts
    cdef Py_ssize_t stride = chains.stride
    counts[find(chains, point - stride)] += amount
    counts[find(chains, point - 1)] += amount
    counts[find(chains, point + 1)] += amount
    counts[find(chains, point + stride)] += amount


cdef inline int sides_in_atari(const Chains* chains, Py_ssize_t point) noexcept nogil:
    """Return the sides of an empty point on which a chain has no other liberty."""
    return pn_sides_in_atari(chains.root + point, chains.stride, chains.counts)


cdef inline bint may_be_in_atari(const Chains* chains, Py_ssize_t stone) noexcept nogil:
    """Return False if a chain's counts show that it has two liberties."""
    return pn_may_be_in_atari(chains.counts[find(chains, stone)])


cdef inline int sides_maybe_in_atari(const Chains* chains, Py_ssize_t point) noexcept nogil:
    """Return the sides on which a chain `may_be_in_atari`. The bit is junk for a side with no stone."""
    return pn_sides_maybe_in_atari(chains.root + point, chains.stride, chains.counts)


cdef inline Sides sides_at(const Chains* chains, Py_ssize_t point, int color) noexcept nogil:
    """Return what a stone of this colour would have around it on an empty point."""
    cdef const uint8_t* cell = chains.cells + point
    cdef Sides sides
    sides.liberties = empty_sides(cell, chains.stride)
    sides.friends = sides_with(cell, chains.stride, color)
    sides.enemies = sides_with(cell, chains.stride, opponent(color))
    sides.in_atari = sides_in_atari(chains, point)
    return sides


cdef inline Change no_change() noexcept nogil:
    cdef Change change
    change.removed_sides = change.ko = change.removed = 0
    return change


cdef inline void select_cells(
    const Chains* chains, uint8_t bits, uint8_t if_any, uint8_t if_none, uint8_t* out
) noexcept nogil:
    """Write plain rows, with `if_any` for each point whose cell has any of `bits`, and else `if_none`."""
    cdef const uint8_t* corner = chains.cells + row_start(chains, 0)
    kernels.select_cells(corner, chains.rows, chains.cols, bits, if_any, if_none, out)


include "union_find.pyx"
