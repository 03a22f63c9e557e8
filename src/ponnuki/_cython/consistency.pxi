# For the tests: recomputes from the cells all that the chains keep incrementally.

cdef bint is_consistent(Chains* chains) noexcept nogil:
    cdef Around around
    cdef int point, index, stones, unaccounted = 0
    cdef uint32_t tally
    cdef uint64_t expected_hash = 0
    cdef bint holds = True
    for point in range(chains.points):
        holds &= not chains.cells[point] & MARKED
        if not chains.cells[point] & STONE:
            holds &= chains.root[point] == point
            continue
        expected_hash ^= zobrist(point, chains.cells[point] & STONE)
        holds &= chains.cells[point] & (chains.cells[point] & STONE) << HELD_SHIFT != 0
        unaccounted += 1
        if chains.root[point] == point:
            stones, tally = mark(chains, point, 0), 0
            unmark(chains, stones)
            for index in range(stones):
                survey(chains, chains.queue[index], &around)
                tally += ONE_STONE + count_sides(around.cells, 0)
                holds &= chains.root[chains.queue[index]] == point
            holds &= chains.tally[point] == tally
            unaccounted -= stones
    return holds and unaccounted == 0 and chains.hash == expected_hash
