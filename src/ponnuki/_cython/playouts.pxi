# Random playouts. They keep no history, no hash and no mask: only chains and a list of the empty points.
# The fallback keeps that list in the same order, so a seed gives the same games on both backends.

cdef struct Playout:
    Chains chains
    uint16_t* ring  # the next stone of the same chain, in a circle
    uint16_t* empty
    int empty_count
    uint64_t counter


cdef inline uint32_t draw(uint64_t* counter, uint32_t bound) noexcept nogil:
    """Return a number below `bound`, exactly uniform, by Lemire's method."""
    cdef uint64_t product
    while True:
        counter[0] += 1
        product = (mix(counter[0]) >> 32) * bound
        if <uint32_t>product >= bound or <uint32_t>product >= (0 - bound) % bound:
            return product >> 32


cdef inline size_t playout_bytes(const Chains* chains) noexcept nogil:
    return chains_bytes(chains) + 2 * chains.points + 7 & ~7


cdef void playout_attach(Playout* playout, const Chains* shape, void* memory) noexcept nogil:
    playout.chains = shape[0]
    chains_attach(&playout.chains, memory)
    playout.empty = playout.chains.queue
    playout.ring = <uint16_t*>(<char*>memory + chains_bytes(shape))


cdef void playout_prepare(Playout* playout, const Chains* source) noexcept nogil:
    cdef Chains* chains = &playout.chains
    cdef int point, root
    memcpy(chains.tally, source.tally, state_bytes(source))
    playout.empty_count = 0
    for point in range(chains.points):
        chains.cells[point] &= FILLED
        playout.ring[point] = point
        if chains.cells[point] == 0:
            playout.empty[playout.empty_count] = point
            playout.empty_count += 1
    for point in range(chains.points):
        root = chains.root[point]
        playout.ring[point], playout.ring[root] = playout.ring[root], playout.ring[point]


cdef inline int choose(Playout* playout, int color, int ko) noexcept nogil:
    """Take a random playable point off the list of empty ones, or return 0."""
    cdef Around around
    cdef uint16_t* empty = playout.empty
    cdef const uint8_t* at
    cdef int index, point, untried = playout.empty_count, stride = playout.chains.stride
    while untried:
        index = draw(&playout.counter, untried)
        point = empty[index]
        at = playout.chains.cells + point
        if (at[-stride] == 0) | (at[LEFT] == 0) | (at[1] == 0) | (at[stride] == 0) or (
            (point != ko) & (not is_eye(at, stride, color))
            & (foresee(&playout.chains, point, color, &around) != SELF_CAPTURE)
        ):
            playout.empty_count -= 1
            empty[index] = empty[playout.empty_count]
            return point
        untried -= 1
        empty[index], empty[untried] = empty[untried], point
    return 0


cdef inline void join_rings(Playout* playout, int larger, int smaller) noexcept nogil:
    cdef uint32_t* tally = playout.chains.tally
    cdef uint16_t* ring = playout.ring
    if tally[larger] < tally[smaller]:
        larger, smaller = smaller, larger
    tally[larger] += tally[smaller]
    cdef int stone = smaller
    while True:
        playout.chains.root[stone] = larger
        stone = ring[stone]
        if stone == smaller:
            break
    ring[larger], ring[smaller] = ring[smaller], ring[larger]


