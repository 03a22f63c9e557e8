"""Transforms planes and keys by the symmetries of the board."""

from libc.stdint cimport uint8_t, uint64_t

from ponnuki._core.rules.cells cimport STONE
from ponnuki._core.rules.flood cimport Points
from ponnuki._core.rules.game cimport Game, key_of
from ponnuki._core.rules.union_find cimport Chains, row_start, scratch_list, zobrist


cdef void transform_plane(const uint8_t* plane, int rows, int cols, int k, uint8_t* out) noexcept nogil:
    """Copy a byte for each point, under symmetry k."""
    cdef Symmetry symmetry = symmetry_for(k, rows, cols, cols)
    cdef int row, col
    for row in range(rows):
        for col in range(cols):
            out[image_of(symmetry, row, col)] = plane[col]
        plane += cols


cdef inline Points list_all_stones(Chains* chains) noexcept nogil:
    """Return the stones of the board, each as `row * 256 + col`, in the scratch."""
    cdef Points stones = scratch_list(chains)
    cdef const uint8_t* cells
    cdef int row, col
    for row in range(chains.rows):
        cells = chains.cells + row_start(chains, row)
        for col in range(chains.cols):
            stones.items[stones.count] = (row * 256) + col  # always written, and kept only for a stone
            stones.count += (cells[col] & STONE) != 0
    return stones


cdef inline uint64_t key_of_stones(const Game* game, Points stones, int k) noexcept nogil:
    """Return `Board.key` under symmetry k, given the result of `list_all_stones`."""
    cdef const Chains* chains = &game.chains
    cdef Symmetry symmetry = symmetry_for(k, chains.rows, chains.cols, chains.stride)
    cdef uint64_t stones_hash = 0
    cdef int index, row, col, ko = 0, corner = row_start(chains, 0)
    for index in range(stones.count):
        row, col = stones.items[index] // 256, stones.items[index] % 256
        stones_hash ^= zobrist(
            corner + image_of(symmetry, row, col), chains.cells[row_start(chains, row) + col] & STONE
        )
    if game.ko:
        ko = corner + image_of(
            symmetry, (game.ko - corner) // chains.stride, (game.ko - corner) % chains.stride
        )
    return key_of(game, stones_hash, ko)


cdef int lowest_symmetric_key(Game* game, uint64_t* key) noexcept nogil:
    """Write the lowest `Board.key` over the symmetries, and return the first k that gives it."""
    cdef Points stones = list_all_stones(&game.chains)
    cdef uint64_t keys[8]
    cdef int k, best = 0
    for k in range(count_symmetries(&game.chains)):
        keys[k] = key_of_stones(game, stones, k)
        if keys[k] < keys[best]:
            best = k
    key[0] = keys[best]
    return best
