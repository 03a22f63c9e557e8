# Takes stones back. A union-find cannot split a set, so the pieces of a chain are found by flood fills.
#
# These functions keep the invariants of union_find.pxd. They leave the `ever_held_by` bits as they are,
# because only the history knows what those were before.

from libc.stdint cimport uint8_t, uint32_t

from ponnuki._core.rules.cells cimport MARKED, STONE, empty_sides, opponent, sides_with
from ponnuki._core.rules.flood cimport Points, flood, flood_some, unmark
from ponnuki._core.rules.sides cimport count_sides, has_side, step_to
from ponnuki._core.rules.union_find cimport (
    ONE_STONE, SELF_CAPTURE, Chains, add_pseudo_liberties_around, counts_of_stone, find, scratch_list,
    zobrist,
)

cdef enum:
    FIRST_FLOOD = 16  # the stones that `split_around` visits from each side, before it tries larger floods


cdef inline int farthest(Points stones) noexcept nogil:
    """Choose a root for a flooded chain. The stone reached last is the least likely to be undone next."""
    return stones.items[stones.count - 1]


cdef inline uint32_t make_chain(Chains* chains, Points stones) noexcept nogil:
    """Give these stones a root of their own, and return its counts."""
    cdef int index, stone, root = farthest(stones)
    cdef uint32_t counts = 0
    for index in range(stones.count):
        stone = stones.items[index]
        chains.root[stone] = root
        counts += counts_of_stone(empty_sides(chains.cells + stone, chains.stride))
    chains.counts[root] = counts
    return counts


cdef inline void split_around(Chains* chains, int point, int friends, int root) noexcept nogil:
    """Split the chain that has lost its stone at `point`, which had these friends and this root.

    Floods of growing size start from each side, until they meet or end. The last piece keeps the old root
    and need not be walked, unless that root was the lost stone or lies in another piece.
    """
    cdef Points piece
    cdef int side, start, unvisited = friends, limit = FIRST_FLOOD
    cdef int pieces_to_skip = root != point
    cdef bint is_whole
    while count_sides(unvisited) > pieces_to_skip:
        for side in range(4):
            if not has_side(unvisited, side) or count_sides(unvisited) <= pieces_to_skip:
                continue
            piece, start = scratch_list(chains), point + step_to(chains.stride, side)
            is_whole = flood_some(chains.cells, chains.stride, start, MARKED, &piece, limit)
            unvisited &= ~sides_with(chains.cells + point, chains.stride, MARKED)
            if not is_whole:
                unvisited |= 1 << side  # it now stands for every side that the flood met
            elif pieces_to_skip and not (chains.cells[root] & MARKED):
                chains.counts[root] -= make_chain(chains, piece)
            else:
                make_chain(chains, piece)
                pieces_to_skip = 0
            unmark(chains.cells, piece)
        limit *= 4


cdef inline int count_corners(const uint8_t* cell, Py_ssize_t stride, int color) noexcept nogil:
    """Count the pairs of friends beside a cell that are also joined through their common diagonal."""
    cdef const uint8_t* above = cell - stride - 1
    cdef const uint8_t* level = cell - 1
    cdef const uint8_t* below = cell + stride - 1
    cdef int up_left = above[1] & above[0] & level[0] & color
    cdef int up_right = above[1] & above[2] & level[2] & color
    cdef int down_left = below[1] & below[0] & level[0] & color
    cdef int down_right = below[1] & below[2] & level[2] & color
    return (up_left + up_right + down_left + down_right) >> (color - 1)  # each is 0 or `color`


cdef inline void lift_stone(Chains* chains, int point) noexcept nogil:
    cdef uint8_t* cell = chains.cells + point
    cdef int color = cell[0] & STONE, root = find(chains, point)
    cdef int friends = sides_with(cell, chains.stride, color), liberties = empty_sides(cell, chains.stride)
    cdef bint may_split = (count_sides(friends) - count_corners(cell, chains.stride, color)) > 1
    cdef bint loses_its_root = (root == point) & (friends != 0)
    cell[0] ^= color
    chains.hash ^= zobrist(point, color)
    chains.root[point] = point
    add_pseudo_liberties_around(chains, point, 1)
    chains.counts[root] -= counts_of_stone(liberties)
    if may_split | loses_its_root:
        split_around(chains, point, friends, root)


cdef inline int restore_chain(Chains* chains, int start, int color) noexcept nogil:
    """Refill the empty region that a capture left, and return its size. The chain has no liberty."""
    cdef Points stones = scratch_list(chains)
    flood(chains.cells, chains.stride, start, color, &stones)
    cdef int index, stone, root = farthest(stones)
    for index in range(stones.count):
        stone = stones.items[index]
        chains.root[stone] = root
        chains.hash ^= zobrist(stone, color)
        add_pseudo_liberties_around(chains, stone, -1)
    chains.counts[root] = <uint32_t>stones.count * ONE_STONE
    return stones.count


cdef inline int take_back(Chains* chains, int point, int color, int removed_sides) noexcept nogil:
    """Reverse `place_stone`, and return how many stones it had removed."""
    cdef int side, restored = 0
    if removed_sides == SELF_CAPTURE:
        restored = restore_chain(chains, point, color)
    elif removed_sides:
        for side in range(4):
            if has_side(removed_sides, side):
                restored += restore_chain(chains, point + step_to(chains.stride, side), opponent(color))
    lift_stone(chains, point)
    return restored
