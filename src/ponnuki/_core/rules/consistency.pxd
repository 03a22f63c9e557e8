# For the tests: recomputes from the cells everything that a game keeps incrementally.

from libc.stdint cimport uint32_t, uint64_t

from ponnuki._core.rules.cells cimport (
    BLACK_STONE, FILLED, MARKED, STONE, WHITE_STONE, empty_sides, ever_held_by, suicide_for,
)
from ponnuki._core.rules.flood cimport Points
from ponnuki._core.rules.game cimport SUICIDES_STALE, Game
from ponnuki._core.rules.sides cimport keeps_a_liberty
from ponnuki._core.rules.union_find cimport (
    Chains, counts_of_stone, find, list_stones, scratch_list, sides_at, zobrist,
)


cdef inline const char* broken_in_chain(Chains* chains, int root) noexcept nogil:
    cdef Points stones = scratch_list(chains)
    cdef uint32_t counts = 0
    cdef int index
    list_stones(chains, root, &stones)
    for index in range(stones.count):
        if find(chains, stones.items[index]) != root:
            return b"the stones of a chain have one root"
        counts += counts_of_stone(empty_sides(chains.cells + stones.items[index], chains.stride))
    if chains.counts[root] != counts:
        return b"a root counts its chain's stones and pseudo-liberties"
    return NULL


cdef inline bint are_suicide_bits_right(const Chains* chains) noexcept nogil:
    cdef int point, color
    cdef bint is_suicide
    for point in range(chains.points):
        if not (chains.cells[point] & FILLED):
            for color in range(BLACK_STONE, WHITE_STONE + 1):
                is_suicide = (chains.cells[point] & suicide_for(color)) != 0
                if is_suicide == keeps_a_liberty(sides_at(chains, point, color)):
                    return False
    return True


cdef inline const char* broken_invariant(Game* game) noexcept nogil:
    """Return the first invariant that does not hold, in words, or NULL."""
    cdef Chains* chains = &game.chains
    cdef Points stones
    cdef const char* broken
    cdef int point, color, without_a_root = 0
    cdef uint64_t expected_hash = 0
    for point in range(chains.points):
        if chains.cells[point] & MARKED:
            return b"no cell is left marked"
    for point in range(chains.points):
        color = chains.cells[point] & STONE
        if color == 0:
            if find(chains, point) != point:
                return b"a point with no stone is its own root"
            continue
        if not (chains.cells[point] & ever_held_by(color)):
            return b"a stone's point has been held by its colour"
        expected_hash ^= zobrist(point, color)
        without_a_root += 1
        if find(chains, point) == point:
            broken = broken_in_chain(chains, point)
            if broken != NULL:
                return broken
            stones = scratch_list(chains)
            list_stones(chains, point, &stones)
            without_a_root -= stones.count
    if without_a_root:
        return b"a chain's root is one of its stones"
    if chains.hash != expected_hash:
        return b"the hash is that of the stones"
    if game.suicide_bits != SUICIDES_STALE and not are_suicide_bits_right(chains):
        return b"unless they are stale, the suicide bits are where a stone would have no liberty"
    return NULL