cdef inline int play_quickly(Playout* playout, int point, int color) noexcept nogil:
    """Play a legal stone, and return the ko point that it makes, or 0."""
    cdef Chains* chains = &playout.chains
    cdef Around around
    cdef uint32_t* tally = chains.tally
    cdef int side, index, stone, root = point, before = playout.empty_count
    cdef bint bridges = False, captures = False
    survey(chains, point, &around)
    for side in range(4):
        root ^= (root ^ around.roots[side]) & -<int>(around.cells[side] == color)
        tally[around.roots[side]] -= 1
    tally[point] = 0
    tally[root] += ONE_STONE + count_sides(around.cells, 0)
    for side in range(4):
        bridges |= (around.cells[side] == color) & (around.roots[side] != root)
        captures |= (around.cells[side] == STONE ^ color) & (tally[around.roots[side]] & CONTACTS == 0)
    chains.root[point] = root
    playout.ring[point] = point
    playout.ring[point], playout.ring[root] = playout.ring[root], point
    chains.cells[point] = color
    if bridges:
        for side in range(4):
            if (around.cells[side] == color) & (chains.root[around.points[side]] != chains.root[point]):
                join_rings(playout, chains.root[point], chains.root[around.points[side]])
    if not captures:
        return 0
    for side in range(4):
        if (chains.cells[around.points[side]] == STONE ^ color) & (tally[around.roots[side]] & CONTACTS == 0):
            # The queue is the list of empty points, so the flood appends the stones that it removes.
            playout.empty_count = repaint(chains, around.points[side], STONE ^ color, playout.empty_count)
    for index in range(before, playout.empty_count):
        stone = playout.empty[index]
        chains.root[stone] = stone
        add_contacts_around(chains, stone, 1)
    if playout.empty_count == before + 1 and root == point and count_sides(around.cells, 0) == 0:
        return playout.empty[before]
    return 0


cdef int play_out(Playout* shared, int color, int ko) noexcept nogil:
    """Play to the end. Return the number of moves, negated if the cap ended the game."""
    # A local copy can live in registers, since no store to a cell can change it.
    cdef Playout playout = shared[0]
    cdef int point, moves = 0, passes = 0, cap = 3 * playout.chains.area
    while passes < 2 and moves < cap:
        point = choose(&playout, color, ko)
        if point:
            ko, passes = play_quickly(&playout, point, color), 0
        else:
            ko, passes = 0, passes + 1
        color ^= STONE
        moves += 1
    shared.empty_count = playout.empty_count
    return moves if passes == 2 else -moves


cdef inline int settle(Playout* playout, int8_t* owners) noexcept nogil:
    """Score a game that ended in passes, where no two empty points touch. `owners` has the walls too."""
    cdef const uint8_t* cells = playout.chains.cells
    cdef int index, point, total = 0, stride = playout.chains.stride
    for point in range(playout.chains.points):
        owners[point] = player_of(cells[point])
    for index in range(playout.empty_count):
        point = playout.empty[index]
        owners[point] = player_of(cells[point - stride] | cells[point - 1] | cells[point + 1] | cells[point + stride])
    for point in range(playout.chains.points):
        total += owners[point]
    return total


cdef int run_playouts(
    Game* game, uint64_t key, double[::1] areas, int32_t[::1] lengths, int64_t[::1] ownership
) except -1:
    """Fill the results; `ownership` gets the sum. `game` must be a private copy."""
    cdef Chains* chains = &game.chains
    cdef Playout start, playout
    cdef Flood flood
    cdef size_t size = playout_bytes(chains)
    cdef Py_ssize_t index, first, batch_length = 1 + 500_000 // chains.points
    cdef int point, moves, points = chains.points
    cdef uint8_t[::1] memory = np.empty(2 * size + 5 * points, np.uint8)
    cdef int32_t* sums = <int32_t*>&memory[2 * size]
    cdef int8_t* owners = <int8_t*>(sums + points)
    playout_attach(&start, chains, &memory[0])
    playout_attach(&playout, chains, &memory[size])
    playout_prepare(&start, chains)
    if not flood_open(&flood, chains.rows, chains.cols):
        raise MemoryError
    try:
        first = 0
        while first < areas.shape[0]:
            with nogil:
                memset(sums, 0, points * sizeof(int32_t))
                for index in range(first, min(first + batch_length, areas.shape[0])):
                    memcpy(playout.chains.tally, start.chains.tally, size)
                    playout.empty_count, playout.counter = start.empty_count, mix(key + index)
                    moves = play_out(&playout, game.color, game.ko)
                    lengths[index] = moves if moves > 0 else -moves
                    if moves > 0:
                        areas[index] = settle(&playout, owners)
                        for point in range(points):
                            sums[point] += owners[point]
                    else:
                        areas[index] = area_of(chains, playout.chains.cells, &flood, owners)
                        for point in range(chains.area):
                            ownership[point] += owners[point]
                for point in range(chains.area):
                    ownership[point] += sums[point_at(chains, point)]
            first += batch_length
            PyErr_CheckSignals()
    finally:
        flood_close(&flood)
    return 0
